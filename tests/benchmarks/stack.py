"""Twelve charts whose pods take uneven times to get ready, on a real node."""

import tempfile
from pathlib import Path

from sandbox import Node
from sandbox.programs import program
from sandbox.versions import HELM_3
from tests.support.cluster import Cluster
from tests.support.objects import apps, config_map, manifest, workload_spec

from .bench import Bench

# Each with the seconds until its pod is ready, and what it needs.
CHARTS = {
    "certificates": (2, []),
    "storage": (12, []),
    "secrets": (1, []),
    "metrics": (4, []),
    "ingress": (8, ["certificates"]),
    "dns": (1, ["secrets"]),
    "database": (2, ["storage"]),
    "logs": (3, ["metrics"]),
    "login": (3, ["ingress", "secrets"]),
    "registry": (10, ["dns"]),
    "dashboards": (2, ["logs", "database"]),
    "backups": (1, ["database"]),
}


def stack_rounds(rounds):
    with Node() as sandbox, tempfile.TemporaryDirectory() as folder:
        bench = Bench(Cluster(sandbox), Path(folder))
        for name, (seconds, _) in CHARTS.items():
            _write_chart(bench, name, seconds)
        return [_round(bench) for _ in range(rounds)]


def _round(bench):
    """All with Helm 3, since kubernetes.core 6.2.0 does not run Helm 4."""
    measured = {}
    for who, run in {"ours": _stack, "helmfile": _helmfile, "peer": _loop}.items():
        namespace = bench.cluster.new_namespace()
        measured[who] = run(bench, namespace).seconds
        found = bench.cluster.get(apps(namespace, "deployments"))["items"]
        assert [one["status"].get("readyReplicas") for one in found] == [1] * len(CHARTS)
        with bench.cluster.audit() as log:
            repeat = run(bench, namespace)
        measured[f"{who} again"] = repeat.seconds
        if who == "ours":
            assert not [write for write in log.writes if write.user_agent.lower().startswith(("kubeapi", "helm"))]
        if who != "helmfile":
            measured[f"{who} task again"] = repeat.task_seconds
        bench.cluster.kubectl("delete", "namespace", namespace)
    return measured


def _write_chart(bench, name, seconds):
    probe = {"exec": {"command": ["true"]}, "initialDelaySeconds": seconds, "periodSeconds": 1}
    spec = workload_spec(name, bench.cluster.image)
    spec["template"]["spec"]["containers"][0]["readinessProbe"] = probe
    objects = [
        manifest("apps/v1", "Deployment", name, spec=spec),
        manifest("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 80}]}),
        manifest("v1", "ServiceAccount", name),
        *(config_map(f"{name}-{number}", colour="{{ .Values.colour }}") for number in range(5)),
    ]
    (bench.folder / name / "templates").mkdir(parents=True)
    bench.workspace.write(f"{name}/Chart.yaml", {"apiVersion": "v2", "name": name, "version": "1.0.0"})
    for number, obj in enumerate(objects):
        bench.workspace.write(f"{name}/templates/{number}.yaml", obj)


def _entries(bench):
    return [{"name": name, "chart": str(bench.folder / name), "needs": needs} for name, (_, needs) in CHARTS.items()]


def _stack(bench, namespace):
    defaults = {"helm_binary": str(program("helm", HELM_3)), "wait": True, "values": {"colour": "red"}}
    args = {"name": "platform", "namespace": namespace, "defaults": defaults, "entries": _entries(bench)}
    return bench.play([{"kubeapi.ops.k8s_stack": {"kubeconfig": bench.cluster.kubeconfig, **args}}])


def _helmfile(bench, namespace):
    releases = [{**entry, "namespace": namespace, "values": [{"colour": "red"}]} for entry in _entries(bench)]
    file = bench.workspace.write("helmfile.yaml", {"helmDefaults": {"wait": True}, "releases": releases})
    command = program("helmfile"), f"--file={file}", f"--helm-binary={program('helm', HELM_3)}", "sync"
    return bench.time(*command, env={"KUBECONFIG": bench.cluster.kubeconfig, "HELMFILE_UPGRADE_NOTICE_DISABLED": "1"})


def _loop(bench, namespace):
    args = {
        "kubeconfig": bench.cluster.kubeconfig,
        "binary_path": str(program("helm", HELM_3)),
        "name": "{{ item.name }}",
        "chart_ref": "{{ item.chart }}",
        "namespace": namespace,
        "values": {"colour": "red"},
        "wait": True,
    }
    return bench.play([{"kubernetes.core.helm": args, "loop": _entries(bench)}])
