import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._features.config.contents import read_env


def read(text, warn=lambda message: None):
    return {name: value for place, name, value in read_env(text, "app.env", {"SET": "from outside"}, warn)}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_any_line_end_ends_a_value(end):
    assert read(end.join(["# note", "A=1", "", "\tB= 'x' #y=\u2028 ", "SET", ""])) == {
        "A": "1",
        "B": " 'x' #y=\u2028 ",
        "SET": "from outside",
    }


@pytest.mark.parametrize("line", ["export B=hidden", "B = hidden", "B: hidden", "=hidden", "hidden", "[hidden]"])
def test_a_bad_line_is_named_by_its_number_and_not_shown(line):
    with pytest.raises(InputError, match=r"^app\.env, line 2: ") as caught:
        read(f"A=1\r\n{line}\r\n")
    assert "hidden" not in caught.value.message


@pytest.mark.parametrize(
    ("value", "kept"),
    [('"a b"', "its quotes"), ("a # note", "the # and what follows it"), ("a ", "the spaces around it")],
)
def test_what_a_shell_would_drop_is_kept_with_a_warning(value, kept):
    warnings = []
    assert read(f"""A={value}\nB={{"a": "b#c"}}""", warnings.append)["A"] == value
    assert warnings == [f"app.env, line 1: as with kubectl, the value keeps {kept}."]
