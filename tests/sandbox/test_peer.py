"""The differential fixtures notice a difference, and overlook only what cannot be the same."""

import pytest

from tests.support.objects import config_map

pytestmark = pytest.mark.peer

MAPS = "/api/v1/namespaces/{ns}/configmaps"


def test_objects_that_differ_only_in_namespace_uid_and_time_are_the_same(both):
    both.post(MAPS, config_map("a", key="value"))
    pair = both.stored(f"{MAPS}/a")
    assert pair.peer["metadata"]["uid"] != pair.ours["metadata"]["uid"]

    both.cluster.patch(both.ours.path(f"{MAPS}/a"), {"data": {"key": "other"}})
    with pytest.raises(AssertionError, match=r"\.data\.key: the peer has 'value', and we have 'other'"):
        both.stored(f"{MAPS}/a")
    both.stored(f"{MAPS}/a", ignore=["data.key"])


def test_results_that_differ_fail_the_test(both):
    assert both.value("{'name': ns}").ours == {"name": both.ours.namespace}
    with pytest.raises(AssertionError, match="the peer has 'peer', and we have 'ours'"):
        both.run("ansible.builtin.debug", {"msg": "{{ side }}"})


def test_the_peer_is_the_real_collection(both):
    result = both.peer.run("k8s", {"definition": config_map("a"), "namespace": "{{ ns }}"})
    assert result["invocation"]["module_args"]["wait_sleep"] == 5
    assert both.peer.get(f"{MAPS}/a")
