"""Sets of fields, and what they tell about an apply. The sets are written as a server writes them."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.field_path import field_path
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.managed_fields import (
    Owner,
    as_entries,
    in_version,
    members,
    owners_of,
    show_field,
    tree,
    union,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.managers import TakeOver, is_installer
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.merge import extras, merge_patch
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.ownership import Ownership, OwnershipPolicy

A, B, C = (f'k:{{"name":"{name}"}}' for name in "abc")
ITEM = {".": {}, "f:name": {}}
VALUED = {**ITEM, "f:value": {}}


def item(name, **fields):
    return {"name": name, **fields}


def till(spec, **owners):
    """An owner is written as `ours`, or as the name of a manager that has updated the object."""
    entries = [
        {
            "manager": "kubeapi.ops" if name == "ours" else name.replace("_", "-"),
            "operation": "Apply" if name == "ours" else "Update",
            "apiVersion": "example.org/v1",
            "fieldsType": "FieldsV1",
            "fieldsV1": {"f:spec": fields},
        }
        for name, fields in owners.items()
    ]
    metadata = {"name": "a", **({"managedFields": entries} if entries else {})}
    return {"apiVersion": "example.org/v1", "kind": "Till", "metadata": metadata, "spec": spec}


def applying(spec, live, *ignored, take_over=False):
    return Ownership(till(spec), live, "kubeapi.ops", OwnershipPolicy(TakeOver(take_over), [*map(field_path, ignored)]))


def test_a_union_remembers_that_a_parent_was_a_member():
    assert union({"f:a": {}}, {"f:a": {"f:b": {}}}, {"f:c": {"f:d": {}}}) == {
        "f:a": {".": {}, "f:b": {}},
        "f:c": {"f:d": {}},
    }
    fields = {"f:env": {A: VALUED}, "f:x": {}}
    assert tree(members(fields)) == fields


def test_entries_of_one_manager_merge_when_they_move_to_one_version():
    live = till({}, someone={"f:a": {}})
    (entry,) = live["metadata"]["managedFields"]
    assert as_entries(owners_of(live), live) == [entry]
    live["metadata"]["managedFields"].append({**entry, "apiVersion": "example.org/v2", "fieldsV1": {"f:b": {}}})
    moved = {Owner("someone", "Update", "example.org/v2"): {"f:spec": {"f:a": {}}, "f:b": {}}}
    assert in_version(owners_of(live), "example.org/v2") == moved


def test_a_field_is_shown_with_the_keys_of_its_items():
    assert show_field(("f:ports", 'k:{"port":80,"protocol":"TCP"}', "f:name")) == "ports[port=80,protocol=TCP].name"
    assert show_field(("f:finalizers", 'v:"a.org/b"')) == "finalizers[a.org/b]"


@pytest.mark.parametrize("name", ["kubectl", "kubectl-edit", "kubectl.exe", "helm", "Helm", "oc", "OpenAPI-Generator"])
def test_installers_are_told_from_controllers_of_like_names(name):
    assert is_installer(name)
    assert not any(map(is_installer, ("helm-controller", "kube-controller-manager", "kubelet", "ocm", "kubeapi.ops")))


@pytest.mark.parametrize(
    ("asked", "settled"),
    [
        ({"size": 1, "env": [item("a", value="1"), item("c")]}, True),
        ({"size": 2, "env": [item("a", value="1"), item("c")]}, False),
        ({"size": True, "env": [item("a", value="1"), item("c")]}, False),
        ({"env": [item("a", value="1"), item("c")]}, False),
        ({"size": 1, "env": [item("c"), item("a", value="1")]}, False),
        ({"size": 1, "env": [item("a"), item("c")]}, False),
        ({"size": 1, "default": 5, "env": [item("a", value="1"), item("c")]}, False),
    ],
)
def test_an_object_is_settled_only_if_we_own_just_the_manifests_fields_with_its_values(asked, settled):
    stored = {"size": 1, "default": 5, "env": [item("a", value="1"), item("b"), item("c")]}
    live = till(stored, ours={"f:size": {}, "f:env": {A: VALUED, C: ITEM}}, injector={"f:env": {B: ITEM}})
    assert applying(asked, live).is_settled == settled


def test_a_key_is_recognised_however_the_server_escapes_it():
    live = till({"env": [item("a<é")]}, ours={"f:env": {'k:{"name":"a\\u003cé"}': ITEM}})
    assert applying(live["spec"], live).is_settled


@pytest.mark.parametrize(
    ("stored", "owners", "asked", "merged"),
    [
        # What only we own goes, with its defaults. What others own, or nobody, stays.
        ({"probe": {"port": 1, "period": 10}, "x": 1}, {"ours": {"f:probe": {"f:port": {}}}}, {}, {"x": 1}),
        ({"m": {"a": 1, "b": 2}}, {"ours": {"f:m": {"f:a": {}}}, "other": {"f:m": {"f:b": {}}}}, {}, {"m": {"b": 2}}),
        ({"a": 1}, {"ours": {"f:a": {}}, "other": {"f:a": {}}}, {}, {"a": 1}),
        ({"a": 1, "b": 1}, {}, {"a": None}, {"b": 1}),
        # An atomic value is replaced whole.
        ({"selector": {"a": 1, "b": 2}}, {"ours": {"f:selector": {}}}, {"selector": {"a": 1}}, {"selector": {"a": 1}}),
        ({"l": [item("a"), item("b")]}, {"ours": {"f:l": {}}}, {"l": [item("b")]}, {"l": [item("b")]}),
        # Another's item keeps its place, and ours goes even if someone has set a field in it.
        (
            {"l": [item("a"), item("b"), item("c", value="1")]},
            {"ours": {"f:l": {A: ITEM, C: ITEM}}, "other": {"f:l": {B: ITEM, C: {"f:value": {}}}}},
            {"l": [item("d"), item("a")]},
            {"l": [item("d"), item("a"), item("b")]},
        ),
        # A port's protocol is part of its key, and may be left out.
        (
            {"l": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP", "nodePort": 1}]},
            {
                "ours": {
                    "f:l": {f'k:{{"port":53,"protocol":"{name}"}}': {".": {}, "f:port": {}} for name in ("UDP", "TCP")}
                }
            },
            {"l": [{"port": 53}]},
            {"l": [{"port": 53, "protocol": "TCP", "nodePort": 1}]},
        ),
        (
            {"l": [item("a", value="1"), item("a", value="2")]},
            {"ours": {"f:l": {A: {}}}},
            {"l": [item("a", value="3")]},
            {"l": [item("a", value="3")]},
        ),
        ({"l": ["x", "y"]}, {"ours": {"f:l": {'v:"x"': {}}}, "other": {"f:l": {'v:"y"': {}}}}, {"l": []}, {"l": ["y"]}),
        # kubectl apply wrote the whole object, and kubectl create may have.
        ({"a": 1, "b": 1}, {"kubectl_client_side_apply": {"f:a": {}}, "kubectl_create": {"f:b": {}}}, {}, {"b": 1}),
    ],
)
def test_the_merge(stored, owners, asked, merged):
    assert applying(asked, till(stored, **owners)).merged()["spec"] == merged


def test_extras_are_single_fields_and_whole_items():
    owned = {"f:m": {".": {}, "f:a": {}, "f:b": {}}, "f:env": {A: VALUED, B: VALUED}}
    live = till({"m": {"a": 1, "b": 2}, "env": [item("a", value="1"), item("b", value="1")]}, other=owned)
    found = extras(live, till({"env": [item("a")]}), owners_of(live))
    names = {"spec.m.a", "spec.m.b", "spec.env[name=a].value", "spec.env[name=b]"}
    assert {show_field(path) for path, extra in found.items() if extra.owners} == names


def test_a_merge_patch_holds_only_what_differs():
    old, new = {"a": {"b": 1, "c": 1}, "l": [1, 2], "same": 1, "t": 1}, {"a": {"b": 2}, "l": [1], "same": 1, "t": True}
    assert merge_patch(old, new) == {"a": {"b": 2, "c": None}, "l": [1], "t": True}


@pytest.mark.parametrize(
    ("stored", "owners", "path", "asked", "sent"),
    [
        ({"n": 3}, {"ours": {"f:n": {}}}, "spec.n", {"n": 1, "x": 1}, {"n": 3, "x": 1}),
        ({"n": 3}, {"ours": {"f:n": {}}}, "spec.n", {"x": 1}, {"n": 3, "x": 1}),
        ({"n": 3}, {"other": {"f:n": {}}}, "spec.n", {"n": 1, "x": 1}, {"x": 1}),
        ({}, {}, "spec.m.n", {"m": {"n": 1}, "x": 1}, {"x": 1}),
        (
            {"m": {"a": 1, "b": 2}},
            {"ours": {"f:m": {"f:a": {}}}, "other": {"f:m": {"f:b": {}}}},
            "spec.m",
            {"m": {"b": 9}},
            {"m": {"a": 1}},
        ),
        # Inside an atomic value nothing can be left out.
        (
            {"l": [{"w": 7, "x": 1}]},
            {"other": {"f:l": {}}},
            "spec.l[0].w",
            {"l": [{"w": 1, "x": 2}]},
            {"l": [{"w": 7, "x": 2}]},
        ),
        (
            {"l": [item("a", value="7"), item("b", value="7")]},
            {"ours": {"f:l": {A: VALUED, B: VALUED}}},
            'spec.l[?(@.name=="b")].value',
            {"l": [item("b", value="1"), item("a", value="1")]},
            {"l": [item("b", value="7"), item("a", value="1")]},
        ),
        (
            {"l": [item("a"), item("b")]},
            {"ours": {"f:l": {A: ITEM, B: ITEM}}},
            'spec.l[?(@.name=="b")]',
            {"l": [item("a")]},
            {"l": [item("a"), item("b")]},
        ),
    ],
)
def test_what_is_sent_for_an_ignored_field(stored, owners, path, asked, sent):
    assert applying(asked, till(stored, **owners), path).wanted["spec"] == sent


def test_an_ignored_field_survives_a_take_over():
    live = till({"n": 3, "old": 1}, helm={"f:n": {}, "f:old": {}})
    assert applying({"x": 1}, live, "spec.n", take_over=True).merged()["spec"] == {"n": 3, "x": 1}
