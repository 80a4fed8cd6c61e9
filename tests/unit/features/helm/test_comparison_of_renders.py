"""A stored manifest beside two renders of the same input."""

import base64

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.state.comparison import differences
from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.storage.rendering import Rendering


def differs(*specs):
    renders = [Rendering([{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}, "spec": one}]) for one in specs]
    return bool(differences(*renders, "shop"))


def pem(*lines):
    return "\n".join(["-----BEGIN CERTIFICATE-----", *lines, "-----END CERTIFICATE-----"])


def encoded(*texts):
    return [base64.b64encode(text.encode()).decode() for text in texts]


@pytest.mark.parametrize(
    "specs",
    [
        ("a=x1 b=2", "a=y2 b=2", "a=z3 b=2"),
        ("key: a-_b", "key: cdef", "key: ghij"),
        ("2025-01-02T03:04:05+01:00", "2026-12-30T07:27:04Z", "2026-12-31T07:27:05Z"),
        ("at Mon, 02 Jan 2025 03:04:05 CET", "at Wed, 30 Dec 2026 07:27:04 UTC", "at Wed, 30 Dec 2026 21:27:05 +14"),
        (pem("aaaa", "shifted"), pem("bbbb", "subject"), pem("cccc", "subject")),
        encoded("a=x1 b=2", "a=y2 b=2", "a=z3 b=2"),
        ({}, {"volumeName": "bound"}, {}),
        ([{"name": "a"}], [{"name": "migrate"}, {"name": "a"}], [{"name": "a"}]),
        (123, "0x1f", "abcd"),
    ],
)
def test_what_the_renders_disagree_on_does_not_count(specs):
    assert not differs(*specs)


@pytest.mark.parametrize(
    "specs",
    [
        ("a=x1 b=1", "a=y2 b=2", "a=z3 b=2"),
        ('{"a":"x1","on":false,"b":"x2"}', '{"a":"y1","on":true,"b":"y2"}', '{"a":"z1","on":true,"b":"z2"}'),
        ("a=x1;gone=1", "a=y2", "a=z3"),
        ("a=x!\ngone=1\n", "a=y?\n", "a=z%\n"),
        ("infox1y2", "debugy2z3", "debugz3x1"),
        (pem("aaaa") + "\nb=1", pem("bbbb") + "\nb=2", pem("cccc") + "\nb=2"),
        encoded("a=x1 b=1", "a=y2 b=2", "a=z3 b=2"),
        ({}, {"new": "y2"}, {"new": "z3"}),
        ([{"name": "a", "b": 1}], [{"name": "migrate"}, {"name": "a", "b": 2}], [{"name": "a", "b": 2}]),
    ],
)
def test_what_they_agree_on_counts(specs):
    assert differs(*specs)
