"""The cases of growth.py that need a server. Each runs k8s_apply in this process, so only our own work is counted."""

from contextlib import contextmanager

from ansible_collections.kubeapi.ops.plugins.module_utils._task.arguments import validate
from ansible_collections.kubeapi.ops.plugins.module_utils._task.execute import execute
from ansible_collections.kubeapi.ops.plugins.module_utils._task.files import Files
from ansible_collections.kubeapi.ops.plugins.module_utils._task.task import Task
from ansible_collections.kubeapi.ops.plugins.modules.k8s_apply import MODULE
from sandbox import CURRENT, ControlPlane
from tests.support import eventually
from tests.support.cluster import Cluster
from tests.support.objects import config_map, definition, deployment, manifest, rule


@contextmanager
def waiting(count, across):
    with _cluster() as cluster:
        names = _namespaces(cluster, count)
        user = cluster.connection
        if not across:
            user = cluster.user([rule("configmaps", "get", "list", "watch", "create", "patch")], "default")
            cluster.grant(user, names)
        objects = [config_map("flag", name, done="yes") for name in names]
        _apply(user, objects)

        def work():
            result = _apply(user, objects, wait=True, ready_when={"ConfigMap": {"field": "data.done"}})
            assert len(result["objects"]) == count

        yield work


@contextmanager
def repeating(count):
    web = deployment(namespace="default")
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": f"V{n}", "value": "x"} for n in range(count)]
    with _cluster() as cluster:
        _apply(cluster.connection, [web])

        def work():
            assert not _apply(cluster.connection, [web])["changed"]

        yield work


@contextmanager
def pruning(count):
    """In check mode, which finds the same objects and can be repeated."""
    with _cluster() as cluster:
        kinds = {name: f"Kind{number}" for number, name in enumerate(_namespaces(cluster, count))}
        _apply(cluster.connection, [definition("example.org", kind) for kind in kinds.values()])
        eventually(lambda: len((cluster.get("/apis/example.org/v1") or {}).get("resources", ())) == 3 * count)
        kept, options = config_map("kept"), {"prune": "set", "namespace": "default"}
        going = [manifest("example.org/v1", kind, "old", name) for name, kind in kinds.items()]
        _apply(cluster.connection, [kept, *going], **options)

        def work():
            result = _apply(cluster.connection, [kept], check_mode=True, **options)
            assert [entry["action"] for entry in result["objects"]].count("pruned") == count, result

        yield work


@contextmanager
def _cluster():
    with ControlPlane(CURRENT, controllers=False) as sandbox:
        yield Cluster(sandbox)


def _namespaces(cluster, count):
    return [cluster.new_namespace() for _ in range(count)]


def _apply(connection, objects, check_mode=False, **options):
    params = validate(MODULE, {**connection, "definition": objects, **options})
    result = execute(MODULE, Task(params, {}, ".", check_mode), MODULE.read(params, Files(".", {})))
    assert not result.get("failed"), result["msg"]
    return result
