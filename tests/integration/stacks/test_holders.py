"""Objects on their way to a release, and Namespaces and CRDs that hold what is not the entry's."""

import pytest

from tests.support.objects import config_map, core, definition, manifest
from tests.support.stacks import outcomes


def uid(platform, path):
    return platform.cluster.get(path)["metadata"]["uid"]


def is_going(platform, namespace):
    found = platform.cluster.get(f"/api/v1/namespaces/{namespace}")
    return not found or "deletionTimestamp" in found["metadata"]


@pytest.mark.parametrize("giver", ["manifests", "release"])
def test_an_object_outlasts_its_way_to_a_release_that_runs_later(platform, giver):
    def first(*names):
        objects = list(map(config_map, names))
        if giver == "manifests":
            return platform.manifests("m", objects=objects)
        return platform.release("m", chart=platform.chart("-".join(names), *objects))

    platform.stack(first("moving", "staying"))
    path = core(platform.namespace, "configmaps", "moving")
    before, rest = uid(platform, path), first("staying")
    platform.chart("broken", config_map("{{ fail `not yet` }}"))
    taker = platform.release("r", "m", chart=platform.chart("taker", config_map("moving")), take_ownership=True)
    broken = platform.release("r", "m", chart="broken", take_ownership=True)
    assert "may have moved to the entry r" in platform.stack(rest, broken, fails=True)["msg"]
    platform.stack(rest, taker, only=["m"])
    assert "take_ownership" in platform.stack(rest, {**taker, "take_ownership": False}, fails=True)["msg"]
    platform.stack(rest, taker)
    assert uid(platform, path) == before and not platform.unwritten(rest, taker)["changed"]


def test_a_crd_that_leaves_its_chart_stays_for_its_objects(platform):
    till = platform.manifests("till", "a", objects=[manifest(f"{platform.group}/v1", "Till", "shop")])
    platform.stack(platform.release("a", chart=platform.chart("operator", definition(platform.group))), till)
    before = uid(platform, platform.till)
    assert "holds Till" in platform.stack(platform.release("a"), till)["warnings"][0]
    assert uid(platform, platform.till) == before
    platform.cluster.delete(platform.crd)


def test_an_absent_stack_takes_nothing_of_others_along(platform):
    team, empty = f"{platform.namespace}-team", f"{platform.namespace}-empty"
    chart = platform.chart("base", definition(platform.group), manifest("v1", "Namespace", team))
    own = platform.chart("own", manifest("v1", "Namespace", empty))
    platform.stack(
        platform.release("a", chart=chart), platform.release("b", chart=own, namespace=empty, create_namespace=True)
    )
    theirs = [
        {**config_map("theirs"), "metadata": {"name": "theirs", "namespace": team}},
        manifest(f"{platform.group}/v1", "Till", "shop"),
    ]
    platform.stack(platform.manifests("theirs", objects=theirs), name="other")
    assert outcomes(platform.stack(state="absent")) == {"b": "removed", "a": "removed"}
    assert not is_going(platform, team) and platform.cluster.get(platform.till) and is_going(platform, empty)
    platform.cluster.delete(platform.crd)


def test_a_chart_may_hold_the_stacks_namespace_which_outlasts_the_other_entries(platform):
    home = f"{platform.namespace}-home"
    holder = platform.release(
        "z", chart=platform.chart("home", manifest("v1", "Namespace", home)), create_namespace=True
    )
    entries = platform.manifests("m", namespace=platform.namespace), holder
    assert platform.unwritten(*entries, namespace=home, check=True)["changed"]
    platform.stack(*entries, namespace=home)
    assert not platform.unwritten(*entries, namespace=home)["changed"]
    assert outcomes(platform.stack(namespace=home, state="absent")) == {"z": "removed", "m": "removed"}
    assert not platform.names()


def test_check_mode_knows_what_earlier_removals_delete(platform):
    team = f"{platform.namespace}-team"
    holders = platform.manifests("c", objects=[definition(platform.group), manifest("v1", "Namespace", team)])
    chart = platform.chart("till", manifest(f"{platform.group}/v1", "Till", "shop"))
    stays = platform.manifests("stays")
    for colour in ("red", "blue"):
        platform.stack(
            stays, holders, platform.release("a", "c", chart=chart, namespace=team, values={"colour": colour})
        )
    foreseen, done = platform.unwritten(stays, check=True), platform.stack(stays)
    for result in (foreseen, done):
        assert [one["action"] for one in result["entries"][-1]["objects"]] == ["pruned"] * 2 and not result.get(
            "warnings"
        )
    assert is_going(platform, team)


def test_a_folder_is_no_chart_of_the_default_repository(platform):
    platform.stack(platform.release("a"), defaults={"repo_url": "http://127.0.0.1:1"})
    assert platform.names() == {"a"}
