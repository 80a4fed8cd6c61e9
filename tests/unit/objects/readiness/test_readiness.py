"""The verdict on objects, without a cluster."""

import re
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.readiness.pods import pod_troubles
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.readiness.status import has_ended, readiness
from tests.support.strategies import quick

CONDITION = re.compile(r"(?P<type>[^=:@]+)(=(?P<status>\w+))?(:(?P<reason>\w+))?(@(?P<observedGeneration>\d+))?")


def expanded(value, key=None):
    if key == "conditions" and isinstance(value, str):
        found = [CONDITION.fullmatch(word).groupdict() for word in value.split()]
        return [{"status": "True", **{name: part for name, part in item.items() if part}} for item in found]
    if isinstance(value, dict):
        return {name: expanded(item, name) for name, item in value.items()}
    return [expanded(item) for item in value] if isinstance(value, list) else value


def build(name, spec=None, metadata=None, **status):
    kind, _, group = name.partition(".")
    metadata = {"name": "a", "namespace": "shop", "generation": 2, **(metadata or {})}
    obj = {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": metadata, "spec": spec or {}}
    return {**obj, "status": expanded(status)} if status else obj


def corpus(file):
    """Each object's name, label and body."""
    return [
        (f"{name}-{index}", entry["is"], build(name, **{key: entry[key] for key in entry if key != "is"}))
        for name, entries in yaml.safe_load(Path(__file__).with_name(file).read_text()).items()
        for index, entry in enumerate(entries)
    ]


def verdict(obj):
    pending = readiness(obj)
    return "ready" if pending is None else "unknown" if pending.unknown else "failed" if pending.final else "unready"


EXAMPLES = corpus("examples.yaml") + corpus("operators.yaml")


@pytest.mark.parametrize(("label", "obj"), [pytest.param(label, obj, id=name) for name, label, obj in EXAMPLES])
def test_an_example_gets_its_label(label, obj):
    assert verdict(obj) == label, readiness(obj)


@pytest.mark.parametrize(
    ("obj", "reason"),
    [
        (build("Till.example.org", conditions="Degraded Ready=False:NoPaper"), "Ready is False (NoPaper)"),
        (build("Till.example.org", phase="Failed", message="No paper."), "its phase is Failed (No paper)"),
        (build("Till.example.org", spec={"size": 3}, readyReplicas=1), "readyReplicas is 1 of 3"),
        (build("Till.example.org", conditions="Ready@1"), "its controller has not seen generation 2 yet"),
        (build("Till.example.org", spec={"paused": True}), "it is paused by spec.paused"),
        (
            build(
                "TCPRoute.gateway.networking.k8s.io",
                parents=[{"parentRef": {"name": "a"}, "conditions": "Accepted=False"}],
            ),
            "for its parent a, Accepted is False",
        ),
    ],
)
def test_the_reason_names_what_is_in_the_way(obj, reason):
    assert readiness(obj).reason == reason


def test_only_what_cannot_go_on_has_ended():
    ended = [
        build("Job.batch", conditions="Failed"),
        build("Pod", phase="Succeeded"),
        build("Backup.velero.io", phase="Completed"),
    ]
    others = [
        build("Job.batch", conditions="FailureTarget"),
        build("Job.batch", spec={"suspend": True}),
        build("Till.example.org", phase="Failed"),
    ]
    assert all(map(has_ended, ended)) and not any(map(has_ended, others))


@pytest.mark.parametrize(("policy", "is_shown"), [("File", True), ("FallbackToLogsOnError", False)])
def test_a_termination_message_that_is_a_log_stays_out_of_a_reason(policy, is_shown):
    state = {"terminated": {"exitCode": 1, "reason": "Error", "message": "last words"}}
    spec = {"containers": [{"name": "a", "terminationMessagePolicy": policy}]}
    [trouble] = pod_troubles(build("Pod", spec, containerStatuses=[{"name": "a", "state": state}]))
    assert ("last words" in trouble) == is_shown and "exit code 1" in trouble


KEYS = st.sampled_from(
    [
        *("conditions", "type", "status", "reason", "phase", "state", "health", "sync", "error", "ready", "replicas"),
        *(
            "parents",
            "parentRef",
            "parentRefs",
            "listeners",
            "ingress",
            "observedGeneration",
            "source",
            "paused",
            "",
            "_",
        ),
    ]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(["", "-", "Ready", "True", "Stalled", "1", "²"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
CUSTOM = sorted({(obj["apiVersion"], obj["kind"]) for _, _, obj in EXAMPLES if obj["apiVersion"].count(".") > 0})


@quick
@given(
    st.sampled_from([kind for kind in CUSTOM if kind[1] not in ("APIService", "CustomResourceDefinition")]),
    ANYTHING,
    ANYTHING,
)
def test_a_custom_resource_may_hold_anything(kind, spec, status):
    pending = readiness({"apiVersion": kind[0], "kind": kind[1], "metadata": {}, "spec": spec, "status": status})
    assert pending is None or (pending.reason and not (pending.final and pending.unknown))


def test_objects_that_the_rules_were_not_fitted_to_are_mostly_judged_right():
    """They are model-labelled, and guard only against a change that makes the rules much worse."""
    judged = [(name, label, verdict(obj)) for name, label, obj in corpus("held_out.yaml")]
    counts = Counter((label, found) for _, label, found in judged)
    labels = Counter(label for _, label, _ in judged)
    assert counts["unready", "failed"] == counts["ready", "failed"] == 0
    assert counts["unready", "ready"] <= 0.10 * labels["unready"]
    assert counts["ready", "unready"] <= 0.04 * labels["ready"]
    assert counts["ready", "unknown"] + counts["unready", "unknown"] <= 0.35 * len(judged)


def test_no_object_that_the_rules_were_fitted_to_gets_the_wrong_verdict():
    assert [name for name, label, obj in corpus("fitted.yaml") if verdict(obj) not in (label, "unknown")] == []
