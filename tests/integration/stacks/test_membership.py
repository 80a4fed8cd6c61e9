"""What joins a stack, what leaves it, and what is never removed."""

import json

import pytest

from tests.support import CASES, eventually
from tests.support.objects import claim, config_map, core, definition, manifest
from tests.support.stacks import outcomes
from tests.support.workspace import LOCAL, Workspace


def claims(platform):
    found = platform.cluster.get(core(platform.namespace, "persistentvolumeclaims"))["items"]
    return {one["metadata"]["name"] for one in found if "deletionTimestamp" not in one["metadata"]}


def uid(platform, name):
    return platform.get("configmaps", name)["metadata"]["uid"]


def test_entries_that_have_left_are_removed_in_reverse_and_last(platform):
    kept = platform.manifests("kept")
    platform.stack(
        platform.release("a"), {**kept, "needs": ["a"]}, platform.manifests("c", "kept"), platform.release("d", "c")
    )
    held = core(platform.namespace, "configmaps", "c")
    platform.cluster.patch(held, {"metadata": {"finalizers": ["example.org/held"]}})
    entries = kept, platform.manifests("new", gated=True, wait=True), {"name": "d", "state": "absent"}
    foreseen = platform.unwritten(*entries, check=True)
    run = platform.start(*entries)
    eventually(lambda: "new" in platform.names())
    assert platform.names() == {"a", "kept", "c", "d", "new"}
    platform.open("new")
    eventually(lambda: "deletionTimestamp" in platform.cluster.get(held)["metadata"])
    assert platform.names() == {"a", "kept", "c", "new"}
    platform.cluster.patch(held, {"metadata": {"finalizers": None}})
    assert (
        outcomes(run.result())
        == outcomes(foreseen)
        == {"kept": "unchanged", "new": "applied", **dict.fromkeys("dca", "removed")}
    )
    assert platform.names() == platform.recorded() == {"kept", "new"} and platform.cli("list", "--short") == ""


def test_a_dropped_entry_keeps_its_data_and_an_absent_stack_nothing(platform):
    platform.chart("db", claim("{{ .Release.Name }}"), config_map("{{ .Release.Name }}"))
    stays = platform.release("stays", chart="db"), platform.manifests("also", objects=[claim("also")])
    platform.stack(
        *stays, platform.release("a", chart="db"), platform.manifests("b", objects=[claim("b"), config_map("b")])
    )
    result = platform.stack(*stays)
    assert platform.names() == {"stays"} and claims(platform) == {"stays", "also", "a", "b"}
    assert [warning[:2] for warning in result["warnings"] if "allow_data_loss" in warning] == ["b:", "a:"]
    assert not platform.unwritten(*stays)["changed"]
    platform.stack(*stays, allow_data_loss=True)
    assert claims(platform) == {"stays", "also", "a"} and platform.recorded() == {"stays", "also"}

    assert "entries is empty" in platform.unwritten(fails=True)["msg"]
    assert outcomes(platform.stack(state="absent")) == {"also": "removed", "stays": "removed"}
    assert claims(platform) == {"a"} and not platform.kubectl("get", "leases,secrets", "--output=name")
    assert platform.kubectl("get", "configmaps", "--output=name").split() in ([], ["configmap/kube-root-ca.crt"])
    assert not platform.unwritten(state="absent")["changed"]


def test_a_dropped_chart_takes_no_crd_along_that_has_objects(platform):
    operator = platform.release("operator", chart=platform.chart("operator", definition(platform.group)))
    till = platform.manifests("till", objects=[manifest(f"{platform.group}/v1", "Till", "shop")])
    platform.stack(operator, {**till, "needs": ["operator"]})
    assert "holds Till" in platform.stack(till)["warnings"][0] and platform.cluster.get(platform.till)
    platform.cluster.delete(platform.crd)


def test_a_release_joins_without_a_revision_and_another_stack_cannot_have_it(platform):
    platform.cli("install", "shop", "one", "--set=colour=red")
    shop = platform.release("web", release_name="shop", values={"colour": "red"})
    assert outcomes(platform.stack(shop)) == {"web": "joined"} and platform.statuses() == ["deployed"]
    assert outcomes(platform.stack({**shop, "name": "renamed"})) == {"renamed": "unchanged"}
    platform.cli("upgrade", "shop", "one", "--set=colour=blue")
    refused = platform.unwritten(platform.manifests("first"), shop, name="other", fails=True)
    assert f"belongs to the stack {platform.namespace}/base" in refused["msg"] and refused["reason"] == "Conflict"

    platform.cluster.patch(core(platform.namespace, "configmaps", "stack-base"), {"data": None})
    assert outcomes(platform.stack(shop, name="other")) == {"web": "upgraded"}


def test_only_what_has_joined_is_removed(platform):
    """The record names an entry before it runs."""
    platform.cli("install", "shop", "one")
    platform.stack(platform.manifests("a", gated=True, wait_timeout=0), platform.release("shop", "a"), fails=True)
    result = platform.stack(platform.manifests("a"))
    assert "never joined" in result["warnings"][0] and platform.statuses() == ["deployed"]
    assert platform.recorded() == {"a"}


def test_an_object_moves_between_entries_without_being_deleted(platform):
    platform.driver.run(
        "k8s_apply", {"namespace": platform.namespace, "prune": "earlier", "definition": config_map("x")}
    )
    with_x = [config_map("a"), config_map("x")]
    assert "another prune set" in platform.stack(platform.manifests("a", objects=with_x), fails=True)["msg"]
    before = uid(platform, "x")
    platform.chart("x", config_map("x"))
    for entries in [
        [platform.manifests("a", objects=with_x, prune="earlier")],
        [platform.manifests("a"), platform.manifests("b", "a", objects=[config_map("x")])],
        [platform.manifests("renamed", objects=with_x)],
        [platform.release("chart", chart="x", take_ownership=True)],
        [platform.manifests("back", objects=with_x, force_conflicts=True)],
    ]:
        platform.stack(*entries)
        assert uid(platform, "x") == before and platform.recorded() == {entry["name"] for entry in entries}
        assert not platform.unwritten(*entries)["changed"]
    platform.stack(platform.manifests("back", objects=[config_map("a")]))
    assert platform.names() == {"a"}


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"metadata": {"labels": None}}, "is no record of a stack"),
        ({"metadata": {"annotations": {"kubeapi.ops/stack-format": "2"}}}, "a newer kubeapi.ops"),
        ({"data": {"release.a.b": '{"type": "release"}'}}, "damaged at release.a.b"),
    ],
)
def test_a_record_that_cannot_be_read_stops_all(platform, edit, said):
    platform.stack(platform.manifests("a"))
    platform.cluster.patch(core(platform.namespace, "configmaps", "stack-base"), edit)
    assert said in platform.unwritten(platform.manifests("b"), fails=True)["msg"]


def test_a_stack_of_format_1_is_read_and_removed(platform):
    text = (CASES / "stacks" / "format-1.json").read_text().replace("NAMESPACE", platform.namespace)
    platform.cluster.post(core(platform.namespace, "configmaps"), json.loads(text))
    labels = f"--labels=kubeapi.ops/stack=base,kubeapi.ops/stack-namespace={platform.namespace}"
    platform.cli("install", "shop", "one", labels)
    args = {"namespace": platform.namespace, "prune": "base.settings", "definition": config_map("settings")}
    platform.driver.run("k8s_apply", args)
    assert not platform.unwritten(platform.release("shop"), platform.manifests("settings", "shop"))["changed"]
    assert outcomes(platform.stack(state="absent")) == {"settings": "removed", "shop": "removed"}
    assert not platform.names()


def test_a_loop_or_hosts_that_give_one_stack_different_entries_remove_nothing(platform, playbook, tmp_path):
    platform.stack(platform.manifests("a"), platform.manifests("b"))

    def task(name):
        return {
            "kubeapi.ops.k8s_stack": {**platform.cluster.connection, **platform.stack_args(platform.manifests(name))}
        }

    run = playbook([{"tasks": [{**task("{{ item }}"), "loop": ["a", "b"]}]}])
    assert run.rc and "The stack base gets different entries from the items of this loop" in run.output
    assert platform.names() == {"a", "b"}
    hosts = Workspace(tmp_path).write("two.yml", {"all": {"hosts": {"a": LOCAL, "b": LOCAL}}})
    run = playbook([{"hosts": "all", "tasks": [task("{{ inventory_hostname }}")]}], "-i", hosts)
    assert run.rc and "The stack base gets different entries from" in run.output and platform.names()


def test_hosts_that_give_one_entry_different_objects_prune_nothing(platform, playbook, tmp_path):
    entry = platform.manifests("m", objects=[config_map("{{ item | default(inventory_hostname) }}")])
    task = {"kubeapi.ops.k8s_stack": {**platform.cluster.connection, **platform.stack_args(entry)}}
    platform.stack(platform.manifests("m", objects=[config_map("a"), config_map("b")]))
    run = playbook([{"tasks": [{**task, "loop": ["a", "b"]}]}])
    assert run.rc and "gets different entries" in run.output and platform.names() == {"a", "b"}
    hosts = Workspace(tmp_path).write("two.yml", {"all": {"hosts": {"a": LOCAL, "b": LOCAL}}})
    run = playbook([{"hosts": "all", "tasks": [task]}], "-i", hosts)
    assert run.rc and "gets different entries" in run.output


def test_an_absent_entry_leaves_a_stranger_and_says_so(platform):
    platform.cli("install", "shop", "one")
    absent = platform.release("shop", state="absent")
    assert "no part of this stack" in platform.stack(platform.manifests("a"), absent)["warnings"][0]
    assert platform.statuses() == ["deployed"]
    assert "has state absent" in platform.unwritten(platform.manifests("a", "shop"), absent, fails=True)["msg"]
