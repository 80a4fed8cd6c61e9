"""Pruning deletes what a set applied before and no longer holds, and nothing else."""

from functools import partial

import pytest
import yaml

from tests.support import eventually, faults
from tests.support.objects import actions, config_map, core, definition, deployment, manifest, rule

PART_OF = "applyset.kubernetes.io/part-of"


@pytest.fixture
def task(namespace):
    return lambda *objects, **args: (
        "k8s_apply",
        {"namespace": namespace, "prune": "shop", "definition": list(objects), **args},
    )


def names(cluster, namespace):
    found = {item["metadata"]["name"] for item in cluster.get(core(namespace, "configmaps"))["items"]}
    return found - {"kube-root-ca.crt"}


def test_the_record_keeps_its_stored_format(ansible, cluster):
    cluster.post("/api/v1/namespaces", {"metadata": {"name": "stored-format"}})
    objects = [config_map("a", "kube-public"), manifest("rbac.authorization.k8s.io/v1", "Role", "a")]
    ansible.run("k8s_apply", {"namespace": "stored-format", "prune": "shop", "definition": objects})

    record = cluster.get(core("stored-format", "configmaps", "applyset-shop"))["metadata"]
    assert record["labels"] == {"applyset.kubernetes.io/id": "applyset-Wjg__5PEhjiW8A1X8VVKWw4SwccS08__6FqHYuK1eTw-v1"}
    assert record["annotations"] == {
        "applyset.kubernetes.io/tooling": "kubeapi.ops/v1",
        "applyset.kubernetes.io/contains-group-kinds": "ConfigMap,Role.rbac.authorization.k8s.io",
        "applyset.kubernetes.io/additional-namespaces": "kube-public",
    }
    member = cluster.get(core("kube-public", "configmaps", "a"))["metadata"]
    assert member["labels"] == {PART_OF: record["labels"]["applyset.kubernetes.io/id"]}
    assert [entry["manager"] for entry in member["managedFields"]] == ["kubeapi.ops"]


def test_other_sets_strangers_and_copies_of_the_label_are_left_alone(ansible, cluster, namespace, task):
    elsewhere = cluster.new_namespace()
    ansible.run(*task(config_map("stays"), config_map("goes"), manifest("v1", "Secret", "goes", elsewhere)))
    ansible.run(*task(config_map("other"), prune="other"))
    labels = cluster.get(core(namespace, "configmaps", "goes"))["metadata"]["labels"]
    cluster.post(core(namespace, "configmaps"), config_map("copy", labels=labels))

    result = ansible.run(*task(config_map("stays")))
    assert actions(result) == {"ConfigMap/stays": "unchanged", "ConfigMap/goes": "pruned", "Secret/goes": "pruned"}
    assert names(cluster, namespace) == {"stays", "other", "copy", "applyset-shop", "applyset-other"}
    assert cluster.get(core(elsewhere, "secrets", "goes")) is None
    assert "belongs to another prune set" in ansible.fail(*task(config_map("other")))["msg"]

    ansible.run(*task(config_map("never-made"), state="absent"))
    assert names(cluster, namespace) == {"other", "copy", "applyset-other"}


def test_nothing_is_pruned_after_a_failure_or_from_empty_input(ansible, cluster, namespace, task):
    ansible.run(*task(config_map("old")))
    ansible.fail(*task(config_map("new", **{"no spaces": "x"})))
    assert "holds no object" in ansible.fail(*task("# nothing"))["msg"]
    assert names(cluster, namespace) == {"old", "applyset-shop"}


def test_the_next_run_finishes_an_interrupted_one(ansible, cluster, namespace, task, faulty):
    ansible.run(*task(manifest("v1", "Secret", "first")))
    faulty.inject(faults.if_real(faults.status(400)), "DELETE")
    ansible.on(faulty).fail(*task(manifest("v1", "ServiceAccount", "second")))

    result = ansible.run(*task(config_map("third")))
    assert actions(result) == {
        "ConfigMap/third": "created",
        "Secret/first": "pruned",
        "ServiceAccount/second": "pruned",
    }
    record = cluster.get(core(namespace, "configmaps", "applyset-shop"))["metadata"]["annotations"]
    assert record["applyset.kubernetes.io/contains-group-kinds"] == "ConfigMap"


def test_a_namespace_or_crd_is_kept_while_it_holds_anything_else(ansible, cluster, namespace, task):
    inner, group = f"{namespace}-inner", f"{namespace}.example.org"
    ansible.run(
        *task(manifest("v1", "Namespace", inner), config_map("mine", inner), definition(group), config_map("a"))
    )
    tills = f"/apis/{group}/v1/namespaces/{namespace}/tills"
    cluster.kubectl(
        "apply", "--server-side", "-f", "-", stdin=yaml.dump(manifest(f"{group}/v1", "Till", "theirs", namespace))
    )
    cluster.post(core(inner, "configmaps"), config_map("theirs"))

    kept = ansible.run(*task(config_map("a")))
    assert list(actions(kept).values()).count("skipped") == 2 and len(kept["warnings"]) == 2
    assert names(cluster, inner) == {"theirs"} and cluster.get(f"{tills}/theirs")

    cluster.delete(f"{tills}/theirs")
    cluster.delete(core(inner, "configmaps", "theirs"))
    assert list(actions(ansible.run(*task(config_map("a")))).values()) == ["unchanged", "pruned", "pruned"]


def test_a_kind_may_vanish_with_its_pruned_crd_before_the_last_look(ansible, cluster, namespace, task, faulty):
    group = f"{namespace}.example.org"
    crd, till = definition(group), manifest(f"{group}/v1", "Till", "front")
    ansible.run(*task(crd, till, config_map("a")))
    # The server drops the kind a moment after the CRD's deletion. Here it does so at once.
    gone = partial(faulty.inject, faults.status(404), "GET", r"/tills\?labelSelector", times=None)
    faulty.inject(faults.if_real(faults.before(gone)), "DELETE", "/customresourcedefinitions/")
    result = actions(ansible.on(faulty).run(*task(config_map("a"), state="absent")))
    assert result["Till/front"] == result[f"CustomResourceDefinition/tills.{group}"] == "pruned"
    assert names(cluster, namespace) == set()


def test_a_config_map_that_is_no_record_is_not_taken_for_one(ansible, cluster, namespace, task):
    cluster.post(core(namespace, "configmaps"), config_map("applyset-shop"))
    assert "is no record of this set" in ansible.fail(*task(config_map("a")))["msg"]


def test_a_label_that_an_operator_applied_to_its_own_object_prunes_nothing(ansible, cluster, namespace, task):
    ansible.run(*task(config_map("a")))
    labels = cluster.get(core(namespace, "configmaps", "a"))["metadata"]["labels"]
    child = yaml.dump(config_map("child", namespace, labels))
    cluster.kubectl("apply", "--server-side", "--field-manager=operator", "-f", "-", stdin=child)
    assert not ansible.run(*task(config_map("a")))["changed"]
    assert "child" in names(cluster, namespace)


@pytest.mark.parametrize("state", ["present", "absent"])
def test_another_sets_object_is_refused_even_in_a_crowded_namespace(ansible, cluster, namespace, task, state):
    for number in range(65):
        cluster.post(core(namespace, "configmaps"), config_map(f"crowd-{number}"))
    ansible.run(*task(config_map("z"), prune="other"))
    before = cluster.get(core(namespace, "configmaps", "z"))
    assert "belongs to another prune set" in ansible.fail(*task(*map(config_map, "xyz"), state=state))["msg"]
    assert cluster.get(core(namespace, "configmaps", "z")) == before


def test_an_apply_without_prune_leaves_an_object_in_its_set(ansible, task):
    ansible.run(*task(config_map("a"), config_map("b")))
    assert not ansible.run(*task(config_map("b"), prune=None))["changed"]
    assert ansible.run(*task(config_map("b", hotfix="yes"), prune=None))["changed"]
    assert actions(ansible.run(*task(config_map("a"))))["ConfigMap/b"] == "pruned"


@pytest.mark.parametrize("with_input", [True, False])
def test_a_set_is_removed_after_the_crd_of_a_member_has_gone(ansible, cluster, namespace, task, with_input):
    group = f"{namespace}.example.org"
    objects = config_map("a"), manifest(f"{group}/v1", "Till", "front")
    ansible.run("k8s_apply", {"definition": definition(group)})
    ansible.run(*task(*objects))
    ansible.run("k8s_apply", {"definition": definition(group), "state": "absent", "wait": True})
    assert ansible.run(*task(*(objects if with_input else ()), state="absent"))["changed"]
    assert names(cluster, namespace) == set()


def test_a_namespace_is_kept_for_an_object_whose_owner_is_outside_it(ansible, cluster, namespace, task):
    inner = f"{namespace}-inner"
    ansible.run(*task(manifest("v1", "Namespace", inner), config_map("a")))
    uid = cluster.get(f"/api/v1/namespaces/{namespace}")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": uid}
    cluster.post(core(inner, "configmaps"), {"metadata": {"name": "theirs", "ownerReferences": [owner]}})
    assert actions(ansible.run(*task(config_map("a"))))[f"Namespace/{inner}"] == "skipped"
    assert names(cluster, inner) == {"theirs"}


def test_a_set_is_not_forgotten_while_another_manager_has_objects_in_it(ansible, cluster, namespace, task):
    ansible.run(*task(config_map("a"), field_manager="ci"))
    assert "another field_manager" in ansible.run(*task(state="absent"))["warnings"][0]
    assert names(cluster, namespace) == {"a", "applyset-shop"}
    ansible.run(*task(state="absent", field_manager="ci"))
    assert names(cluster, namespace) == set()


def annotated(obj, **annotations):
    return {**obj, "metadata": {**obj["metadata"], "annotations": annotations}}


@pytest.mark.parametrize("mark", [{"kubeapi.ops/prune": "false"}, {"helm.sh/resource-policy": "keep"}])
def test_a_protected_object_outlasts_its_set_and_keeps_its_namespace(ansible, cluster, namespace, task, mark):
    inner = f"{namespace}-inner"
    objects = manifest("v1", "Namespace", inner), annotated(config_map("data", inner), **mark), config_map("b", inner)
    spared = {f"Namespace/{inner}": "skipped", "ConfigMap/data": "skipped"}
    ansible.run(*task(*objects))
    result = ansible.run(*task(config_map("a")))
    assert actions(result) == {**spared, "ConfigMap/a": "created", "ConfigMap/b": "pruned"}
    assert any(next(iter(mark)) in warning for warning in result["warnings"])
    assert actions(ansible.run(*task(*objects[:2], state="absent"))) == {**spared, "ConfigMap/a": "pruned"}
    assert actions(ansible.run(*task(objects[0], state="absent"))) == spared
    assert names(cluster, inner) == {"data"}
    assert actions(ansible.run(*task(objects[1], state="absent", prune=None))) == {"ConfigMap/data": "deleted"}


def test_helms_other_hooks_are_not_run_and_one_that_is_there_is_not_pruned(ansible, cluster, namespace, task):
    def hook(name, events):
        return annotated(config_map(name), **{"helm.sh/hook": events})

    ansible.run(*task(config_map("earlier")))
    result = ansible.run(
        *task(hook("a", "pre-install,pre-delete"), hook("b", "pre-delete, test"), hook("earlier", "test"))
    )
    assert list(actions(result).values()) == ["created", "skipped", "skipped"] and len(result["warnings"]) == 2
    assert names(cluster, namespace) == {"a", "earlier", "applyset-shop"}


def test_an_object_of_kubectls_set_stays_in_it(ansible, cluster, namespace, task, kubectl):
    path = core(namespace, "configmaps", "a")
    labels = {PART_OF: "applyset-of-kubectl-v1"}
    kubectl("apply", config_map("a", labels=labels))
    assert "belongs to another prune set" in ansible.fail(*task(config_map("a", new="1")))["msg"]
    for take_over in (False, True):
        assert ansible.run(*task(config_map("a", new="1"), prune=None, take_over=take_over))["warnings"] == []
        assert cluster.get(path)["metadata"]["labels"] == labels


def test_a_crd_that_serves_no_version_is_kept_and_so_are_its_objects(ansible, cluster, namespace, task):
    group = f"{namespace}.example.org"
    crd, till = definition(group), manifest(f"{group}/v1", "Till", "front")
    path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tills.{group}"

    def serve(served):
        cluster.patch(path, [{"op": "replace", "path": "/spec/versions/0/served", "value": served}])
        eventually(lambda: (f'"{group}"' in str(cluster.request("GET", "/apis").text)) == served)

    ansible.run(*task(crd, till, config_map("a")))
    serve(False)
    result = ansible.run(*task(config_map("a")))
    assert actions(result)[f"CustomResourceDefinition/tills.{group}"] == "skipped" and len(result["warnings"]) == 2
    serve(True)
    eventually(lambda: actions(ansible.run(*task(config_map("a")))).get("Till/front") == "pruned")


def test_an_object_whose_owners_were_cleared_is_skipped_until_it_is_applied_again(ansible, cluster, namespace, task):
    ansible.run(*task(config_map("a"), manifest("v1", "Secret", "s")))
    cluster.patch(core(namespace, "secrets", "s"), {"metadata": {"managedFields": [{}]}})
    for _ in "12":
        result = ansible.run(*task(config_map("a")))
        assert actions(result)["Secret/s"] == "skipped" and "managedFields" in result["warnings"][0]
    ansible.run(*task(config_map("a"), manifest("v1", "Secret", "s")))
    assert actions(ansible.run(*task(config_map("a"))))["Secret/s"] == "pruned"


def test_endpoints_keep_a_namespace_unless_they_are_a_services(ansible, cluster, namespace, task):
    inner = f"{namespace}-inner"
    service = manifest("v1", "Service", "web", inner, spec={"selector": {"a": "b"}, "ports": [{"port": 80}]})
    objects = manifest("v1", "Namespace", inner), service, config_map("a")
    ansible.run(*task(*objects))
    eventually(lambda: cluster.get(core(inner, "endpoints", "web")))
    cluster.post(core(inner, "endpoints"), {"metadata": {"name": "by-hand"}})
    assert actions(ansible.run(*task(config_map("a")), check=True))[f"Namespace/{inner}"] == "skipped"
    cluster.delete(core(inner, "endpoints", "by-hand"))
    assert actions(ansible.run(*task(config_map("a"))))[f"Namespace/{inner}"] == "pruned"


@pytest.mark.parametrize("kind", ["Secret", "ServiceAccount"], ids=["of a new kind", "of the kind that is dropped"])
def test_an_object_of_an_overlapping_run_stays_in_the_record(ansible, cluster, namespace, task, faulty, kind):
    def other_run():
        ansible.run(*task(config_map("a"), manifest("v1", kind, "theirs")))

    ansible.run(*task(config_map("a"), manifest("v1", "ServiceAccount", "old")))
    faulty.inject(faults.if_real(faults.before(other_run)), "PATCH", "applyset-shop")
    ansible.on(faulty).run(*task(config_map("a")))
    assert actions(ansible.run(*task(state="absent")))[f"{kind}/theirs"] == "pruned"


@pytest.mark.parametrize("prune", [None, "shop"])
def test_of_two_creators_only_one_creates(ansible, cluster, namespace, task, faulty, prune):
    def first():
        ansible.run(*task(config_map("a"), prune=prune and "other"))

    faulty.inject(faults.if_real(faults.before(first)), "PATCH", "configmaps/a\\?")
    result = ansible.on(faulty).attempt(*task(config_map("a"), prune=prune))
    assert actions(result) == {"ConfigMap/a": "failed" if prune else "unchanged"}
    assert not prune or actions(ansible.run(*task(state="absent", prune="other"))) == {"ConfigMap/a": "pruned"}


def test_each_kind_is_listed_once_and_only_the_recorded_namespaces_count(ansible, cluster, namespace, task):
    others = [cluster.new_namespace() for _ in range(3)]
    ansible.run(*task(config_map("a"), *(manifest("v1", "Secret", "s", other) for other in others[:2])))
    labels = cluster.get(core(namespace, "configmaps", "a"))["metadata"]["labels"]
    ansible.run(*task(config_map("restored", others[2], labels), prune=None))
    with cluster.audit() as log:
        result = ansible.run(*task(config_map("a")), check=True)
    assert [entry["action"] for entry in result["objects"]] == ["unchanged", "pruned", "pruned"]
    lists = [request.resource for request in log.requests if "labelSelector" in request.query]
    assert sorted(lists) == ["configmaps", "secrets"]

    user = cluster.user([rule("configmaps secrets", "get", "list", "patch", "delete")], namespace)
    binding = cluster.get(f"/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}/rolebindings/{user.name}")
    for other in others[:2]:
        cluster.post(
            f"/apis/rbac.authorization.k8s.io/v1/namespaces/{other}/rolebindings",
            {**binding, "metadata": {"name": "b"}},
        )
    assert actions(ansible.on(user).run(*task(config_map("a"))))["Secret/s"] == "pruned"


def test_only_a_plain_yes_in_the_annotation_allows_a_prune(ansible, cluster, namespace, task):
    values = {"a": "no", "b": "False", "c": "disabled", "d": "", "e": "flase", "f": "true", "g": " Yes"}
    ansible.run(*task(*(annotated(config_map(name), **{"kubeapi.ops/prune": value}) for name, value in values.items())))
    ansible.run(*task(config_map("z")))
    assert names(cluster, namespace) == {*"abcdez", "applyset-shop"}


def test_input_of_nothing_but_skipped_hooks_is_empty(ansible, cluster, namespace, task):
    ansible.run(*task(config_map("a")))
    result = ansible.fail(*task(annotated(config_map("probe"), **{"helm.sh/hook": "test"})))
    assert "holds no object but Helm hooks" in result["msg"] and not result["changed"]
    assert names(cluster, namespace) == {"a", "applyset-shop"}


@pytest.mark.parametrize("check", [False, True])
def test_a_warning_names_each_object_of_another_tool_that_joins_the_set(ansible, kubectl, task, check):
    theirs, shared, ours = (config_map(name, colour="blue") for name in ("theirs", "shared", "ours"))
    kubectl("create", theirs)
    kubectl("apply", "--server-side", "--field-manager=argocd-controller", shared)
    ansible.run(*task(ours, prune=None))

    warnings = ansible.run(*task(theirs, shared, ours, config_map("new")), check=check)["warnings"]
    assert sorted(warning.partition("/")[2].partition(", and joins the prune set shop")[0] for warning in warnings) == [
        'shared was made by "argocd-controller"',
        'theirs was made by "kubectl-create"',
    ]
    assert check or ansible.run(*task(theirs, shared, ours))["warnings"] == []


@pytest.mark.parametrize(
    ("metadata", "action"),
    [
        ({"annotations": {"kubeapi.ops/prune": "false"}}, "skipped"),
        ({"labels": {PART_OF: "applyset-of-another-v1"}}, "skipped"),
        ({"labels": {"colour": "blue"}}, "pruned"),
    ],
    ids=["protected", "moved", "merely edited"],
)
def test_an_object_is_judged_again_if_it_changes_just_before_its_deletion(
    ansible, cluster, namespace, task, faulty, metadata, action
):
    path = core(namespace, "secrets", "s")
    ansible.run(*task(manifest("v1", "Secret", "s")))
    faulty.inject(faults.if_real(faults.before(lambda: cluster.patch(path, {"metadata": metadata}))), "DELETE")
    assert actions(ansible.on(faulty).run(*task(config_map("a"))))["Secret/s"] == action
    assert bool(cluster.get(path)) == (action == "skipped")


def test_a_namespace_that_is_filled_during_the_prune_stays(ansible, cluster, namespace, task, faulty):
    inner = f"{namespace}-inner"
    ansible.run(*task(manifest("v1", "Namespace", inner), config_map("mine", inner)))
    faulty.inject(
        faults.if_real(faults.before(lambda: cluster.post(core(inner, "configmaps"), config_map("theirs")))), "DELETE"
    )
    assert actions(ansible.on(faulty).run(*task(config_map("a"))))[f"Namespace/{inner}"] == "skipped"
    cluster.delete(core(inner, "configmaps", "theirs"))
    assert actions(ansible.run(*task(config_map("a"))))[f"Namespace/{inner}"] == "pruned"


def test_an_object_is_found_that_a_killed_run_made_while_its_kind_left_the_record(
    ansible, cluster, namespace, task, faulty
):
    elsewhere = cluster.new_namespace()
    ansible.run(*task(config_map("a"), manifest("v1", "Secret", "old", elsewhere)))
    faulty.inject(faults.if_real(faults.before(lambda: ansible.run(*task(config_map("a"))))), "PATCH", "/secrets/late")
    faulty.inject(
        faults.if_real(faults.status(400)), "PATCH", "/deployments/"
    )  # It gets no further than a kill would let it.
    late = manifest("v1", "Secret", "late", elsewhere)
    ansible.on(faulty).fail(*task(config_map("a"), late, deployment()))

    tenant = ansible.on(cluster.user([rule("configmaps", "*")], namespace))
    assert not tenant.run(*task(config_map("a")))["changed"]
    assert actions(ansible.run(*task(config_map("a"))))["Secret/late"] == "pruned"
