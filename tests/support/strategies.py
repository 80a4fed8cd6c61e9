"""What the property tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

quick = settings(max_examples=100, derandomize=True, database=None, suppress_health_check=list(HealthCheck))

# Characters that some notation treats specially, since random Unicode would seldom hit them.
AWKWARD = [*"{}[],;:'\"\\#&*!|>%@`?-= \t\n\r\x00\x7f\x85\u2028\ufeff\ufdd0é😀", "=>", "---", "<<", "yes", "0644", "1e3"]

texts = st.text(max_size=12) | st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
numbers = st.integers(-(2**63), 2**63 - 1) | st.floats(-1e15, 1e15)
values = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)
collections = st.lists(values, max_size=4) | st.dictionaries(texts, values, max_size=4)
noise = st.lists(st.sampled_from([*AWKWARD, "a", "1", ": ", "- ", "&a ", "*a", "!!int ", "\\u", "d800", "\ud800"])).map(
    "".join
)
