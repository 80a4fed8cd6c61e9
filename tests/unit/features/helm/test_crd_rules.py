"""Which of two CRDs is the newer, and what a stored object would suffer from one."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.crds.age import Sibling, is_newer
from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.crds.losses import OPEN, harms
from tests.support.objects import definition

TEXT = {"type": "string"}


def holding(**fields):
    return {"type": "object", "properties": fields}


def ruled(rule):
    return {**holding(a=TEXT, b=TEXT), "x-kubernetes-validations": [{"rule": rule}]}


def crd(*names, stamp=None, **limits):
    made = definition("example.org", schema=holding(**{name: {**TEXT, **limits} for name in names}))
    made["metadata"]["labels"] = {"app.kubernetes.io/version": stamp} if stamp else {}
    return made


@pytest.mark.parametrize(
    ("new", "harmed", "spared"),
    [
        (holding(a=TEXT), {"b": "x"}, {"a": "x"}),
        ({**holding(a=TEXT), OPEN: True}, {"a": 1}, {"b": 1}),
        ({"additionalProperties": TEXT}, {"a": 1}, {"a": "x"}),
        ({**holding(a=TEXT, b={**TEXT, "default": "x"}), "required": ["a", "b"]}, {"b": "x"}, {"a": "x"}),
        ({"enum": ["cash"]}, "card", "cash"),
        ({"type": "integer"}, True, 1),
        ({"maximum": 5, "exclusiveMaximum": True}, 5, 4),
        ({"minimum": 0}, -1, 0),
        ({"maxLength": 1}, "ab", "a"),
        ({"pattern": "^a+$"}, "ab", "aa"),
        ({"format": "int32"}, 2**31, 1),
        ({"items": TEXT, "x-kubernetes-list-type": "set"}, ["a", "a"], ["a", "b"]),
        ({"items": holding(a=TEXT)}, [{"a": "x"}, {"b": "x"}], [{"a": "x"}]),
        ({OPEN: True, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": 1, "b": 1}, {"a": 1}),
        (ruled("!has(self.b) || self.b != self.a"), {"a": "x", "b": "x"}, {"a": "x"}),
        (holding(a=ruled("self.a == 'y'"), b=ruled("self == oldSelf")), {"a": {"a": "x"}}, {"b": {"a": "x"}}),
    ],
)
def test_a_narrower_schema_harms_only_the_objects_that_do_not_fit_it(new, harmed, spared):
    def found(value):
        return list(harms({"kind": "Till", "spec": value}, holding(spec={OPEN: True}), holding(spec=new)))

    assert found(harmed) and not found(spared)


@pytest.mark.parametrize(
    ("wanted", "live", "siblings", "expected"),
    [
        (crd("a", "b"), crd("a"), [], True),
        (crd("a"), crd("a", "b"), [], False),
        (crd("a", maxLength=1), crd("a"), [], False),
        (crd("a", stamp="v1.10.0"), crd("a", "b", stamp="v1.9.0"), [], True),
        (crd("a", "b", stamp="2.0.0-rc.1"), crd("a", stamp="2.0.0"), [Sibling("1.0.0", None)], False),
        (crd("a"), crd("a", "b"), [Sibling("1.0.0", crd("a", "b"))], True),
        (crd("a"), crd("a", "b"), [Sibling("2.0.0-rc.1", None)], True),
        # Another tool has brought what neither version of the chart has.
        (crd("a"), crd("a", "b"), [Sibling("1.0.0", crd("a"))], False),
        (crd("a", maxLength=1), crd("a", maxLength=9), [Sibling("1.0.0", crd("a", maxLength=1))], False),
        # A later chart has dropped a field, or Helm has left the CRD behind.
        (crd("a", "b"), crd("a"), [Sibling("3.0.0", crd("a"))], False),
        (crd("a", "b"), crd("a"), [Sibling("3.0.0", crd("a", "b", "c"))], True),
    ],
)
def test_whether_the_crd_of_version_2_of_a_chart_is_the_newer(wanted, live, siblings, expected):
    assert is_newer(wanted, live, "2.0.0", lambda: siblings) == expected
