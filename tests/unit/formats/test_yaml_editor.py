import json

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._formats.yaml_editor import edited

A, B = {"name": "a"}, {"name": "b"}


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("", {"k": "y"}, "k: 'y'\n"),
        ("# only this", {"k": 1}, "# only this\nk: 1\n"),
        ("# top\nk:   1  # one\nl: 0o17\n", {"k": 2, "l": 15}, "# top\nk: 2  # one\nl: 0o17\n"),
        ("l: # list\n# of a\n- name: a\n", {"l": [B, A]}, "l: # list\n- name: b\n# of a\n- name: a\n"),
        ("l:\n    - name: a", {"l": [B, A]}, "l:\n    - name: b\n    - name: a"),
        ("l:\r\n- name: a\r\n", {"l": [B, A]}, "l:\r\n- name: b\r\n- name: a\r\n"),
        ("l:\r- name: a\r", {"l": [B, A]}, "l:\r- name: b\r- name: a\r"),
        ("l:\nm: null\no: []\n", {"l": [A], "m": [A], "o": [A]}, "l:\n- name: a\nm:\n- name: a\no:\n- name: a\n"),
        ("l: [{name: a}] # end\n", {"l": [B, A]}, 'l: [{"name": "b"}, {"name": "a"}] # end\n'),
        ("l:\n- name: a\n  old: 1\n", {"l": [{**A, "new": 2}]}, "l:\n- new: 2\n  name: a\n  \n"),
        ("é: 😀\nk: 1\n", {"é": "😀", "k": 2}, "é: 😀\nk: 2\n"),
        ("---\n---\nk: 1\n---\nother: 1\n", {"k": 2}, "---\n---\nk: 2\n---\nother: 1\n"),
        ("a: &x {k: 1}\nb: *x\nc: 1\n", {"a": {"k": 1}, "b": {"k": 1}, "c": 2}, "a: &x {k: 1}\nb: *x\nc: 2\n"),
    ],
)
def test_only_what_changes_is_written_again(text, new, expected):
    assert edited(text, "file", new) == expected


def test_json_stays_json():
    assert json.loads(edited('{\n\t"k": "a # b"}', "file", {"k": "a # b", "l": [A]})) == {"k": "a # b", "l": [A]}


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("a: &x\n  k: 1\nb: *x\n", {"a": {"k": 2}, "b": {"k": 1}}),
        ("a: &x\n  k: 1\nb:\n  <<: *x\n", {"a": {"k": 1}, "b": {"k": 2}}),
        ("l: [\n  {name: a}, # mine\n]\n", {"l": [B, A]}),
    ],
)
def test_a_change_that_would_lose_something_is_refused(text, new):
    with pytest.raises(InputError, match="file cannot be changed without losing"):
        edited(text, "file", new)
