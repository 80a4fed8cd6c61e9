"""The annotation kubeapi.ops/wave."""

import time

import pytest

from tests.support import eventually, faults
from tests.support.objects import actions, apps, config_map, core, definition, deployment, manifest
from tests.support.pods import container

WAVE = "kubeapi.ops/wave"
RELEASED = {"metadata": {"finalizers": None}}


def in_wave(wave, obj, **metadata):
    return {**obj, "metadata": {**obj["metadata"], "annotations": {WAVE: wave}, **metadata}}


def written(log, verb):
    return [one.name for one in log.writes if one.verb == verb and one.user_agent.startswith("kubeapi")]


def assert_db_outlasts(held, cluster, faulty, running, namespace):
    """The task waits for the object that a finalizer holds, and deletes the ConfigMap db only when that is gone."""
    db = core(namespace, "configmaps", "db")
    eventually(lambda: cluster.get(held)["metadata"].get("deletionTimestamp") and faulty.requests("GET", "watch=true"))
    assert cluster.get(db) and not faulty.requests("DELETE", f"{db}$")
    left = []
    faulty.inject(faults.if_real(faults.before(lambda: left.append(cluster.get(held)))), "DELETE", db)
    cluster.patch(held, RELEASED)
    assert running.result()["changed"] and left == [None] and not cluster.get(db)


def migration(node, script, **spec):
    pod = {"restartPolicy": "Never", "containers": [container(node, script=script)]}
    return in_wave(
        "-1", manifest("batch/v1", "Job", "migrate", spec={"backoffLimit": 0, "template": {"spec": pod}, **spec})
    )


@pytest.mark.slow
def test_waves_go_by_number_after_namespaces_and_crds_and_are_deleted_in_reverse(each_way, cluster, namespace):
    home, group = f"{namespace}-new", f"{namespace}.example.org"
    objects = [
        in_wave("10", config_map("ten")),
        in_wave(2, manifest("v1", "ServiceAccount", "two")),
        config_map("zero"),
        manifest("v1", "ServiceAccount", "zero-first"),
        in_wave("-1", manifest(f"{group}/v1", "Till", "minus")),
        in_wave("99", definition(group)),
        in_wave("99", manifest("v1", "Namespace", home)),
    ]
    args = {"definition": objects, "namespace": home, "ready_when": {"Till": {"state": "present"}}}
    with cluster.audit() as log:
        foreseen = each_way.run("k8s_apply", args, check=True)
    assert written(log, "patch") == [] and set(actions(foreseen).values()) == {"created"}
    with cluster.audit() as log:
        assert not each_way.run("k8s_apply", args)["warnings"]
    order = ["minus", "zero-first", "zero", "two", "ten"]
    assert list(dict.fromkeys(written(log, "patch")))[2:] == order
    with cluster.audit() as log:
        assert not each_way.run("k8s_apply", args)["changed"]
    assert written(log, "patch") == []
    with cluster.audit() as log:
        each_way.run("k8s_apply", {**args, "state": "absent"})
    assert written(log, "delete")[:-2] == order[::-1]


def test_a_wave_that_is_not_ready_stops_the_later_ones_and_the_prune(apply, cluster, namespace):
    apply(config_map("old"), prune="shop")
    objects = deployment(), in_wave("1", config_map("later"))
    assert actions(apply(*objects, prune="shop", check=True))["ConfigMap/later"] == "created"
    result = apply(*objects, prune="shop", wait_timeout=1, fails=True)
    assert actions(result) == {"Deployment/web": "created", "ConfigMap/later": "skipped"} and result["changed"]
    assert result["reason"] == "Timeout" and "after wave 0 were skipped" in result["msg"]
    assert cluster.get(core(namespace, "configmaps", "old")) and not cluster.get(core(namespace, "configmaps", "later"))


def test_the_last_wave_is_awaited_only_with_wait(apply):
    objects = config_map("first"), in_wave("1", deployment())
    assert set(actions(apply(*objects)).values()) == {"created"}
    assert apply(*objects, wait=True, wait_timeout=0, fails=True)["reason"] == "Timeout"


def test_a_wave_waits_for_ready_when_and_the_next_one_sees_what_changed_meanwhile(ansible, apply, cluster, namespace):
    later = in_wave("1", config_map("later", a="b"))
    apply(later)
    ready_when = {"ConfigMap": {"field": "data.go", "value": "now"}}
    args = {"definition": [config_map("gate", a="b"), later], "namespace": namespace, "ready_when": ready_when}
    running = ansible.start("k8s_apply", args)
    eventually(lambda: cluster.get(core(namespace, "configmaps", "gate")))
    cluster.delete(core(namespace, "configmaps", "later"))
    cluster.patch(core(namespace, "configmaps", "gate"), {"data": {"go": "now"}})
    assert actions(running.result())["ConfigMap/later"] == "created"


@pytest.mark.slow
def test_all_waves_share_wait_timeout(ansible, cluster, faulty, namespace):
    def open_the_first_gate_late():
        time.sleep(2)
        cluster.patch(core(namespace, "configmaps", "gate-0"), {"data": {"go": "now"}})

    # A wait always takes its first look, so holding that up uses the time without racing it.
    faulty.inject(faults.before(open_the_first_gate_late), "GET", "fieldSelector=metadata.name=gate-0")
    args = {
        "definition": [in_wave(str(number), config_map(f"gate-{number}", a="b")) for number in range(3)],
        "namespace": namespace,
        "ready_when": {"ConfigMap": {"field": "data.go", "value": "now"}},
    }
    message = ansible.on(faulty).fail("k8s_apply", {**args, "wait_timeout": 6})["msg"]
    assert "after wave 1" in message and float(message.split("Timed out after ")[1].split()[0]) <= 4


@pytest.mark.slow
@pytest.mark.parametrize("args", [{"state": "absent"}, {"state": "absent", "prune": "shop"}, {"prune": "shop"}])
def test_a_wave_is_gone_before_the_one_before_it_is_deleted(ansible, apply, cluster, faulty, namespace, args):
    objects = [in_wave("1", config_map("db")), in_wave("2", config_map("web"), finalizers=["example.org/hold"])]
    apply(*objects, prune="shop")
    given = [config_map("other")] if "state" not in args else [] if "prune" in args else objects
    running = ansible.on(faulty).start("k8s_apply", {"definition": given, "namespace": namespace, **args})
    assert_db_outlasts(core(namespace, "configmaps", "web"), cluster, faulty, running, namespace)


@pytest.mark.slow
def test_a_wave_is_not_gone_while_its_pods_are_stopping(ansible, apply, cluster, faulty, namespace):
    objects, pods = [config_map("db"), in_wave("1", deployment())], core(namespace, "pods")
    apply(*objects)
    pod = f"{pods}/{eventually(lambda: cluster.get(pods)['items'])[0]['metadata']['name']}"
    cluster.patch(pod, {"metadata": {"finalizers": ["example.org/hold"]}})
    running = ansible.on(faulty).start("k8s_apply", {"definition": objects, "namespace": namespace, "state": "absent"})
    assert_db_outlasts(pod, cluster, faulty, running, namespace)


def test_a_bad_annotation_fails_before_any_write(apply, cluster, namespace):
    for wave in ("first", "", "1.5", 1.5, True, "1_0", "٣", ["1"]):
        result = apply(config_map("good"), in_wave(wave, config_map("bad")), fails=True)
        assert f"document 2: the annotation {WAVE} of ConfigMap {namespace}/bad must be an integer" in result["msg"]
    assert not cluster.get(core(namespace, "configmaps", "good"))


@pytest.mark.slow
def test_a_bad_annotation_on_a_live_object_does_not_stop_its_prune(apply, kubectl):
    apply(config_map("old"), prune="shop")
    kubectl("annotate", "configmap/old", f"{WAVE}=soon")
    result = apply(config_map("new"), prune="shop")
    assert actions(result)["ConfigMap/old"] == "pruned" and "Wave 0 is assumed" in result["warnings"][0]


@pytest.mark.slow
def test_the_modules_of_kubernetes_core_ignore_the_annotation(ansible, cluster, namespace):
    objects = [in_wave("-1", deployment()), in_wave("soon", config_map("later"))]
    ansible.run("compat_k8s", {"definition": objects, "namespace": namespace, "kubeconfig": str(cluster.kubeconfig)})
    assert cluster.get(core(namespace, "configmaps", "later"))


@pytest.mark.slow
def test_a_failed_migration_stops_the_rollout_until_it_is_mended(here, node, node_namespace):
    web = deployment(image=node.image)
    args = {"namespace": node_namespace, "recreate": True, "recreate_kinds": ["Job"], "wait": True}
    broken = {**args, "definition": [web, migration(node, "echo no such table; exit 3")]}
    for action in ("created", "unchanged"):
        result = here.fail("k8s_apply", broken)
        assert actions(result) == {"Deployment/web": "skipped", "Job/migrate": action}
        assert result["pods"][0]["log"] == "no such table\n" and not node.get(
            apps(node_namespace, "deployments", "web")
        )
    assert "would stop at wave -1" in here.run("k8s_apply", broken, check=True)["warnings"][0]
    # The Job is gone by the time that the last wave is awaited.
    here.run("k8s_apply", {**args, "definition": [web, migration(node, "true", ttlSecondsAfterFinished=0)]})
    assert node.get(apps(node_namespace, "deployments", "web"))["status"]["readyReplicas"] == 1
