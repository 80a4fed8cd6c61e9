"""Fixtures for tests against real API servers through real Ansible. Each starts only when a test needs it.

Clusters (tests/support/cluster.py)
    cluster, old_cluster        Kubernetes 1.34.3 with controllers, and 1.17.5 without; shared by a worker's tests
    quiet_cluster               1.34.3 without controllers, so that a status stays as a test wrote it
    namespace, old_namespace    the name of a new namespace
    own_cluster(version, controllers=False, flags=())   a cluster for this test alone, as for .restart_apiserver()
    node, node_namespace        a cluster that runs pods, with .name, .image and .image2; use ansible.on(node)
    own_node(flags=(), stream_idle_timeout="4h")        the same for this test alone
    here, node_path             ansible.on(node); the path of its Node object, whose taints and cordon are undone after
    workload(kind, **options)   a workload in `node_namespace` (tests/support/workloads.py)

    cluster.connection, .url, .token, .ca_file, .client_cert, .client_key, .kubeconfig
    cluster.get(path, **query) (None on 404), .post, .put, .patch, .delete; .kubectl(*args, stdin=)
    cluster.user(rules, namespace=None)     the connection of a new user with only these RBAC rules
    with cluster.audit() as log: ...        then log.requests and log.writes, without the cluster object's own

Single tasks, in a long-lived ansible-playbook (tests/support/driver.py)
    ansible, shipped, over_ssh  the module runs in the worker, under another interpreter, or behind sshd
    each_way                    the first two in turn; all three for a test marked `ssh`

    ansible.run(module, args, check=False, diff=False, **task_keywords)     the result; it must not fail
    ansible.fail(...)           must fail, without a crash;  .attempt(...) may do either
    ansible.start(..., fails=False)         a future
    ansible.task(task), .tasks(tasks)       as spelt in a playbook
    ansible.on(cluster or dict or None)     with another kubeapi_connection than cluster.connection
    apply(*objects or names of cases, fails=False, check=False, diff=False, **args)     k8s_apply in `namespace`

    A module's name without a dot is one of kubeapi.ops. Arguments are templated, unless they are Unsafe(text).

Whole commands, in tmp_path and with no connection set (tests/support/commands.py)
    playbook(plays or path, *cli_args, env=), adhoc(module, args, *cli_args, env=), command(name, *cli_args, env=)
    Each returns .rc, .output, .stdout, .results and .result (the last).

Beside kubernetes.core: `both`, `both_on` and `both_on_node`, described in tests/support/peer.py.

Faults (tests/support/proxy.py and faults.py)
    faulty, faulty_for(cluster)     a proxy in front of `cluster`, or of another; use ansible.on(faulty)
    faulty.inject(faults.status(429, retry_after=1), "POST", "/configmaps", times=2, skip=0)
    faulty.inject_randomly([faults.reset(), faults.cut()], share=0.2, seed=1)
    faulty.seen, .requests(method, path), .drop_connections(), .clear()

    A test fails, in its teardown, if a rule of inject() did not fire as often as `times` says.

From tests.support: faults, eventually(check), Unsafe, CASES.

Environment
    KUBEAPI_TEST_CLUSTERS       reuse the clusters of `./dev up`; for one test run at a time, as they share an audit log
    KUBEAPI_TEST_ANSIBLE_BIN    the bin folder of another ansible-core
    KUBEAPI_TEST_PYTHON         the interpreter of shipped modules
    KUBEAPI_TEST_KUBERNETES     the release of `cluster`, `quiet_cluster` and `own_cluster`
    KUBEAPI_TEST_BYTECODE       where Ansible's Pythons keep bytecode (tests/support/startup/); empty for nowhere
"""

import contextlib
import os
import shlex
import sys
from pathlib import Path

import pytest

from devtools.clusters import REUSE_VARIABLE
from sandbox import CURRENT, OLDEST, Access, ControlPlane, Node
from sandbox.sshd import SshServer
from tests.support import CASES
from tests.support.cluster import Cluster
from tests.support.commands import Commands
from tests.support.driver import Ansible
from tests.support.player import Players
from tests.support.proxy import FaultyProxy
from tests.support.workloads import Workload
from tests.support.workspace import LOCAL, Workspace

KUBERNETES = os.environ.get("KUBEAPI_TEST_KUBERNETES") or CURRENT


def pytest_generate_tests(metafunc):
    if "each_way" in metafunc.fixturenames:
        ways = [pytest.param("ansible", id="local"), pytest.param("shipped", id="shipped")]
        if metafunc.definition.get_closest_marker("ssh"):
            ways.append(pytest.param("over_ssh", id="ssh", marks=pytest.mark.slow))
        metafunc.parametrize("each_way", ways, indirect=True)


def _shared_cluster(version):
    folders = filter(None, os.environ.get(REUSE_VARIABLE, "").split(os.pathsep))
    running = {access.version: access for access in (Access(Path(folder)) for folder in folders)}
    with contextlib.nullcontext(running[version]) if version in running else ControlPlane(version) as sandbox:
        yield Cluster(sandbox)


@pytest.fixture(scope="session")
def cluster():
    yield from _shared_cluster(KUBERNETES)


@pytest.fixture(scope="session")
def old_cluster():
    yield from _shared_cluster(OLDEST)


@pytest.fixture(scope="session")
def quiet_cluster():
    with ControlPlane(KUBERNETES, controllers=False) as sandbox:
        yield Cluster(sandbox)


@pytest.fixture
def own_cluster():
    with contextlib.ExitStack() as stack:

        def start(version=KUBERNETES, controllers=False, flags=()):
            return Cluster(stack.enter_context(ControlPlane(version, controllers, flags)))

        yield start


@pytest.fixture
def namespace(cluster):
    return cluster.new_namespace()


@pytest.fixture
def old_namespace(old_cluster):
    return old_cluster.new_namespace()


@pytest.fixture(scope="session")
def node():
    with Node() as sandbox:
        yield Cluster(sandbox)


@pytest.fixture
def own_node():
    with contextlib.ExitStack() as stack:
        yield lambda flags=(), **options: Cluster(stack.enter_context(Node(flags=flags, **options)))


@pytest.fixture
def node_namespace(node):
    name = node.new_namespace()
    yield name
    node.delete(f"/api/v1/namespaces/{name}")  # the node has room for only so many pods


@pytest.fixture
def here(ansible, node):
    return ansible.on(node)


@pytest.fixture
def workload(node, node_namespace):
    return lambda kind="Deployment", **options: Workload(node, node_namespace, kind, **options)


@pytest.fixture
def node_path(node):
    """The shared node, which gets back its taints and takes pods again after the test."""
    path = f"/api/v1/nodes/{node.name}"
    yield path
    node.patch(path, {"spec": {"unschedulable": None, "taints": None}})


@pytest.fixture
def faulty_for():
    with contextlib.ExitStack() as stack:

        def start(cluster):
            proxy = stack.enter_context(contextlib.closing(FaultyProxy(cluster)))
            stack.callback(proxy.assert_all_fired)
            return proxy

        yield start


@pytest.fixture
def faulty(faulty_for, cluster):
    return faulty_for(cluster)


@pytest.fixture(scope="session")
def other_python(tmp_path_factory):
    """An interpreter that Ansible cannot take for its own."""
    wrapper = tmp_path_factory.mktemp("interpreter") / "python"
    python = os.environ.get("KUBEAPI_TEST_PYTHON") or sys.executable
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(python)} "$@"\n')
    wrapper.chmod(0o755)
    return str(wrapper)


def _driver(request, way, host_vars):
    with contextlib.closing(Players(host_vars)) as players:
        yield Ansible(players, way, lambda: request.getfixturevalue("cluster").connection)


@pytest.fixture(scope="session")
def ansible(request):
    yield from _driver(request, "local", LOCAL)


@pytest.fixture(scope="session")
def shipped(request, other_python):
    yield from _driver(request, "shipped", {**LOCAL, "ansible_python_interpreter": other_python})


@pytest.fixture(scope="session")
def over_ssh(request, other_python):
    with SshServer() as server:
        yield from _driver(request, "ssh", {**server.host_vars, "ansible_python_interpreter": other_python})


@pytest.fixture
def each_way(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def apply(ansible, namespace):
    def run(*items, fails=False, check=False, diff=False, **args):
        if items:
            args["definition"] = [
                (CASES / f"{item}.yaml").read_text() if isinstance(item, str) else item for item in items
            ]
        return (ansible.fail if fails else ansible.run)(
            "k8s_apply", {"namespace": namespace, **args}, check=check, diff=diff
        )

    return run


@pytest.fixture
def _commands(tmp_path):
    return Commands(Workspace(tmp_path))


@pytest.fixture
def playbook(_commands):
    return _commands.playbook


@pytest.fixture
def adhoc(_commands):
    return _commands.adhoc


@pytest.fixture
def command(_commands):
    return _commands.command
