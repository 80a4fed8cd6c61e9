"""Every timeout is a deadline, whatever the network does."""

import json
import os
import select
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import pytest

from tests.support import eventually, faults
from tests.support.objects import actions, apps, config_map, core, deployment, manifest, pod_spec, rule
from tests.support.pods import Pod, container
from tests.support.workspace import ANSIBLE_BIN, Workspace

TIMEOUT = 3
# What docs/errors.md promises: a task ends within five seconds of its timeout, and at once with that of the keyword.
PROMISED, AT_ONCE = 5, 1.5
# Where no time is promised. One unanswered request alone would take 30.
SOON = 20
TICK = 0.01
LEASES = "/apis/coordination.k8s.io/v1/namespaces/{}/leases"
WAITERS = ("k8s_wait", "k8s_request", "k8s_apply", "k8s_scale", "k8s_rollout", "k8s_drain", "k8s_lock")


def result_within(seconds, running, has_begun):
    """The time counts from a sign that the task's own clock runs, so Ansible's start is left out.

    It is counted in ticks, which grow longer while the machine is too busy to wake a process on time.
    """
    eventually(lambda: has_begun() or running.done())
    assert any(wait([running], TICK).done for _ in range(round(seconds / TICK))), f"it runs on after {seconds} s"
    return running.result()


def silence(proxy, path=""):
    proxy.inject(faults.stall(), path=path, times=None)


def held_up(module, cluster, namespace, make=deployment):
    """The arguments of a task that has to wait, with the objects that are in its way."""
    name = module.replace("_", "-")
    here = {"namespace": namespace, "name": name}
    if module in ("k8s_apply", "k8s_request"):
        given = {"definition": make(name)} if module == "k8s_apply" else {"verb": "create", "body": make(name)}
        return {"namespace": namespace, "wait": True, **given}
    if module == "k8s_lock":
        lease = manifest("coordination.k8s.io/v1", "Lease", name, spec={"holderIdentity": "other"})
        cluster.post(LEASES.format(namespace), lease)
        return {**here, "holder": "me"}
    if module == "k8s_drain":
        cluster.post("/api/v1/nodes", manifest("v1", "Node", namespace))
        cluster.request("POST", core(namespace, "serviceaccounts"), json={"metadata": {"name": "default"}})
        cluster.post(core(namespace, "pods"), manifest("v1", "Pod", name, spec={**pod_spec(), "nodeName": namespace}))
        return {"name": namespace, "force": True}
    cluster.post(apps(namespace, "deployments"), make(name))
    own = {"k8s_wait": {}, "k8s_scale": {"replicas": 2, "wait": True}, "k8s_rollout": {"action": "status"}}
    return {**here, "kind": "Deployment", **own[module]}


def is_waiting(proxy):
    return proxy.requests("GET", "watch=true|follow=true") or proxy.requests("POST", "/eviction")


@pytest.mark.parametrize(
    "module", [pytest.param(name, marks=() if name == "k8s_apply" else pytest.mark.slow) for name in WAITERS]
)
def test_a_wait_ends_on_time_when_the_network_falls_silent(ansible, quiet_cluster, faulty_for, module):
    proxy = faulty_for(quiet_cluster)
    args = held_up(module, quiet_cluster, quiet_cluster.new_namespace())
    waiting = ansible.on(proxy).start(module, {**args, "wait_timeout": TIMEOUT}, fails=True)
    eventually(lambda: is_waiting(proxy))
    silence(proxy)
    result = result_within(TIMEOUT + PROMISED, waiting, lambda: is_waiting(proxy))
    assert result["reason"] == ("Locked" if module == "k8s_lock" else "Timeout")
    assert result["changed"] == (module in ("k8s_request", "k8s_apply", "k8s_scale", "k8s_drain"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "args"),
    [
        ("k8s_wait", {"kind": "Pod", "name": "a", "wait_timeout": 1}),
        ("k8s_rollout", {"action": "status", "name": "a", "wait_timeout": 1}),
        ("k8s_lock", {"name": "a", "holder": "me", "wait_timeout": 1}),
        ("k8s_drain", {"name": "a", "wait_timeout": 1}),
        ("k8s_log", {"name": "a", "follow": True, "timeout": 1}),
        ("k8s_exec", {"pod": "a", "command": "true", "timeout": 1}),
        ("swagger_k8s_list_core_v1_namespace", {"watch": True, "timeout_seconds": 1}),
    ],
)
def test_a_timeout_covers_connecting(ansible, module, args):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        driver = ansible.on({"kube_api": f"https://127.0.0.1:{mute.getsockname()[1]}", "token": "never-sent"})
        running = driver.start(module, args, fails=True)
        result = result_within(1 + PROMISED, running, lambda: select.select([mute], [], [], 0)[0])
    assert "ran out" in result["msg"] and not result["changed"] and result["reason"] == "Timeout"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["customresourcedefinitions|openapi", "/version"])
def test_a_timeout_covers_what_a_verdict_asks_the_server(ansible, faulty, tills, path):
    tills.create()
    silence(faulty, path)
    running = ansible.on(faulty).start("k8s_wait", {**tills.args, "wait_timeout": TIMEOUT}, fails=True)
    result = result_within(TIMEOUT + PROMISED, running, lambda: faulty.seen)
    assert result["reason"] == "Timeout" and not result["changed"]


@pytest.mark.slow
def test_a_timeout_covers_a_credential_plugin(ansible, cluster, tmp_path):
    config = json.loads(cluster.kubectl("config", "view", "--raw", "-o", "json"))
    script = f"touch {tmp_path}/begun; exec sleep 100"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script]}
    config["users"][0]["user"] = {"exec": {**plugin, "interactiveMode": "Never"}}
    (tmp_path / "config").write_text(json.dumps(config))
    driver = ansible.on({"kubeconfig": tmp_path / "config"})
    running = driver.start("k8s_wait", {"kind": "Pod", "wait_timeout": 1}, fails=True)
    result = result_within(1 + PROMISED, running, (tmp_path / "begun").exists)
    assert "sh did not finish before wait_timeout ran out" in result["msg"] and result["reason"] == "Timeout"


@pytest.mark.slow
@pytest.mark.parametrize(("timeout", "check"), [(0, False), (1, True)])
def test_a_single_look_is_taken_however_slow_the_server(ansible, faulty, namespace, timeout, check):
    faulty.inject(faults.before(lambda: time.sleep(6)), "GET", "/configmaps")
    args = {"kind": "cm", "namespace": namespace, "name": "kube-root-ca.crt", "wait_timeout": timeout}
    assert ansible.on(faulty).run("k8s_wait", args, check=check)["resources"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "args", "path"),
    [
        ("k8s_log", {"name": "quiet", "until": "never"}, "/log"),
        ("k8s_exec", {"pod": "quiet", "command": "true"}, "/exec"),
    ],
)
def test_a_stream_from_a_pod_ends_on_time(ansible, node, node_namespace, faulty_for, module, args, path):
    proxy = faulty_for(node)
    Pod(node, node_namespace, "quiet").reaches("Running")
    silence(proxy, path)
    running = ansible.on(proxy).start(module, {"namespace": node_namespace, **args, "timeout": TIMEOUT}, fails=True)
    result = result_within(TIMEOUT + PROMISED, running, lambda: proxy.seen)
    assert "timeout" in result["msg"] and result["changed"] == (module == "k8s_exec")


@pytest.mark.slow
def test_the_task_timeout_stops_the_writes_and_tells_what_was_done(each_way, cluster, faulty, namespace):
    faulty.inject(faults.stall(forwarded=True), "PATCH|POST", "/configmaps", times=None, skip=3)
    args = {"namespace": namespace, "definition": [config_map(f"c{number}") for number in range(60)]}
    each_way.run("k8s_apply", {**args, "state": "absent"})  # The first task also starts Ansible and packs the module.
    running = each_way.on(faulty).start("k8s_apply", args, timeout=10, fails=True)
    result = result_within(10 + AT_ONCE, running, lambda: faulty.seen)
    assert result["changed"] and result["reason"] == "Timeout" and result["timedout"] == {"period": 10}
    stored = {item["metadata"]["name"] for item in cluster.get(core(namespace, "configmaps"))["items"]}
    created = {entry["name"] for entry in result["objects"] if entry["action"] == "created"}
    doubtful = {entry["name"] for entry in result["objects"] if "may have made the change" in entry.get("msg", "")}
    assert len(created) == 3 and created < stored - {"kube-root-ca.crt"} <= created | doubtful
    assert "skipped" in actions(result).values()


@pytest.mark.slow
def test_a_write_that_the_task_timeout_left_unanswered_counts_as_a_change(ansible, cluster, faulty, namespace):
    cluster.post(core(namespace, "configmaps"), config_map("old", labels={"age": "old"}))
    faulty.inject(faults.stall(forwarded=True), "DELETE")
    args = {"verb": "delete_collection", "kind": "cm", "namespace": namespace, "label_selector": "age=old"}
    assert ansible.on(faulty).fail("k8s_request", args, timeout=TIMEOUT)["changed"]
    assert cluster.get(core(namespace, "configmaps", "old")) is None


def test_the_task_timeout_ends_a_longer_wait_and_each_loop_item_has_its_own(ansible, faulty, namespace):
    args = {"kind": "cm", "namespace": namespace, "name": "{{ item }}"}
    running = ansible.on(faulty).start("k8s_wait", args, timeout=TIMEOUT, loop=["late", "kube-root-ca.crt"], fails=True)
    late, there = result_within(TIMEOUT + 2 * AT_ONCE, running, lambda: faulty.seen)["results"]
    assert "does not exist" in late["causes"][0]["message"] and late["timedout"] and there["resources"]


@pytest.mark.slow
def test_ctrl_c_stops_the_writes(faulty, namespace, tmp_path):
    silence(faulty, "/configmaps/")
    args = {**faulty.connection, "namespace": namespace, "definition": [config_map(f"c{n}") for n in range(60)]}
    workspace = Workspace(tmp_path)
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"kubeapi.ops.k8s_apply": args}]}
    command = [ANSIBLE_BIN / "ansible-playbook", workspace.write("play.yml", [play])]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # A shell starts its background jobs with Ctrl-C ignored, and their children inherit that.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, env=workspace.environment(), **as_in_a_terminal, **streams) as process:
        try:
            eventually(lambda: len(faulty.requests(path="/configmaps/")) == 16)
            os.killpg(process.pid, signal.SIGINT)
            process.communicate(timeout=SOON)
            eventually(lambda: not faulty.sockets, timeout=SOON)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert len(faulty.requests(path="/configmaps/")) == 16


def test_a_lock_is_waited_for_through_the_refusals_of_a_starting_server(ansible, cluster, faulty, namespace):
    waiting = ansible.on(faulty).start("k8s_lock", {**held_up("k8s_lock", cluster, namespace), "retries": 0})
    eventually(lambda: is_waiting(faulty))
    faulty.inject(faults.reset(forwarded=True), "PUT")
    faulty.inject(faults.status(503), "GET", "/leases/", skip=1)
    faulty.inject(faults.status(403), "GET", "/leases/", skip=1)
    cluster.patch(f"{LEASES.format(namespace)}/k8s-lock", {"spec": {"holderIdentity": None}})
    result = waiting.result()
    assert result["changed"] and result["holder"] == "me"


@pytest.mark.slow
def test_every_wait_outlasts_a_restart_of_the_server(ansible, own_node, faulty_for):
    node = own_node()
    namespace = node.new_namespace()

    def gated(name):
        workload = deployment(name)
        workload["spec"]["template"]["spec"] = {"containers": [container(node)], "nodeSelector": {"gate": "open"}}
        return workload

    script = "echo before; until [ -e /tmp/go ]; do sleep 0.2; done; echo after; sleep 1000"
    Pod(node, namespace, "talker", containers=[container(node, script=script)]).reaches("Running")
    tasks = {module: {**held_up(module, node, namespace, gated), "wait_timeout": 300} for module in WAITERS}
    tasks["k8s_log"] = {"namespace": namespace, "name": "talker", "until": "after", "timeout": 300}
    # The pod on the node without a kubelet would otherwise be collected.
    held = core(namespace, "pods", "k8s-drain")
    node.patch(held, {"metadata": {"finalizers": ["example.org/hold"]}})
    proxies = {module: faulty_for(node) for module in tasks}
    waits = {module: ansible.on(proxies[module]).start(module, {**tasks[module], "retries": 0}) for module in tasks}
    eventually(lambda: all(map(is_waiting, proxies.values())), timeout=200)

    node.restart_apiserver()

    assert not [module for module, waiting in waits.items() if waiting.done()]
    node.patch(f"/api/v1/nodes/{node.name}", {"metadata": {"labels": {"gate": "open"}}})
    node.patch(f"{LEASES.format(namespace)}/k8s-lock", {"spec": {"holderIdentity": None}})
    node.patch(held, {"metadata": {"finalizers": None}})
    node.delete(held, gracePeriodSeconds=0)
    eventually(
        lambda: not node.kubectl("exec", "-n", namespace, "talker", "--", "touch", "/tmp/go", check=False).returncode
    )
    results = {module: waiting.result() for module, waiting in waits.items()}
    assert results["k8s_log"]["log_lines"] == ["before", "after"] and results["k8s_lock"]["holder"] == "me"


@pytest.mark.slow
def test_a_wait_in_300_namespaces_needs_few_connections(own_cluster, faulty_for, tmp_path):
    cluster = own_cluster()
    names = [cluster.new_namespace() for _ in range(300)]
    tenant = cluster.user([rule("configmaps", "get", "list", "watch", "create", "patch")], "default")
    cluster.grant(tenant, names)
    workspace = Workspace(tmp_path)

    for name, token, most_watches in (("everywhere", cluster.token, 1), ("each", tenant["token"], 32)):
        proxy = faulty_for(cluster)
        args = {**proxy.connection, "token": token, "definition": [config_map(name, at) for at in names]}
        args.update(wait=True, ready_when={"ConfigMap": {"field": "data.done"}})
        play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"kubeapi.ops.k8s_apply": args}]}
        command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", ANSIBLE_BIN / "ansible-playbook"]
        options = {"env": workspace.environment(), "stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        with ThreadPoolExecutor() as pool:
            running = pool.submit(subprocess.run, [*command, workspace.write("play.yml", [play])], **options)
            eventually(lambda: is_waiting(proxy) or running.done(), timeout=200)  # noqa: B023
            for at in names:
                assert not running.done(), running.result().stdout
                cluster.patch(core(at, "configmaps", name), {"data": {"done": "yes"}})
            done = result_within(SOON, running, lambda: True)
        assert done.returncode == 0, done.stdout
        assert len({seen.path for seen in proxy.requests("GET", "watch=true")}) == most_watches
