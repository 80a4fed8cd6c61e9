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
    for said in ("Pod deletion errors: cannot delete Pods not managed by", "cannot delete DaemonSet-managed Pods"):
        assert all(said in result["msg"] for result in pair) and not cordoned
    assert all(result["msg"].count("/data") == 1 for result in pair)
    args = {"name": node.name, "label_selectors": "test={{ ns }}", "delete_options": ALLOWED}
    assert both_on_node.ours.run("k8s_drain", args, check=True)["changed"]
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
    pair = both_on_node.each(lambda side: side.attempt("k8s_drain", args), in_turn=True)
    assert all(result["msg"].startswith("Failed to delete pod test-") for result in pair)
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
    both.fail("k8s_drain", {"name": "none"}, prefix="Node none not found.")
