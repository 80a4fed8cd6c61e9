"""Releases that have failed, are stuck or are to go, and the way back."""

import pytest

from tests.support.helm import NAME
from tests.support.objects import actions, config_map

slow = pytest.mark.slow


def uids(site):
    return [site.get(plural)["metadata"]["uid"] for plural in ("configmaps", "secrets", "deployments")]


@slow
@pytest.mark.parametrize("status", ["pending-install", "pending-upgrade", "pending-rollback"])
def test_a_stuck_release_is_left_alone_while_young_and_then_recovered(site, status):
    if status != "pending-install":
        site.cli("install", NAME, "plain")
    site.killed(status, *(("rollback", NAME, 1) if status == "pending-rollback" else ("upgrade", "-i", NAME, "plain")))
    before = uids(site)
    young = site.quietly("plain", fails=True)
    assert status in young["msg"] and "recover_after" in young["msg"] and not young["changed"]
    assert site.driver.run("helm_info", {"namespace": site.namespace, "name": NAME})["release"]["status"] == status
    site.converges("plain", recover_after=0)
    assert (site.statuses()[-1], uids(site)) == ("deployed", before)
    assert status not in site.cli("history", NAME, "--output=json").replace(f"still {status}", "")


@slow
def test_what_only_a_dead_revision_made_goes(site):
    site.cli("install", NAME, "plain")
    site.write("plain/templates/extra.yaml", config_map("extra"))
    site.killed("pending-upgrade", "upgrade", NAME, "plain", made=("configmaps", "extra"))
    (site.charts / "plain/templates/extra.yaml").unlink()
    assert actions(site.converges("plain", recover_after=0))["ConfigMap/extra"] == "deleted"
    assert site.get("configmaps", "extra") is None


@slow
def test_absent_removes_a_pending_release(site):
    site.killed("pending-install", "install", NAME, "plain")
    site.converges(state="absent", wait=True)
    assert (site.statuses(), site.get("deployments")) == ([], None)


@pytest.mark.both_helms
def test_a_failed_release_is_tried_again(site):
    for revision in (1, 2):
        result = site.fail("hooks", values={"job": True}, wait_timeout=1)
        assert (result["changed"], result["release"]["revision"], result["release"]["status"]) == (
            True,
            revision,
            "failed",
        )
        assert f"Job {site.namespace}/shop-job" in result["msg"]
    assert site.run("hooks")["release"]["status"] == "deployed"
    site.rests("hooks")


@slow
@pytest.mark.both_helms
def test_a_manifest_that_the_server_refused_does_not_block_its_mend(site):
    site.fail(site.chart("bad", {**config_map(NAME), "kind": "Secret", "data": {"a": "not base64!"}}))
    site.cli("install", NAME, "bad", "--no-hooks", "--dry-run=client")
    with pytest.raises(AssertionError):
        site.cli("install", NAME, "bad")
    site.converges("plain")


def test_an_uninstall_keeps_what_asks_for_it(site, each_way):
    site.driver = each_way
    site.run("hooks")
    result = site.converges(state="absent")
    assert (actions(result), result["release"]) == (
        {"ConfigMap/shop": "deleted", "ConfigMap/shop-kept": "skipped"},
        None,
    )
    assert site.get("configmaps", "shop-kept") and site.get("secrets", "shop-hook") and not site.get("configmaps")


@slow
def test_kept_history_allows_an_install_and_can_be_purged(site):
    site.run("plain")
    site.converges(state="absent", keep_history=True)
    assert site.statuses() == ["uninstalled"]
    result = site.converges("plain")
    assert (result["action"], result["release"]["revision"]) == ("installed", 2)
    site.run(state="absent", keep_history=True)
    site.converges(state="absent")
    assert site.statuses() == []


@pytest.mark.both_helms
def test_a_rollback_is_made_once(site, each_way):
    site.driver = each_way
    site.cli("install", NAME, "plain")
    site.cli("upgrade", NAME, "plain", "--set=message=two")
    site.kubectl("scale", "deployment/shop", "--replicas=3")
    result = site.converges(module="helm_rollback", revision=1)
    assert (result["release"]["revision"], site.data()["message"]) == (3, "hello")
    site.rests("plain")
    assert "only 1, 2, 3" in site.fail(module="helm_rollback", revision=7)["msg"]


@slow
def test_a_rollback_rests_after_its_target_was_dropped(site4):
    for message in "abc":
        site4.run("plain", values={"message": message})
    site4.converges(module="helm_rollback", revision=1, history_max=2)
    assert (len(site4.statuses()), site4.data()["message"]) == (2, "a")


@slow
def test_check_mode_supposes_that_a_release_to_roll_back_is_coming(site4):
    assert site4.run(module="helm_rollback", revision=1, check=True)["warnings"]
    assert "does not exist" in site4.fail(module="helm_rollback", revision=1)["msg"]


@slow
@pytest.mark.both_helms
def test_rollback_on_failure_goes_back_or_uninstalls(site):
    # Without a node, only a Deployment of no pods gets ready.
    args = {"rollback_on_failure": True, "wait_timeout": 2}
    assert "has been uninstalled" in site.fail("plain", **args)["msg"]
    assert (site.statuses(), site.get("configmaps")) == ([], None)
    site.run("plain", values={"replicas": 0}, rollback_on_failure=True)
    for replicas in (1, -1):
        result = site.fail("plain", values={"replicas": replicas, "message": "new"}, **args)
        assert "rolled back to revision" in result["msg"] and result["changed"]
        assert (site.statuses()[-2:], site.data()["message"]) == (["failed", "deployed"], "hello")


@slow
def test_a_rollback_that_does_not_get_ready_has_failed_too(site4):
    site4.run("plain")
    result = site4.fail("plain", values={"message": "new"}, rollback_on_failure=True, wait_timeout=1)
    assert "has been undone, but the wait afterwards failed" in result["msg"]
    assert (site4.data()["message"], site4.statuses()) == ("hello", ["deployed", "failed", "failed"])
    assert result["action"] == "failed"


@slow
def test_the_tasks_timeout_leaves_no_pending_release(site):
    result = site.fail("hooks", values={"job": True}, keywords={"timeout": 6})
    assert (result["changed"], result["reason"], site.statuses()) == (True, "Timeout", ["failed"])
