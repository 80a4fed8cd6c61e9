"""Tasks that run here, and whose connection goes through the user's own ssh."""

import contextlib
import json
import os
import signal
import stat
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from sandbox.sshd import SshServer
from sandbox.versions import HELM_4
from tests.support import eventually
from tests.support.connecting import refusal, script, whoami
from tests.support.helm import Site
from tests.support.objects import config_map, core, deployment, workload_spec
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace, qualified

PROXY = "ssh://127.0.0.1"


@pytest.fixture
def sshd():
    with SshServer() as server:
        yield server


def masters(sshd):
    """The folder of each tunnel to this server, by the id of its ssh."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (process / "cmdline").read_text().split("\0")
            if "-M" in words and os.path.dirname(sshd.path.partition(":")[0]) in " ".join(words):
                found[int(process.name)] = Path(words[words.index("-S") + 1]).parent
    return found


def test_one_login_serves_the_hosts_and_tasks_of_a_run_and_ends_with_it(sshd, cluster, namespace, tmp_path):
    workspace, made = Workspace(tmp_path), [config_map(f"{{{{ inventory_hostname }}}}{number}") for number in range(20)]
    tasks = [
        {qualified("k8s_apply"): {"namespace": namespace, "definition": made}},
        {"ansible.builtin.command": "true"},
        {qualified("k8s_wait"): {"namespace": namespace, "kind": "ConfigMap", "name": "never"}},
    ]
    play = {
        "hosts": "all",
        "gather_facts": False,
        "vars": {"kubeapi_connection": {**cluster.connection, "proxy": PROXY}},
    }
    hosts = workspace.write("hosts.yml", {"all": {"hosts": dict.fromkeys("abc", LOCAL)}})
    command = [ANSIBLE_BIN / "ansible-playbook", "-i", hosts, workspace.write("site.yml", [{**play, "tasks": tasks}])]
    environment = workspace.environment({"PATH": sshd.path})
    run = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    with run, ExitStack() as at_the_end:
        at_the_end.callback(run.kill)
        assert any("Waiting for" in line for line in run.stdout)
        [(pid, folder)] = masters(sshd).items()
        assert len(cluster.get(core(namespace, "configmaps"))["items"]) == 61 and sshd.logins == 1
        listening = [row.split()[9] for row in Path("/proc/net/tcp").read_text().splitlines() if row.split()[3] == "0A"]
        assert not {f"socket:[{inode}]" for inode in listening} & set(
            map(os.readlink, Path(f"/proc/{pid}/fd").iterdir())
        )
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: sshd.logins == 2 and masters(sshd))
        folders = [folder, *masters(sshd).values()]
        Path(sshd.path.partition(os.pathsep)[0], "ssh").unlink()  # The login ends even without the program.
    eventually(lambda: not masters(sshd) and not any(one.exists() for one in folders))


@pytest.mark.parametrize("option", ["", "ForkAfterAuthentication yes"])
def test_a_module_that_is_shipped_has_a_tunnel_of_its_own(shipped, sshd, cluster, option):
    with Path(sshd.path.partition(":")[0]).with_name("ssh_config").open("a") as config:
        config.write(option)
    assert whoami(shipped, {**cluster.connection, "proxy": PROXY}, environment={"PATH": sshd.path}) == "admin"
    assert sshd.logins == 1
    eventually(lambda: not masters(sshd))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"proxy": "ssh://nobody@127.0.0.1"}, "Permission denied"),
        ({"proxy": "ssh://127.0.0.1:1"}, "Connection refused"),
        ({"kube_api": "https://127.0.0.1:1"}, "it cannot reach 127.0.0.1:1"),
        ({"proxy": "ssh://me:hunter2@127.0.0.1"}, "no password"),
        ({"proxy": "ssh://-oProxyCommand@127.0.0.1"}, "must be like ssh://"),
    ],
)
def test_a_failure_names_its_cause(ansible, sshd, cluster, options, said):
    message = refusal(ansible, {**cluster.connection, "proxy": PROXY, **options}, environment={"PATH": sshd.path})
    assert said in message and "hunter2" not in message


def test_helm_goes_through_it_by_a_port_that_takes_nobody_else(ansible, sshd, cluster, namespace, tmp_path):
    site = Site(HELM_4, ansible, cluster, namespace, tmp_path)
    seen = tmp_path / "kubeconfig"
    shown = f'cat "$3" > {seen}.new && mv {seen}.new {seen}'
    spy = f'[ "$1" = upgrade ] && {shown} && until [ -e {seen}.read ]; do sleep 0.1; done'
    binary = script(tmp_path / "helm", f'{spy}\nexec {site.binary} "$@"')
    args = site.args(site.chart("one", config_map("shop")), proxy=PROXY, helm_binary=binary)
    run = site.driver.start("helm_release", args, environment={"PATH": sshd.path})
    eventually(seen.exists)
    proxy = urlsplit(json.loads(seen.read_text())["clusters"][0]["cluster"]["proxy-url"])
    guessed = {**cluster.connection, "proxy": f"socks5://helm:guessed@127.0.0.1:{proxy.port}"}
    assert "closed the connection" in refusal(ansible, guessed)
    Path(f"{seen}.read").touch()
    assert run.result()["changed"] and site.statuses() == ["deployed"] and sshd.logins == 1


@pytest.mark.slow
def test_commands_and_forwards_go_through_it(playbook, sshd, node, node_namespace):
    where = {"namespace": node_namespace}
    spec = workload_spec(image=node.image)
    spec["template"]["spec"]["containers"][0]["command"] = [
        "sh",
        "-c",
        "echo served > /tmp/index.html; exec httpd -f -p 8080 -h /tmp",
    ]
    tasks = [
        {qualified("k8s_apply"): {**where, "definition": deployment(**spec), "wait": True}},
        {qualified("k8s_exec"): {**where, "workload": "deployment/web", "command": "echo here"}},
        {qualified("k8s_port_forward"): {**where, "workload": "deployment/web", "port": 8080}, "register": "forward"},
        {"ansible.builtin.uri": {"url": "http://127.0.0.1:{{ forward.local_port }}", "return_content": True}},
    ]
    variables = {"kubeapi_connection": {**node.connection, "proxy": PROXY}}
    run = playbook([{"vars": variables, "environment": {"PATH": sshd.path}, "tasks": tasks}])
    assert run.rc == 0, run.output
    assert run.results[1]["stdout_lines"] == ["here"] and run.results[3]["content"] == "served\n" and sshd.logins == 1
