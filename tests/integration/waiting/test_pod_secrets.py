"""What a pod prints of its Secrets shows nowhere in a failed task."""

import hashlib
import re

import pytest

from sandbox.versions import HELM_4
from tests.support import eventually, faults
from tests.support.helm import Site
from tests.support.objects import core, manifest, rule
from tests.support.pods import SLEEP, Pod, container

pytestmark = pytest.mark.slow


def drawn(name):
    """Capital letters, so that no part of it turns up by chance in a number or an id."""
    return "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(name.encode()).digest()[:24])


WAYS = ("env", "from", "volume", "projected", "init", "ephemeral")
LINES = [drawn(f"line {number}") for number in range(3)]
# Any six characters of a value.
LEAK = re.compile("|".join(value[at : at + 6] for value in (*map(drawn, WAYS), *LINES) for at in range(19)))


def env(name, key="V"):
    return {"name": name.upper(), "valueFrom": {"secretKeyRef": {"name": name, "key": key, "optional": True}}}


@pytest.fixture(scope="module")
def pods(node):
    namespace = node.new_namespace()
    data = {**{way: {"V": drawn(way)} for way in WAYS}, "lines": {"V": "\n".join(LINES), "CODE": "3"}}
    for name, values in data.items():
        node.post(core(namespace, "secrets"), {"metadata": {"name": name}, "stringData": values})

    def pod(name, script, **fields):
        main = container(node, script=script, env=[env("env"), env("lines"), env("missing")], **fields.pop("main", {}))
        return Pod(node, namespace, name, containers=[main], restartPolicy="Never", **fields)

    volumes = [
        {"name": "a", "secret": {"secretName": "volume"}},
        {"name": "b", "projected": {"sources": [{"secret": {"name": "projected"}}]}},
    ]
    main = {
        "envFrom": [{"secretRef": {"name": "from"}}],
        "volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in "ab"],
        "readinessProbe": {"exec": {"command": ["sh", "-c", "echo probing $ENV; false"]}, "periodSeconds": 1},
    }
    init = container(node, "init", "echo init $INIT", env=[env("init")])
    script = f"echo env $ENV from $V volume $(cat /a/V) projected $(cat /b/V); {SLEEP}"
    pad = "head -c {} /dev/zero | tr '\\0' x".format
    made = [
        pod("ways", script, main=main, volumes=volumes, initContainers=[init]),
        pod("lines", 'echo "$LINES"; echo "no login with $ENV" > /dev/termination-log; exit 3'),
        # The runtime splits a line at 16 KiB, and a message is quoted up to 1,000 characters.
        pod("split", f"{pad(16370)}; echo $ENV; ({pad(980)}; echo $ENV) > /dev/termination-log; exit 3"),
        # The server gives 1 MiB of a log, and the kubelet keeps the last 4 KiB of a message.
        pod("cut", f"{pad(2**20 - 12)}; echo $ENV; (printf $ENV; {pad(4084)}) > /dev/termination-log; exit 3"),
    ]
    debugger = container(node, "debug", "echo debug $EPHEMERAL", env=[env("ephemeral")])
    node.patch(f"{made[0].reaches().path}/ephemeralcontainers", {"spec": {"ephemeralContainers": [debugger]}})
    eventually(lambda: node.kubectl("logs", "-n", namespace, "ways", "-c", "debug", check=False).stdout)
    eventually(lambda: node.get(core(namespace, "events"), fieldSelector="reason=Unhealthy")["items"])
    yield {one.name: one.reaches("Running" if one is made[0] else "Failed") for one in made}
    node.delete(f"/api/v1/namespaces/{namespace}")


def failure(driver, pod, **args):
    return driver.fail("k8s_wait", {"kind": "Pod", "namespace": pod.namespace, "name": pod.name, "timeout": 0, **args})


def test_every_way_to_use_a_secret_counts(each_way, node, pods):
    result = failure(each_way.on(node), pods["ways"])
    assert {entry["container"]: entry["log"] for entry in result["pods"]} == {
        "main": "env ******** from ******** volume ******** projected ********\n",
        "init": "init ********\n",
        "debug": "debug ********\n",
    }
    assert "probe failed: probing ********" in result["msg"] and not LEAK.search(str(result))


def test_each_line_of_a_value_and_a_termination_message_are_masked_but_not_our_own_words(here, pods):
    result = failure(here, pods["lines"], log_lines=2)
    assert result["pods"][0]["log"] == "********\n********\n" and not LEAK.search(str(result))
    assert re.search(r"no login with \*{8}\s*, exit code 3", result["causes"][0]["message"])


@pytest.mark.parametrize(("name", "log_lines"), [("split", 1), ("cut", 100)])
def test_no_cut_leaves_a_part_of_a_value(here, pods, name, log_lines):
    result = failure(here, pods[name], log_lines=log_lines)
    assert "********" in result["msg"] and result["pods"][0]["log"].rstrip().endswith("x********")
    assert not LEAK.search(str(result))


def test_other_modules_that_say_why_a_pod_does_not_run_mask_it_too(here, pods):
    pod = pods["lines"]
    for module, args in (("k8s_exec", {"command": "true"}), ("k8s_port_forward", {"port": 80})):
        assert "no login with ********" in here.fail(module, {**pod.args, **args})["msg"]
    args = {"namespace": pod.namespace, "definition": manifest("v1", "Pod", pod.name, labels={"seen": "yes"})}
    result = here.fail("k8s_apply", {**args, "wait": True})
    assert "no login with ********" in result["msg"] and not LEAK.search(str(result))


def test_the_pod_in_the_result_of_a_failed_wait_is_masked(here, pods):
    args = {"kind": "Pod", "namespace": pods["lines"].namespace, "name": "lines", "verb": "patch", "wait": True}
    result = here.fail("k8s_request", {**args, "body": {"metadata": {"labels": {"seen": "again"}}}})
    assert "no login with ********" in str(result["result"]["status"]) and not LEAK.search(str(result))


def test_a_failed_hook_of_a_chart_is_masked(ansible, node, pods, tmp_path):
    site = Site(HELM_4, ansible, node, pods["lines"].namespace, tmp_path)
    main = container(node, script="echo with $ENV | tee /dev/termination-log; exit 3", env=[env("env")])
    hook = manifest("v1", "Pod", "hook", spec={"containers": [main], "restartPolicy": "Never"})
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install"}
    result = site.fail(site.chart("app", hook))
    assert result["pods"][0]["log"] == "with ********\n" and "with ********" in result["msg"]
    assert not LEAK.search(str(result))


def test_a_progress_line_is_masked(playbook, node, node_namespace):
    node.post(core(node_namespace, "secrets"), {"metadata": {"name": "env"}, "stringData": {"V": drawn("env")}})
    ends = container(node, "ends", "echo said $ENV > /dev/termination-log; exit 3", env=[env("env")])
    Pod(node, node_namespace, "half", containers=[ends, container(node)], restartPolicy="Never").reaches()
    args = {**node.connection, "kind": "Pod", "namespace": node_namespace, "timeout": 11}
    eventually(lambda: "said" in str(node.get(core(node_namespace, "pods", "half"))["status"]))
    output = playbook([{"hosts": "localhost", "gather_facts": False, "tasks": [{"kubeapi.ops.k8s_wait": args}]}]).output
    assert re.search(r"Waiting for Pod .*said \*{8}", output) and not LEAK.search(output)


@pytest.mark.parametrize(("verb", "last_line"), [("get", "********"), ("list", "********"), ("create", LINES[-1])])
def test_it_takes_a_right_to_read_secrets_without_which_the_log_still_comes(ansible, node, pods, verb, last_line):
    user = node.user([rule("pods pods/log", "get", "list"), rule("secrets", verb)], pods["lines"].namespace)
    result = failure(ansible.on(user), pods["lines"], log_lines=1)
    assert result["pods"][0]["log"] == f"{last_line}\n" and not result["warnings"]


def test_nothing_is_quoted_if_the_server_does_not_give_a_secret_in_time(ansible, node, pods, faulty_for):
    proxy = faulty_for(node)
    proxy.inject(faults.stall(), path="/secrets/env", times=None)
    result = failure(ansible.on(proxy), pods["lines"], request_timeout=3600)
    assert (result["pods"][0]["exit_code"], result["pods"][0]["log"]) == (3, None) and not LEAK.search(str(result))
    assert "Error: ********, exit code 3" in result["msg"] and "left out" in result["warnings"][0]
