"""Tasks and the program `helm` work on one release at once, are killed and lose their server."""

import json
from pathlib import Path

import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support import eventually
from tests.support.helm import NAME, Site, only_if, record_of
from tests.support.objects import claim, config_map, core, deployment
from tests.support.overlap import SEEDS, Overlap

pytestmark = pytest.mark.slow

ROUNDS = 3
PARTS = {
    **{name: config_map(name, colour="blue") for name in "abc"},
    "data": claim("data"),
    # Without a node, it never gets ready.
    "broken": deployment("broken"),
}


def draw_task(site, overlap, proxy):
    chance = overlap.chance
    values = {name: chance.random() < (0.3 if name == "broken" else 0.6) for name in PARTS}
    kind = chance.choices(("release", "program", "rollback", "removal"), (6, 2, 1, 1))[0]
    if kind == "program":
        kubeconfig = site.folder / f"kubeconfig-{chance.random()}"
        kubeconfig.write_text(Path(site.cluster.kubeconfig).read_text().replace(site.cluster.url, proxy.url))
        given = f'--set-json=maker="helm",{",".join(f"{name}={json.dumps(value)}" for name, value in values.items())}'
        argv = site.command("upgrade", "--install", NAME, site.charts / "app", f"--kubeconfig={kubeconfig}", given)
        return {"ansible.builtin.command": {"argv": argv}}
    if kind == "rollback":
        return overlap.task("helm_rollback", proxy, site.args(history_max=0, revision=chance.randint(1, 3)))
    if kind == "removal":
        return overlap.task("helm_release", proxy, site.args(state="absent"))
    args = {"history_max": 0, "wait": True, "wait_timeout": 2, "rollback_on_failure": chance.random() < 0.6}
    args.update(ready_when={"PersistentVolumeClaim": {"state": "present"}})
    args.update(values={**values, "maker": f"task-{len(overlap.tasks)}"}, allow_data_loss=chance.random() < 0.2)
    return overlap.task("helm_release", proxy, site.args("app", **args))


def was_given(task, live):
    if task.get("state") == "absent":
        return live["metadata"]["name"] != "stranger"
    if live.get("type") == "helm.sh/release.v1":  # An undo removes the task's own install, and no other revision.
        return record_of(live)["config"]["maker"] == task["impersonate_user"]
    return live["metadata"]["name"] in PARTS and (
        live["kind"] != "PersistentVolumeClaim" or task.get("allow_data_loss")
    )


def check_round(site, overlap, results):
    for task, path, live in overlap.deletions():
        assert was_given(task, live), (path, live["metadata"], task)
    stored = [one for one in overlap.requests if one.method != "GET" and one.upstream_status in (200, 201)]
    writers = {
        one.headers.get("Impersonate-User")
        for one in stored
        if b"dryRun" not in one.body and "dryRun" not in one.query and "/secrets/" not in one.path
    }
    assert not [result.task for result in results if not result["changed"] and result.task in writers]
    failed = {result.task for result in results if result["failed"] and "Timed out" in result["msg"]}
    for record in map(record_of, site.records()):
        is_first_of_its_task = not record["info"]["description"].startswith("Rollback")
        assert not (
            record["info"]["status"] == "deployed"
            and is_first_of_its_task
            and record["config"]["maker"] in failed
            and record["config"]["broken"]
        )


def remove_what_helm_forgot(site):
    """An upgrade by the program alone leaves what only a failed revision made, and no later revision names that."""
    records = list(map(record_of, site.records()))
    good = [index for index, record in enumerate(records) if record["info"]["status"] == "deployed"]
    for name, plural in (("b", "configmaps"), ("broken", "deployments")):
        if good and not any(record["config"].get(name) for record in records[good[-1] :]):
            site.cluster.delete(site.path(plural, name))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_task_deletes_what_it_was_not_given_and_the_next_run_converges(own_cluster, ansible, tmp_path, seed):
    cluster = own_cluster(controllers=True)
    site = Site((HELM_4, HELM_3)[seed % 2], ansible, cluster, cluster.new_namespace(), tmp_path)
    site.chart("app", *(only_if(name, obj) for name, obj in PARTS.items()))
    stranger = cluster.post(core(site.namespace, "configmaps"), config_map("stranger", colour="red"))
    overlap = Overlap(cluster, tmp_path, seed)
    for _ in range(ROUNDS):
        results = overlap.play(lambda proxy: [draw_task(site, overlap, proxy) for _ in range(3)], most_requests=120)
        check_round(site, overlap, results)

        eventually(lambda: "deletionTimestamp" not in str(site.get("persistentvolumeclaims", "data")), 180)
        remove_what_helm_forgot(site)
        args = {"values": {"a": True, "c": True, "maker": "plain"}, "wait": True, "recover_after": 0}
        site.run("app", **args)
        site.rests("app", **args)
        assert site.statuses().count("deployed") == 1 and site.statuses()[-1] == "deployed"
        assert [bool(site.get("configmaps", name)) for name in "abc"] == [True, False, True]
        assert site.get("deployments", "broken") is None and site.get("configmaps", "stranger") == stranger
