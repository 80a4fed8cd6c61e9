"""The diff of an object that is larger than max_diff_size."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.excerpts import changed_lines
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.change import Action, Change
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.diff import render
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.request import Request
from tests.support.objects import config_map, manifest
from tests.support.strategies import quick

LINES = [f"line {number}" for number in range(2000)]
lines = st.lists(st.sampled_from("abc"), max_size=25)


def diff(before, after, max_size=1000):
    request = Request(Resource("v1", "ConfigMap", "configmaps", namespaced=True), "shop", "large")
    return render(Change(request, Action.CONFIGURED, before, after, after), max_size)


@quick
@given(lines, lines)
def test_the_changed_places_turn_one_text_into_the_other(old, new):
    rebuilt, copied = [], 0
    for in_old, in_new in changed_lines(old, new):
        rebuilt = (rebuilt + old[copied : in_old.start])[: in_new.start] + new[in_new]
        copied = in_old.stop
    assert rebuilt + old[copied:] == new


@pytest.mark.parametrize(
    "spelt",
    ["\n".join, " \t\r\n".join, json.dumps, list, lambda items: [{"name": item} for item in items]],
    ids=["lines", "lines that YAML must quote", "one line", "list", "list of mappings"],
)
def test_small_changes_at_both_ends_of_a_large_value_are_shown(spelt):
    before, after = (config_map("large", key=spelt(items)) for items in (LINES, ["first", *LINES[:-2], "x", "last"]))
    shown = diff(before, after)
    assert "first" in shown["after"] and "last" in shown["after"] and "line 1999" in shown["before"]
    assert "data.key" in shown["after"] and "only the places that changed" in shown["prepared"]


def test_a_large_new_object_shows_what_fits_and_names_the_rest():
    shown = diff(None, config_map("large", key="\n".join(LINES)))
    assert "name: large" in shown["after"] and shown["prepared"].endswith("leaves out the changes to data.\n")


def test_many_small_changes_stop_at_the_limit():
    shown = diff(*(config_map("large", **dict.fromkeys(LINES, value)) for value in "éü"))
    assert 900 < len(shown["after"].encode()) <= 1000 and shown["prepared"].endswith(" more.\n")


def test_a_limit_of_zero_is_none():
    assert "line 1999" in diff(None, config_map("large", key="\n".join(LINES)), 0)["after"]


def test_a_large_secret_names_its_changed_key_and_no_value():
    before, after = (manifest("v1", "Secret", "a", data={**dict.fromkeys(LINES, "YQ=="), "key": v}) for v in "QZ")
    assert diff(before, after)["after"] == "... data.key:\n  ******** (new value)\n"
