"""helm reaches the task's cluster as the task's user, and no secret shows on the way."""

import json
import os
import subprocess

import pytest

from tests.support.connecting import Plugin, Socks, data_of, kubeconfig, script, serving, write
from tests.support.objects import manifest
from tests.support.workspace import ANSIBLE_BIN

pytestmark = pytest.mark.slow

EVERYTHING = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]


def installers(site, connection, **keywords):
    """The users as whom helm wrote."""
    site.driver = site.driver.on(connection)
    with site.cluster.audit() as log:
        site.run("revision", keywords=keywords)
    events = [write.event for write in log.writes if write.user_agent.lower().startswith("helm")]
    return {event.get("impersonatedUser", event["user"])["username"] for event in events}


@pytest.mark.parametrize("way", ["token", "token file", "plugin", "impersonation", "unverified", "relative authority"])
def test_helm_acts_as_the_tasks_user(site, way, tmp_path):
    cluster = site.cluster
    user = cluster.user(EVERYTHING, site.namespace)
    write(tmp_path / "kube/ca.crt", open(cluster.ca_file).read())  # noqa: SIM115
    plugin = Plugin(tmp_path, {"token": user["token"]})
    relative = kubeconfig(cluster, {"token": user["token"]}, {"certificate-authority": "ca.crt"})
    connection = {
        "token": user,
        "token file": {"kubeconfig": kubeconfig(cluster, {"tokenFile": write(tmp_path / "token", user["token"])})},
        "plugin": {"kubeconfig": kubeconfig(cluster, {"exec": plugin.config})},
        "impersonation": {**cluster.connection, "impersonate_user": user.name, "impersonate_groups": ["a"]},
        "unverified": {"kubeconfig": kubeconfig(cluster, {"token": user["token"]}), "validate_certs": False},
        "relative authority": {"kubeconfig": write(tmp_path / "kube/config", relative)},
    }[way]
    assert installers(site, connection) == {user.name}


@pytest.mark.both_helms
def test_helm_shows_a_client_certificate_through_a_proxy(site):
    cluster = site.cluster
    user = {"client-certificate-data": data_of(cluster.client_cert), "client-key-data": data_of(cluster.client_key)}
    server = {"server": cluster.url.replace("127.0.0.1", "cluster.invalid"), "tls-server-name": "localhost"}
    with serving(Socks) as proxy:
        connection = {
            "kubeconfig": kubeconfig(cluster, user, server),
            "proxy": f"socks5h://me:secret@127.0.0.1:{proxy.port}",
        }
        assert installers(site, connection)


def test_helms_own_variables_have_no_say(site, each_way):
    site.driver = each_way
    user = site.cluster.user(EVERYTHING, site.namespace)
    environment = {
        "HELM_KUBEAPISERVER": "https://127.0.0.1:1",
        "HELM_KUBETOKEN": site.cluster.token,
        "HELM_KUBECONTEXT": "other",
        "HELM_KUBEASUSER": "nobody",
        "HELM_NAMESPACE": "default",
        "HELM_DRIVER": "configmap",
        "HELM_DEBUG": "1",
    }
    assert installers(site, user, environment=environment) == {user.name}
    assert site.statuses() == ["deployed"]


@pytest.mark.parametrize("has_memfd", [True, False])
def test_no_secret_is_on_a_command_line_or_left_in_a_file(site, has_memfd, playbook, tmp_path):
    log, temporary = tmp_path / "commands", tmp_path / "temporary"
    temporary.mkdir()
    spy = script(tmp_path / "spy", f'echo "$@" >> {log}; env >> {log}; exec {site.binary} "$@"')
    write(tmp_path / "python/sitecustomize.py", "" if has_memfd else "import os\ndel os.memfd_create")
    args = site.args("plain", helm_binary=spy, values={"password": "Pa55-word"}, post_renderer="cat")
    tasks = [{"kubeapi.ops.helm_release": {**args, **site.cluster.connection}}]
    environment = {"TMPDIR": temporary, "PYTHONPATH": tmp_path / "python", "HOME": temporary, "ANSIBLE_HOME": tmp_path}
    run = playbook([{"tasks": tasks}], "-vvvv", "--diff", env=environment)
    assert run.rc == 0 and site.data("secrets") == {"password": "Pa55-word"}
    assert not any(secret in log.read_text() + run.output for secret in ("Pa55-word", site.cluster.token))
    paths = {word for line in log.read_text().splitlines() if "--kubeconfig" in line for word in line.split()[2:3]}
    # The Pythons of conda-forge are built without it.
    names = subprocess.check_output([ANSIBLE_BIN / "python", "-c", "import os; print(dir(os))"], text=True)
    in_memory = has_memfd and "memfd_create" in names
    assert all(path.startswith("/proc/self/fd/") if in_memory else not os.path.exists(path) for path in paths) and paths
    assert not [path for path in temporary.rglob("*") if path.is_file()]


@pytest.mark.both_helms
def test_no_value_shows_in_an_error(site, each_way):
    site.driver = each_way
    secret = '{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {a: "drawn-{{ randAlpha 9 }}", b: {{ .Values.b }} }}'  # noqa: E501
    site.run(site.chart("secret", secret), values={"b": "first-Pa55"})
    drawn = site.get("secrets")["data"]["a"]
    site.chart("failing", '{{ fail (printf "%s and %s" .Values.b (b64enc .Values.b)) }}')
    labelled = manifest("v1", "ConfigMap", "shop", labels={"a": "{{ .Values.b }}!"})
    site.chart("labelled", labelled)
    attempts = [("secret", "[second-Pa55]"), ("failing", "second-Pa55"), ("labelled", "second-Pa55")]
    results = [
        site.fail(chart, values={"b": value}, check=check) for chart, value in attempts for check in (True, False)
    ]
    history = site.driver.run("helm_info", {"namespace": site.namespace})["releases"][0]["history"]
    shown = json.dumps([results, history])
    assert not any(text in shown for text in ("Pa55", "c2Vjb25kLVBhNTU", "drawn-", drawn)), shown
