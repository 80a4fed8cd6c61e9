"""Which values of a request the live object lacks, and whether only the server can tell."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.compare import (
    certainly_differs,
    differences,
    equal,
    overlaid,
    replaces_a_value,
    same_content,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.fields import show_path

CERTAIN, DOUBTFUL = True, False
MAIN, SIDECAR = {"name": "main", "image": "web:1"}, {"name": "sidecar", "image": "proxy:1"}
NOON = "2025-01-01T12:00:00"


def found(asked, live, api_version="v1"):
    return {show_path(each.path): each.certain for each in differences(asked, {"apiVersion": api_version, **live})}


@pytest.mark.parametrize(
    ("one", "other", "verdict"),
    [
        ({"a": 1, "b": [2]}, {"b": [2], "a": 1}, True),
        ({"a": [True]}, {"a": [1]}, False),
        ({"a": 0}, {"a": False}, False),
        ({"a": None}, {}, False),
        ([1, 2], [2, 1], False),
    ],
)
def test_equality_is_that_of_json(one, other, verdict):
    assert equal(one, other) is verdict


@pytest.mark.parametrize(
    ("changed", "same"),
    [
        ({"metadata": {"resourceVersion": "2", "generation": 2, "managedFields": [{}], "selfLink": "/a"}}, True),
        ({"metadata": {"uid": "of a successor"}}, False),
        ({"metadata": {"deletionTimestamp": f"{NOON}Z"}}, False),
        ({"metadata": {"finalizers": ["example.org/a"]}}, False),
        ({"status": {"phase": "Running"}}, False),
    ],
)
def test_content_is_all_but_the_bookkeeping(changed, same):
    obj = {"metadata": {"resourceVersion": "1"}}
    assert same_content(obj, obj | changed) is same


@pytest.mark.parametrize(
    ("asked", "live"),
    [
        pytest.param({"replicas": 2}, {"replicas": 2, "paused": False}, id="a default"),
        pytest.param({"replicas": None}, {"replicas": 2}, id="null asks for nothing"),
        pytest.param({"strategy": {}}, {"strategy": {"type": "Recreate"}}, id="an empty dict"),
        pytest.param({"selector": {}}, {"selector": {}}, id="an empty selector"),
        pytest.param({"containers": [MAIN]}, {"containers": [MAIN | {"tty": True}]}, id="a default in an item"),
        pytest.param({"containers": [MAIN]}, {"containers": [SIDECAR, MAIN]}, id="an injected item"),
        pytest.param({"limits": {"cpu": "1000m"}}, {"limits": {"cpu": "1"}}, id="millicores"),
        pytest.param({"requests": {"cpu": 0.5}}, {"requests": {"cpu": "500m"}}, id="a number as a quantity"),
        pytest.param({"hard": {"memory": "1024Mi"}}, {"hard": {"memory": "1Gi"}}, id="a binary suffix"),
    ],
)
def test_what_the_server_adds_or_is_known_to_respell_is_no_difference(asked, live):
    assert found({"spec": asked}, {"spec": live}) == {}


@pytest.mark.parametrize(
    ("asked", "live", "path"),
    [
        ({"replicas": 2}, {"replicas": 3}, "replicas"),
        ({"replicas": 2}, {}, "replicas"),
        ({"replicas": 0}, {"replicas": 1}, "replicas"),
        ({"limits": {"memory": "1G"}}, {"limits": {"memory": "1Gi"}}, "limits.memory"),
        ({"nodeSelector": {"size": "1000m"}}, {"nodeSelector": {"size": "1"}}, "nodeSelector.size"),
        ({"nodeSelector": {"gpu": ""}}, {"nodeSelector": {}}, "nodeSelector.gpu"),
        ({"nodeSelector": {"gpu": ""}}, {}, "nodeSelector"),
        ({"podSelector": {}}, {"podSelector": {"matchLabels": {"app": "web"}}}, "podSelector"),
        ({"at": f"{NOON}Z"}, {"at": "2025-01-01T13:00:00Z"}, "at"),
        ({"args": ["a", "b"]}, {"args": ["a", "c"]}, "args[1]"),
        ({"args": ["a"]}, {"args": ["a", "b"]}, "args"),
        ({"containers": [MAIN, SIDECAR]}, {"containers": [MAIN]}, "containers"),
        ({"containers": [MAIN, SIDECAR]}, {"containers": [SIDECAR, MAIN, {"name": "c"}]}, "containers"),
        ({"containers": [MAIN | {"image": "web:2"}]}, {"containers": [SIDECAR, MAIN]}, "containers[1].image"),
    ],
)
def test_another_value_is_a_certain_difference_at_its_place_in_the_live_object(asked, live, path):
    assert found({"spec": asked}, {"spec": live}) == {f"spec.{path}": CERTAIN}
    assert certainly_differs({"spec": asked}, {"spec": live})


@pytest.mark.parametrize(
    ("asked", "live"),
    [
        (False, None),
        (0, None),
        ("", None),
        ([], None),
        ({"inner": {"flag": False}}, None),
        ("1024Mi", "1Gi"),
        ("2025-01-01T13:00:00+01:00", f"{NOON}Z"),
        (f"{NOON}.5Z", f"{NOON}Z"),
    ],
)
def test_a_zero_that_is_left_out_or_another_spelling_is_in_doubt(asked, live):
    asked, live = {"spec": {"field": asked}}, {"spec": {} if live is None else {"field": live}}
    assert found(asked, live) == {"spec.field": DOUBTFUL}
    assert not certainly_differs(asked, live)


def test_a_custom_resource_may_keep_a_quantity_as_it_was_spelt():
    asked, live = ({"spec": {"limits": {"cpu": cpu}}} for cpu in ("1000m", "1"))
    assert found(asked, live, "example.org/v1") == {"spec.limits.cpu": DOUBTFUL}


def test_a_status_is_in_doubt_since_most_kinds_ignore_it():
    asked, live = {"phase": "Running", "podIPs": ["a"]}, {"phase": "Pending", "podIPs": []}
    assert found({"status": asked}, {"status": live}) == {"status.phase": DOUBTFUL, "status.podIPs": DOUBTFUL}


@pytest.mark.parametrize(("live", "differs"), [("ab", False), ("ba", False), ("cab", False), ("a", True), ("ac", True)])
def test_finalizers_are_a_set_to_which_others_add(live, differs):
    asked, live = ({"metadata": {"finalizers": list(names)}} for names in ("ab", live))
    assert found(asked, live) == ({"metadata.finalizers": CERTAIN} if differs else {})


def test_a_volume_that_is_mounted_twice_is_matched_by_its_path():
    first, second = ({"name": "data", "mountPath": path} for path in ("/a", "/b"))
    assert found({"volumeMounts": [second]}, {"volumeMounts": [first, second]}) == {}


def test_an_overlay_is_a_copy_with_the_asked_values_and_all_that_others_added():
    live = {"spec": {"containers": [SIDECAR, {"name": "main", "image": "web:1", "tty": True}]}}
    asked = {"spec": {"containers": [{"name": "main", "image": "web:2"}], "priority": 5}}
    assert overlaid(live, differences(asked, live)) == {
        "spec": {"containers": [SIDECAR, {"name": "main", "image": "web:2", "tty": True}], "priority": 5}
    }
    assert live == {"spec": {"containers": [SIDECAR, {"name": "main", "image": "web:1", "tty": True}]}}


@pytest.mark.parametrize(
    ("asked", "live", "is_sure"),
    [
        ({"spec": {"replicas": 3}}, {"spec": {"replicas": 2}}, True),
        ({"spec": {"replicas": "2"}}, {"spec": {"replicas": 2}}, False),
        ({"data": {"a": "1", "b": ""}}, {"data": {"a": "1"}}, True),
        ({"data": {"a": 1}}, {"data": {"a": "1"}}, False),
        ({"spec": {"behindAGate": True}}, {"spec": {}}, False),
        ({"spec": {"size": "1024Mi"}}, {"spec": {"size": "1Gi"}}, False),
        ({"spec": {"image": "web:1"}}, {"spec": {"image": "web:12"}}, True),
        ({"spec": {"image": "web:1"}}, {"spec": {"image": "mirror.example.org/web:1@sha256:0"}}, False),
    ],
)
def test_only_a_value_that_the_server_cannot_have_made_is_surely_replaced(asked, live, is_sure):
    assert replaces_a_value(asked, live) is is_sure
