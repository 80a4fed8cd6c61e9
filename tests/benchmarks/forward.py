"""A port forward beside kubectl's, to one pod of the real node. Both ends check that the data arrives intact."""

import contextlib
import re
import subprocess
import time

from sandbox import Node
from sandbox.programs import program
from tests.support.cluster import Cluster
from tests.support.driver import Ansible
from tests.support.forwarding import PORT, download, name_behind, owner_of, peak_megabytes, serving_pod, upload
from tests.support.player import Players
from tests.support.workloads import Workload
from tests.support.workspace import LOCAL


def forward_rounds(rounds, mebibytes):
    with Node() as sandbox:
        node = Cluster(sandbox)
        web = Workload(node, node.new_namespace(), pod=serving_pod(node)).rolled_out()
        return [
            {**_measure("ours", _ours(web), mebibytes), **_measure("peer", _kubectl(web), mebibytes)}
            for _ in range(rounds)
        ]


def _measure(who, forward, mebibytes):
    measured = {}
    with forward as port:
        assert name_behind(port)
        for move in (upload, download):
            started = time.monotonic()
            assert move(port, mebibytes)
            measured[f"{who} {move.__name__}"] = time.monotonic() - started
        return {**measured, f"{who} memory": peak_megabytes(owner_of(port))}


@contextlib.contextmanager
def _ours(web):
    with contextlib.closing(Players(LOCAL)) as players:
        args = {"namespace": web.namespace, "workload": "deployment/web", "port": PORT}
        yield Ansible(players, "local", lambda: web.node.connection).run("k8s_port_forward", args)["local_port"]


@contextlib.contextmanager
def _kubectl(web):
    options = [f"--kubeconfig={web.node.kubeconfig}", f"--namespace={web.namespace}", "--address=127.0.0.1"]
    command = [program("kubectl"), "port-forward", *options, "deployment/web", f":{PORT}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={"HOME": str(web.node.folder)}) as kubectl:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", kubectl.stdout.readline())[1])
        finally:
            kubectl.terminate()
