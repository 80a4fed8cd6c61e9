"""An ordinary playbook of 40 tasks, on a cluster that is far away."""

import contextlib

from sandbox import DelayingProxy
from tests.support.proxy import FaultyProxy
from tests.support.round_trips import ordinary_tasks, round_trips

PEERS = {
    "kubeapi.ops.k8s_apply": ("k8s", {"apply": True, "server_side_apply": {"field_manager": "peer"}}),
    "kubeapi.ops.swagger_k8s_create_core_v1_namespaced_config_map": ("k8s", {}),
    "kubeapi.ops.k8s_scale": ("k8s_scale", {"api_version": "apps/v1", "wait": False}),
    "kubeapi.ops.k8s_info": ("k8s_info", {"api_version": "apps/v1"}),
}


def far(bench):
    measured = {}
    with DelayingProxy(bench.cluster.port, round_trip=0.03) as proxy:
        for who in ("ours", "peer"):
            namespace = bench.cluster.new_namespace()
            tasks = ordinary_tasks(bench.connection(proxy.url), namespace, 1)
            for key in (who, f"{who} again"):
                measured[key] = bench.play(tasks if who == "ours" else list(map(_for_the_peer, tasks))).seconds
            workloads = bench.cluster.get(f"/apis/apps/v1/namespaces/{namespace}/deployments")["items"]
            assert [one["spec"]["replicas"] for one in workloads] == [2] * 10 and bench.count(namespace) == 10
    return measured


def trips(bench):
    namespace, costs = bench.cluster.new_namespace(), []
    with contextlib.closing(FaultyProxy(bench.cluster)) as proxy:
        for version in (1, 2, 2):
            proxy.clear()
            tasks = ordinary_tasks(bench.connection(proxy.url), namespace, version)
            bench.play(tasks)
            costs.append(round_trips(proxy.seen) / len(tasks))
    sentence = "A task takes {:.2f} round trips on average in a first run, {:.2f} in an upgrade and {:.2f} in a repeat."
    return sentence.format(*costs)


def _for_the_peer(task):
    [(module, args)] = task.items()
    name, more = PEERS[module]
    args = {"definition" if key == "body" else key: value for key, value in args.items()}
    return {f"kubernetes.core.{name}": {**args, **more}}
