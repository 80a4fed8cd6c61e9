"""A revision is deployed only once it is ready, and a task writes and undoes only what is its own."""

import os
import signal

import pytest

from tests.support import eventually, faults
from tests.support.background import Background
from tests.support.helm import NAME
from tests.support.objects import config_map, core, manifest

slow = pytest.mark.slow

# Without a node, only a Deployment of no pods gets ready.
READY, NEVER_READY = {"replicas": 0}, {"replicas": 1, "message": "broken"}
RECORDS = r"/secrets\?labelSelector=owner"


def in_background(site, tmp_path, chart="plain", **args):
    task = {"kubeapi.ops.helm_release": {**site.cluster.connection, **site.args(chart, **args)}}
    return Background(tmp_path / "run", [task])


def await_our_wait(site, statuses):
    eventually(lambda: site.statuses() == statuses and "Waiting for its objects" in site.cli("history", NAME))


@pytest.mark.both_helms
def test_the_earlier_revision_stays_deployed_until_the_wait_has_passed(site):
    site.run("plain", values=READY, wait=True)
    upgrade = site.driver.start("helm_release", site.args("plain", values=NEVER_READY, wait=True))
    await_our_wait(site, ["deployed", "pending-upgrade"])
    with pytest.raises(AssertionError, match="another operation"):
        site.cli("upgrade", NAME, "plain")

    site.kubectl("scale", "deployment/shop", "--replicas=0")
    assert upgrade.result()["release"]["status"] == "deployed"
    assert site.statuses() == ["superseded", "deployed"] and "Upgrade complete" in site.cli("history", NAME)
    assert not [name for record in site.records() for name in record["metadata"]["labels"] if "kubeapi" in name]


@slow
def test_failed_waits_do_not_push_the_good_revision_out(site):
    args = {"history_max": 2, "wait": True, "wait_timeout": 1}
    site.run("plain", values=READY, **args)
    for message in ("broken", "still broken"):
        result = site.fail("plain", values={**NEVER_READY, "message": message}, **args)
        assert (result["action"], result["release"]["status"]) == ("failed", "failed")
    assert site.statuses() == ["deployed", "failed"]
    assert site.fail("plain", values=NEVER_READY, rollback_on_failure=True, **args)["action"] in (
        "rolled_back",
        "failed",
    )
    assert site.data()["message"] == "hello"


@slow
@pytest.mark.parametrize("end", [Background.press_ctrl_c, Background.kill])
def test_a_cancelled_wait_leaves_a_failed_revision_and_no_lock(site4, tmp_path, end):
    site4.run("plain", values=READY)
    with in_background(site4, tmp_path, values=NEVER_READY, wait=True) as run:
        await_our_wait(site4, ["deployed", "pending-upgrade"])
        end(run)
        eventually(lambda: not run.processes())
    assert site4.statuses() == ["deployed", "failed"]


@slow
def test_the_tasks_timeout_during_the_wait_does_too(site4):
    site4.run("plain", values=READY)
    result = site4.fail("plain", values=NEVER_READY, wait=True, keywords={"timeout": 12})
    assert (result["reason"], site4.statuses()) == ("Timeout", ["deployed", "failed"])


@slow
def test_a_revision_whose_helm_is_killed_fails_at_once(site, tmp_path):
    with in_background(site, tmp_path, "hooks", values={"job": True}) as run:
        eventually(lambda: site.statuses() == ["pending-install"])
        (helm,) = (one for one in run.processes() if b"\0upgrade\0" in (one / "cmdline").read_bytes())
        os.kill(int(helm.name), signal.SIGKILL)
        (result,) = run.results()
    assert (result["failed"], result["action"], site.statuses()) == (True, "failed", ["failed"])


@slow
def test_a_rollback_whose_hook_fails_leaves_no_lock(site):
    hook = config_map("hook", **{"not a key": "x"})
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-rollback"}
    site.chart("app", config_map(NAME, message="{{ .Values.message }}"), hook)
    for message in ("one", "two"):
        site.run("app", values={"message": message})
    assert site.fail(module="helm_rollback", revision=1)["action"] == "failed"
    assert site.statuses() == ["superseded", "deployed", "failed"]


@slow
def test_a_fix_that_someone_deploys_during_the_wait_is_not_undone(site4):
    site4.run("plain", values=READY)
    args = site4.args("plain", values=NEVER_READY, rollback_on_failure=True, wait_timeout=600)
    upgrade = site4.driver.start("helm_release", args, fails=True)
    await_our_wait(site4, ["deployed", "pending-upgrade"])
    site4.run("plain", values={**READY, "message": "fixed"}, recover_after=0)
    assert "It was not undone" in upgrade.result()["msg"]
    assert (site4.statuses(), site4.data()["message"]) == (["superseded", "failed", "deployed"], "fixed")


@slow
@pytest.mark.both_helms
@pytest.mark.parametrize("is_there", [False, True], ids=["install", "upgrade"])
def test_the_loser_of_a_race_changes_nothing(site, faulty, is_there):
    """The rival comes in at the last moment: our helm has read the history, and is about to store its revision."""
    if is_there:
        site.run("plain", values=READY)
    site.driver = site.driver.on(faulty)
    pending = "pending-upgrade" if is_there else "pending-install"
    # With no values of its own, the rival would reuse ours, and be ready before anyone saw it pending.
    rival = ("upgrade", "--install", NAME, "plain", "--set=replicas=1")
    faulty.inject(faults.before(lambda: site.killed(pending, *rival)), "POST", r"/secrets(\?|$)")
    result = site.fail("plain", values={**READY, "message": "ours"}, rollback_on_failure=True)
    assert (result["changed"], result["action"], result["reason"]) == (False, "unchanged", "Conflict")
    assert (site.statuses()[-1], site.data()["message"]) == (pending, "hello")


@slow
@pytest.mark.parametrize("rival", [("upgrade", NAME, "plain", "--set=message=theirs"), ("uninstall", NAME)], ids=min)
def test_a_task_begins_again_if_the_release_changes_under_it(site4, faulty, rival):
    site4.run("plain")
    site4.driver = site4.driver.on(faulty)
    faulty.inject(faults.before(lambda: site4.cli(*rival)), "GET", "/configmaps/shop")
    result = site4.run("plain")
    assert result["action"] == {"upgrade": "upgraded", "uninstall": "installed"}[rival[0]]
    assert (site4.statuses()[-1], site4.values(), site4.data()["message"]) == ("deployed", {}, "hello")


@slow
def test_an_undo_leaves_what_was_there_before_as_it_was(site):
    before = site.cluster.post(core(site.namespace, "configmaps"), config_map(NAME, message="mine", precious="data"))
    result = site.fail("plain", rollback_on_failure=True, take_ownership=True, wait_timeout=2)
    assert (site.statuses(), site.get("deployments"), result["action"]) == ([], None, "uninstalled")
    after = site.get("configmaps")
    assert (after["metadata"]["uid"], after["data"]) == (before["metadata"]["uid"], before["data"])
    assert not after["metadata"].get("annotations")


@slow
def test_a_failure_is_not_called_what_it_was_meant_to_be(site4):
    hook = config_map("hook", **{"not a key": "x"})
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-delete"}
    site4.run(site4.chart("app", config_map(NAME, a="b"), hook))
    assert site4.fail(state="absent")["action"] in ("failed", "unchanged")
    assert site4.statuses() in (["deployed"], ["failed"])

    site4.namespace += "-new"
    refused = site4.chart("bad", manifest("v1", "ConfigMap", NAME, data={"not a key": "x"}))
    assert site4.fail(refused, create_namespace=True)["action"] == "failed"


@slow
def test_a_chart_may_hold_the_namespace_that_the_task_creates(site):
    site.namespace += "-own"
    site.chart("app", manifest("v1", "Namespace", site.namespace, labels={"team": "billing"}), config_map(NAME, a="b"))
    result = site.converges("app", create_namespace=True)
    assert [entry["action"] for entry in result["objects"]] == ["created", "created"]
    assert site.cluster.get(f"/api/v1/namespaces/{site.namespace}")["metadata"]["labels"]["team"] == "billing"


@slow
def test_labels_follow_the_task_without_a_revision_and_those_of_others_stay(site):
    def labels():
        return site.driver.run("helm_info", {"namespace": site.namespace, "name": NAME})["release"]["labels"]

    site.cli("install", NAME, "plain", "--labels=theirs=yes")
    site.converges("plain", values={"message": "two"}, labels={"team": "billing", "tier": "web"})
    assert NAME in site.cli("list", "--selector=team=billing")
    assert site.converges("plain", values={"message": "two"}, labels={"team": "sales"})["action"] == "mended"
    assert (labels(), len(site.statuses())) == ({"theirs": "yes", "team": "sales"}, 2)
    assert site.run("plain")["release"]["labels"] == labels() == {"theirs": "yes"}
    for bad in ({"status": "good"}, {"a": "b,c=d"}, {"count": 1}):
        assert site.fail("plain", labels=bad)["msg"].startswith("labels: ")
