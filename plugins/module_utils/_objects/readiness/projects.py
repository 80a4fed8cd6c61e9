# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Exact rules for widely used custom resources, where the conventions would guess wrong or not at all."""

from __future__ import annotations

from dataclasses import dataclass

from ..fields import Object, dig
from . import argo, gateways
from .built_in import count, surplus, too_few
from .conditions import await_condition, because, condition, conditions, describe, explain, has, number, stale
from .conventions import by_conventions
from .not_ready import NotReady, Rule, first
from .pauses import pause_of


def project_rule(group: str, obj: Object) -> Rule | None:
    if group.endswith((".crossplane.io", ".upbound.io")):
        if obj["kind"].endswith(("ProviderConfig", "ProviderConfigUsage")):
            return _settings
        if dig(obj, "spec", "forProvider") is not None:
            return _expects("Ready")
    return _RULES.get(group, {}).get(obj["kind"])


@dataclass(frozen=True)
class Run:
    """The rule of a kind that does its work once, and stays as it ends."""

    done: str
    failed: tuple[str, ...]
    field: str = "phase"

    def __call__(self, obj: Object) -> NotReady | None:
        state = dig(obj, "status", self.field)
        if state == self.done:
            return None
        why = dig(obj, "status", "failureReason") or dig(obj, "status", "error") or explain(obj.get("status"))
        said = because(f"its {self.field} is {state or 'not reported yet'}", {"message": why})
        return NotReady(said, final=state in self.failed)

    def has_ended(self, obj: Object) -> bool:
        return dig(obj, "status", self.field) in (self.done, *self.failed)


def _settings(obj: Object) -> NotReady | None:
    """Such an object only configures something, and is ready unless it says otherwise."""
    not_ready = by_conventions(obj)
    return None if not_ready and not_ready.unknown else not_ready


def _reports(obj: Object) -> NotReady | None:
    """Its controller always reports, so silence means that it has not come yet."""
    not_ready = by_conventions(obj)
    return NotReady(not_ready.reason) if not_ready and not_ready.unknown and not pause_of(obj) else not_ready


def _expects(*kinds: str) -> Rule:
    def rule(obj: Object) -> NotReady | None:
        not_ready = by_conventions(obj)
        if not_ready and (not not_ready.unknown or pause_of(obj)):
            return not_ready
        return first(await_condition(obj, kind) for kind in kinds)

    return rule


_READY = _expects("Ready")


def _flux_unless_static(obj: Object) -> NotReady | None:
    """Newer controllers leave alerts, providers and OCI Helm repositories without a status."""
    is_static = obj["kind"] != "HelmRepository" or dig(obj, "spec", "type") == "oci"
    return None if is_static and not conditions(obj) else _READY(obj)


def _certificate(obj: Object) -> NotReady | None:
    """One that is being renewed is still good to use."""
    return await_condition(obj, "Ready")


def _certificate_request(obj: Object) -> NotReady | None:
    ready = condition(obj, "Ready")
    ended = has(obj, "Denied") or has(obj, "InvalidRequest") or (ready if ready.get("reason") == "Failed" else {})
    return NotReady(describe(ended), final=True) if ended else await_condition(obj, "Ready")


def _postgres_cluster(obj: Object) -> NotReady | None:
    pause, phase = pause_of(obj), dig(obj, "status", "phase")
    if pause:
        return NotReady(f"it is paused by {pause}", unknown=True)
    if phase != "Cluster in healthy state":
        why = {"message": dig(obj, "status", "phaseReason")}
        return NotReady(because(f"its phase is {phase or 'not reported yet'}", why))
    ready, wanted = count(obj, "readyInstances"), number(dig(obj, "spec", "instances")) or 0
    if ready < wanted:
        return NotReady(f"{ready} of {wanted} instances are ready")
    return await_condition(obj, "Ready") if condition(obj, "Ready") else None


def _snapshot(obj: Object) -> NotReady | None:
    """The controller tries again after an error."""
    if dig(obj, "status", "readyToUse") is True:
        return None
    return NotReady(because("it is not ready to use", dig(obj, "status", "error")))


def _deployment_config(obj: Object) -> NotReady | None:
    # A test deployment is scaled to zero once it has rolled out.
    wanted = 0 if dig(obj, "spec", "test") else number(dig(obj, "spec", "replicas")) or 0
    progress = condition(obj, "Progressing")
    is_rolling = wanted and progress and progress.get("reason") != "NewReplicationControllerAvailable"
    return (
        stale(obj)
        or (NotReady(describe(progress)) if is_rolling else None)
        or too_few(obj, wanted, updatedReplicas="updated", availableReplicas="available")
        or surplus(obj, wanted)
    )


def _tekton_run(obj: Object) -> NotReady | None:
    failed = has(obj, "Succeeded", "False")
    return NotReady(describe(failed), final=True) if failed else await_condition(obj, "Succeeded")


def _each(kinds: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(kinds.split(), rule)


_RULES: dict[str, dict[str, Rule]] = {
    "acme.cert-manager.io": _each("Challenge Order", Run("valid", ("invalid", "expired", "errored"), "state")),
    "apiextensions.crossplane.io": {
        "CompositeResourceDefinition": _expects("Established"),
        **_each("Composition CompositionRevision EnvironmentConfig", _settings),
    },
    "apps.openshift.io": {"DeploymentConfig": _deployment_config},
    "argoproj.io": {
        "Application": argo.application,
        "ApplicationSet": _expects("ResourcesUpToDate"),
        "Rollout": argo.rollout,
        "Workflow": Run("Succeeded", ("Failed", "Error")),
        **_each("AnalysisRun Experiment", Run("Successful", ("Failed", "Error", "Inconclusive"))),
        **_each("AnalysisTemplate AppProject ClusterAnalysisTemplate", _settings),
    },
    "cert-manager.io": {
        "Certificate": _certificate,
        "CertificateRequest": _certificate_request,
        **_each("ClusterIssuer Issuer", _READY),
    },
    "gateway.networking.k8s.io": {
        "Gateway": gateways.gateway,
        "GatewayClass": _expects("Accepted"),
        "ReferenceGrant": _settings,
        **_each("GRPCRoute HTTPRoute TCPRoute TLSRoute UDPRoute", gateways.route),
    },
    "groupsnapshot.storage.k8s.io": _each("VolumeGroupSnapshot VolumeGroupSnapshotContent", _snapshot),
    "helm.toolkit.fluxcd.io": {"HelmRelease": _READY},
    "image.toolkit.fluxcd.io": _each("ImagePolicy ImageRepository ImageUpdateAutomation", _READY),
    "kustomize.toolkit.fluxcd.io": {"Kustomization": _READY},
    "monitoring.coreos.com": {
        **_each("Alertmanager Prometheus PrometheusAgent ThanosRuler", _reports),
        **_each("AlertmanagerConfig PodMonitor Probe PrometheusRule ScrapeConfig ServiceMonitor", _settings),
    },
    "notification.toolkit.fluxcd.io": {"Receiver": _READY, **_each("Alert Provider", _flux_unless_static)},
    "pkg.crossplane.io": {
        **_each("Configuration Function Provider", _expects("Installed", "Healthy")),
        **_each("ControllerConfig DeploymentRuntimeConfig ImageConfig", _settings),
    },
    "postgresql.cnpg.io": {
        "Backup": Run("completed", ("failed",)),
        "Cluster": _postgres_cluster,
        **_each("Database Publication Subscription", _reports),
        **_each("Pooler ScheduledBackup", _settings),
    },
    "route.openshift.io": {"Route": gateways.openshift_route},
    "snapshot.storage.k8s.io": {
        "VolumeSnapshotClass": _settings,
        **_each("VolumeSnapshot VolumeSnapshotContent", _snapshot),
    },
    "source.toolkit.fluxcd.io": {
        "HelmRepository": _flux_unless_static,
        **_each("Bucket GitRepository HelmChart OCIRepository", _READY),
    },
    "tekton.dev": _each("PipelineRun TaskRun", _tekton_run),
    "velero.io": _each("Backup Restore", Run("Completed", ("Failed", "FailedValidation", "PartiallyFailed"))),
}
