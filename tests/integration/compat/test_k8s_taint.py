"""k8s_taint beside the peer, each side on a Node object of its own."""

import pytest

slow = pytest.mark.slow
A, B, C = ({"key": key, "effect": "NoSchedule"} for key in "abc")
# Fields of newer releases, which the peer's client fills with null.
NEWER = [
    "pod_preemption_policy",
    "declared_features",
    "features",
    "runtime_handlers",
    "running_in_user_namespace",
    "swap",
]
NEWER += ["status.allocatable", "status.capacity"]


@pytest.fixture
def nodes(both_on, quiet_cluster):
    both = both_on(quiet_cluster)
    for side in both.sides:
        quiet_cluster.post("/api/v1/nodes", {"metadata": {"name": side.namespace}})
        quiet_cluster.patch(f"/api/v1/nodes/{side.namespace}", {"spec": {"taints": [{**A, "value": "1"}, B]}})
    yield both
    both.delete("/api/v1/nodes/{ns}")


@pytest.mark.parametrize(
    ("args", "check", "changed", "keys"),
    [
        pytest.param({"taints": [C]}, False, True, "abc", marks=pytest.mark.peer),
        pytest.param({"taints": [C]}, True, True, "ab", marks=slow),
        pytest.param({"taints": [B]}, False, False, "ab", marks=slow),
        pytest.param({"taints": [{**A, "value": "2"}], "replace": True}, False, True, "ab", marks=slow),
        pytest.param({"taints": [C, {**A, "value": "2"}]}, False, True, "abc", marks=slow),
        pytest.param({"taints": [C], "replace": True}, False, True, "c", marks=slow),
        pytest.param({"taints": [{"key": "a", "value": "other"}, C], "state": "absent"}, False, True, "b", marks=slow),
        pytest.param({"taints": [{**A, "effect": "NoExecute"}], "state": "absent"}, False, False, "ab", marks=slow),
    ],
    ids=str,
)
def test_taints(nodes, args, check, changed, keys):
    ignored = [*NEWER, "managed_fields", "resource_version"]
    assert nodes.run("k8s_taint", {"name": "{{ ns }}", **args}, check=check, ignore=ignored).ours["changed"] == changed
    assert sorted(taint["key"] for taint in nodes.stored("/api/v1/nodes/{ns}").ours["spec"]["taints"]) == list(keys)


@slow
def test_failures(nodes):
    nodes.fail("k8s_taint", {"name": "none", "taints": [A]}, prefix="Node 'none' has not been found.")
    args = {"name": "{{ ns }}", "taints": [{"key": "d"}]}
    nodes.fail("k8s_taint", args, prefix="Failed to patch node due to: ", ignore=["reason"])
