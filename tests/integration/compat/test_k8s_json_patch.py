"""k8s_json_patch beside the peer."""

import pytest

MAPS = "/api/v1/namespaces/{ns}/configmaps"
ARGS = {"kind": "ConfigMap", "namespace": "{{ ns }}", "name": "a"}
STEPS = [{"op": "add", "path": "/data/new", "value": "2"}, {"op": "remove", "path": "/data/old"}]


@pytest.fixture
def made(both):
    both.post(MAPS, {"metadata": {"name": "a"}, "data": {"old": "1"}})
    return both


@pytest.mark.peer
def test_a_patch_is_stored_alike(made):
    args = {**ARGS, "patch": STEPS, "hidden_fields": ["metadata.managedFields"]}
    assert made.run("k8s_json_patch", args, diff=True).ours["diff"]["after"]["data"] == {"new": "2"}
    assert made.stored(f"{MAPS}/a").ours["data"] == {"new": "2"}


@pytest.mark.slow
def test_check_mode_and_a_patch_that_changes_nothing(made):
    assert made.run("k8s_json_patch", {**ARGS, "patch": STEPS, "wait": True}, check=True).ours["changed"]
    same = [{"op": "replace", "path": "/data/old", "value": "1"}]
    assert not made.run("k8s_json_patch", {**ARGS, "api": "v1", "patch": same, "wait": True}, diff=True).ours["changed"]
    assert made.stored(f"{MAPS}/a").ours["data"] == {"old": "1"}


@pytest.mark.slow
def test_failures(made):
    gone = [{"op": "remove", "path": "/data/none"}]
    assert made.fail("k8s_json_patch", {**ARGS, "patch": gone}, prefix="Failed to patch existing object: ").ours[
        "error"
    ]
    prefix = "ConfigMap b: Failed to retrieve requested object: "
    made.fail("k8s_json_patch", {**ARGS, "name": "b", "patch": gone}, prefix=prefix)
    waiting = {"wait": True, "wait_timeout": 1, "wait_sleep": 1, "wait_condition": {"type": "Ready"}}
    args = {**ARGS, "patch": STEPS, **waiting}
    assert made.fail("k8s_json_patch", args, prefix="Resource update timed out", ignore=["duration"]).ours["changed"]


def test_the_diff_of_a_secret_is_masked(both_on, cluster):
    ours = both_on(cluster, shipped=True).ours
    cluster.post(ours.path("/api/v1/namespaces/{ns}/secrets"), {"metadata": {"name": "a"}, "data": {"key": "b2xkZXI="}})
    steps = [{"op": "replace", "path": "/data/key", "value": "bmV3ZXI="}]
    result = ours.run("k8s_json_patch", {**ARGS, "kind": "Secret", "patch": steps}, diff=True)
    assert result["result"]["data"] == {"key": "bmV3ZXI="} and "key" in result["diff"]["after"]["data"]
    assert "b2xkZXI=" not in str(result["diff"]) and "bmV3ZXI=" not in str(result["diff"])
