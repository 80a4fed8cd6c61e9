"""Under Mitogen's strategy, which keeps one interpreter on a host for all tasks."""

import contextlib
import json

import pytest

from devtools.checkout import COLLECTIONS
from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from sandbox.sshd import SshServer
from sandbox.versions import HELM_4
from tests.support import CASES, eventually, faults
from tests.support.background import Background
from tests.support.commands import Commands
from tests.support.connecting import Plugin, kubeconfig, whoami
from tests.support.driver import Ansible
from tests.support.forwarding import processes_with
from tests.support.generated import install
from tests.support.helm import NAME, Site
from tests.support.mitogen import strategy
from tests.support.objects import config_map, core, deployment
from tests.support.player import Players
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

SLOW = pytest.mark.slow
FROZEN = CASES / "generated/format-1"
CREATE = "swagger_k8s_create_core_v1_namespaced_config_map"


@pytest.fixture(scope="module")
def mitogen(tmp_path_factory):
    return strategy(tmp_path_factory.mktemp("mitogen"))


@pytest.fixture(scope="module")
def host(other_python):
    with SshServer() as server:
        yield {**server.host_vars, "ansible_python_interpreter": other_python}


@pytest.fixture(scope="module")
def settings(mitogen, ansible, tmp_path_factory):
    """With the overlay, a collection of an earlier release, and one that this release has generated."""
    dest = tmp_path_factory.mktemp("collections")
    ansible.on(None).run("compat_overlay", {"dest": dest})
    ansible.on(None).run("k8s_generate", {"dest": dest, "collection": "fresh.urns", "src": FROZEN / "crd.yaml"})
    return {**mitogen, "ANSIBLE_COLLECTIONS_PATH": f"{dest}:{FROZEN}:{COLLECTIONS}"}


@pytest.fixture(scope="module")
def remote(host, settings, cluster):
    with contextlib.closing(Players(host, env=settings)) as players:
        yield Ansible(players, "ssh", lambda: cluster.connection)


@pytest.mark.parametrize(
    ("way", "controller"),
    [
        ("ssh", None),
        pytest.param("local", None, marks=SLOW),
        pytest.param("discovered", None, marks=SLOW),
        pytest.param("ssh", OLDEST_ANSIBLE, marks=SLOW),
        pytest.param("ssh", NEWEST_ANSIBLE, marks=SLOW),
    ],
    ids=lambda value: getattr(value, "python_version", None),
)
def test_every_kind_of_module_runs(way, controller, host, settings, cluster, namespace, tmp_path):
    install(cluster, FROZEN / "crd.yaml")
    place = {"namespace": namespace, "kubeconfig": str(cluster.kubeconfig)}
    urn = "urns.swagger_k8s_create_frozen_example_org_v1_namespaced_urn"
    tasks = [
        {f"kubeapi.ops.{CREATE}": {**place, "name": "generated"}},
        {"kubeapi.ops.k8s_apply": {**place, "definition": config_map("written")}},
        {"kubernetes.core.k8s": {**place, "definition": config_map("overlaid")}},
        {f"frozen.{urn}": {**place, "name": "frozen"}},
        {f"fresh.{urn}": {**place, "name": "fresh"}},
    ]
    discovered = {**host, "ansible_python_interpreter": "auto_silent"}
    host_vars = {"ssh": host, "local": LOCAL, "discovered": discovered}[way]
    workspace = Workspace(tmp_path, host_vars, controller.bin() if controller else ANSIBLE_BIN, settings)
    candidates = json.dumps({"ansible_interpreter_python_fallback": [host["ansible_python_interpreter"]]})

    run = Commands(workspace).playbook([{"hosts": "all", "tasks": tasks}], "-vvvv", "-e", candidates)

    assert [result["changed"] for result in run.results] == [True] * len(tasks), run.output
    assert all(cluster.get(core(namespace, "configmaps", name)) for name in ("generated", "written", "overlaid"))
    assert len(cluster.get(f"/apis/frozen.example.org/v1/namespaces/{namespace}/urns")["items"]) == 2


@SLOW
def test_a_task_leaves_nothing_in_the_interpreter(remote, cluster, tmp_path):
    def interpreter():
        """Its number, its threads, and the signals that it catches and ignores."""
        script = "echo $PPID; ls /proc/$PPID/task; grep -E '^Sig(Cgt|Ign)' /proc/$PPID/status"
        return remote.run("ansible.builtin.shell", {"cmd": script})["stdout"]

    interpreter()  # Mitogen starts threads of its own for the first module.
    before = interpreter()
    plugin = Plugin(tmp_path, {"token": cluster.token, "expirationTimestamp": "2999-01-01T00:00:00Z"})
    options = {"kubeconfig": kubeconfig(cluster, {"exec": plugin.config})}
    assert [whoami(remote, options) for _ in range(2)] == ["admin"] * 2
    assert len(plugin.runs) == 2 and interpreter() == before


@SLOW
def test_a_token_is_neither_shown_nor_kept(host, mitogen, cluster, namespace, tmp_path):
    read = {"kubeapi.ops.k8s_info": {"kube_api": cluster.url, "ca_file": cluster.ca_file, "kind": "Node"}}
    tasks = [{**read, "environment": {"K8S_AUTH_API_KEY": "{{ lookup('env', 'TOKEN') }}"}}, read]
    commands = Commands(Workspace(tmp_path, host, env={**mitogen, "TOKEN": cluster.token}))
    run = commands.playbook([{"hosts": "all", "tasks": tasks}], "-vvvv")
    assert [result["failed"] for result in run.results] == [False, True] and cluster.token not in run.output


@SLOW
def test_a_wait_ends_when_its_object_comes_and_when_its_time_is_up(remote, cluster, namespace):
    cluster.post(f"/apis/apps/v1/namespaces/{namespace}/deployments", deployment())
    args = {"namespace": namespace, "kind": "Deployment", "name": "web"}
    assert remote.fail("k8s_wait", {**args, "wait_timeout": 1})["reason"] == "Timeout"
    waiting = remote.start("k8s_wait", args)
    cluster.kubectl("scale", "deployment/web", "--replicas=0", f"--namespace={namespace}")
    assert waiting.result()["resources"][0]["spec"]["replicas"] == 0


@SLOW
def test_an_async_task_runs(remote, cluster, namespace):
    assert remote.run(CREATE, {"namespace": namespace, "name": "late"}, async_=120, poll=1)["changed"]
    assert cluster.get(core(namespace, "configmaps", "late"))


@SLOW
@pytest.mark.parametrize("end", [Background.press_ctrl_c, Background.kill])
def test_a_helm_release_is_installed_and_a_cancelled_upgrade_fails(
    remote, host, mitogen, cluster, namespace, tmp_path, end
):
    site = Site(HELM_4, remote, cluster, namespace, tmp_path)
    site.run("plain", values={"replicas": 0}, wait=True)
    args = {**cluster.connection, **site.args("plain", values={"replicas": 1}, wait=True)}
    mark = {"MARK": str(tmp_path)}
    task = {"kubeapi.ops.helm_release": args, "environment": mark}
    with Background(tmp_path / "run", [task], host, env=mitogen) as run:
        eventually(lambda: "Waiting for its objects" in site.cli("history", NAME))
        end(run)
        eventually(lambda: not run.processes() and not processes_with(f"MARK={tmp_path}"), timeout=30)
    assert site.statuses() == ["deployed", "failed"]


@SLOW
@pytest.mark.parametrize("way", ["ssh", "local"])
def test_a_killed_run_does_not_go_on_to_prune(way, apply, host, mitogen, cluster, namespace, faulty, tmp_path):
    apply(config_map("old"), prune="shop")
    faulty.inject(faults.stall(), "PATCH", "/configmaps/new")
    args = {"namespace": namespace, "prune": "shop", "definition": config_map("new"), "request_timeout": 3600}
    task = {"kubeapi.ops.k8s_apply": {**faulty.connection, **args}}
    with Background(tmp_path / "run", [task], host if way == "ssh" else LOCAL, env=mitogen) as run:
        eventually(lambda: faulty.requests("PATCH", "/configmaps/new"))
        run.kill()
        eventually(lambda: not faulty.sockets and not run.processes(), timeout=30)
    assert cluster.get(core(namespace, "configmaps", "old"))


@SLOW
def test_a_plan_is_saved_and_holds_a_later_run(host, mitogen, cluster, namespace, tmp_path):
    def run(colour, options=("-e", "kubeapi_plan=plan")):
        args = {**cluster.connection, "namespace": namespace, "definition": config_map("a", colour=colour)}
        play = {"hosts": "all", "tasks": [{"kubeapi.ops.k8s_apply": args}]}
        return Commands(Workspace(tmp_path, host, env=mitogen)).playbook([play], *options)

    assert run("red", ("--check", "-e", "kubeapi_save_plan=plan")).rc == 0
    assert run("blue").result["failed"] and not cluster.get(core(namespace, "configmaps", "a"))
    assert run("red").rc == 0 and cluster.get(core(namespace, "configmaps", "a"))["data"] == {"colour": "red"}
