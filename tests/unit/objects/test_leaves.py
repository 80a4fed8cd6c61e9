import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.leaves import (
    changed_leaves,
    is_alike,
    show_leaf,
    writers_of_leaf,
)


def changed(before, after):
    return {show_leaf(one.path): one[1:] for one in changed_leaves({"spec": before}, {"spec": after})}


def env(*names):
    return {"env": [{"name": name, "value": "x"} for name in names]}


def test_an_item_that_is_put_in_front_changes_no_other():
    assert changed(env("a"), env("b", "a")) == {
        "spec.env[name=b].name": (None, "b"),
        "spec.env[name=b].value": (None, "x"),
    }


def test_another_order_is_a_change():
    assert list(changed(env("a", "b"), env("b", "a"))) == ["spec.env[order]"]


def test_items_with_one_key_stay_apart():
    ports = [{"port": 53, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}]
    assert list(changed({"ports": ports}, {"ports": ports[:1]})) == [f"spec.ports[port=53,1].{key}" for key in ports[1]]


def test_an_empty_mapping_counts_only_where_it_stands_for_something():
    assert changed({"a": 1}, {"a": 1, "emptyDir": {}}) == {"spec.emptyDir": (None, {})}
    assert changed({"resources": {}}, {"resources": {"cpu": 1}}) == {"spec.resources.cpu": (None, 1)}


@pytest.mark.parametrize(
    ("parent", "one", "other", "expected"),
    [("limits", 0.5, "500m", True), ("data", "1k", "1000", False), ("spec", "2", 2, True), ("spec", True, 1, False)],
)
def test_only_amounts_are_respelt(parent, one, other, expected):
    assert is_alike((parent, "a"), one, other) == expected


def test_the_writers_of_a_field_are_found_through_the_servers_own_keys():
    owned = {"f:spec": {"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:name": {}}}}}
    entries = [{"manager": "one", "fieldsV1": owned}, {"manager": "whole", "fieldsV1": {"f:spec": {"f:ports": {}}}}]
    service = {
        "metadata": {"managedFields": entries},
        "spec": {"ports": [{"port": 80, "protocol": "TCP", "name": "a"}]},
    }
    found = (writers_of_leaf(service, ("spec", "ports", "[port=80]", key)) for key in ("name", "protocol"))
    assert [[one["manager"] for one in writers] for writers in found] == [["one", "whole"], ["whole"]]
