"""k8s_drain on the real node, beside the peer. The node is shared, so the sides take turns on their own pods."""

import pytest

from tests.support import eventually
from tests.support.pods import Pod
from tests.support.workloads import Workload

slow = pytest.mark.slow
ALLOWED = {"force": True, "ignore_daemonsets": True, "delete_emptydir_data": True}


@pytest.fixture
def in_turn(both_on_node, node, node_path):
    """Gives both results, and whether the node was left cordoned."""

    def attempt(**args):
        cordoned = set()

        def drain(side):
            result = side.attempt("k8s_drain", {"name": node.name, "pod_selectors": ["test={{ ns }}"], **args})
            cordoned.add(node.get(node_path)["spec"].get("unschedulable", False))
            node.patch(node_path, {"spec": {"unschedulable": None}})
            return result

        pair = both_on_node.each(drain, in_turn=True)
        assert len(cordoned) == 1
        return both_on_node.same(pair), cordoned.pop()

    return attempt


def names(side):
    return sorted(pod["metadata"]["name"].split("-")[0] for pod in side.get("/api/v1/namespaces/{ns}/pods")["items"])


@pytest.mark.peer
def test_cordon_and_uncordon(in_turn):
    pair, cordoned = in_turn(state="cordon")
    assert pair.ours["changed"] and cordoned
    pair, cordoned = in_turn(state="uncordon")
    assert not pair.ours["changed"] and not cordoned


@slow
def test_guards_refuse_and_options_lift_them(both_on_node, in_turn, node):
    def fill(side):
        labels = {"test": side.namespace}
        Pod(node, side.namespace, "bare", {"labels": labels}).reaches()
        Pod(node, side.namespace, "data", {"labels": labels}, volumes=[{"name": "v", "emptyDir": {}}]).reaches()
        Workload(node, side.namespace, "DaemonSet", "agent", labels=labels).rolled_out()

    both_on_node.each(fill)
    pair, cordoned = in_turn()
    for said in (
        "Pod deletion errors: cannot delete Pods not managed by ReplicationController, ReplicaSet, Job, DaemonSet or "
        "StatefulSet (use option force set to yes): test-",
        "/bare. cannot delete Pods with local storage: test-",
        "/data. cannot delete DaemonSet-managed Pods (use option ignore_daemonset set to yes): test-",
    ):
        assert all(said in result["msg"] for result in pair) and not cordoned
    assert all(result["msg"].count("/data") == 1 for result in pair)
    args = {"name": node.name, "label_selectors": "test={{ ns }}", "delete_options": ALLOWED}
    assert "delete_options.ignore_daemonsets" in pair.ours["explanation"]
    foreseen = both_on_node.ours.run("k8s_drain", args, check=True)
    assert foreseen["changed"] and not foreseen.get("warnings")
    assert foreseen["result"].endswith("unschedulable. Would have deleted 2 Pod(s) from node if not in check mode.")
    assert names(both_on_node.ours) == ["agent", "bare", "data"]
    pair, cordoned = in_turn(delete_options={**ALLOWED, "wait_timeout": 0, "wait_sleep": 1})
    assert pair.ours["result"].endswith("2 Pod(s) deleted from node.") and cordoned
    assert both_on_node.each(names) == (["agent"], ["agent"])


@slow
def test_a_budget_fails_an_eviction_but_not_a_deletion(both_on_node, in_turn, node):
    def fill(side):
        return Workload(node, side.namespace, labels={"test": side.namespace}).rolled_out()

    webs = both_on_node.each(fill)
    before = [web.uids() for web in webs]
    path = "/apis/policy/v1/namespaces/{ns}/poddisruptionbudgets"
    both_on_node.post(path, {"metadata": {"name": "all"}, "spec": {"selector": {}, "minAvailable": 1}})
    both_on_node.each(lambda side: eventually(lambda: side.get(f"{path}/all")["status"]["currentHealthy"]))
    args = {"name": node.name, "pod_selectors": ["test={{ ns }}"]}
    assert "disruption budget all" in str(both_on_node.ours.run("k8s_drain", args, check=True)["warnings"])
    pair = both_on_node.each(lambda side: side.attempt("k8s_drain", args), in_turn=True)
    assert all(result["msg"].startswith("Failed to delete pod test-") for result in pair)
    assert all(result["msg"].endswith("as it would violate the pod's disruption budget.") for result in pair)
    assert [web.uids() for web in webs] == before
    node.patch(f"/api/v1/nodes/{node.name}", {"spec": {"unschedulable": None}})
    in_turn(delete_options={"disable_eviction": True, "terminate_grace_period": 0})
    assert not any(web.uids() & old for web, old in zip(webs, before, strict=True))


@slow
def test_a_pod_that_outstays_the_wait_is_a_warning(both_on_node, in_turn, node):
    def fill(side):
        Pod(node, side.namespace, "held", {"labels": {"test": side.namespace}, "finalizers": ["a.b/c"]}).reaches()

    both_on_node.each(fill)
    pair = in_turn(delete_options={"force": True, "wait_timeout": 1, "wait_sleep": 1})[0]
    both_on_node.patch("/api/v1/namespaces/{ns}/pods/held", {"metadata": {"finalizers": None}})
    assert all("timeout reached" in str(result["warnings"]) and not result["failed"] for result in pair)


@slow
def test_a_missing_node(both):
    both.fail("k8s_drain", {"name": "none"}, msg="Node none not found.")


def test_a_mirror_pod_stays_and_a_refused_eviction_names_its_pod(both_on, quiet_cluster):
    ours = both_on(quiet_cluster).ours
    name, spec = ours.namespace, {"nodeName": ours.namespace, "containers": [{"name": "main", "image": "none"}]}
    quiet_cluster.post("/api/v1/nodes", {"metadata": {"name": name}})
    for metadata in ({"name": "mirror", "annotations": {"kubernetes.io/config.mirror": "a"}}, {"name": "web"}):
        quiet_cluster.post(ours.path("/api/v1/namespaces/{ns}/pods"), {"metadata": metadata, "spec": spec})
    args = {"name": name, "delete_options": {"force": True, "terminate_grace_period": 0}}
    user = quiet_cluster.user([{"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["get", "list", "patch"]}])
    login = {"host": quiet_cluster.url, "api_key": user["token"], "ca_cert": str(quiet_cluster.ca_file)}
    refused = ours.fail("k8s_drain", {**args, **login})["msg"]
    assert refused.startswith(f'Failed to delete pod {name}/web due to: pods "web" is forbidden')
    assert ours.run("k8s_drain", args)["warnings"] == [f"cannot delete mirror Pods using API server: {name}/mirror."]
    assert names(ours) == ["mirror"]
    quiet_cluster.delete(f"/api/v1/nodes/{name}")
