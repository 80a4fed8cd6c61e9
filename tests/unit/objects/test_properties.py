"""Properties of content comparison, masking and JSON patches."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.redaction import Redactor
from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._objects import json_patch
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.compare import differences, overlaid, same_content
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.masking import masked
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.secret_data import folded
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.change import Action, Change
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.diff import render
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.request import Request
from tests.support.strategies import quick, texts, values

objects = st.dictionaries(texts, values, max_size=4).map(lambda spec: {"metadata": {"name": "a"}, "spec": spec})
passwords = texts.map(lambda text: f"s3cr3t{text}t3rc3s")
pointers = st.lists(st.sampled_from(["spec", "a", "0", "-1", "-", "~1", "", "٣"]), min_size=1, max_size=3).map(
    lambda steps: "/" + "/".join(steps)
)
steps = st.fixed_dictionaries(
    {
        "op": st.sampled_from(["add", "remove", "replace", "move", "copy", "test"]),
        "path": pointers,
        "from": pointers,
        "value": values,
    }
)


def secret(password):
    return folded({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "stringData": {"key": password}})


@quick
@given(objects, texts, values)
def test_an_object_has_all_its_own_values_whatever_else_it_has(obj, key, extra):
    assert differences(obj, {**obj, "spec": {key: extra, **obj["spec"]}}) == []


@quick
@given(objects, objects)
def test_putting_in_the_differences_leaves_none(asked, live):
    assert differences(asked, overlaid(live, differences(asked, live))) == []


@quick
@given(objects, texts)
def test_bookkeeping_is_not_content_and_a_label_is(obj, text):
    assert same_content(obj, {**obj, "metadata": {"name": "a", "resourceVersion": text, "managedFields": [text]}})
    assert not same_content(obj, {**obj, "metadata": {"name": "a", "labels": {"a": text}}})


@pytest.mark.parametrize(("asked", "live"), [(True, 1), (0, False), ("1", 1), ([1], [1, 2]), ([], [{"a": 1}])])
def test_values_that_only_look_alike_differ(asked, live):
    assert [found.certain for found in differences({"spec": {"a": asked}}, {"spec": {"a": live}})] == [True]


@quick
@given(passwords, passwords)
def test_no_diff_or_result_holds_a_secret_s_value(old, new):
    change = Change(
        Request(Resource("v1", "Secret", "secrets"), "shop", "db"),
        Action.CONFIGURED,
        secret(old),
        secret(new),
        secret(new),
    )
    diff = render(change, 0)
    shown = json.dumps([diff, masked(change.reply)])
    assert "s3cr3t" not in shown and "czNjcjN0" not in shown
    assert (diff["before"] == diff["after"]) == (old == new)


@quick
@given(objects)
def test_masking_leaves_other_kinds_alone(obj):
    config_map = {**obj, "apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}}
    assert masked(config_map) == config_map


@quick
@given(passwords)
def test_a_message_loses_a_value_in_every_spelling_and_nothing_else(password):
    secrets = Redactor(set)
    secrets.note(secret(password))
    for spelling in (password, json.dumps(password)[1:-1], base64.b64encode(password.encode()).decode()):
        assert secrets.mask({"msg": [f"denied: <{spelling}>", 7]}) == {"msg": ["denied: <********>", 7]}


def test_a_short_value_is_masked_only_where_it_stands_alone():
    secrets = Redactor(set)
    secrets.note(secret("1"))
    assert secrets.mask('got "1" from 10.0.0.1 in v1') == 'got "********" from 10.0.0.1 in v1'


@quick
@given(st.lists(steps | values, max_size=3))
def test_any_json_patch_gives_an_object_or_our_own_error(patch):
    live = {"spec": {"a": [{"a": 1}, []], "0": None}}
    try:
        json_patch.check(patch)
        kept, result = json_patch.tried(patch, live)
    except (InputError, json_patch.Mismatch):
        return
    assert live == {"spec": {"a": [{"a": 1}, []], "0": None}} and json_patch.tried(kept, live) == (kept, result)
