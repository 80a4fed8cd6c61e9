"""--check and --diff foresee the real run, and show no secret."""

import json

import pytest

from sandbox.versions import HELM_4
from tests.support.helm import NAME
from tests.support.objects import actions, config_map, core, manifest
from tests.support.workloads import added_lines

slow = pytest.mark.slow


def diffs(result):
    return {one["after_header"].partition(" ")[0]: one for one in result["diff"]}


@pytest.mark.both_helms
@pytest.mark.parametrize("create_namespace", [True, pytest.param(False, marks=slow)])
def test_on_an_empty_cluster_every_object_shows_and_nothing_is_written(site, create_namespace):
    args = {"namespace": f"{site.namespace}-new", "create_namespace": create_namespace}
    result = site.quietly("plain", check=True, diff=True, values={"password": "Pa55-word"}, **args)
    assert result["changed"] and {"ConfigMap", "Secret", "Service", "Deployment"} <= diffs(result).keys()
    assert "password: '********'" in added_lines(diffs(result)["Secret"])
    assert not any(text in json.dumps(result) + result.output for text in ("Pa55-word", "UGE1NS13b3Jk"))
    assert bool(result["warnings"]) != create_namespace
    assert "spec.replicas" in site.fail("plain", check=True, values={"replicas": -1}, **args)["msg"]


@slow
def test_a_missing_namespace_is_made_only_when_asked(site):
    assert "set create_namespace" in site.fail("plain", namespace=f"{site.namespace}-new")["msg"]
    result = site.converges("plain", namespace=f"{site.namespace}-new", create_namespace=True)
    assert actions(result)[f"Namespace/{site.namespace}-new"] == "created"


@slow
def test_the_diff_of_an_upgrade_has_just_what_changes(site):
    site.cli("install", NAME, "plain")
    site.edit("plain/templates/all.yaml", "  fixed: one\n", "")
    args = {"values": {"password": "Pa55-word", "replicas": 0}, "diff": True}
    for result in (site.quietly("plain", check=True, **args), site.run("plain", **args)):
        shown = diffs(result)
        assert shown.keys() == {"Release", "ConfigMap", "Secret", "Deployment"}
        assert "fixed: one" in shown["ConfigMap"]["before"] and "fixed" not in shown["ConfigMap"]["after"]
        assert added_lines(shown["Secret"]) == {"password: '******** (new value)'"}
        assert added_lines(shown["Deployment"]) - {"status:"} == {"replicas: 0"}
        assert {"revision: 2", "values.password: ******** (new value)"} <= added_lines(shown["Release"])


@pytest.mark.both_helms
@slow
@pytest.mark.parametrize("values", [{"replicas": -1}, {"replicas": "abc"}, {"port": 0}])
def test_check_mode_fails_where_the_real_run_does(site, values):
    site.fail("plain", values=values, check=True)
    site.run("plain")
    assert site.fail("plain", values=values, check=True)["changed"]
    assert site.statuses() == ["deployed"]
    assert site.fail("plain", values=values)["changed"]


@pytest.mark.both_helms
@slow
@pytest.mark.parametrize("fault", ["duplicate", "unknown"])
def test_check_mode_is_as_strict_as_the_helm_in_use(site, fault):
    refuses = site.version == HELM_4
    for is_installed in (False, True):
        for check in (True, False):
            site.run("sloppy", values={fault: True}, check=check, fails=refuses, name=f"was-{is_installed}".lower())
        site.run("sloppy", name="was-true")


@slow
def test_an_invalid_hook_fails_check_mode(site4):
    hook = manifest("v1", "ConfigMap", "Bad_Name")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    assert "Bad_Name" in site4.fail(site4.chart("hooked", hook), check=True)["msg"]


@pytest.mark.both_helms
@slow
def test_a_foreign_object_is_adopted_only_when_asked(site):
    site.cluster.post(core(site.namespace, "configmaps"), config_map(NAME, message="theirs", extra="kept"))
    for check in (True, False):
        result = site.fail("plain", check=check)
        assert "take_ownership" in result["msg"] and not result["changed"]
    assert actions(site.converges("plain", take_ownership=True))["ConfigMap/shop"] == "configured"
    assert (site.data()["message"], site.data()["extra"]) == ("hello", "kept")


@slow
def test_hooks_rest_and_their_secrets_are_masked(site):
    site.run("hooks")
    uid = site.get("secrets", "shop-hook")["metadata"]["uid"]
    assert site.rests("hooks")["hooks"] == []
    assert site.get("secrets", "shop-hook")["metadata"]["uid"] == uid
    for check in (True, False):
        result = site.run("hooks", values={"note": "Pa55-word"}, check=check, diff=True)
        assert result["changed"] and [hook["name"] for hook in result["hooks"]] == ["shop-hook"]
        assert added_lines(diffs(result)["Secret"]) == {"note: '******** (new value)'"}
    assert site.data("secrets", "shop-hook") == {"note": "Pa55-word"}
    assert site.run("hooks", disable_hooks=True)["hooks"] == []
    assert site.data("secrets", "shop-hook") == {"note": "Pa55-word"}
