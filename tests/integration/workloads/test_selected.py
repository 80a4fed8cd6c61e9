"""label_selector in k8s_scale, k8s_rollout and a patch by k8s_request."""

import secrets

import pytest

from tests.support import faults
from tests.support.objects import apps, config_map, core, deployment, manifest, rule
from tests.support.pods import container
from tests.support.workloads import converges

LABEL = {"verb": "patch", "metadata": {"labels": {"team": "billing"}}}
RESTART = {"action": "restart"}
TASKS = [("k8s_scale", {"replicas": 0}), ("k8s_rollout", RESTART), ("k8s_request", LABEL)]


class Fleet:
    """The Deployments a and b match, and c does not, though its pods do."""

    def __init__(self, cluster, namespace):
        self._cluster, self.namespace = cluster, namespace
        self.args = {"kind": "deploy", "namespace": namespace, "label_selector": "tier=batch"}
        for replicas, name in enumerate("abc", 1):
            body = deployment(name, replicas=replicas)
            (body["spec"]["template"] if name == "c" else body)["metadata"].setdefault("labels", {})["tier"] = "batch"
            cluster.post(self.path(), body)

    def path(self, name=None):
        return apps(self.namespace, "deployments", name)

    def values(self, pick):
        return {item["metadata"]["name"]: pick(item) for item in self._cluster.get(self.path())["items"]}

    def restarted(self):
        return self.values(lambda item: "annotations" in item["spec"]["template"]["metadata"])


@pytest.fixture
def fleet(cluster, namespace):
    return Fleet(cluster, namespace)


def actions(result):
    return {entry["name"]: entry["action"] for entry in result["objects"]}


def test_those_that_match_are_scaled(each_way, cluster, fleet):
    result = converges(each_way, cluster, "k8s_scale", {**fleet.args, "replicas": 2})
    assert actions(result) == {"a": "configured", "b": "unchanged"}
    assert [entry["previous_replicas"] for entry in result["objects"]] == [1, 2]
    assert [diff["after_header"] for diff in result["diff"]] == [f"Deployment {fleet.namespace}/a"]
    assert fleet.values(lambda item: item["spec"]["replicas"]) == {"a": 2, "b": 2, "c": 3}


def test_those_that_match_are_restarted_though_one_is_paused(ansible, cluster, fleet):
    args = {**fleet.args, **RESTART}
    assert actions(ansible.run("k8s_rollout", args, check=True)) == {"a": "configured", "b": "configured"}
    assert not any(fleet.restarted().values())
    cluster.patch(fleet.path("a"), {"spec": {"paused": True}})
    result = ansible.fail("k8s_rollout", {**args, "wait": True})
    assert result["changed"] and actions(result) == {"a": "failed", "b": "configured"}
    assert "1 of 2 deployments failed" in result["msg"] and "/a: it is paused" in result["objects"][0]["msg"]
    assert fleet.restarted() == {"a": False, "b": True, "c": False}


@pytest.mark.slow
def test_a_patch_labels_and_annotates_as_kubectl_does(ansible, cluster, fleet):
    other = Fleet(cluster, cluster.new_namespace())
    chosen = ["-n", other.namespace, "deploy", "-l", "tier=batch"]
    cluster.kubectl("annotate", *chosen, "example.org/owner=me")
    cluster.kubectl("label", *chosen, "team=billing")
    metadata = {"labels": {"team": "billing"}, "annotations": {"example.org/owner": "me"}}
    converges(ansible, cluster, "k8s_request", {**fleet.args, "verb": "patch", "metadata": metadata})
    cluster.kubectl("label", *chosen, "tier-")
    ansible.run("k8s_request", {**fleet.args, "verb": "patch", "metadata": {"labels": {"tier": None}}})

    def marks(item):
        return item["metadata"].get("labels"), item["metadata"].get("annotations", {}).get("example.org/owner")

    assert fleet.values(marks) == other.values(marks)
    assert fleet.values(marks)["b"] == ({"team": "billing"}, "me")


@pytest.mark.parametrize(
    "patch",
    [
        {"body": [{"op": "replace", "path": "/spec/replicas", "value": 7}]},
        {"patch_type": "apply", "force": True, "spec": {"replicas": 7}},
        {"subresource": "scale", "spec": {"replicas": "7"}},
        {"api_version": "extensions/v1beta1", "kind": "Deployment", "spec": {"replicas": 7}},
        {"label_selector": "tier", "field_selector": "metadata.name!=x", "spec": {"replicas": 7}},
    ],
    ids=["json", "apply", "subresource", "removed-version", "fields"],
)
@pytest.mark.slow
def test_every_kind_of_patch_takes_a_selector(ansible, cluster, fleet, patch):
    converges(ansible, cluster, "k8s_request", {**fleet.args, "verb": "patch", **patch})
    assert fleet.values(lambda item: item["spec"]["replicas"]) == {"a": 7, "b": 7, "c": 3}


def test_objects_outside_namespaces_are_patched_but_not_narrowed_by_one(ansible, cluster):
    name = f"test-{secrets.token_hex(4)}"
    cluster.post("/api/v1/namespaces", {"metadata": {"name": name, "labels": {name: "yes"}}})
    args = {**LABEL, "kind": "Namespace", "label_selector": name}
    assert "does not narrow" in ansible.fail("k8s_request", {**args, "namespace": "default"})["msg"]
    assert actions(ansible.run("k8s_request", args)) == {name: "configured"}


def test_a_secrets_values_do_not_show(ansible, cluster, namespace):
    secret = manifest("v1", "Secret", "db", labels={"a": "b"}, data={"password": "bWFkZS11cC1wdw=="})
    cluster.post(core(namespace, "secrets"), secret)
    args = {**LABEL, "kind": "Secret", "namespace": namespace, "label_selector": "a"}
    result = ansible.run("k8s_request", args, diff=True)
    assert result["changed"] and "bWFkZS11cC1wdw" not in str(result) + result.output


@pytest.mark.parametrize("patch_type", ["merge", "apply"])
def test_an_object_that_goes_meanwhile_is_left_out_and_not_made_again(ansible, cluster, namespace, faulty, patch_type):
    for name in "ab":
        cluster.post(core(namespace, "configmaps"), config_map(name, labels={"x": "y"}))
    gone = core(namespace, "configmaps", "a")
    faulty.inject(faults.before(lambda: cluster.delete(gone)), "GET", gone)
    args = {**LABEL, "kind": "ConfigMap", "namespace": namespace, "label_selector": "x", "patch_type": patch_type}
    assert actions(ansible.on(faulty).run("k8s_request", args)) == {"b": "configured"}
    assert cluster.get(gone) is None


def test_a_404_about_another_object_is_a_failure(ansible, cluster, namespace):
    cluster.kubectl("create", "rolebinding", "dangling", "--role=missing", "--user=someone", "-n", namespace)
    cluster.kubectl("label", "rolebinding", "dangling", "x=y", "-n", namespace)
    user = cluster.user([rule("rolebindings", "list", "get", "patch", group="rbac.authorization.k8s.io")], namespace)
    args = {**LABEL, "kind": "RoleBinding", "namespace": namespace, "label_selector": "x"}
    result = ansible.on(user).fail("k8s_request", args)
    assert actions(result) == {"dangling": "failed"} and '"missing" not found' in result["msg"]


def test_a_cause_that_all_share_is_told_once(ansible, fleet):
    result = ansible.fail("k8s_request", {**fleet.args, **LABEL, "patch_type": "json"})
    assert result["msg"].count("patch_type json takes") == 1


def test_once_the_server_is_out_of_reach_the_rest_is_not_tried(ansible, cluster, namespace, faulty):
    for number in range(20):
        cluster.post(core(namespace, "configmaps"), config_map(f"item-{number}", labels={"x": "y"}))
    faulty.inject(faults.reset(), "GET", "/configmaps/item", times=None)
    args = {**LABEL, "kind": "ConfigMap", "namespace": namespace, "label_selector": "x", "retries": 0}
    result = ansible.on(faulty).fail("k8s_request", args)
    assert not result["changed"] and "20 of 20 configmaps failed" in result["msg"]
    assert len({seen.path for seen in faulty.requests("GET", "/configmaps/item")}) < 20


@pytest.mark.parametrize(("module", "args"), TASKS)
@pytest.mark.slow
def test_no_match_is_a_warning_and_a_blank_or_doubled_choice_an_error(ansible, cluster, fleet, module, args):
    args = {**fleet.args, **args}
    with cluster.audit() as log:
        result = ansible.run(module, {**args, "label_selector": "tier=none", "wait": True})
        assert (result["changed"], result["objects"]) == (False, [])
        assert f"No deployments in {fleet.namespace} match tier=none" in str(result["warnings"])
        for wrong in ({"label_selector": " "}, {"label_selector": None}, {"name": "a"}):
            assert "selector" in ansible.fail(module, {**args, **wrong})["msg"]
        assert ansible.fail(module, {**args, "label_selector": "a b"})["status_code"] == 400
    assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]


@pytest.mark.parametrize(("module", "args"), [TASKS[0], TASKS[2]])
def test_check_mode_goes_on_without_the_kind(ansible, namespace, module, args):
    args = {**args, "kind": "pools.example.org", "namespace": namespace, "label_selector": "a"}
    result = ansible.run(module, args, check=True)
    assert result["objects"] == [] and result["warnings"]


def test_only_a_restart_takes_a_selector(ansible, fleet):
    assert "only with the action restart" in ansible.fail("k8s_rollout", {**fleet.args, "action": "undo"})["msg"]


def test_the_right_to_list_and_to_patch_the_scale_is_enough(ansible, cluster, fleet):
    rules = [rule("deployments", "list", group="apps"), rule("deployments/scale", "patch", group="apps")]
    ansible.on(cluster.user(rules, fleet.namespace)).run("k8s_scale", {**fleet.args, "replicas": 0})
    assert fleet.values(lambda item: item["spec"]["replicas"]) == {"a": 0, "b": 0, "c": 3}


@pytest.mark.parametrize(("module", "args"), [("k8s_scale", {"replicas": 5}), *TASKS[1:]])
@pytest.mark.slow
def test_a_wait_that_fails_names_all_that_are_late(ansible, fleet, module, args):
    result = ansible.fail(module, {**fleet.args, **args, "wait": True, "wait_timeout": 0})
    assert result["changed"] and sorted(cause["object"][-2:] for cause in result["causes"]) == ["/a", "/b"]


@pytest.mark.slow
def test_it_waits_for_the_pods_of_all(here, node, workload):
    deaf = {"containers": [container(node, script="sleep 9999")]}
    both = [workload(name=name, replicas=0, pod=deaf) for name in "ab"]
    for each in both:
        node.patch(each.path, {"metadata": {"labels": {"tier": "batch"}}})
    args = {"kind": "Deployment", "namespace": both[0].namespace, "label_selector": "tier=batch", "wait": True}
    result = here.run("k8s_scale", {**args, "replicas": 1})
    assert [entry["object"]["status"]["replicas"] for entry in result["objects"]] == [1, 1]
    old = [each.uids() for each in both]
    result = here.run("k8s_rollout", {**args, **RESTART})
    assert [entry["object"]["status"]["updatedReplicas"] for entry in result["objects"]] == [1, 1]
    assert all(len(each.uids()) == 1 and each.uids() != uids for each, uids in zip(both, old, strict=True))
    here.run("k8s_scale", {**args, "replicas": 0})
    assert [each.pods() for each in both] == [[], []]
