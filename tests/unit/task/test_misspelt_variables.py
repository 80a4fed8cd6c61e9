import string

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.plugin_utils._misspelt_variables import GUARDED, refuse_misspelt

OURS = "addresses allocatable annotations container images kind labels namespace node node_info owner phase pod pod_ip"
THEIRS = "port path pass host url san flag vlan plane plugin plan_dir connected collection connection_a connection2"


def is_refused(name, value="x", **others):
    try:
        refuse_misspelt({1: 2, name: value, **others})
    except InputError as error:
        return name in error.message
    return False


def slips(word):
    for at in range(len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
        yield from (word[:at] + letter + word[at + keep :] for letter in "qx" for keep in (0, 1))


@pytest.mark.parametrize("meant", GUARDED)
def test_any_slip_and_any_case_is_refused(meant):
    assert not is_refused(meant)
    names = {*slips(meant), meant.upper(), string.capwords(meant, "_"), f"{meant}s", f"{meant}_"} - {meant}
    assert [name for name in names if not is_refused(name, kubeapi_connection={})] == []


@pytest.mark.parametrize(
    "name", ["kubapi_conection", "kube_api_conection", "kubeapi_conectoin", "kubeapi_saveplans", "kubapi_pln"]
)
def test_two_slips_are_refused_outside_a_short_word(name):
    assert is_refused(name)


def test_other_names_are_not():
    names = [f"kubeapi_{word}" for word in f"{OURS} {THEIRS}".split()]
    names += ["kubeadm_plan", "ansible_connection", "_kubeapi_connection", "my_kubeapi_connection", "kube_connection"]
    assert list(filter(is_refused, names)) == []


def test_a_plural_is_refused_only_if_it_holds_one():
    assert is_refused("kubeapi_connections", {"context": "staging"})
    for several in ({"staging": {"context": "staging"}}, [{"context": "staging"}], 100):
        assert not is_refused("kubeapi_connections", several)
