"""A prune keeps what holds data, and what would take that along, unless the task allows the loss."""

import pytest

from tests.support import eventually
from tests.support.objects import STORAGE, actions, claim, config_map, core, definition, manifest, rule, workload_spec

REST = config_map("rest")


def stateful_set(name, when_deleted):
    spec = workload_spec(name, replicas=0, volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": STORAGE}])
    spec["persistentVolumeClaimRetentionPolicy"] = {"whenDeleted": when_deleted}
    return manifest("apps/v1", "StatefulSet", name, spec=spec)


def owned(obj, owner, **reference):
    reference.update({key: owner[key] for key in ("apiVersion", "kind")})
    reference.update({key: owner["metadata"][key] for key in ("name", "uid")})
    return {**obj, "metadata": {**obj["metadata"], "ownerReferences": [reference]}}


def claims(cluster, namespace):
    found = cluster.get(core(namespace, "persistentvolumeclaims"))["items"]
    return {item["metadata"]["name"] for item in found if "deletionTimestamp" not in item["metadata"]}


def skipped(result):
    return {name for name, action in actions(result).items() if action == "skipped"}


def test_claims_and_volumes_stay_in_the_set_until_their_loss_is_allowed(each_way, converge, cluster, namespace):
    source = {"capacity": {"storage": "1Gi"}, "storageClassName": namespace, "hostPath": {"path": "/nowhere"}}
    volume = manifest("v1", "PersistentVolume", namespace, spec={"accessModes": ["ReadWriteOnce"], **source})
    args = {"namespace": namespace, "prune": "shop"}
    objects = [claim("data"), volume, stateful_set("db", "Delete"), stateful_set("cache", "Retain"), config_map("old")]
    each_way.run("k8s_apply", {**args, "definition": objects})
    data = {"PersistentVolumeClaim/data", f"PersistentVolume/{namespace}", "StatefulSet/db"}

    result = converge(REST, prune="shop")
    assert skipped(result) == data and claims(cluster, namespace) == {"data"}
    assert actions(result)["StatefulSet/cache"] == actions(result)["ConfigMap/old"] == "pruned"
    assert ["allow_data_loss" in warning for warning in result["warnings"]] == [True] * 3

    result = each_way.run("k8s_apply", {**args, "definition": REST, "allow_data_loss": True})
    assert actions(result) == {"ConfigMap/rest": "unchanged", **dict.fromkeys(data, "pruned")}
    assert claims(cluster, namespace) == set()


@pytest.mark.slow
def test_a_snapshot_keeps_its_crd_and_its_namespace(ansible, own_cluster):
    cluster, group = own_cluster(), "snapshot.storage.k8s.io"
    crd = definition(group, "VolumeSnapshot")
    crd["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, a stand-in"}
    objects = [crd, manifest("v1", "Namespace", "db"), manifest(f"{group}/v1", "VolumeSnapshot", "monday", "db")]
    args = {"namespace": "default", "prune": "shop"}
    ansible.on(cluster).run("k8s_apply", {**args, "definition": objects})

    assert len(skipped(ansible.on(cluster).run("k8s_apply", {**args, "definition": REST}))) == 3
    assert cluster.get(f"/apis/{group}/v1/namespaces/db/volumesnapshots/monday")
    assert not skipped(ansible.on(cluster).run("k8s_apply", {**args, "definition": REST, "allow_data_loss": True}))


def test_the_owner_of_a_claim_stays_however_far_up_it_is(apply, cluster, namespace):
    group = f"{namespace}.example.org"
    tills = f"/apis/{group}/v1/namespaces/{namespace}/tills"
    apply(definition(group))
    apply(*(manifest(f"{group}/v1", "Till", name) for name in ("direct", "grand", "scratch", "plain")), prune="shop")
    between = cluster.post(core(namespace, "configmaps"), owned(config_map("between"), cluster.get(f"{tills}/grand")))
    pod = manifest("v1", "Pod", "web", spec=workload_spec()["template"]["spec"])
    pod = cluster.post(core(namespace, "pods"), owned(pod, cluster.get(f"{tills}/scratch")))
    for one in (
        owned(claim("a"), cluster.get(f"{tills}/direct")),
        owned(claim("b"), between),
        owned(claim("ephemeral"), pod, controller=True),
    ):
        cluster.post(core(namespace, "persistentvolumeclaims"), one)

    blind = cluster.user([rule("configmaps", "*"), rule("tills", "*", group=group)], namespace)
    result = apply(REST, prune="shop", token=blind["token"], kube_api=blind["kube_api"], ca_file=blind["ca_file"])
    assert len(skipped(result)) == 4 and "claims may go with it" in result["warnings"][0]

    result = apply(REST, prune="shop")
    assert skipped(result) == {"Till/direct", "Till/grand"}
    assert any(f"PersistentVolumeClaim {namespace}/b would go with it" in warning for warning in result["warnings"])
    eventually(lambda: claims(cluster, namespace) == {"a", "b"})


def test_an_owner_of_a_claim_is_not_recreated(apply, cluster, namespace):
    apply({**config_map("owner", version="1"), "immutable": True})
    owner = cluster.get(core(namespace, "configmaps", "owner"))
    cluster.post(core(namespace, "persistentvolumeclaims"), owned(claim("data"), owner))
    result = apply({**config_map("owner", version="2"), "immutable": True}, recreate=True, fails=True)
    assert "/data would go with it" in result["msg"] and cluster.get(core(namespace, "configmaps", "owner")) == owner


def test_a_removal_deletes_the_claims_that_it_is_given(apply, cluster, namespace):
    inner = f"{namespace}-inner"
    home = manifest("v1", "Namespace", inner)
    apply(home, claim("named"), claim("forgotten", inner), prune="shop")

    result = apply(home, claim("named"), prune="shop", state="absent")
    assert skipped(result) == {f"Namespace/{inner}", "PersistentVolumeClaim/forgotten"}
    assert claims(cluster, namespace) == set() and claims(cluster, inner) == {"forgotten"}

    apply(definition="# A template that came out empty.", prune="shop", state="absent")
    assert claims(cluster, inner) == {"forgotten"}

    assert not skipped(apply(definition=[], prune="shop", state="absent"))
    assert claims(cluster, inner) == set()
