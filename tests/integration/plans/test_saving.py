"""What a plan shows, and what it keeps to itself."""

import base64
import hashlib
import json
import os
import signal
import stat
import subprocess

import pytest

from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from sandbox.programs import program
from sandbox.versions import HELM_3, HELM_4
from tests.support import eventually, faults
from tests.support.commands import Commands
from tests.support.objects import apps, config_map, core, deployment, manifest, rule, workload_spec
from tests.support.plans import Pipeline, changes, doubts, task
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

slow = pytest.mark.slow
OLD, NEW = "correct-horse-1", "battery-staple-2"


def shop(namespace, version, *more):
    password, image = (OLD, NEW)[version - 1], f"example.org/web:{version}"
    web = deployment(image=image, replicas=version)
    pod = web["spec"]["template"]
    pod["metadata"]["annotations"] = {"checksum/login": hashlib.sha256(password.encode()).hexdigest()}
    env = [{"name": "DSN", "value": f"db://shop:{password}@db"}, {"name": "MODE", "value": f"private-{version}"}]
    pod["spec"]["containers"][0].update(env=env, resources={"limits": {"cpu": version / 2}})
    objects = [web, manifest("v1", "Secret", "login", stringData={"password": password}), *more]
    return [task("k8s_apply", {"name": "Install the shop"}, definition=objects, namespace=namespace, prune="shop")]


def test_a_plan_leads_with_deletions_and_shows_only_what_cannot_be_secret(pipeline, namespace):
    pipeline.deploy(shop(namespace, 1, config_map("old")))
    plan = pipeline.plan(shop(namespace, 2, config_map("new", note="private-text")))
    assert (plan["format"], plan["counts"]) == (1, {"create": 1, "change": 2, "delete": 1})
    assert changes(plan) == {
        "ConfigMap/old": "delete",
        "ConfigMap/new": "create",
        "Deployment/web": "change",
        "Secret/login": "change",
    }
    text, stored = pipeline.markdown, (pipeline.folder / "plan.json").read_text()
    assert text.index("| 1 | 2 | 1 |") < text.index("/old`, by `Install the shop`") < text.index("/web`")
    assert "`example.org/web:1` → `example.org/web:2`" in text and "`500m` → `1`" in text
    assert "`spec.replicas`: `1` → `2`" in text and "`data.password`: changed" in text
    assert "env[name=MODE].value`: changed" in text and "private" not in text
    for password in (OLD, NEW):
        forms = (password, base64.b64encode(password.encode()).decode(), hashlib.sha256(password.encode()).hexdigest())
        assert not [form for form in forms if form in text + stored + pipeline.last.output]
    assert stat.S_IMODE((pipeline.folder / "plan.json").stat().st_mode) == 0o600
    assert "Plan: 1 to create, 2 to change, 1 to delete." in pipeline.last.stdout
    pipeline.apply(shop(namespace, 2, config_map("new", note="private-text")))
    assert set(pipeline.plan(shop(namespace, 2, config_map("new", note="private-text")))["counts"].values()) == {0}


def test_a_secret_of_one_task_is_hidden_in_the_objects_of_another(pipeline, cluster, namespace, other_python):
    cluster.post(core(namespace, "secrets"), manifest("v1", "Secret", "old", stringData={"a": OLD}))
    shipped = {"vars": {"ansible_python_interpreter": str(other_python)}}
    found = f"{{{{ lookup('kubeapi.ops.secret', 'old', key='a', namespace='{namespace}') }}}}"
    tasks = [
        task("k8s_apply", definition=config_map("a", new=f"login {NEW}", old=found, open="text"), namespace=namespace),
        task("k8s_config", shipped, kind="Secret", name="login", literals={"a": NEW}, namespace=namespace),
    ]
    fields = pipeline.plan(tasks)["changes"][0]["fields"]
    assert {one["path"][1]: one["after"] for one in fields} == {"new": "(hidden)", "old": "(hidden)", "open": "text"}
    pipeline.apply(tasks, connection=pipeline.service_account())


def test_a_conflict_has_its_diff_and_hides_neither_objects_nor_tasks(pipeline, cluster, namespace):
    def tasks(*more):
        first = task("k8s_apply", definition=[config_map("one", a="ours"), *more], namespace=namespace)
        return [first, task("k8s_config", kind="ConfigMap", name="later", namespace=namespace, literals={"a": "1"})]

    pipeline.deploy(tasks()[:1])
    cluster.patch(core(namespace, "configmaps", "one"), {"data": {"a": "theirs"}}, fieldManager="editor")
    plan = pipeline.plan(tasks(deployment(), manifest("v1", "Service", "no-ports", spec={})), rc=2)
    assert changes(plan) == {"ConfigMap/one": "change", "Deployment/web": "create", "ConfigMap/later": "create"}
    conflict = plan["changes"][0]
    assert conflict["refusal"] == "Conflict"
    assert conflict["fields"] == [{"path": ["data", "a"], "before": "theirs", "after": "ours"}]
    assert "would fail (Conflict)" in pipeline.markdown and "theirs" not in pipeline.markdown
    assert "Service" in pipeline.markdown.partition("## Tasks that would fail")[2].partition("##")[0]


@slow
def test_it_lists_what_it_cannot_foresee(pipeline, cluster, namespace):
    job = manifest("batch/v1", "Job", "migrate", spec={"template": workload_spec()["template"]})
    job["spec"]["template"]["spec"]["restartPolicy"] = "Never"
    place = {"namespace": namespace}
    plan = pipeline.plan(
        [
            task("k8s_exec", pod="web", command="id", **place),
            task("k8s_cp", pod="web", content="a", remote_path="/a", **place),
            task("k8s_job", definition=job, **place),
            task("k8s_apply", definition=manifest(f"{namespace}.example.org/v1", "Till", "a"), **place),
            task(
                "k8s_apply", {"name": "Free", "vars": {"kubeapi_unplanned": True}}, definition=config_map("a"), **place
            ),
            task("k8s_apply", {"check_mode": True}, definition=config_map("only-tried"), **place),
            task("k8s_apply", {"no_log": True}, definition=deployment(image="example.org/private:1"), **place),
            {"name": "Shell @here `x` <b>", "ansible.builtin.command": "true"},
            {"name": "Not now", "ansible.builtin.command": "true", "when": False},
            {"name": "Broken", "ansible.builtin.fail": {}},
        ],
        rc=2,
    )
    assert changes(plan) == {"Job/migrate": "create", "Till/a": "create", "Deployment/web": "create"}
    assert {what for subject, what in doubts(plan) if subject != "Deployment"} == {
        "runs a command or copies files in a container",
        "runs a Job",
        "has a kind whose CRD is not there yet",
        "has kubeapi_unplanned, and may write anything",
        "does not run in check mode",
    }
    assert ("Deployment", "has values that may be secret, which the plan neither holds nor enforces") in doubts(plan)
    text = pipeline.markdown
    assert "`Shell @here ?x? <b>` does not run" in text and "Not now" not in text
    assert "`Broken` failed, and the plan lacks the later tasks" in text
    assert "private" not in text + json.dumps(plan)


def test_a_user_who_may_only_read_gets_the_same_plan(pipeline, cluster, namespace, ansible):
    pipeline.deploy(shop(namespace, 1, config_map("old")))
    tasks = [
        *shop(namespace, 2, config_map("new")),
        task("k8s_rollout", name="web", action="pause", namespace=namespace),
        task(
            "k8s_request",
            verb="patch",
            kind="sa",
            name="default",
            namespace=namespace,
            body=[{"op": "add", "path": "/metadata/labels", "value": {"a": "b"}}],
        ),
    ]
    by_the_server = pipeline.plan(tasks)
    reader = cluster.user([rule("*", "get", "list", group="*")], namespace)
    plan = pipeline.plan(tasks, connection=reader)
    ours, theirs = (
        [str(field) for one in made["changes"] for field in one["fields"]] for made in (plan, by_the_server)
    )
    assert [field.replace("m', 'after': 1", "m', 'after': '1'") for field in ours] == theirs
    assert {one["checked"] for one in plan["changes"]} == {False} and "not checked by the server" in pipeline.markdown
    checked = ansible.on(reader).run("k8s_apply", tasks[0]["kubeapi.ops.k8s_apply"], check=True, diff=True)
    assert "example.org/web:2" in checked["diff"][0]["after"] and "worked out here" in checked["warnings"][0]
    pipeline.apply(tasks)
    assert cluster.get(apps(namespace, "deployments", "web"))["spec"]["paused"]


@slow
@pytest.mark.parametrize("helm", [HELM_4, HELM_3])
def test_a_reader_takes_neither_zeros_nor_defaults_for_changes(pipeline, cluster, namespace, tmp_path, helm):
    web = deployment(replicas=0, minReadySeconds=0, strategy={"rollingUpdate": {}})
    web["spec"]["template"]["spec"].update(hostNetwork=False, tolerations=[])
    web["spec"]["template"]["metadata"]["annotations"] = {"version": "{{ .Values.version }}"}
    objects = [web, manifest("v1", "Service", "web", spec={"ports": [{"port": 80}]})]
    objects.append(manifest("rbac.authorization.k8s.io/v1", "Role", "none", rules=[]))
    (tmp_path / "chart/templates").mkdir(parents=True)
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    (tmp_path / "chart/templates/all.yaml").write_text("\n---\n".join(map(json.dumps, objects)))

    def tasks(version):
        release = {"name": "shop", "namespace": namespace, "helm_binary": str(program("helm", helm))}
        return [task("helm_release", chart="chart", values={"version": version}, **release)]

    pipeline.deploy(tasks(1))
    reader = cluster.user([rule("*", "get", "list", group="*")], namespace)
    assert pipeline.plan(tasks(1), connection=reader)["changes"] == []
    (change,) = pipeline.plan(tasks(2), connection=reader)["changes"]
    assert [one["path"][-1] for one in change["fields"]] == ["version"]
    pipeline.apply(tasks(2))


@slow
def test_a_large_plan_fits_a_comment_and_says_what_it_left_out(pipeline, namespace):
    objects = [config_map(f"{'long-' * 30}{number}") for number in range(400)]
    plan = pipeline.plan([task("k8s_apply", definition=objects, namespace="not-there-yet")])
    text = pipeline.markdown
    assert plan["counts"]["create"] == 400 and 50_000 < len(text) < 60_000
    left_out = 400 - text.partition("## Not foreseen")[0].count("- `ConfigMap")
    assert f"{left_out} more objects ({left_out} `ConfigMap`)" in text


def test_saving_needs_check_mode(ansible, cluster, namespace, tmp_path):
    args = {"definition": config_map("a"), "namespace": namespace}
    assert "needs --check" in ansible.fail("k8s_apply", args, vars={"kubeapi_save_plan": str(tmp_path)})["msg"]
    assert "must be the path" in ansible.fail("k8s_apply", args, vars={"kubeapi_plan": ""})["msg"]
    assert cluster.get(core(namespace, "configmaps", "a")) is None


@slow
def test_a_file_that_is_no_plans_is_not_replaced(pipeline, namespace):
    pipeline.folder.mkdir()
    (pipeline.folder / "rbac.yaml").write_text("mine")
    run = pipeline.run(shop(namespace, 1), "--check", "-e", "kubeapi_save_plan=plan")
    assert "is no part of a plan" in run.result["msg"]
    assert [path.read_text() for path in pipeline.folder.iterdir()] == ["mine"]


@slow
def test_a_run_that_is_killed_leaves_no_plan_not_even_the_earlier(pipeline, faulty, namespace, tmp_path):
    pipeline.plan(shop(namespace, 1))
    faulty.inject(faults.stall(), "GET", "/secrets", times=None)
    workspace, variables = Workspace(tmp_path), {"kubeapi_connection": faulty.connection}
    tasks = [task("k8s_apply", definition=config_map("a"), namespace=namespace), *shop(namespace, 1)]
    path = workspace.write("play.yml", [{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}])
    command = [ANSIBLE_BIN / "ansible-playbook", path, "--check", "-e", "kubeapi_save_plan=plan"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, env=workspace.environment(), cwd=tmp_path, **quiet) as process:
        eventually(lambda: faulty.requests("GET", "/secrets"), timeout=60)
        os.kill(process.pid, signal.SIGTERM)
    assert list(pipeline.folder.iterdir()) == []


@slow
@pytest.mark.parametrize("environment", [OLDEST_ANSIBLE, NEWEST_ANSIBLE], ids=["oldest", "newest"])
def test_on_other_releases_of_ansible(environment, cluster, namespace, tmp_path):
    pipeline = Pipeline(Commands(Workspace(tmp_path, bin=environment.bin())).playbook, cluster, namespace, tmp_path)
    pipeline.env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeapi.ops.summary"}
    broken = task("k8s_apply", {"loop": [1]}, definition=manifest("v1", "Service", "a", spec={}), namespace=namespace)
    plan = pipeline.plan([{"name": "Shell", "ansible.builtin.command": "true"}, broken, *shop(namespace, 1)], rc=2)
    assert plan["counts"]["create"] == 2 and ("Shell", "does not run in check mode") in doubts(plan)
    assert "DEPRECATION" not in pipeline.last.output
    assert "2 created, 0 changed, 0 deleted" in pipeline.apply(shop(namespace, 1)).stdout


@slow
def test_many_hosts_and_clusters_local_and_shipped(pipeline, cluster, own_cluster, namespace, other_python, tmp_path):
    other = own_cluster(cluster.version)
    other.post("/api/v1/namespaces", {"metadata": {"name": namespace}})
    shipped = {**LOCAL, "ansible_python_interpreter": str(other_python)}
    hosts = {
        "a": {**LOCAL, "own": cluster.connection},
        "b": {**shipped, "own": cluster.connection},
        "c": {**shipped, "own": other.connection},
    }
    inventory = Workspace(tmp_path).write("hosts.yml", {"all": {"hosts": hosts}})
    pipeline.play = {"hosts": "all", "vars": {"kubeapi_connection": "{{ own }}"}}
    pipeline.env = {"ANSIBLE_INVENTORY": inventory, "ANSIBLE_CALLBACKS_ENABLED": "kubeapi.ops.summary"}
    objects = [config_map("of-{{ inventory_hostname }}"), config_map("shared", a="1")]
    tasks = [task("k8s_apply", definition=objects, namespace=namespace)]
    plan = pipeline.plan(tasks)
    by_hosts = {"".join(sorted(one["hosts"])): one["counts"]["create"] for one in plan["clusters"]}
    assert by_hosts == {"ab": 3, "c": 2} and plan["counts"]["create"] == 5
    other.post(core(namespace, "configmaps"), config_map("shared", a="2"))
    run = pipeline.run(tasks, "-e", "kubeapi_plan=plan")
    assert {one.host: one.get("reason") for one in run.results} == {"a": None, "b": None, "c": "PlanStale"}
    assert other.get(core(namespace, "configmaps", "of-c")) is None
    assert f"Kubernetes at {cluster.url.partition('//')[2]}: 3 created, 0 changed, 0 deleted" in run.stdout


def test_the_summary_names_deletions_in_any_run(pipeline, cluster, namespace):
    pipeline.env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeapi.ops.summary"}
    cluster.post(core(namespace, "configmaps"), config_map("old"))
    gone = task("k8s_request", {"no_log": True}, verb="delete", kind="cm", name="old", namespace=namespace)
    checked, real = (pipeline.run([gone, *shop(namespace, 1)], *args).stdout for args in (["--check"], []))
    assert f"2 to create, 0 to change, 1 to delete\n  delete ConfigMap {namespace}/old\n" in checked
    assert f"2 created, 0 changed, 1 deleted\n  deleted ConfigMap {namespace}/old\n" in real
