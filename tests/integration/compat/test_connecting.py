"""The connection options of kubernetes.core, its variables and its order of sources."""

import base64
import json
import shutil

import pytest

from tests.support.connecting import gateway, kubeconfig, serving, write

slow = pytest.mark.slow
WHOAMI = {"kind": "SelfSubjectReview", "api_version": "authentication.k8s.io/v1"}


def user(result):
    return result["result"]["status"]["userInfo"]


def name_of(both, args, **environment):
    """kubernetes.core stars out the words of a kubeconfig dict in its result, such as v1."""
    return user(both.run("k8s", {**WHOAMI, **args}, environment=environment, ignore=["apiVersion"]).ours)["username"]


def our_name(both, args, **environment):
    return user(both.ours.run("k8s", {**WHOAMI, **args}, environment=environment))["username"]


@pytest.mark.peer
def test_a_host_and_a_token_need_no_kubeconfig(both, cluster):
    other = cluster.user()
    args = {"host": cluster.url, "api_key": other["token"], "ssl_ca_cert": cluster.ca_file, "context": "missing"}
    assert name_of(both, args, K8S_AUTH_API_KEY="outranked") == other.name


@slow
def test_options_come_from_variables(both, cluster):
    variables = {
        "HOST": cluster.url,
        "CERT_FILE": cluster.client_cert,
        "KEY_FILE": cluster.client_key,
        "VERIFY_SSL": "no",
    }
    variables.update(IMPERSONATE_USER="ann", IMPERSONATE_GROUPS="one,two")
    environment = {f"K8S_AUTH_{name}": value for name, value in variables.items()}
    found = user(both.run("k8s", WHOAMI, environment=environment).ours)
    assert (found["username"], found["groups"][:2]) == ("ann", ["one", "two"])


@slow
def test_the_forms_of_kubeconfig(both, cluster, tmp_path):
    other = cluster.user()
    config = kubeconfig(cluster, {"token": other["token"]})
    path = write(tmp_path / "config", config)
    assert name_of(both, {"kubeconfig": config, "persist_config": False}) == other.name
    assert name_of(both, {"context": "main"}, K8S_AUTH_KUBECONFIG=f"{cluster.kubeconfig}:{path}") == other.name
    assert name_of(both, {"host": cluster.url, "api_key": ""}, KUBECONFIG=path) == other.name


@slow
def test_a_missing_kubeconfig_is_named(both):
    for result in both.fail("k8s", {**WHOAMI, "kubeconfig": "/no/such/config"}):
        assert "Could not find or access '/no/such/config'" in result["msg"]


@slow
def test_a_token_replaces_that_of_the_kubeconfig(both, cluster):
    other = cluster.user()
    assert our_name(both, {"kubeconfig": str(cluster.kubeconfig), "api_key": other["token"]}) == other.name


@slow
def test_the_native_settings_do_not_choose_the_cluster(both, cluster, tmp_path):
    other = cluster.user()
    path = write(tmp_path / "config", kubeconfig(cluster, {"token": other["token"]}))
    native = {"KUBECONFIG": path, "KUBE_API": cluster.url, "KUBE_TOKEN": cluster.token}
    result = both.ours.run("k8s", WHOAMI, environment=native, vars={"kubeapi_connection": cluster.connection})
    assert user(result)["username"] == other.name


@slow
def test_the_service_account_comes_before_the_default_kubeconfig(both, cluster, tmp_path):
    account, other = cluster.user(), cluster.user()
    write(tmp_path / "token", account["token"])
    shutil.copy(cluster.ca_file, tmp_path / "ca.crt")
    host, port = cluster.url.removeprefix("https://").split(":")
    pod = {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": port, "KUBE_SERVICE_ACCOUNT_DIR": str(tmp_path)}
    pod["KUBECONFIG"] = write(tmp_path / "config", kubeconfig(cluster, {"token": other["token"]}))
    assert our_name(both, {}, **pod) == account.name
    assert our_name(both, {"context": "main"}, **pod) == other.name


@slow
def test_a_vaulted_kubeconfig_and_manifest_are_found_in_files(cluster, namespace, tmp_path, command, playbook):
    password = write(tmp_path / "password", "sesame")
    config = write(tmp_path / "files/config", kubeconfig(cluster))
    manifest = write(tmp_path / "files/a.yml", {"kind": "ConfigMap", "metadata": {"name": "a"}})
    assert command("ansible-vault", "encrypt", "--vault-password-file", password, config, manifest).rc == 0
    task = {"kubeapi.ops.compat_k8s": {"kubeconfig": "config", "src": "a.yml", "namespace": namespace}}
    run = playbook([{"hosts": "all", "gather_facts": False, "tasks": [task]}], "--vault-password-file", password)
    assert run.rc == 0, run.output
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/a")


@slow
@pytest.mark.parametrize("shipped", [False, True])
def test_a_password_and_the_headers_for_a_proxy(both_on, cluster, shipped):
    """Kubernetes has dropped basic authentication, so a small server plays the proxy and the API."""

    def basic(login):
        return f"Basic {base64.b64encode(login.encode()).decode()}"

    ours = both_on(cluster, shipped).ours
    handler = gateway(lambda request, body: (200, {}, json.dumps({"items": []}).encode()))
    with serving(handler) as server, serving(handler) as proxy:
        args = {"kind": "Pod", "host": f"http://127.0.0.1:{server.port}", "username": "ann"}
        args.update(proxy=f"http://127.0.0.1:{proxy.port}")
        secrets = {"K8S_AUTH_PASSWORD": "a:b", "K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH": "me:secret"}
        ours.run("k8s_info", args, environment={**secrets, "K8S_AUTH_PROXY_HEADERS_USER_AGENT": "mine/1"})
        ours.run("k8s_info", {**args, "no_proxy": "example.org,127.0.0.0/8"}, environment=secrets)
    (proxied,), (direct,) = proxy.seen, server.seen
    assert (proxied.headers["Proxy-Authorization"], proxied.headers["User-Agent"]) == (basic("me:secret"), "mine/1")
    assert (direct.headers["Authorization"], direct.headers["Proxy-Authorization"]) == (basic("ann:a:b"), None)
