"""Pruning deletes what a set applied before and no longer holds, and nothing else."""

import pytest
import yaml

from tests.support import faults
from tests.support.objects import actions, config_map, core, definition, manifest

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
    faulty.inject(faults.status(400), "DELETE")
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


def test_a_config_map_that_is_no_record_is_not_taken_for_one(ansible, cluster, namespace, task):
    cluster.post(core(namespace, "configmaps"), config_map("applyset-shop"))
    assert "is no record of this set" in ansible.fail(*task(config_map("a")))["msg"]
