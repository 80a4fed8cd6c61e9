# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How each removed version of a kind differs from today's. A kind that is not listed differs in apiVersion only."""

from __future__ import annotations

import base64
import re
from typing import Any

from .._objects.fields import Object, Path, clone, dig
from .._objects.groups import api_group
from . import crd
from .rules import Conversion, ConversionRule, CustomRule, Default, Gone, Move, as_list, merged

Rules = tuple[ConversionRule, ...]


def _number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value) else value


# Workloads


def _selector_from_template(spec: Object) -> Object | None:
    labels = dig(spec, "template", "metadata", "labels")
    return {"matchLabels": labels} if labels else None


def _labels_from_template(workload: Object, path: Path, conversion: Conversion) -> None:
    labels, metadata = dig(workload, "spec", "template", "metadata", "labels"), workload.get("metadata")
    if labels and conversion.is_whole(path) and isinstance(metadata, dict) and not metadata.get("labels"):
        metadata["labels"] = clone(labels)


_ONE_AT_A_TIME = {"maxSurge": 1, "maxUnavailable": 1}
_UNLIMITED = 2**31 - 1
_FROM_TEMPLATE = (Default("spec", "selector", _selector_from_template), CustomRule("", _labels_from_template))
_ON_DELETE = (
    Default("spec", "updateStrategy", {"type": "OnDelete"}),
    Default("spec/updateStrategy", "type", "OnDelete"),
)
_ROLLBACK_TO = Gone("spec", "rollbackTo", "roll back with the module kubeapi.ops.k8s_rollout")
_EXTENSIONS_DEPLOYMENT = (
    *_FROM_TEMPLATE,
    _ROLLBACK_TO,
    Default("spec", "revisionHistoryLimit", _UNLIMITED),
    Default("spec", "progressDeadlineSeconds", _UNLIMITED),
    Default("spec", "strategy", {"type": "RollingUpdate", "rollingUpdate": _ONE_AT_A_TIME}),
    Default("spec/strategy", "rollingUpdate", lambda it: None if it.get("type") == "Recreate" else _ONE_AT_A_TIME),
    Default("spec/strategy/rollingUpdate", "maxSurge", 1),
    Default("spec/strategy/rollingUpdate", "maxUnavailable", 1),
)
_TEMPLATE_GENERATION = Move(
    "", "spec/templateGeneration", "metadata/annotations/deprecated.daemonset.template.generation", str, _number
)


def _selector_as_text(status: Object, path: Path, conversion: Conversion) -> None:
    text, labels = status.pop("targetSelector", None), status.get("selector")
    if text:
        status["selector"] = text
    elif isinstance(labels, dict):
        status["selector"] = ",".join(sorted(f"{key}={value}" for key, value in labels.items()))


def _selector_as_labels(status: Object) -> None:
    if isinstance(status.get("selector"), str):
        text = status["targetSelector"] = status.pop("selector")
        terms = [re.fullmatch(r"([\w./-]+)=([\w.-]*)", term) for term in text.split(",")]
        if all(terms):
            status["selector"] = {term[1]: term[2] for term in terms if term}


_SCALE = (CustomRule("status", _selector_as_text, _selector_as_labels),)


# Ingress


def _port(value: Any) -> Object:
    value = _number(value)
    return {"name" if isinstance(value, str) else "number": value}


def _service_port(port: Any) -> Any:
    return dig(port, "name") or dig(port, "number") or 0


def _clear_other_form(backend: Object, path: Path, conversion: Conversion) -> None:
    """One old field is two new ones, and a patch that sets one must clear the other."""
    if not conversion.merges:
        return
    port = dig(backend, "service", "port")
    if isinstance(port, dict):
        backend["service"]["port"] = {"name": None, "number": None, **port}
    elif backend.get("service") == {"name": None, "port": None}:
        backend["service"] = None


def _backend(at: str) -> Rules:
    return Move(at, "serviceName", "service/name"), Move(at, "servicePort", "service/port", _port, _service_port)


_INGRESS = (
    Move("spec", "backend", "defaultBackend"),
    *_backend("spec/defaultBackend"),
    CustomRule("spec/defaultBackend", _clear_other_form),
    *_backend("spec/rules/*/http/paths/*/backend"),
    Default("spec/rules/*/http/paths/*", "pathType", "ImplementationSpecific"),
)


# Admission


def _require_side_effects(webhook: Object, path: Path, conversion: Conversion) -> None:
    """To claim None on the author's behalf would let dry runs reach a webhook that may act on them."""
    is_default = "sideEffects" in webhook or (conversion.is_whole(path) and "$patch" not in webhook)
    if webhook.get("sideEffects") in ("Unknown", "Some") or (is_default and webhook.get("sideEffects") is None):
        advice = "Some and Unknown, the old default, are gone, so set it to 'None' or 'NoneOnDryRun'"
        raise conversion.refusal((*path, "sideEffects"), advice)


_WEBHOOKS = (
    CustomRule("webhooks/*", _require_side_effects),
    Default("webhooks/*", "failurePolicy", "Ignore"),
    Default("webhooks/*", "matchPolicy", "Exact"),
    Default("webhooks/*", "timeoutSeconds", 30),
    Default("webhooks/*", "admissionReviewVersions", ["v1beta1"]),
)


# HorizontalPodAutoscaler


def _target_type(at: str, *types: tuple[str, str]) -> ConversionRule:
    """The type of a target follows from the first of the fields that is set."""

    def name_type(target: Object, path: Path, conversion: Conversion) -> None:
        for name, kind in types:
            if target.get(name) is not None:
                target.setdefault("type", kind)

    def drop_type(target: Object) -> None:
        target.pop("type", None)

    return CustomRule(f"spec/metrics/*/{at}/target", name_type, drop_type)


def _metrics(at: str, side: str) -> Rules:
    """`side` is "target" in the spec and "current" in the status."""

    def values(source: str, *names: str) -> Rules:
        return tuple(Move(f"{at}/{source}", side + name[0].upper() + name[1:], f"{side}/{name}") for name in names)

    def metric(source: str, selector: str) -> Rules:
        return Move(f"{at}/{source}", "metricName", "metric/name"), Move(f"{at}/{source}", selector, "metric/selector")

    return (
        *values("resource", "averageUtilization", "averageValue"),
        *values("containerResource", "averageUtilization", "averageValue"),
        *metric("pods", "selector"),
        *values("pods", "averageValue"),
        *metric("external", "metricSelector"),
        *values("external", "value", "averageValue"),
        Move(f"{at}/object", "target", "describedObject"),
        *metric("object", "selector"),
        *values("object", "value"),
        Move(f"{at}/object", "averageValue", f"{side}/averageValue"),
    )


_UTILIZATION, _AVERAGE, _VALUE = (
    ("averageUtilization", "Utilization"),
    ("averageValue", "AverageValue"),
    ("value", "Value"),
)


def _follow_to_apps(target: Object, path: Path, conversion: Conversion) -> None:
    """The controller finds its target by group and kind, and would never scale one in `extensions`."""
    if target.get("apiVersion") == "extensions/v1beta1":
        target["apiVersion"] = "apps/v1"


_SCALE_TARGET = CustomRule("spec/scaleTargetRef", _follow_to_apps)
_AUTOSCALER = (
    _SCALE_TARGET,
    *_metrics("spec/metrics/*", "target"),
    *_metrics("status/currentMetrics/*", "current"),
    _target_type("resource", _UTILIZATION, _AVERAGE),
    _target_type("containerResource", _UTILIZATION, _AVERAGE),
    _target_type("pods", _AVERAGE),
    _target_type("external", _VALUE, _AVERAGE),
    _target_type("object", _AVERAGE, _VALUE),
)


# PodDisruptionBudget: an empty selector chose no pods and now chooses all. Kubernetes tells them apart with this key.

_EMPTY_SELECTOR_KEY = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match"
_NO_PODS = {"matchExpressions": [{"key": _EMPTY_SELECTOR_KEY, "operator": "Exists"}]}
_ALL_PODS = {"matchExpressions": [{"key": _EMPTY_SELECTOR_KEY, "operator": "DoesNotExist"}]}


def _is_empty_selector(selector: Any) -> bool:
    return isinstance(selector, dict) and all(
        key in ("matchLabels", "matchExpressions") and value in (None, {}, []) for key, value in selector.items()
    )


def _upgrade_budget(spec: Object, path: Path, conversion: Conversion) -> None:
    given = spec.get("selector")
    if not isinstance(given, dict):
        return
    if conversion.patch == "json" and not conversion.is_whole((*path, "selector")):
        if _is_empty_selector(given) or None in _leaves(given):
            raise conversion.refusal((*path, "selector"), "left empty it would choose every pod, so replace it whole")
        return
    stored = dig(conversion.live, *path, "selector")
    selector = merged(stored, given) if conversion.merges else given
    if _is_empty_selector(selector):
        selector = clone(_NO_PODS)
    elif selector == _ALL_PODS:
        selector = {}
    # A strategic patch used to merge the selector and now replaces it. A merge patch must still say what goes.
    if conversion.patch == "merge" and selector is not None:
        selector = {"matchExpressions": None, **given, **selector}
        if isinstance(given.get("matchLabels"), dict):
            selector["matchLabels"] = given["matchLabels"]
    spec["selector"] = selector


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, (dict, list)):
        return [leaf for item in (value.values() if isinstance(value, dict) else value) for leaf in _leaves(item)]
    return [value]


def _downgrade_budget(spec: Object) -> None:
    if spec.get("selector") == _NO_PODS:
        spec["selector"] = {}
    elif _is_empty_selector(spec.get("selector")):
        spec["selector"] = clone(_ALL_PODS)


# RBAC

_RBAC = "rbac.authorization.k8s.io"


def _everyone(subject: Object, path: Path, conversion: Conversion) -> None:
    if subject.get("name") != "*":
        return
    if subject.get("kind") == "User":
        subject.update(kind="Group", name="system:authenticated")
    elif "kind" not in subject and conversion.patch:
        raise conversion.refusal((*path, "name"), "what * means depends on the kind, so give the whole subject")


def _core_version(subject: Object) -> None:
    if subject.get("kind") == "ServiceAccount" and not subject.get("apiGroup"):
        subject.pop("apiGroup", None)
        subject["apiVersion"] = "v1"


def _group_of(api_version: Any) -> Any:
    return (api_group(api_version) or None) if isinstance(api_version, str) else api_version


_BINDING = (
    Move("subjects/*", "apiVersion", "apiGroup", _group_of, "{}/v1alpha1".format),
    CustomRule("subjects/*", _everyone, _core_version),
)


# CertificateSigningRequest


def _choose_signer(spec: Object, path: Path, conversion: Conversion) -> None:
    """The cluster's CA used to sign anything. Now each purpose has a signer, and some purposes have none."""
    if spec.get("signerName") or not conversion.is_whole(path):
        return
    purposes = [usage for usage in ("client auth", "server auth") if usage in as_list(spec.get("usages"))]
    is_node = _is_from_node(spec.get("request"))
    if purposes == ["client auth"]:
        spec["signerName"] = "kubernetes.io/kube-apiserver-client" + ("-kubelet" if is_node else "")
    elif purposes == ["server auth"] and is_node:
        spec["signerName"] = "kubernetes.io/kubelet-serving"
    else:
        raise conversion.refusal(
            (*path, "signerName"), "no built-in signer issues these usages, so name the one that does"
        )


def _is_from_node(request: Any) -> bool:
    try:
        der = base64.b64decode(re.sub(rb"-----.*?-----", b"", base64.b64decode(request)))
    except (TypeError, ValueError):
        return False
    return b"system:nodes" in der and b"system:node:" in der


_SIGNING_REQUEST = (
    Default("spec", "usages", ["digital signature", "key encipherment"]),
    CustomRule("spec", _choose_signer),
    Default("status/conditions/*", "status", "True", always=True),
)


# EndpointSlice

_TOPOLOGY = {"kubernetes.io/hostname": "nodeName", "topology.kubernetes.io/zone": "zone"}


def _upgrade_topology(endpoint: Object, path: Path, conversion: Conversion) -> None:
    topology = endpoint.pop("topology", None) or {}
    if not isinstance(topology, dict):
        raise conversion.refusal((*path, "topology"), "it must be a mapping")
    for key, value in topology.items():
        if key not in _TOPOLOGY:
            raise conversion.refusal(
                (*path, "topology", str(key)), f"only {' and '.join(_TOPOLOGY)} can be written there"
            )
        if endpoint.setdefault(_TOPOLOGY[key], value) != value:
            raise conversion.refusal((*path, "topology", key), f"it becomes {_TOPOLOGY[key]}, which has another value")


def _downgrade_topology(endpoint: Object) -> None:
    topology = {key: endpoint[name] for key, name in _TOPOLOGY.items() if endpoint.get(name)}
    endpoint.pop("zone", None)
    if isinstance(endpoint.get("deprecatedTopology"), dict):
        topology.update(endpoint.pop("deprecatedTopology"))
    if topology:
        endpoint["topology"] = topology


_ENDPOINT_SLICE = (CustomRule("endpoints/*", _upgrade_topology, _downgrade_topology),)


# PriorityLevelConfiguration


def _zero_shares(level: Object, path: Path, conversion: Conversion) -> None:
    """Zero stood for the default of 30, unless an annotation said that it was meant."""
    is_meant = dig(level, "metadata", "annotations", "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares")
    if dig(level, "spec", "limited", "nominalConcurrencyShares") == 0 and is_meant is None:
        level["spec"]["limited"]["nominalConcurrencyShares"] = 30


_ZERO_SHARES = CustomRule("", _zero_shares)
_ASSURED_SHARES = (Move("spec/limited", "assuredConcurrencyShares", "nominalConcurrencyShares"), _ZERO_SHARES)

_GROUPS = (Move("spec", "group", "groups"),)

RULES: dict[tuple[str, str], Rules] = {
    ("admissionregistration.k8s.io/v1alpha1", "ValidatingAdmissionPolicyBinding"): (
        Default("spec/paramRef", "parameterNotFoundAction", "Deny"),
    ),
    ("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration"): _WEBHOOKS,
    ("admissionregistration.k8s.io/v1beta1", "ValidatingWebhookConfiguration"): _WEBHOOKS,
    ("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"): crd.RULES,
    ("apps/v1beta1", "Deployment"): (*_FROM_TEMPLATE, _ROLLBACK_TO, Default("spec", "revisionHistoryLimit", 2)),
    ("apps/v1beta1", "Scale"): _SCALE,
    ("apps/v1beta1", "StatefulSet"): (*_FROM_TEMPLATE, *_ON_DELETE),
    ("apps/v1beta2", "Scale"): _SCALE,
    ("authorization.k8s.io/v1beta1", "LocalSubjectAccessReview"): _GROUPS,
    ("authorization.k8s.io/v1beta1", "SubjectAccessReview"): _GROUPS,
    ("autoscaling/v2beta1", "HorizontalPodAutoscaler"): _AUTOSCALER,
    ("autoscaling/v2beta2", "HorizontalPodAutoscaler"): (_SCALE_TARGET,),
    ("certificates.k8s.io/v1beta1", "CertificateSigningRequest"): _SIGNING_REQUEST,
    ("discovery.k8s.io/v1alpha1", "EndpointSlice"): _ENDPOINT_SLICE,
    ("discovery.k8s.io/v1beta1", "EndpointSlice"): _ENDPOINT_SLICE,
    ("events.k8s.io/v1beta1", "Event"): (
        Default("", "type", "Normal"),
        Gone("series", "state", "a series has no state there, so leave it out"),
    ),
    ("extensions/v1beta1", "DaemonSet"): (*_FROM_TEMPLATE, *_ON_DELETE, _TEMPLATE_GENERATION),
    ("extensions/v1beta1", "Deployment"): _EXTENSIONS_DEPLOYMENT,
    ("extensions/v1beta1", "Ingress"): _INGRESS,
    ("extensions/v1beta1", "ReplicaSet"): _FROM_TEMPLATE,
    ("extensions/v1beta1", "Scale"): _SCALE,
    ("flowcontrol.apiserver.k8s.io/v1alpha1", "PriorityLevelConfiguration"): _ASSURED_SHARES,
    ("flowcontrol.apiserver.k8s.io/v1beta1", "PriorityLevelConfiguration"): _ASSURED_SHARES,
    ("flowcontrol.apiserver.k8s.io/v1beta2", "PriorityLevelConfiguration"): _ASSURED_SHARES,
    ("flowcontrol.apiserver.k8s.io/v1beta3", "PriorityLevelConfiguration"): (_ZERO_SHARES,),
    ("networking.k8s.io/v1beta1", "Ingress"): _INGRESS,
    ("node.k8s.io/v1alpha1", "RuntimeClass"): (
        Move("", "spec/runtimeHandler", "handler"),
        Move("", "spec/overhead", "overhead"),
        Move("", "spec/scheduling", "scheduling"),
    ),
    ("policy/v1beta1", "PodDisruptionBudget"): (CustomRule("spec", _upgrade_budget, _downgrade_budget),),
    (f"{_RBAC}/v1alpha1", "ClusterRoleBinding"): _BINDING,
    (f"{_RBAC}/v1alpha1", "RoleBinding"): _BINDING,
}

# The fields of each kind whose patches mean different things on different stored objects.
DEPENDS_ON_STORED: dict[str, tuple[Path, ...]] = {
    "CustomResourceDefinition": tuple(("spec", name) for name in (*crd.VERSION_FIELDS, "conversion")),
    "MutatingWebhookConfiguration": (("webhooks",),),
    "PodDisruptionBudget": (("spec", "selector"),),
    "ValidatingWebhookConfiguration": (("webhooks",),),
}


def is_fragment(obj: Object) -> bool:
    """A workload with no template can only be applied over a stored one, whose settings defaults must not replace."""
    is_workload = obj.get("kind") in ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet")
    return is_workload and not dig(obj, "spec", "template")


def rules_between(kind: str, old: str, new: str) -> Rules:
    """Where `new` is itself a removed version, the differences from today's that both share are none between them."""
    shared = RULES.get((new, kind), ())
    return tuple(rule for rule in RULES.get((old, kind), ()) if rule not in shared)
