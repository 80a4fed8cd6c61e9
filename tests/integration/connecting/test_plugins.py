"""Credential plugins."""

import json

import pytest

from sandbox.certificates import Authority
from tests.support import eventually
from tests.support.connecting import (
    EXEC_V1,
    WHOAMI,
    Plugin,
    data_of,
    kubeconfig,
    kubectl_user,
    refusal,
    script,
    user_of,
    whoami,
    write,
)
from tests.support.workspace import LOCAL

PAST, FUTURE = "2001-01-01T00:00:00Z", "2999-01-01T00:00:00.123456789+02:00"


def using(cluster, config):
    return {"kubeconfig": kubeconfig(cluster, {"exec": config})}


def names_in_a_loop(ansible, options, items):
    result = ansible.on(None).run(WHOAMI, options, loop=list(range(items)))
    return [user_of(item)["username"] for item in result["results"]]


@pytest.mark.parametrize("api_version", [EXEC_V1, EXEC_V1 + "beta1"])
def test_a_plugin_is_told_what_kubectl_tells_it(api_version, ansible, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token}, api_version=api_version)
    config = {
        **plugin.config,
        "command": "./bin/plugin",
        "args": ["a b; $HOME"],
        "env": [{"name": "FROM_CONFIG", "value": "x"}],
        "provideClusterInfo": True,
    }
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    path = write(tmp_path / "config", kubeconfig(cluster, {"exec": config}, {"extensions": [extension]}))
    assert whoami(ansible, {"kubeconfig": path}) == kubectl_user(cluster, path)["username"] == "admin"
    ours, kubectls = plugin.runs
    assert ours == kubectls
    assert ours[0]["spec"]["cluster"]["certificate-authority-data"] == data_of(cluster.ca_file)


def test_a_plugin_is_found_and_run_with_the_tasks_environment(each_way, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token})
    environment = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "FROM_TASK": "y"}
    assert whoami(each_way, using(cluster, {**plugin.config, "command": "plugin"}), environment=environment) == "admin"
    assert [run[3] for run in plugin.runs] == ["y"]


def test_a_plugin_runs_once_for_all_items_of_a_loop(ansible, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token, "expirationTimestamp": FUTURE})
    assert names_in_a_loop(ansible, using(cluster, plugin.config), 3) == ["admin"] * 3
    assert len(plugin.runs) == 1


@pytest.mark.parametrize(("expiry", "runs"), [(FUTURE, 1), (PAST, 2), ("", 2)])
def test_tasks_share_a_credential_only_while_the_plugin_says_that_it_lasts(ansible, cluster, tmp_path, expiry, runs):
    plugin = Plugin(tmp_path, {"token": cluster.token, "expirationTimestamp": expiry})
    assert [whoami(ansible, using(cluster, plugin.config)) for _ in range(2)] == ["admin"] * 2
    assert len(plugin.runs) == runs


def test_a_credential_is_not_shared_with_another_environment_or_server(ansible, cluster, faulty, tmp_path):
    tokens = [cluster.token, cluster.users["user-0"], cluster.users["user-1"]]
    plugin = Plugin(tmp_path, *({"token": token, "expirationTimestamp": FUTURE} for token in tokens))
    options = using(cluster, plugin.config)
    elsewhere = {"kubeconfig": kubeconfig(cluster, {"exec": plugin.config}, {"server": faulty.url})}
    assert whoami(ansible, options) == "admin"
    assert whoami(ansible, options, environment={"PROFILE": "other"}) == "user-0"
    assert whoami(ansible, elsewhere) == "user-1"


class Accounts:
    """A plugin that answers for the account whose file is in place, as a cloud's does."""

    def __init__(self, cluster, folder):
        for name, token in [("admin", cluster.token), ("user-0", cluster.users["user-0"])]:
            status = {"token": token, "expirationTimestamp": FUTURE}
            write(folder / name, json.dumps({"apiVersion": EXEC_V1, "kind": "ExecCredential", "status": status}))
        self.folder = folder
        write(folder / "account", (folder / "admin").read_text())
        command = script(folder / "plugin", f"cat {folder}/account; echo >> {folder}/runs")
        self.connection = using(cluster, {"apiVersion": EXEC_V1, "command": command})
        self.switch = f"cp {folder}/user-0 {folder}/account"

    @property
    def runs(self):
        return len((self.folder / "runs").read_text())


ASK = {f"kubeapi.ops.{WHOAMI}": {}}
# Only the administrator may.
LOOK_UP = "{{ lookup('kubeapi.ops.objects', 'namespace/default', errors='ignore') | default('', true) | length > 0 }}"


@pytest.fixture
def accounts(cluster, tmp_path):
    return Accounts(cluster, tmp_path)


@pytest.mark.parametrize("how", ["command", "templated action", "copy", "pipe"])
def test_an_account_that_another_task_switched_to_is_used_and_shared(ansible, accounts, how):
    files = {"src": f"{accounts.folder}/user-0", "dest": f"{accounts.folder}/account"}
    switch = {
        "command": {"command": accounts.switch},
        "templated action": {"action": "{{ 'copy' }}", "args": files},
        "copy": {"ansible.builtin.copy": files},
        "pipe": {"set_fact": {"switched": f"{{{{ lookup('pipe', '{accounts.switch}') }}}}"}},
    }[how]
    results = ansible.on(accounts.connection).tasks([ASK, {"debug": {"msg": LOOK_UP}}, ASK, switch, ASK, ASK])
    assert [user_of(results[index])["username"] for index in (0, 2, 4, 5)] == ["admin", "admin", "user-0", "user-0"]
    assert accounts.runs == 2 and "WARNING" not in results[-1].output


def test_a_lookup_in_a_loop_follows_the_item_that_switched_the_account(ansible, accounts):
    command = f"{accounts.switch}; echo {LOOK_UP} {LOOK_UP}"
    result = ansible.on(accounts.connection).run("ansible.builtin.shell", {"cmd": command}, loop=[1, 2])
    assert [item["stdout"] for item in result["results"]] == ["True True", "False False"]
    assert accounts.runs == 2


def test_a_credential_that_came_while_another_host_was_switching_is_not_used_afterwards(playbook, accounts, tmp_path):
    slow = f"touch begun; until [ -e runs ]; do sleep 0.1; done; {accounts.switch}"
    tasks = [
        {"shell": {"cmd": slow, "chdir": str(tmp_path)}, "when": "inventory_hostname == 'a'"},
        {"wait_for": {"path": f"{tmp_path}/begun"}, "when": "inventory_hostname == 'b'"},
        ASK,
    ]
    variables = {"kubeapi_connection": accounts.connection, **LOCAL}
    run = playbook([{"hosts": "all", "strategy": "free", "vars": variables, "tasks": tasks}], "-i", "a,b")
    assert {user_of(result)["username"] for result in run.results if "result" in result} == {"admin", "user-0"}


def test_a_shared_token_that_is_rejected_is_replaced_for_all(ansible, cluster, tmp_path):
    tokens = ["revoked", "revoked", cluster.token]
    plugin = Plugin(tmp_path, *({"token": token, "expirationTimestamp": FUTURE} for token in tokens))
    assert ansible.on(None).fail(WHOAMI, using(cluster, plugin.config))["status_code"] == 401
    assert [whoami(ansible, using(cluster, plugin.config)) for _ in range(2)] == ["admin"] * 2
    assert len(plugin.runs) == 3


def test_an_expired_certificate_is_replaced_on_a_new_connection(ansible, cluster, tmp_path):
    def status(name, expiry):
        chain, key = Authority(cluster.folder).client(tmp_path / name, name)
        return {"clientCertificateData": chain.read_text(), "clientKeyData": key.read_text(), **expiry}

    plugin = Plugin(tmp_path, status("ann", {"expirationTimestamp": PAST}), status("bob", {}))
    assert names_in_a_loop(ansible, using(cluster, plugin.config), 3) == ["ann", "bob", "bob"]
    assert len(plugin.runs) == 2


def test_a_rejected_token_is_renewed(each_way, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": "revoked"}, {"token": cluster.token})
    assert whoami(each_way, using(cluster, plugin.config)) == "admin"
    assert len(plugin.runs) == 2


def test_a_token_is_renewed_only_once(ansible, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": "revoked"}, {"token": "revoked-too"}, {"token": cluster.token})
    assert ansible.on(None).fail(WHOAMI, using(cluster, plugin.config))["status_code"] == 401
    assert len(plugin.runs) == 2


def test_a_missing_plugin_shows_its_install_hint(ansible, cluster):
    config = {"apiVersion": EXEC_V1, "command": "absent-plugin", "installHint": "Ask the\nplatform team."}
    assert "absent-plugin was not found: Ask the platform team." in refusal(ansible, using(cluster, config))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('echo hunter2; echo "login expired for $CLIENT_SECRET" >&2; exit 3', "exit code 3: login expired for ****"),
        ("echo token=hunter2", "did not print JSON"),
        ("""echo '{"apiVersion": "other", "status": {"token": "hunter2"}}'""", f"did not answer in {EXEC_V1}"),
        (f"""echo '{{"apiVersion": "{EXEC_V1}", "status": {{"clientKeyData": "hunter2"}}}}'""", "neither a token"),
    ],
    ids=["fails", "no JSON", "other version", "half a certificate"],
)
def test_a_failing_plugin_is_explained_without_its_secrets(text, words, ansible, cluster, tmp_path):
    env = [{"name": "CLIENT_SECRET", "value": "hunter2"}]
    config = {"apiVersion": EXEC_V1, "command": script(tmp_path / "plugin", text), "env": env}
    message = refusal(ansible, using(cluster, config))
    assert words in message
    assert "hunter2" not in message


@pytest.mark.parametrize("redirect", ["", ">/dev/null"], ids=["holds both outputs", "holds stderr"])
def test_a_plugin_may_leave_a_child_running(redirect, ansible, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token})
    child = "for i in $(seq 600); do [ -e go ] && break; sleep 0.1; done; echo still here >&2; touch lived"
    command = script(tmp_path / "parent", f"cd {tmp_path}; ({child}) {redirect} &\n{plugin.config['command']}")
    assert whoami(ansible, {**using(cluster, {**plugin.config, "command": command}), "request_timeout": 10}) == "admin"
    (tmp_path / "go").touch()
    eventually((tmp_path / "lived").exists)


def test_a_plugins_child_may_print_the_answer(ansible, cluster, tmp_path):
    plugin = Plugin(tmp_path, {"token": cluster.token})
    command = script(tmp_path / "parent", f"(sleep 0.3; {plugin.config['command']}) &")
    assert whoami(ansible, using(cluster, {**plugin.config, "command": command})) == "admin"


def test_a_plugin_that_hangs_is_stopped(ansible, cluster, tmp_path):
    config = {"apiVersion": EXEC_V1, "command": script(tmp_path / "plugin", "sleep 900")}
    assert "did not finish within request_timeout" in refusal(
        ansible, {**using(cluster, config), "request_timeout": 0.2}
    )
