"""Runs the same tasks through the real kubernetes.core 6.2.0, the peer, and through the overlay, and compares.

    both                    the two sides on `cluster`, each in a new namespace of its own
    both_on_node            the same on `node`
    both_on(cluster, shipped=False)     the same on any cluster; `shipped` gives our side another interpreter

    both.run("k8s", args, check=False, diff=False, ignore=(), **task_keywords)      neither may fail
    both.fail("k8s", args, prefix="Failed to create object: ", ...)     both must, and begin `msg` with `prefix`
    both.tasks([...], ignore=())        tasks as a playbook spells them, failed or not; a list of pairs
    both.value("lookup('kubernetes.core.k8s', kind='Pod', namespace=ns)")       an expression
    both.stored("/api/v1/namespaces/{ns}/configmaps/a", ignore=())      what the server holds; a list, too

Each asserts that the sides agree, and returns a Pair of what they gave, with `.peer` and `.ours`. `ignore` holds keys
to leave out, at any depth ("duration") or by the end of their path ("result.status"). See `comparable` for what is
always left out. `msg` of a failure is compared only by `prefix`, or whole if `msg` is given.

    both.attempt(...)                   a Pair that is not compared, for where we differ on purpose
    both.post(path, body), .patch, .delete      the same request for each side; `{ns}` in the path is its namespace
    both.each(lambda side: ...)         a Pair of anything, made side by side, or with `in_turn=True` the peer's first
    both.peer, both.ours                one side: .namespace, .run, .fail, .attempt, .tasks, .get(path)
    both.ours.within(both.peer.namespace)       a side in another namespace, to carry on with the other's objects

The peer takes seconds for a task. So `./dev test` starts it only for the tests marked `peer`, and `./dev matrix` for
all. In the others our side runs alone, and is both halves of each Pair. So they assert what they expect of it, and
use `both.sides` in the place of `both.peer`.

A module's name without a dot is one of kubernetes.core. Tasks see their namespace as `{{ ns }}`, and `{{ side }}` is
"peer" or "ours". For a cluster-wide object, put `{{ ns }}` into the name. Modules connect by K8S_AUTH_KUBECONFIG in the
task's `environment`, unless the task has an `environment` of its own. Lookups and connections take `{{ kubeconfig }}`.
"""

import contextlib
import json
import os
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import pytest

from devtools.environments import peer_bin
from sandbox.programs import program
from tests.support.commands import Commands
from tests.support.driver import Ansible
from tests.support.player import Players
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

# Present on both sides or on neither, with values that cannot be the same.
VARYING = {
    "uid",
    "resourceVersion",
    "duration",
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "podIP",
    "podIPs",
    "containerID",
}
# Ansible's own, or worded by each side for itself.
UNCOMPARED = {"invocation", "exception", "warnings", "deprecations", "ansible_facts", "_ansible_no_log", "explanation"}
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)")


class Pair(NamedTuple):
    peer: object
    ours: object


class Side(Ansible):
    def __init__(self, players, name, cluster, namespace):
        super().__init__(players, name, lambda: None)
        self.name, self.cluster, self.namespace = name, cluster, namespace

    def within(self, namespace):
        return Side(self._players, self.name, self.cluster, namespace)

    def on(self, target):
        return self if target is None else Side(self._players, self.name, target, self.namespace)

    def attempt(self, module, args=None, **keywords):
        return super().attempt(module if "." in module else f"kubernetes.core.{module}", args, **keywords)

    def tasks(self, tasks):
        kubeconfig = str(self.cluster.kubeconfig)
        variables = {"ns": self.namespace, "side": self.name, "kubeconfig": kubeconfig}
        connected = {"environment": {"K8S_AUTH_KUBECONFIG": kubeconfig}}
        return super().tasks([{**connected, **task, "vars": {**variables, **task.get("vars", {})}} for task in tasks])

    def path(self, path):
        return path.replace("{ns}", self.namespace)

    def get(self, path, **query):
        return self.cluster.get(self.path(path), **query)


class Both:
    def __init__(self, peer, ours):
        self.peer, self.ours, self.cluster = peer, ours, ours.cluster
        self.sides = (peer, ours) if peer else (ours,)

    def each(self, work, in_turn=False):
        with ThreadPoolExecutor(1 if in_turn else 2) as pool:
            results = list(pool.map(work, self.sides))
        return Pair(results[0], results[-1])

    def attempt(self, module, args=None, **keywords):
        return self.each(lambda side: side.attempt(module, args, **keywords))

    def run(self, module, args=None, *, ignore=(), **keywords):
        return self.same(self.each(lambda side: side.run(module, args, **keywords)), ignore)

    def fail(self, module, args=None, *, prefix="", msg=None, ignore=(), **keywords):
        """The peer may fail by a crash, and we may not."""
        pair = self.each(lambda side: (side.fail if side is self.ours else side.attempt)(module, args, **keywords))
        for side, result in zip(self.sides, pair, strict=False):
            assert result["failed"], f"{side.name} did not fail: {result}"
            assert result["msg"].startswith(side.path(prefix)), f"{side.name}: {result['msg']}"
            assert msg is None or result["msg"] == side.path(msg), f"{side.name}: {result['msg']}"
        return self.same(pair, ignore)

    def tasks(self, tasks, *, ignore=()):
        results = self.each(lambda side: side.tasks(tasks))
        return [self.same(Pair(*pair), ignore) for pair in zip(*results, strict=True)]

    def value(self, expression, *, ignore=(), **keywords):
        args = {"msg": f"{{{{ [{expression}] | to_json | b64encode }}}}"}
        results = self.each(lambda side: side.run("ansible.builtin.debug", args, **keywords))
        return self.same(Pair(*(json.loads(b64decode(result["msg"]))[0] for result in results)), ignore)

    def stored(self, path, *, ignore=(), **query):
        return self.same(self.each(lambda side: side.get(path, **query)), ignore)

    def post(self, path, body, **query):
        return self.each(lambda side: self.cluster.post(side.path(path), body, **query))

    def patch(self, path, body, patch_type=None, **query):
        return self.each(lambda side: self.cluster.patch(side.path(path), body, patch_type, **query))

    def delete(self, path):
        return self.each(lambda side: self.cluster.delete(side.path(path)))

    def same(self, pair, ignore=()):
        if not self.peer:
            return pair
        ours = comparable(pair.ours, self.ours.namespace, ignore)
        peer = comparable(pair.peer, self.peer.namespace, ignore)
        assert ours == peer, "\n".join([getattr(pair.ours, "task", ""), *_differences(peer, ours)])
        return pair


def comparable(value, namespace, ignore=(), path=""):
    """`value` with its namespace, times and VARYING values made alike, and without what is not compared."""
    if isinstance(value, str):
        return TIME.sub("TIME", value.replace(namespace, "NS"))
    if isinstance(value, list):
        items = [comparable(item, namespace, ignore, path) for item in value]
        # The server sorts these by their times, which are whole seconds.
        return sorted(items, key=json.dumps) if path.endswith(".managedFields") else items
    if not isinstance(value, dict):
        return value
    left_out = {*UNCOMPARED, *(["msg"] if value.get("failed") else [])} if path in ("", ".results") else ()
    return {
        key.replace(namespace, "NS"): "VARIES"
        if key in VARYING and item
        else comparable(item, namespace, ignore, f"{path}.{key}")
        for key, item in value.items()
        if key not in left_out and not f"{path}.{key}".endswith(tuple(f".{ending}" for ending in ignore))
    }


def _differences(peer, ours, path=""):
    if isinstance(peer, list) and isinstance(ours, list) and len(peer) == len(ours):
        peer, ours = dict(enumerate(peer)), dict(enumerate(ours))
    if isinstance(peer, dict) and isinstance(ours, dict):
        for key in {**peer, **ours}:
            yield from _differences(peer.get(key, "(absent)"), ours.get(key, "(absent)"), f"{path}.{key}")
    elif peer != ours:
        yield f"{path}: the peer has {peer!r:.500}, and we have {ours!r:.500}"


@pytest.fixture(scope="session")
def overlay(tmp_path_factory):
    """The variables with which Ansible uses an overlay that has no real kubernetes.core behind it."""
    made = Commands(Workspace(tmp_path_factory.mktemp("overlay"))).adhoc("compat_overlay", "dest=overlay")
    assert made.rc == 0, made.output
    return {"ANSIBLE_COLLECTIONS_PATH": made.result["collections_path"]}


@pytest.fixture(scope="session")
def _side_players(overlay, other_python, tmp_path_factory):
    def path(first, *programs):
        folders = [first, *(program(name).parent for name in programs), os.environ.get("PATH", os.defpath)]
        return os.pathsep.join(map(str, folders))

    @cache
    def players(way):
        if way == "peer":
            # Its client keeps a cache of discovery among the temporary files.
            env = {"PATH": path(peer_bin(), "kubectl", "kustomize"), "TMPDIR": tmp_path_factory.mktemp("peer")}
            made = Players(LOCAL, bin=peer_bin(), env=env)
        else:
            host = {**LOCAL, "ansible_python_interpreter": other_python} if way == "shipped" else LOCAL
            made = Players(host, env={**overlay, "PATH": path(ANSIBLE_BIN, "kustomize")})
        return stack.enter_context(contextlib.closing(made))

    with contextlib.ExitStack() as stack:
        yield players


@pytest.fixture
def both_on(request, _side_players):
    has_peer = request.node.get_closest_marker("peer") or not request.config.getoption("no_repeats")

    def make(cluster, shipped=False):
        peer = Side(_side_players("peer"), "peer", cluster, cluster.new_namespace()) if has_peer else None
        ours = Side(_side_players("shipped" if shipped else "local"), "ours", cluster, cluster.new_namespace())
        return Both(peer, ours)

    return make


@pytest.fixture
def both(both_on, cluster):
    return both_on(cluster)


@pytest.fixture
def both_on_node(both_on, node):
    both = both_on(node)
    yield both
    both.delete("/api/v1/namespaces/{ns}")  # the node has room for only so many pods


def peer_collection(name):
    """The folder of a collection that comes with the peer."""
    (packages,) = peer_bin().parent.glob("lib/python*/site-packages")
    return packages.joinpath("ansible_collections", *name.split("."))
