"""k8s_rollout."""

import re

import pytest

from tests.support import faults
from tests.support.objects import STORAGE, apps, deployment, workload_spec
from tests.support.pods import container
from tests.support.workloads import added_lines, converges

KINDS = pytest.mark.parametrize("kind", ["Deployment", "DaemonSet", "StatefulSet"])


def release(web, number, **fields):
    """A new revision, whose variable only it has."""
    main = container(web.node, env=[{"name": f"RELEASE_{number}", "value": "yes"}], **fields)
    cause = {"kubernetes.io/change-cause": f"release {number}"}
    web.node.patch(
        web.path, {"metadata": {"annotations": cause}, "spec": {"template": {"spec": {"containers": [main]}}}}
    )
    return web.noticed()


def template(web):
    return web.get()["spec"]["template"]


@pytest.fixture
def idle(node, workload):
    """A workload that has revisions but no pods."""
    no_pods = {"pod": {"nodeSelector": {"no": "where"}}}
    return lambda kind="Deployment": workload(kind, **(no_pods if kind == "DaemonSet" else {"replicas": 0})).noticed()


@KINDS
def test_a_restart_replaces_the_pods_and_an_undo_brings_back_the_template(here, workload, kind):
    web = workload(kind)
    status = here.run("k8s_rollout", {**web.args, "action": "status"})
    assert (status["changed"], status["ready"], status["waiting_for"]) == (False, True, None)
    first, old = template(web), web.uids()
    restart = {**web.args, "action": "restart", "wait": True}
    assert here.run("k8s_rollout", restart, check=True)["changed"] and template(web) == first

    result = here.run("k8s_rollout", restart, diff=True)
    assert result["changed"] and "restartedAt" in result["diff"]["after"]
    assert len(old) == len(web.uids()) == 1 and old != web.uids()
    stamp = template(web)["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", stamp)

    assert here.run("k8s_rollout", {**web.args, "action": "undo"})["changed"]
    assert template(web) == first


@KINDS
def test_an_undo_to_a_revision_can_be_repeated_after_it_is_renumbered(here, node, idle, kind):
    web = idle(kind)
    second = template(release(web, 2))
    release(web, 3, image=node.image2)
    history = {**web.args, "action": "history"}
    listed = here.run("k8s_rollout", history)["revisions"]
    assert [(one["revision"], one["change_cause"], one["current"], one["images"]) for one in listed] == [
        (1, None, False, [node.image]),
        (2, "release 2", False, [node.image]),
        (3, "release 3", True, [node.image2]),
    ]

    undo = {**web.args, "action": "undo", "revision": 2}
    assert "- name: RELEASE_2" in added_lines(converges(here, node, "k8s_rollout", undo)["diff"])
    assert template(web.noticed()) == second
    assert [one["revision"] for one in here.run("k8s_rollout", history)["revisions"]] == [1, 3, 4]
    assert not here.run("k8s_rollout", undo)["changed"]
    stored = web.get()["metadata"]["annotations"].get("kubeapi.ops/restored-revision")
    assert stored == (None if kind == "Deployment" else f"2={listed[1]['name']}")
    assert "no revision 9; it has 1, 3, 4" in here.fail("k8s_rollout", {**undo, "revision": 9})["msg"]


def test_the_stored_note_of_a_restored_revision_is_read(here, node, idle):
    web = idle("StatefulSet")
    name = web.get()["status"]["updateRevision"]
    node.patch(web.path, {"metadata": {"annotations": {"kubeapi.ops/restored-revision": f"7={name}"}}})
    [found] = here.run("k8s_rollout", {**web.args, "action": "history", "revision": 7})["revisions"]
    assert (found["revision"], found["name"]) == (1, name)


def test_an_undo_whose_reply_is_lost_is_not_undone(ansible, node, faulty_for, idle):
    web, proxy = idle(), faulty_for(node)
    first = template(web)
    release(web, 2)
    lost = proxy.inject(faults.reset(forwarded=True), "PATCH", r"^(?!.*dryRun)")
    assert ansible.on(proxy).run("k8s_rollout", {**web.args, "action": "undo"})["changed"]
    assert lost.hits == 1 and template(web) == first


def test_a_paused_deployment_takes_no_restart_until_it_is_resumed(ansible, shipped, cluster, namespace):
    cluster.post(apps(namespace, "deployments"), deployment(replicas=0))
    args, path = {"namespace": namespace, "name": "web"}, apps(namespace, "deployments", "web")
    converges(ansible, cluster, "k8s_rollout", {**args, "action": "pause"})
    assert cluster.get(path)["spec"]["paused"]
    assert "resume it first" in ansible.fail("k8s_rollout", {**args, "action": "restart"})["msg"]
    assert shipped.run("k8s_rollout", {**args, "action": "resume"})["changed"]
    assert "paused" not in cluster.get(path)["spec"]


def test_a_resume_rolls_out_what_the_pause_held_back(here, node, workload):
    web = workload()
    here.run("k8s_rollout", {**web.noticed().args, "action": "pause"})
    release(web, 2, image=node.image2)
    status = here.run("k8s_rollout", {**web.args, "action": "status", "wait": False})
    assert not status["ready"] and "paused" in status["waiting_for"]
    converges(here, node, "k8s_rollout", {**web.args, "action": "resume", "wait": True})
    [pod] = [pod for pod in web.pods() if pod["metadata"]["uid"] in web.uids()]
    assert pod["spec"]["containers"][0]["image"] == node.image2


def test_the_status_of_a_stuck_rollout_fails_with_the_cause(here, workload):
    web = workload(pod={"nodeSelector": {"no": "where"}}, progressDeadlineSeconds=1)
    assert "ProgressDeadlineExceeded" in here.fail("k8s_rollout", {**web.args, "action": "status"})["msg"]


def test_applying_the_manifest_again_keeps_a_restart(ansible, cluster, namespace):
    manifest = {"definition": deployment(namespace=namespace, replicas=0)}
    ansible.run("k8s_apply", manifest)
    for _ in "12":
        assert ansible.run("k8s_rollout", {"action": "restart", "namespace": namespace, "name": "web"})["changed"]
    assert not ansible.run("k8s_apply", manifest)["changed"]
    assert cluster.get(apps(namespace, "deployments", "web"))["spec"]["template"]["metadata"]["annotations"]


def test_a_restart_that_replaces_no_pod_warns(here, workload):
    web = workload("StatefulSet", replicas=0, updateStrategy={"type": "OnDelete"})
    assert "OnDelete" in str(here.run("k8s_rollout", {**web.args, "action": "restart"})["warnings"])


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"action": "undo"}, "it has no earlier revision"),
        ({"action": "restart", "name": "absent"}, '"absent" not found'),
        ({"action": "restart", "revision": 1}, "revision goes only with"),
        ({"action": "restart", "kind": "Job"}, "kind must be a Deployment, DaemonSet or StatefulSet"),
        ({"action": "pause", "kind": "ds"}, "only a Deployment"),
        ({"action": "pause", "kind": "sts"}, "only a Deployment"),
    ],
)
def test_what_cannot_be_done_is_named(ansible, cluster, namespace, args, said):
    cluster.post(apps(namespace, "deployments"), deployment(replicas=0))
    assert said in ansible.fail("k8s_rollout", {"namespace": namespace, "name": "web", **args})["msg"]


def test_an_undo_rescues_a_rollout_whose_deadline_has_passed(here, node, workload):
    web = workload().rolled_out()
    stuck = {"progressDeadlineSeconds": 1, "template": {"spec": {"nodeSelector": {"no": "where"}}}}
    node.patch(web.path, {"spec": stuck})
    assert "ProgressDeadlineExceeded" in here.fail("k8s_rollout", {**web.args, "action": "status"})["msg"]
    # The condition stays. On a busy machine, the undo could take more than a second too.
    node.patch(web.path, {"spec": {"progressDeadlineSeconds": 600}})
    web.noticed()
    assert here.run("k8s_rollout", {**web.args, "action": "undo", "wait": True})["changed"]
    assert "nodeSelector" not in template(web)["spec"]


@pytest.mark.parametrize("is_observed", [False, True])
def test_an_undo_knows_the_current_revision_as_an_older_server_wrote_it(ansible, quiet_cluster, is_observed):
    """Nulls are seen through. Any other respelling takes the controller's word."""
    namespace = quiet_cluster.new_namespace()
    spec = workload_spec(image="example.org/web:bad")
    spec["template"]["spec"]["volumes"] = [{"name": "a", "ephemeral": {"volumeClaimTemplate": {"spec": STORAGE}}}]
    live = quiet_cluster.post(apps(namespace, "daemonsets"), {"metadata": {"name": "web"}, "spec": spec})
    owner = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "web", "uid": live["metadata"]["uid"]}
    old = live["spec"]["template"]
    old["spec"]["volumes"][0]["ephemeral"]["volumeClaimTemplate"]["metadata"] = {"creationTimestamp": None}
    if is_observed:
        del old["spec"]["schedulerName"]
        quiet_cluster.patch(apps(namespace, "daemonsets", "web/status"), {"status": {"observedGeneration": 1}})
    for number, tag in enumerate(["good", "bad"], 1):
        old["spec"]["containers"][0]["image"] = f"example.org/web:{tag}"
        metadata = {"name": tag, "labels": {"app": "web"}, "ownerReferences": [owner]}
        revision = {"metadata": metadata, "revision": number, "data": {"spec": {"template": old}}}
        quiet_cluster.post(apps(namespace, "controllerrevisions"), revision)

    args = {"action": "undo", "kind": "DaemonSet", "namespace": namespace, "name": "web"}
    assert ansible.on(quiet_cluster).run("k8s_rollout", args)["changed"]
    restored = quiet_cluster.get(apps(namespace, "daemonsets", "web"))["spec"]["template"]["spec"]
    assert restored["containers"][0]["image"] == "example.org/web:good"
