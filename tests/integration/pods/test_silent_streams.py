"""The container runtime cuts a stream that has carried no message for a while, usually four hours."""

import pytest

from tests.support.forwarding import PORT, connect, line_from, serving_pod
from tests.support.workloads import Workload


@pytest.mark.slow
def test_commands_and_forwarded_connections_outlast_the_runtimes_patience(ansible, own_node):
    node = own_node(stream_idle_timeout="12s")
    here, namespace = ansible.on(node), node.new_namespace()
    (pod,) = Workload(node, namespace, pod=serving_pod(node)).rolled_out().pods()
    where = {"namespace": namespace, "pod": pod["metadata"]["name"]}
    port = here.run("k8s_port_forward", {**where, "port": PORT, "lifetime": 120})["local_port"]

    with connect(port, "echo") as forwarded:
        command = {**where, "command": ["/bin/sh", "-c", "sleep 14; echo awake"]}
        commands = [here.start("k8s_exec", {**command, **more}) for more in ({}, {"stdin": "unread"})]
        assert [one.result()["stdout"].strip() for one in commands] == ["awake", "awake"]
        forwarded.sendall(b"still there\n")
        assert line_from(forwarded) == "still there"
