"""k8s_log on the real node, beside the peer."""

import pytest

from tests.support.pods import SLEEP, container
from tests.support.workloads import Workload

slow = pytest.mark.slow
A, B = "I am a\n1\n2\n3\n", "I am b\n1\n2\n3\n"


@pytest.mark.parametrize(
    ("args", "log"),
    [
        pytest.param({"label_selectors": ["app=two", "!other"], "all_containers": True}, A + B, marks=pytest.mark.peer),
        pytest.param({"name": "two", "container": "b", "tail_lines": 2, "since_seconds": 4000}, "2\n3\n", marks=slow),
        pytest.param({"name": "two", "kind": "pod", "version": "v1", "container": "init"}, "prepared\n", marks=slow),
        pytest.param({"name": "pending"}, "", marks=slow),
    ],
    ids=["all", "tail", "init", "pending"],
)
def test_a_log_is_read(both_on_node, pods, args, log):
    assert both_on_node.run("k8s_log", {"namespace": pods["two"].namespace, **args}).ours["log"] == log


@slow
def test_a_workload_gives_the_log_of_a_pod(both_on, node, node_namespace):
    web = Workload(node, node_namespace, pod={"containers": [container(node, script=f"echo up; {SLEEP}")]}).rolled_out()
    assert both_on(node, shipped=True).run("k8s_log", web.args, check=True).ours["log_lines"] == ["up", ""]


@slow
@pytest.mark.parametrize(
    ("args", "prefix"),
    [
        ({"name": "two"}, "Unable to retrieve log from Pod due to: "),
        ({"name": "two", "container": "a", "previous": True}, "Unable to retrieve log from Pod due to: "),
        ({"name": "none"}, "Pod test-"),
        ({}, "name must be provided for resources that do not support namespaced base url"),
        ({"label_selectors": ["a=b"]}, "No pods in namespace test-"),
        ({"name": "two", "label_selectors": ["a=b"]}, "Only one of name or label_selectors can be provided"),
        ({"name": "two", "container": "a", "all_containers": True}, "parameters are mutually exclusive"),
    ],
    ids=str,
)
def test_failures(both_on_node, pods, args, prefix):
    both_on_node.fail("k8s_log", {"namespace": pods["two"].namespace, **args}, prefix=prefix, ignore=["reason"])


def test_no_last_lines_are_none(both_on_node, pods):
    args = {"namespace": pods["two"].namespace, "name": "two", "container": "a", "tail_lines": 0}
    assert both_on_node.ours.run("k8s_log", args)["log"] == ""
