"""Runs each example as it is written, in the scene of shop.py, and looks at what it did."""

import base64
import json
import os
import shutil
import sys

import pytest

from sandbox.programs import program
from tests.integration.docs.examples import examples, runs, runs_together
from tests.integration.docs.shop import MANIFESTS, SCENE
from tests.support import eventually

pytestmark = [pytest.mark.slow, pytest.mark.node]

BOUND = {"status": {"phase": "Bound"}}


def names(objects):
    return {each["metadata"]["name"] for each in objects}


def decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


# Connecting, and the generated modules


@runs("docs/connecting.md#connecting")
def test_a_play_names_its_cluster_and_user(example, project, builder):
    assert project.play(example)[-1]["result"]["status"]["userInfo"]["username"] == builder.name


@runs("README.md#one-module-for-each-operation", "docs/from-puppet.md#the-same-call-in-both")
def test_a_task_names_its_cluster_and_user(example, project, shop, builder):
    lease = "/apis/coordination.k8s.io/v1/namespaces/default/leases/build"
    shop.node.delete(lease)
    with shop.node.audit() as log:
        project.play(example)
    assert shop.node.get(lease)
    assert [write.user for write in log.writes if write.user_agent.startswith("kubeapi")] == [builder.name]


@runs("docs/options.md#options")
def test_the_spellings_of_an_option_are_the_same(example, project, shop):
    task = "- kubeapi.ops.swagger_k8s_create_core_v1_namespaced_service_account:\n    namespace: shop\n    {}\n"
    results = project.play("".join(task.format(line) for line in example.splitlines()))
    assert [result["changed"] for result in results] == [True, False, False, False]
    assert shop.get("serviceaccount/web")["metadata"]["labels"] == {"app": "web"}


@runs("docs/removed-versions.md#removed-api-versions")
def test_a_removed_version_is_converted(example, project, shop):
    [ingress] = project.play(example)
    assert ingress["result"]["spec"]["backend"]["serviceName"] == "web"
    assert shop.get("ingress/web")["spec"]["defaultBackend"]["service"]["name"] == "web"


# Inventory, lookups, filters and reading


@runs("docs/plugins.md#inventory", "plugins/inventory/cluster.py")
def test_the_inventory_groups_pods_and_nodes(example, project, shop, worker_3):
    shop.kubectl("cordon", "worker-3")
    run = project.command("ansible-inventory", "-i", project.write("production.kubeapi.yml", example), "--list")
    assert run.rc == 0 and "[WARNING]" not in run.stderr, run.output
    inventory = json.loads(run.stdout)
    assert inventory["app_db"]["hosts"] == ["db-0.shop"] and inventory["cordoned"]["hosts"] == ["worker-3"]
    assert "127.0.0.1" in str(inventory["_meta"]["hostvars"]["worker-3"]["ansible_host"])
    assert list((project.folder / ".cache" / "ansible-inventory").iterdir())


@runs("docs/plugins.md#lookups")
def test_lookups_fill_variables(example, project, shop, installed):
    values = project.values(example)
    assert values["address"] == shop.get("service/web")["spec"]["clusterIP"]
    assert names(values["pods"]) == shop.pods("web")
    assert (values["password"], values["settings"]) == ("made-up-stored", {"LOG_LEVEL": "warning"})


@runs("docs/plugins.md#lookups-2")
def test_a_password_is_drawn_only_if_none_is_stored(example, project, shop):
    assert project.values(example) == {"password": "made-up-stored"}
    stored = shop.get("secret/db")["data"]
    shop.patch("secret/db", {"data": None})
    try:
        assert project.values(example) == {"password": "made-up-drawn"}
    finally:
        shop.patch("secret/db", {"data": stored})


@runs_together("plugins/lookup/config_map.py", "plugins/lookup/objects.py", "plugins/lookup/secret.py")
def test_lookups_serve_tasks(example, project, shop, installed):
    compare = "- ansible.builtin.debug: {msg: \"{{ db_password == 'made-up-stored' }}\"}\n"  # Ansible may mask it.
    level, objects, _, is_stored = project.play(example + compare)
    assert level["msg"] == "warning"
    assert objects["msg"] == [shop.get("service/web")["spec"]["clusterIP"], sorted(shop.pods("web"))]
    assert is_stored["msg"] is True


@runs_together("plugins/filter/convert.py", "plugins/filter/from_manifests.py", "plugins/filter/quantity.py")
def test_filters_read_manifests_and_quantities(example, project, shop):
    _, kinds, quantities = project.play(example)
    assert shop.kubectl("create", "-f", project.folder / "app.json") == "ingress.networking.k8s.io/old created\n"
    assert kinds["msg"] == ["ServiceAccount", "ConfigMap"]
    assert quantities["msg"] == "All assertions passed"


@runs_together("plugins/filter/readiness.py", "docs/waiting.md#the-verdict-without-a-wait")
def test_the_one_deployment_that_is_not_ready_has_a_reason(example, project):
    _, first, _, second = project.play(example)
    [reason] = first["msg"]
    assert "0 of 3" in reason and second["msg"] == [reason]


@runs_together("docs/applications.md#reading", "plugins/modules/k8s_info.py", "plugins/modules/k8s_cluster_info.py")
def test_objects_and_the_cluster_are_read(example, project, shop, installed):
    nowhere = json.dumps({"spec": {"nodeSelector": {"disk": "huge"}}})
    shop.kubectl("run", "stuck", "--labels=app=web", f"--image={shop.node.image}", f"--overrides={nowhere}")
    try:
        web, _, stuck, overview, cluster, _ = project.play(example)
    finally:
        shop.kubectl("delete", "pod/stuck")
    assert {"NAME", "deployment.apps/web"} <= {line.partition(" ")[0] for line in overview["table"]}
    assert names(web["resources"]) == {"web"} and names(stuck["resources"]) == {"stuck"}
    assert cluster["kubernetes_version"] == shop.node.version


@runs("docs/applications.md#any-verb-on-any-kind", "plugins/modules/k8s_request.py")
def test_any_verb_works_on_any_kind(example, project, shop, till):
    *writes, ready = project.play(example)
    assert all(write["changed"] for write in writes) and ready["result"] == "ok"
    assert shop.get(till)["status"]["phase"] == "Bound"


# Inside pods


@runs("docs/pods.md#running-a-command")
def test_a_command_reads_its_input(example, project, shop):
    shop.sh("db-0", "rm -f /tmp/psql.*")
    project.play(example)
    assert shop.sh("db-0", "cat /tmp/psql.args /tmp/psql.input") == "--single-transaction shop\nCREATE TABLE orders ();"


@runs("plugins/modules/k8s_exec.py")
def test_commands_find_their_pods(example, project, shop, installed):
    shop.sh("db-0", "rm -f /tmp/psql.*")
    shop.sh("deployment/web", "mkdir -p /tmp/cache /srv/uploads/a /srv/uploads/b")
    *_, uploads = project.play(example)
    assert "cache" not in shop.sh("deployment/web", "ls /tmp")
    assert shop.sh("db-0", "cat /tmp/psql.input") == "CREATE TABLE orders ();"
    assert uploads["stdout"].strip() == "2"


@runs_together("docs/pods.md#reading-a-log", "plugins/modules/k8s_log.py")
def test_logs_are_read(example, project, shop, installed):
    [pod] = shop.pods("web")
    crash, listening, migrated = "out of memory", "listening on port 8080", "3 tables migrated"
    of_all = f"[{pod}/web] {listening}"
    logs = [result["log"].strip() for result in project.play(example)]
    assert logs == [crash, listening, migrated, of_all, crash, of_all, listening, of_all, migrated]


@runs("docs/pods.md#copying-files", "plugins/modules/k8s_cp.py")
def test_files_are_copied_both_ways(example, project, shop):
    shop.sh("web-0", "rm -rf /srv")
    shop.sh("db-0", "echo orders > /tmp/shop.dump")
    assert all(result["changed"] for result in project.play(example))
    assert shop.sh("web-0", "cat /srv/www/index.html") == "<h1>Shop</h1>\n"
    assert (project.folder / "backups" / "shop.dump").read_text() == "orders\n"


@runs("docs/pods.md#ordinary-modules-in-a-pod")
def test_an_ordinary_module_runs_in_a_pod(example, project):
    facts, settings = project.play(example, "-i", "web-0,")
    assert facts["ansible_facts"]["ansible_hostname"] == "web-0" and settings["stat"]["size"] == len("[shop]\n")


@runs("plugins/connection/pod.py", "plugins/connection/compat_kubectl.py")
def test_a_connection_takes_a_context(example, project, shop):
    context = ["--cluster=sandbox", "--user=admin"]
    shop.node.kubectl("config", "set-context", "production", *context)
    assert project.play(example, "-i", "web-0,")[-1]["stat"]["size"] == len("[shop]\n")


# Day two


@runs("docs/day-two.md#scaling")
def test_workers_are_stopped(example, project, shop):
    [stopped] = project.play(example)
    assert stopped["previous_replicas"] == 2 and not shop.pods("worker")
    shop.kubectl("scale", "deployment/worker", "--replicas=2")
    shop.rolled_out("deployment/worker")


@runs("plugins/modules/k8s_scale.py")
def test_workers_are_stopped_and_brought_back(example, project, shop):
    old = shop.pods("worker")
    project.play(example)
    shop.rolled_out("deployment/worker")
    assert len(shop.pods("worker") - old) == 2


@runs("docs/day-two.md#rollouts")
def test_a_rollout_is_undone(example, project, shop):
    for revision in (2, 3):
        shop.kubectl("set", "env", "statefulset/db", f"REVISION={revision}")
        shop.rolled_out("statefulset/db")
    project.play(example)
    assert shop.sh("db-0", "echo $REVISION") == "2\n"


@runs("plugins/modules/k8s_rollout.py")
def test_pods_are_restarted(example, project, shop, installed):
    old = shop.pods("web")
    _, history = project.play(example)
    assert shop.pods("web") - old
    assert len(history["revisions"]) == len(shop.get("controllerrevisions")["items"])


@runs("docs/day-two.md#draining-a-node", "plugins/modules/k8s_drain.py")
def test_a_node_is_drained_and_put_back(example, project, shop, worker_3):
    assert [result["changed"] for result in project.play(example)] == [True, True]
    assert worker_3 not in shop.pods("mailer") and "unschedulable" not in shop.get("node/worker-3")["spec"]


@runs_together("docs/day-two.md#taints", "plugins/modules/k8s_taint.py")
def test_a_taint_comes_and_goes(example, project, shop, worker_3):
    assert [result["changed"] for result in project.play(example)] == [True] * 4
    assert "dedicated" not in {taint["key"] for taint in shop.get("node/worker-3")["spec"]["taints"]}


@runs("docs/day-two.md#locks")
def test_a_lock_is_taken(example, project, shop):
    project.play(example)
    assert shop.get("lease/deploy")["spec"]["holderIdentity"] == "job-17"
    shop.kubectl("delete", "lease/deploy")


@runs("plugins/modules/k8s_lock.py")
def test_a_lock_is_held_during_the_work(example, project, shop):
    _, meanwhile, _ = project.play(example)
    assert meanwhile["resources"][0]["spec"]["holderIdentity"] == "job-17"
    assert "holderIdentity" not in shop.get("lease/deploy")["spec"]


@runs_together("docs/day-two.md#configmaps-and-secrets", "plugins/modules/k8s_config.py")
def test_settings_and_secrets_are_made_from_files(example, project, shop):
    settings, same, _, _ = project.play(example)
    files = {"gzip.conf": "gzip on;\n", "nginx.conf": "worker_processes 4;\n"}
    assert shop.get("configmap", settings["name"])["data"] == {**files, "LOG_LEVEL": "info"}
    assert same["name"] == settings["name"] != "web"
    assert decoded(shop.get("secret/web-tls"))["tls.key"] == (shop.node.folder / "server.key").read_text()
    assert "made-up-pull" in decoded(shop.get("secret/pull"))[".dockerconfigjson"]


# The playbooks


@runs("docs/playbooks/migrate-under-lock.yml")
def test_a_migration_runs_under_a_lock(example, project, shop, installed):
    project.play_as_its_comment_says(example)
    assert shop.sh("deployment/web", "cat /tmp/app.args") == "migrate\n"
    assert "holderIdentity" not in shop.get("lease/web-migration")["spec"]


@runs("docs/playbooks/rotate-secret.yml")
def test_a_password_is_rotated(example, project, shop, installed):
    project.play_as_its_comment_says(example)
    assert shop.sh("deployment/web", "echo $password") == "made-up-rotated\n"


@runs("docs/playbooks/patch-nodes.yml")
def test_a_node_is_patched(example, project, shop, worker_3):
    """Not as its comment says: no SSH server stands behind the node, and this machine must not be upgraded."""
    inventory = project.write("production.kubeapi.yml", examples()["docs/plugins.md#inventory"])
    # What a kubelet would report after an upgrade. Without a report, the node counts as lost within a minute.
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": "2030-01-01T00:00:00Z"}
    report = json.dumps({"status": {"nodeInfo": {"kernelVersion": "new"}, "conditions": [ready]}})
    upgrade = f"{program('kubectl', shop.node.version)} patch node worker-3 --subresource=status --patch '{report}'"
    here = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    project.play(example, "-i", inventory, "-l", "worker-3", "-e", json.dumps({**here, "patch_command": upgrade}))
    node = shop.get("node/worker-3")
    assert node["status"]["nodeInfo"]["kernelVersion"] == "new" and worker_3 not in shop.pods("mailer")
    assert "unschedulable" not in node["spec"]


# Waiting, and whole applications


@runs_together("docs/waiting.md#waiting", "plugins/modules/k8s_wait.py")
def test_waits_end_with_what_they_waited_for(example, project, shop, installed, till):
    shop.patch(till, BOUND, "--subresource=status")
    results = project.play(example)
    found = [names(result["resources"]) for result in results]
    assert found == [{"web"}, set(), {"web"}, {"front"}, {"web"}, {"front"}]


@runs("docs/waiting.md#naming-a-condition-or-a-field")
def test_ready_when_replaces_the_rules(example, project, shop, uninstalled, till):
    shutil.copy(SCENE / "till.yaml", project.folder / "manifests" / "shop")
    shop.patch(till, BOUND, "--subresource=status")
    shop.patch(till, {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, "--subresource=status")
    project.play(example)
    assert shop.get("deployment/web")["status"]["availableReplicas"] == 1


@runs("docs/waiting.md#failing-early")
def test_a_release_that_fails_fast_is_installed(example, project, shop, uninstalled):
    project.play(example)
    assert shop.get("deployment/web")["status"]["availableReplicas"] == 1


@runs("plugins/modules/k8s_describe.py")
def test_a_namespace_and_a_workload_are_described(example, project, installed):
    namespace, web, shown = project.play(example)
    assert ("Deployment", "web") in [(one["kind"], one["name"]) for one in namespace["objects"]]
    assert web["ready"] and shown["web.report_lines"][0] == "Deployment web is ready."


@runs_together(
    "plugins/modules/k8s_validate.py",
    "docs/validating.md#validating",
    "docs/validating.md#before-an-upgrade-of-the-cluster",
)
def test_the_manifests_and_the_cluster_are_valid(example, project):
    results = project.play(example)
    assert [(bool(one["checked"]), one["problems"]) for one in results] == [(True, []), (False, [])] * 2


@runs("docs/waiting.md#when-a-wait-fails")
def test_a_rescue_shows_the_log_of_the_failing_pod(example, project, shop, uninstalled):
    shop.install()
    [healthy] = shop.pods("web")
    broken = {"name": "web", "image": shop.node.image, "readinessProbe": {"exec": {"command": ["false"]}}}
    broken["command"] = ["sh", "-c", "echo no database; exec sleep 2147483647"]
    shop.patch(
        "deployment/web", {"spec": {"progressDeadlineSeconds": 1, "template": {"spec": {"containers": [broken]}}}}
    )
    [failing] = eventually(lambda: shop.pods("web") - {healthy})
    eventually(lambda: shop.kubectl("logs", failing))
    wait, rescue = project.play(example)
    assert wait["failed"] and [item["msg"].strip() for item in rescue["results"]] == ["no database"]


@runs("README.md#kubeapiops", "docs/applications.md#install-upgrade-remove", "plugins/modules/k8s_apply.py")
def test_the_shop_is_installed(example, project, shop, uninstalled):
    project.play(example)
    web = shop.get("deployment/web")
    assert web["status"]["readyReplicas"] == 1 and "applyset.kubernetes.io/part-of" in web["metadata"]["labels"]


@runs("docs/applications.md#taking-over-from-kubectl-helm-and-kubernetescore")
def test_the_shop_is_taken_over(example, project, shop, uninstalled):
    shop.install()
    shop.patch("configmap/web", {"data": {"LEFT_OVER": "yes"}})
    project.play(example)
    assert shop.get("configmap/web")["data"] == {"LOG_LEVEL": "warning"}


@runs("docs/applications.md#leaving-fields-to-others")
def test_fields_are_left_to_others(example, project, shop, uninstalled):
    project.play(example)
    shop.kubectl("scale", "deployment/web", "--replicas=2")
    shop.kubectl("set", "image", "deployment/web", f"web={shop.node.image2}")
    project.play(example)
    spec = shop.get("deployment/web")["spec"]
    assert (spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]) == (2, shop.node.image2)


# Coming from kubernetes.core


@runs("plugins/modules/compat_overlay.py")
def test_the_overlay_comes_and_goes(example, project):
    made, removed = project.play(example)
    assert made["changed"] and str(project.folder / "collections") in made["collections_path"]
    assert removed["changed"] and not (project.folder / "collections").exists()


@runs("docs/from-kubernetes-core.md#moving-to-the-native-modules")
def test_the_native_task_carries_on_from_the_one_under_the_overlay(example, project, shop, uninstalled):
    shutil.copy(MANIFESTS / "web.yaml", project.folder / "shop.yaml")
    switch = project.command("ansible", "localhost", "-m", "kubeapi.ops.compat_overlay", "-a", "dest=collections")
    assert switch.rc == 0, switch.output
    theirs, _ = project.play(example)
    web = shop.get("deployment/web", "--show-managed-fields")
    assert theirs["changed"] and web["status"]["readyReplicas"] == 1
    assert "ansible" in {entry["manager"] for entry in web["metadata"]["managedFields"]}


@runs_together(
    "plugins/filter/compat_k8s_config_resource_name.py",
    "plugins/lookup/compat_k8s.py",
    "plugins/modules/compat_k8s_info.py",
    "plugins/modules/compat_k8s_log.py",
    "plugins/modules/compat_k8s_cluster_info.py",
)
def test_compat_plugins_read(example, project, shop, installed):
    before = len(shop.get("pods")["items"])
    name, count, web, log, cluster = project.play(example)
    hashed = shop.kubectl("create", "configmap", "settings", "--from-literal=colour=blue", "--append-hash")
    assert hashed == f"configmap/{name['msg']} created\n"
    assert int(count["msg"]) == before and names(web["resources"]) == shop.pods("web")
    assert log["log"] == "listening on port 8080\n"
    assert cluster["version"]["server"]["kubernetes"]["gitVersion"] == f"v{shop.node.version}"


@runs_together(
    "plugins/modules/compat_k8s.py", "plugins/modules/compat_k8s_service.py", "plugins/lookup/compat_kustomize.py"
)
def test_compat_modules_write(example, project, shop, uninstalled):
    kubectl = program("kubectl", shop.node.version)  # it builds the kustomization
    project.play(example, env={"PATH": f"{kubectl.parent}{os.pathsep}{os.defpath}"})
    assert shop.get("namespace/shop")["metadata"]["labels"]["team"] == "sales"
    assert shop.get("service/web")["spec"]["selector"] == {"app": "web"}
    assert shop.get("configmap/stage")["data"] == {"STAGE": "production"}


@runs_together("plugins/modules/compat_k8s_cp.py", "plugins/modules/compat_k8s_exec.py")
def test_compat_modules_reach_into_a_pod(example, project, shop):
    shop.sh("web-0", "rm -rf /srv; mkdir -p /srv/www")
    project.play(example)
    assert shop.sh("web-0", "cat /srv/www/index.html /tmp/nginx.args") == "<h1>Shop</h1>\n-s reload\n"


@runs_together("plugins/modules/compat_k8s_taint.py", "plugins/modules/compat_k8s_drain.py")
def test_compat_modules_taint_and_drain(example, project, shop, worker_3):
    project.play(example)
    spec = shop.get("node/worker-3")["spec"]
    assert {"key": "dedicated", "value": "db", "effect": "NoSchedule"} in spec["taints"]
    assert spec["unschedulable"] and worker_3 not in shop.pods("mailer")


@runs_together("plugins/modules/compat_k8s_scale.py", "plugins/modules/compat_k8s_rollback.py")
def test_compat_modules_scale_and_roll_back(example, project, shop, uninstalled):
    shop.install()
    shop.kubectl("set", "image", "deployment/web", f"web={shop.node.image2}")
    shop.kubectl("scale", "deployment/web", "--replicas=2")
    shop.rolled_out("deployment/web")
    project.play(example)
    spec = shop.get("deployment/web")["spec"]
    assert (spec["replicas"], spec["template"]["spec"]["containers"][0]["image"]) == (3, shop.node.image)


@runs("plugins/modules/compat_k8s_json_patch.py")
def test_a_compat_module_patches_an_image(example, project, shop, uninstalled):
    shop.install()
    shop.kubectl("rollout", "pause", "deployment/web")  # so that the node never tries to pull the image
    project.play(example)
    assert shop.get("deployment/web")["spec"]["template"]["spec"]["containers"][0]["image"] == "nginx:1.29"
