"""What is written is read back exactly, as kubectl reads and as PyYAML does."""

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._formats.documents import load_all
from ansible_collections.kubeapi.ops.plugins.module_utils._formats.yaml_writer import write_yaml

AWKWARD = ["y", "N", "1e3", "0o644", "089", "1_0", "22:22", "2024-01-01", "=", "<<", "~", "", ".inf", "---", "a\n\n"]
TEXTS = st.sampled_from(AWKWARD) | st.text() | st.text("a1 \t\n\r#:-.'\"\x85\u2028\ufeff")
SCALARS = TEXTS | st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e9, 1e9)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=8)


@settings(max_examples=50)
@given(st.dictionaries(TEXTS, VALUES, min_size=1))
def test_any_object_survives(obj):
    text = write_yaml(obj)
    assert load_all(text, "the file") == [obj] == [yaml.safe_load(text)]


def test_lines_stay_lines_and_nothing_is_folded():
    assert write_yaml({"b": "one\ntwo\n", "a": "word " * 40 + "end"}) == f"a: {'word ' * 40}end\nb: |\n  one\n  two\n"
