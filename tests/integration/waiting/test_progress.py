"""What a task shows while it waits."""

import json
import re
import subprocess
import sys
import threading

import pytest

from tests.support import eventually
from tests.support.objects import apps, config_map, core, manifest
from tests.support.pods import SLEEP, Pod, container
from tests.support.workspace import LOCAL, Workspace

PASSWORD = "correct-horse-1"
LOGIN = manifest("v1", "Secret", "login", stringData={"password": PASSWORD})
FROM_LOGIN = [{"name": "P", "valueFrom": {"secretKeyRef": {"name": "login", "key": "password"}}}]


def job(node, script, **fields):
    pod = {"containers": [container(node, script=script, **fields)], "restartPolicy": "Never"}
    return manifest("batch/v1", "Job", "migrate", spec={"backoffLimit": 0, "template": {"spec": pod}})


class Live:
    """A playbook whose output a test reads while it runs."""

    def __init__(self, folder, cluster, module, args, command=()):
        self.workspace, self.lines = Workspace(folder), []
        task = {f"kubeapi.ops.{module}": {**cluster.connection, **args}}
        play = self.workspace.write("play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])
        self.process = subprocess.Popen(
            [*command, self.workspace.bin / "ansible-playbook", play],
            env=self.workspace.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._reader = threading.Thread(target=lambda: [self.lines.append(line) for line in self.process.stdout])
        self._reader.start()

    def shows(self, pattern):
        eventually(lambda: [line for line in self.lines if re.search(pattern, line)])

    def end(self):
        self._reader.join()
        return self.process.wait()


@pytest.fixture
def live(tmp_path):
    runs = []
    yield lambda *args: runs.append(Live(tmp_path, *args)) or runs[-1]
    for run in runs:
        run.process.kill()
        run.end()
        run.process.stdout.close()


def test_lines_name_the_new_pods_obstacle_as_it_changes(live, node, node_namespace, workload):
    web = workload(pod={"containers": [container(node, script=f"echo old; {SLEEP}")]}).rolled_out()
    probe = {"exec": {"command": ["cat", "/tmp/ready"]}, "periodSeconds": 1}
    new = container(node, script=f"echo new $P; {SLEEP}", env=FROM_LOGIN, readinessProbe=probe)
    node.patch(web.path, {"spec": {"template": {"spec": {"containers": [new]}}}})
    run = live(node, "k8s_rollout", {**web.args, "action": "status", "progress": "logs", "wait_timeout": "5m"})
    run.shows(
        rf"^Waiting for Deployment {node_namespace}/web: pod web-\S+: .*secret \"login\" not found \(\d+ of 300 s\)"
    )
    node.post(core(node_namespace, "secrets"), LOGIN)
    run.shows(r"^\[web-\S+/main\] new \*{8}$")
    run.shows(r"^Warning for Pod web-\S+: Unhealthy: Readiness probe failed")
    run.shows(r"^Waiting for .*running, but not ready; Unhealthy: .*/tmp/ready")
    for pod in web.pods():
        node.kubectl("exec", "-n", node_namespace, pod["metadata"]["name"], "--", "touch", "/tmp/ready")
    assert run.end() == 0
    output = "".join(run.lines)
    assert PASSWORD not in output and "] old" not in output
    assert "old pod" not in output.rpartition("running, but not ready")[0]  # After that they are the obstacle.
    assert output.count("Unhealthy: Readiness probe failed") <= 2 + output.count("Waiting for")


def test_refused_pods_are_named_and_a_heartbeat_follows(live, cluster, namespace):
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}}}
    spec["template"]["spec"] = {"priorityClassName": "missing", "containers": [{"name": "a", "image": "a"}]}
    cluster.post(apps(namespace, "statefulsets"), manifest("apps/v1", "StatefulSet", "db", spec=spec))
    run = live(cluster, "k8s_wait", {"kind": "sts", "namespace": namespace, "name": "db"})
    eventually(lambda: len([line for line in run.lines if re.search("its pods are refused.*missing", line)]) == 2)
    assert not [line for line in run.lines if line.startswith("Warning")]


def test_a_short_jobs_lines_are_all_shown_clean_and_masked(here, node, node_namespace):
    node.post(core(node_namespace, "secrets"), LOGIN)
    script = r"seq 300; printf '\033[31mred\033]0;title\007\r::x\bcorrect-\033[0mhorse-1 {{ 1 }}\n'; printf $P"
    task = {
        "namespace": node_namespace,
        "definition": job(node, script.replace("{{ 1 }}", "{{ '{{' }} 1 }}"), env=FROM_LOGIN),
    }
    output = here.run("k8s_job", task, vars={"kubeapi_progress": "logs"}).output
    lines = re.findall(r"^\[migrate-\S+/main\] (.*)", output, re.MULTILINE)
    assert lines == [*map(str, range(1, 301)), "red ::x ******** {{ 1 }}", "********"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["yes $(printf %099d 7)", "tr '\\0' x < /dev/zero"], ids=["lines", "one line"])
def test_a_pod_that_prints_100_mb_costs_few_lines_and_little_memory(live, node, node_namespace, shape):
    script = f"{shape} | head -c 100000000; echo; while sleep 1; do echo the end; done"
    probe = {"exec": {"command": ["cat", "/tmp/ready"]}, "periodSeconds": 2}
    # It begins once the wait follows it.
    main = container(
        node, script=f"echo begun; until [ -e /tmp/go ]; do sleep 0.2; done; {script}", readinessProbe=probe
    )
    pod = manifest("v1", "Pod", "loud", spec={"containers": [main], "terminationGracePeriodSeconds": 0})
    args = {"namespace": node_namespace, "definition": pod, "wait": True, "progress": "logs", "wait_timeout": "10m"}
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
    run = live(node, "k8s_apply", args, [sys.executable, "-c", peak])
    run.shows("begun")
    node.kubectl("exec", "-n", node_namespace, "loud", "--", "touch", "/tmp/go")
    # It is repeated, since the kubelet may lose lines as it rotates the log.
    eventually(lambda: "[loud/main] the end\n" in run.lines, timeout=180)
    node.kubectl("exec", "-n", node_namespace, "loud", "--", "touch", "/tmp/ready")
    assert run.end() == 0 and int(run.lines[-1]) < 130 * 1024
    seconds = int(re.findall(r"\((\d+) of 600 s", "".join(run.lines))[-1]) + 20
    assert len(run.lines) < 1200 + 12 * seconds and max(map(len, run.lines)) <= 1001


def late(namespace, cluster, **more):
    args = {**cluster.connection, "kind": "cm", "namespace": namespace, "name": "late", "timeout": 3, **more}
    return {"kubeapi.ops.k8s_wait": args, "ignore_errors": True}


def test_none_and_no_log_show_nothing_and_the_option_beats_the_variable(ansible, cluster, namespace):
    def shown(task):
        return f"Waiting for ConfigMap {namespace}/late: it does not exist" in ansible.task(task).output

    quiet = {"vars": {"kubeapi_progress": "none"}}
    assert shown({**late(namespace, cluster, progress="status"), **quiet})
    assert not shown({**late(namespace, cluster), **quiet})
    assert not shown({**late(namespace, cluster, progress="logs"), "no_log": True})
    result = ansible.task({**late(namespace, cluster), "vars": {"kubeapi_progress": "log"}})
    assert result["msg"] == "kubeapi_progress must be one of none, status, events, logs."


def test_a_shipped_task_says_that_it_cannot_show_logs(shipped, cluster, namespace):
    result = shipped.run("k8s_wait", {"kind": "ns", "name": namespace, "progress": "logs"})
    assert "progress shows nothing" in result["warnings"][0]


def test_lines_and_warnings_name_the_host_and_stay_off_a_json_stdout(playbook, cluster, namespace, tmp_path):
    (tmp_path / "callback_plugins").mkdir()
    (tmp_path / "callback_plugins" / "json.py").write_text(
        "from ansible.plugins.callback import CallbackBase\n"
        "class CallbackModule(CallbackBase):\n"
        "    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'stdout', 'json'\n"
        "    def v2_playbook_on_stats(self, stats): print('{}')\n"
    )
    hosts = Workspace(tmp_path).write("two.yml", {"all": {"hosts": {"staging": LOCAL, "production": LOCAL}}})
    idle = {
        **cluster.connection,
        "namespace": namespace,
        "definition": config_map("a"),
        "ready_when": {"Pod": {"state": "present"}},
    }
    plays = [{"hosts": "all", "tasks": [late(namespace, cluster), {"kubeapi.ops.k8s_apply": idle}]}]
    run = playbook(plays, "-i", hosts, env={"ANSIBLE_STDOUT_CALLBACK": "json"})
    assert json.loads(run.stdout) == {}
    for host in ("staging", "production"):
        assert f"[{host}] Waiting for ConfigMap {namespace}/late" in run.stderr
    warnings = sorted(warning for result in run.results for warning in result["warnings"])
    assert warnings == [f"[{host}] ready_when does nothing without wait: true." for host in ("production", "staging")]


def test_lines_arrive_as_events_under_ansible_runner(cluster, namespace, tmp_path):
    workspace = Workspace(tmp_path)
    play = workspace.write(
        "play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [late(namespace, cluster)]}]
    )
    runner = [sys.executable, "-m", "ansible_runner"]
    done = subprocess.run(
        [*runner, "run", tmp_path, "--json", "-p", play], env=workspace.environment(), capture_output=True, text=True
    )
    events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    kinds = [
        event["event"] for event in events if "Waiting for ConfigMap" in event["stdout"] or "failed" in event["event"]
    ]
    assert kinds[0] == "verbose" and kinds[-1] == "runner_on_failed"


def test_a_log_is_followed_in_all_pods_and_in_those_that_come_later(live, node, node_namespace, workload):
    node.post(core(node_namespace, "secrets"), LOGIN)
    script = f"echo past; echo start $P; until [ -e /tmp/go ]; do sleep 0.1; done; echo found $HOSTNAME; {SLEEP}"
    web = workload("StatefulSet", pod={"containers": [container(node, script=script, env=FROM_LOGIN)]}).rolled_out()
    eventually(lambda: "start" in node.kubectl("logs", "-n", node_namespace, "web-0"))
    args = {"namespace": node_namespace, "workload": "sts/web", "all_pods": True, "tail_lines": 1}
    run = live(node, "k8s_log", {**args, "until": "^found web-1$", "timeout": "5m"})
    run.shows(r"^\[web-0/main\] start \*{8}$")
    node.patch(web.path, {"spec": {"replicas": 2}})
    run.shows(r"^\[web-1/main\] start \*{8}$")
    node.kubectl("exec", "-n", node_namespace, "web-1", "--", "touch", "/tmp/go")
    assert run.end() == 0
    [result] = run.workspace.take_results("")
    start = f"start {PASSWORD}"
    assert result["log_lines"] == [
        f"[web-0/main] {start}",
        *(f"[web-1/main] {one}" for one in ("past", start, "found web-1")),
    ]
    assert (result["match"], [pod["name"] for pod in result["pods"]]) == ("found web-1", ["web-0", "web-1"])


def test_following_all_pods_ends_with_a_job_or_with_the_time(each_way, node, node_namespace, workload):
    here, args = each_way.on(node), {"namespace": node_namespace, "all_pods": True, "follow": True}
    twice = job(node, "echo main")
    twice["spec"].update(completions=2)
    twice["spec"]["template"]["spec"]["initContainers"] = [container(node, "first", "echo first")]
    node.post(f"/apis/batch/v1/namespaces/{node_namespace}/jobs", twice)
    result = here.run("k8s_log", {**args, "workload": "job/migrate", "all_containers": True})
    assert sorted(pod["log"] for pod in result["pods"]) == ["first\n", "first\n", "main\n", "main\n"]
    one = {"namespace": node_namespace, "name": result["pods"][0]["name"], "all_containers": True, "follow": True}
    assert here.run("k8s_log", one)["logs"] == {"first": "first\n", "main": "main\n"}

    workload().rolled_out()
    args = {**args, "workload": "deploy/web", "timeout": "1s"}
    assert here.run("k8s_log", args)["log"] == ""
    assert "was up (timeout) before a line matched" in here.fail("k8s_log", {**args, "until": "never"})["msg"]
    assert "has no container 'side'" in here.fail("k8s_log", {**args, "container": "side"})["msg"]


def test_a_secret_that_comes_while_its_pod_runs_is_masked_too(live, node, node_namespace):
    script = f"echo begun; until [ -e /tmp/said ]; do sleep 0.1; done; cat /tmp/said; {SLEEP}"
    volume = {"name": "a", "secret": {"secretName": "login", "optional": True}}
    Pod(node, node_namespace, "web", containers=[container(node, script=script)], volumes=[volume]).reaches()
    run = live(node, "k8s_log", {"namespace": node_namespace, "name": "web", "until": "^with"})
    run.shows("begun")
    node.post(core(node_namespace, "secrets"), LOGIN)
    node.kubectl(
        "exec", "-n", node_namespace, "web", "--", "sh", "-c", f"echo with {PASSWORD} > /tmp/a; mv /tmp/a /tmp/said"
    )
    assert run.end() == 0 and "[web/main] with ********\n" in run.lines
