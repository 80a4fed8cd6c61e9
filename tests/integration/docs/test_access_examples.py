"""The examples of reaching into a cluster, of letting others in, and of changing many objects."""

import json
import sys

import pytest

from sandbox.sshd import SshServer
from tests.integration.docs.examples import runs, runs_together
from tests.integration.docs.shop import SCENE
from tests.support import eventually
from tests.support.connecting import kubectl_user
from tests.support.pods import Pod

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture
def api(shop):
    shop.kubectl("create", "-f", SCENE / "api.yaml")
    shop.kubectl("wait", "--for=condition=Ready", "pod/api", "--timeout=120s")
    yield
    shop.kubectl("delete", "-f", SCENE / "api.yaml")


@runs_together("docs/pods.md#forwarding-a-port", "plugins/modules/k8s_port_forward.py")
def test_a_service_is_asked_through_a_forward(example, project, shop, api):
    *_, started, _, stopped = project.play(example)
    assert shop.kubectl("logs", "api").count("url:/healthz") == 2
    assert stopped["stopped"] == [started["local_port"]]


@runs_together("docs/day-two.md#handing-out-access", "plugins/modules/k8s_kubeconfig.py")
def test_a_service_account_gets_in(example, project, shop):
    shop.kubectl("create", "serviceaccount", "deployer")
    deployer = "system:serviceaccount:shop:deployer"
    assert project.play(example)[-1]["user"]["username"] == deployer
    for name in (".kube/config", "deployer.kubeconfig"):
        assert kubectl_user(shop.node, project.folder / name)["username"] == deployer
    shop.kubectl("delete", "serviceaccount", "deployer")


@runs_together("docs/day-two.md#many-objects-at-once", "docs/applications.md#any-verb-on-any-kind-2")
def test_deployments_are_chosen_by_their_labels(example, project, shop):
    shop.kubectl("label", "deployment/worker", "tier=batch", "deprecated=yes")
    old = shop.pods("worker")
    assert all(result["changed"] for result in project.play(example))
    worker = shop.get("deployment/worker")
    assert worker["status"]["readyReplicas"] == 2 and not shop.pods("worker") & old
    assert "kubectl.kubernetes.io/restartedAt" in worker["spec"]["template"]["metadata"]["annotations"]
    assert worker["metadata"]["labels"] == {"tier": "batch", "team": "billing"}
    assert "labels" not in shop.get("deployment/reports")["metadata"]
    shop.kubectl("label", "deployment/worker", "tier-", "team-")


@runs("docs/playbooks/onboard-tenant.yml")
def test_a_tenant_can_work_in_its_namespace_and_nowhere_else(example, project, shop):
    def tenant(*args):
        return shop.node.kubectl("--kubeconfig", project.folder / "acme.kubeconfig", *args, check=False)

    assert project.play(example, "--check", "-e", "tenant=acme")[1]["changed"]
    assert not shop.node.get("/api/v1/namespaces/acme") and not (project.folder / "acme.kubeconfig").exists()
    project.play_as_its_comment_says(example)
    eventually(lambda: tenant("run", "first", f"--image={shop.node.image}").returncode == 0)
    assert shop.node.get("/api/v1/namespaces/acme/pods/first")["spec"]["containers"][0]["resources"]["requests"]
    assert "PodSecurity" in tenant("run", "root", f"--image={shop.node.image}", "--privileged").stderr
    for refused in (("get", "secrets", "--namespace=shop"), ("delete", "resourcequota", "tenant")):
        assert "Forbidden" in tenant(*refused).stderr
    assert not any(result["changed"] for result in project.play_as_its_comment_says(example))
    shop.node.delete("/api/v1/namespaces/acme")


def shown(results):
    return [result["msg"] for result in results if result.task.startswith("Show") and "msg" in result]


@runs("docs/playbooks/debug-crashing-pod.yml")
def test_a_pod_that_crashed_once_is_explained(example, project, shop):
    known, output = shown(project.play_as_its_comment_says(example))
    assert (known["ended"]["exitCode"], known["log"], output) == (1, ["out of memory"], ["settings.ini"])
    assert not shop.node.get("/api/v1/namespaces/shop/pods/web-0-debug")


@runs("docs/playbooks/debug-crashing-pod.yml")
@pytest.mark.parametrize("place", ["containers", "initContainers"])
def test_a_crash_loop_is_explained_and_the_copy_goes_though_the_command_fails(example, project, shop, place):
    crashing = {
        "name": "app",
        "image": shop.node.image,
        "command": ["sh", "-c"],
        "args": ["echo no {{ database }}; exit 3"],
        "env": [{"name": "DB", "value": "{{ as it is }}"}],
    }
    spec = {"containers": [{"name": "sidecar", "image": shop.node.image}], "initContainers": []}
    spec[place].append(crashing)
    uid = shop.node.post("/api/v1/namespaces/shop/pods", {"metadata": {"name": "loop"}, "spec": spec})["metadata"][
        "uid"
    ]
    eventually(lambda: shop.get("events", f"--field-selector=involvedObject.uid={uid},reason=BackOff")["items"])
    variables = {"app_namespace": "shop", "pod": "loop", "debug_command": "echo $DB; false"}
    run = project.command("ansible-playbook", project.write("debug.yml", example), "-e", json.dumps(variables))
    [known] = shown(run.results)
    assert (known["container"], known["ended"]["exitCode"], known["log"]) == ("app", 3, ["no {{ database }}"])
    assert any("Back-off" in warning for warning in known["warnings"])
    assert [result["stdout"] for result in run.results if result["failed"]] == ["{{ as it is }}"]
    assert not shop.node.get("/api/v1/namespaces/shop/pods/loop-debug")

    variables.update(debug_command="hostname", debug_image=shop.node.image)
    run = project.command("ansible-playbook", "debug.yml", "-e", json.dumps(variables))
    [debugger] = shop.get("pod/loop")["status"]["ephemeralContainerStatuses"]
    assert (run.rc, shown(run.results)[1], debugger["name"]) == (0, ["loop"], "debug-0")
    shop.kubectl("delete", "pod/loop")


@runs("docs/playbooks/debug-crashing-pod.yml")
def test_a_pod_that_is_never_restarted_is_explained_without_its_hooks_or_variables(example, project, shop):
    failing = {
        "name": "app",
        "image": shop.node.image,
        "command": ["sh", "-c", "touch /tmp/up; sleep 2; echo gave up; exit 3"],
        "env": [{"name": "PASSWORD", "value": "made-up-pw"}],
        "lifecycle": {"postStart": {"exec": {"command": ["sh", "-c", "sleep 1; test -e /tmp/up"]}}},
    }
    pod = Pod(shop.node, "shop", "once", containers=[failing], restartPolicy="Never").reaches("Failed")
    run = project.command("ansible-playbook", project.write("debug.yml", example), "-e", "app_namespace=shop pod=once")
    known, output = shown(run.results)
    assert (run.rc, known["log"]) == (0, ["gave up"]) and output[0].startswith("uid=")
    assert "made-up-pw" not in run.output
    shop.node.delete(pod.path)


@runs("docs/playbooks/cluster-behind-ssh.yml")
def test_a_cluster_is_reached_through_its_hosts_ssh(example, project, shop, uninstalled):
    with SshServer() as sshd:
        host = {
            **sshd.host_vars,
            "ansible_python_interpreter": sys.executable,
            "kubeconfig_path": str(project.folder / "production.kubeconfig"),
        }
        hosts = project.write("k3s.yml", {"k3s": {"hosts": {"edge": host}}})
        read, applied = project.play(example, "-i", hosts, env={"PATH": sshd.path, "KUBECONFIG": "/no/such"})
        assert applied["changed"] and shop.get("deployment/web") and sshd.logins == 2
