"""An unchanged repeat of a Helm task. Ours checks each object for drift, and the peer checks none."""

from sandbox.programs import program
from sandbox.versions import HELM_3, HELM_4

from .manifests import MIXED, mixed

OBJECTS, REPEATS = 100, 4
MODULES = {"ours": "kubeapi.ops.helm_release", "peer": "kubernetes.core.helm"}


def helm(bench):
    chart = bench.folder / "chart"
    (chart / "templates").mkdir(parents=True, exist_ok=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    (chart / "templates" / "all.yaml").write_text(mixed(OBJECTS).replace("blue", "{{ .Values.colour }}"))
    measured = {}
    for major, version in [(3, HELM_3), (4, HELM_4)]:
        measured[f"ours {major}"] = _repeat(bench, version, "ours", _installed(bench, version, "ours"))
    # kubernetes.core 6.2.0 does not run Helm 4.
    namespace = _installed(bench, HELM_3, "peer")
    measured["peer"] = _repeat(bench, HELM_3, "peer", namespace)
    measured["ours taken over"] = _repeat(bench, HELM_3, "ours", namespace)
    return measured


def _installed(bench, version, who):
    namespace = bench.cluster.new_namespace()
    bench.play([_task(bench, version, who, namespace)])
    assert bench.count(namespace, *MIXED) == OBJECTS + 1  # The release is a Secret too.
    return namespace


def _repeat(bench, version, who, namespace):
    with bench.cluster.audit() as log:
        timing = bench.play([_task(bench, version, who, namespace)] * REPEATS)
    assert log.requests and not log.writes and not any(event.get("changed") for event in timing.events)
    return timing.each_further("end")


def _task(bench, version, who, namespace):
    args = {
        "kubeconfig": bench.cluster.kubeconfig,
        "binary_path": str(program("helm", version)),
        "name": "shop",
        "namespace": namespace,
        "chart_ref": str(bench.folder / "chart"),
        "values": {"colour": "red"},
    }
    return {MODULES[who]: args}
