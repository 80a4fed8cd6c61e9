"""Options, variables, kubeconfigs and service accounts. Where kubectl can be asked, it must agree."""

import json
import shutil
from pathlib import Path

import pytest

from sandbox.certificates import Authority
from tests.support.connecting import WHOAMI, data_of, kubeconfig, kubectl_user, refusal, user_of, whoami, write

CREATE = "swagger_k8s_create_core_v1_namespaced_config_map"


def test_the_task_beats_the_variable_which_beats_the_environment_and_the_kubeconfig(ansible, cluster, tmp_path):
    (task, in_task), (variable, in_variable), (outer, in_environment) = list(cluster.users.items())[:3]
    environment = {"KUBECONFIG": write(tmp_path / "config", kubeconfig(cluster))}
    assert whoami(ansible, environment=environment) == "admin"
    environment["KUBE_TOKEN"] = in_environment
    assert whoami(ansible, environment=environment) == outer
    driver = ansible.on({"token": in_variable})
    assert user_of(driver.run(WHOAMI, environment=environment))["username"] == variable
    assert user_of(driver.run(WHOAMI, {"token": in_task}, environment=environment))["username"] == task


@pytest.mark.parametrize(
    "task",
    [
        {f"kubeapi.ops.{CREATE}": {"namespace": "default", "body": {"metadata": {"name": "astray"}}}},
        {"kubeapi.ops.k8s_info": {"kind": "Namespace"}, "delegate_to": "localhost"},
        {"debug": {"msg": "{{ lookup('kubeapi.ops.secret', 'db', default='new') }}"}},
        {"raw": "true", "vars": {"ansible_connection": "kubeapi.ops.pod"}},
    ],
    ids=["module", "delegated", "lookup", "pod"],
)
def test_a_misspelt_variable_sends_no_request_to_the_cluster_that_is_left(ansible, faulty, task):
    result = ansible.on(faulty).task({**task, "vars": {**task.get("vars", {}), "kubeapi_conection": {"context": "a"}}})
    assert "kubeapi_conection looks like a misspelling of kubeapi_connection" in result["msg"]
    assert result["failed"] and not faulty.seen


def test_the_misspelt_variable_of_a_pod_that_is_delegated_to_is_refused(playbook, faulty):
    pods = {"ansible_connection": "kubeapi.ops.pod", "kubeapi_connection": faulty.connection}
    tasks = [
        {"add_host": {"name": "right", **pods}},
        {"add_host": {"name": "wrong", **pods, "kubeapi_connetcion": {}}},
        {"raw": "true", "delegate_to": "{{ item }}", "loop": ["right", "wrong"], "ignore_unreachable": True},
    ]
    assert "kubeapi_connetcion looks like" in playbook([{"tasks": tasks}]).output
    assert [request.path.rpartition("/")[2] for request in faulty.seen] == ["right"]


def test_the_variable_may_be_made_from_one_with_a_near_name(ansible, cluster):
    variables = {"kubeapi_conections": cluster.connection, "kubeapi_connection": "{{ kubeapi_conections }}"}
    assert whoami(ansible, vars=variables) == "admin"
    assert ansible.run("ansible.builtin.debug", {"msg": "{{ query('kubeapi.ops.objects', 'ns') }}"}, vars=variables)


def test_the_usual_variables_are_enough(each_way, cluster):
    environment = {
        "K8S_AUTH_HOST": cluster.url.removeprefix("https://") + "/",
        "K8S_AUTH_API_KEY": cluster.token + "\n",
        "K8S_AUTH_SSL_CA_CERT": cluster.ca_file,
        "K8S_AUTH_IMPERSONATE_USER": "ann",
    }
    assert whoami(each_way, environment=environment) == "ann"


def test_with_no_source_kube_api_is_required(ansible):
    assert "kube_api is required" in refusal(ansible)


def test_a_token_may_end_in_a_newline_but_not_hold_one(ansible, cluster):
    assert whoami(ansible, {**cluster.connection, "token": cluster.token + "\r\n"}) == "admin"
    result = ansible.fail(WHOAMI, {"token": f"{cluster.token}\nmore"})
    assert "token is not a bearer token" in result["msg"]
    assert cluster.token not in json.dumps(result) + result.output


def test_the_kubeconfig_at_home_serves_with_no_options_but_never_a_named_server(each_way, cluster, tmp_path):
    write(tmp_path / ".kube/config", kubeconfig(cluster))
    environment = {"HOME": str(tmp_path)}
    assert whoami(each_way, environment=environment) == "admin"
    named = {"kube_api": cluster.url, "ca_file": cluster.ca_file}
    assert each_way.on(None).fail(WHOAMI, named, environment=environment)["status_code"] in (401, 403)


def test_several_files_merge_and_each_has_its_own_folder(each_way, cluster, namespace, tmp_path):
    first = kubeconfig(cluster, {"tokenFile": "secrets/token"}, namespace=namespace)
    second = kubeconfig(cluster, {"token": "loses"}, {"certificate-authority": "ca.crt"}, namespace="loses")
    write(tmp_path / "a/secrets/token", cluster.token + "\n")
    write(tmp_path / "b/ca.crt", Path(cluster.ca_file).read_text())
    paths = [
        write(tmp_path / "a/config", {**first, "clusters": []}),
        str(tmp_path / "absent"),
        write(tmp_path / "b/config", {**second, "current-context": "loses"}),
    ]
    each_way.on(None).run(CREATE, {"metadata": {"name": "a"}}, environment={"KUBECONFIG": ":".join(paths)})
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/a")
    assert whoami(each_way, {"kubeconfig": paths[::2]}) == "admin"


def certificate_data(cluster):
    user = {"client-certificate-data": data_of(cluster.client_cert), "client-key-data": data_of(cluster.client_key)}
    return user, {"certificate-authority": None, "certificate-authority-data": data_of(cluster.ca_file)}


def certificate_files(cluster):
    return {"client-certificate": cluster.client_cert, "client-key": cluster.client_key}, {"server": cluster.url + "/"}


def unverified(cluster):
    return None, {"certificate-authority": None, "insecure-skip-tls-verify": True}


def impersonating(cluster):
    other = {"as": "zoë", "as-uid": "7", "as-groups": ["a, b", "团队"], "as-user-extra": {"example.org/x": ["1", "2"]}}
    return {"token": cluster.token, **other}, None


@pytest.mark.parametrize("fields", [certificate_data, certificate_files, unverified, impersonating])
def test_a_kubeconfig_makes_us_who_it_makes_kubectl(fields, ansible, cluster, tmp_path):
    path = write(tmp_path / "config", kubeconfig(cluster, *fields(cluster)))
    result = ansible.on(None).run(WHOAMI, {"kubeconfig": path})
    assert user_of(result) == kubectl_user(cluster, path)
    assert "InsecureRequestWarning" not in result.output


def test_a_kubeconfig_may_be_a_dict_or_text(each_way, cluster):
    config = kubeconfig(cluster, *certificate_data(cluster))
    assert whoami(each_way, {"kubeconfig": config}) == "admin"
    assert whoami(each_way, {"kubeconfig": cluster.kubectl("config", "view", "--raw")}) == "admin"


def test_an_oidc_provider_lends_its_stored_token(ansible, cluster):
    user = {"auth-provider": {"name": "oidc", "config": {"id-token": cluster.token}}}
    assert whoami(ansible, {"kubeconfig": kubeconfig(cluster, user)}) == "admin"


def test_a_vaulted_kubeconfig_works_both_ways(playbook, command, cluster, other_python, tmp_path):
    write(tmp_path / "clusters/main", kubeconfig(cluster, server={"certificate-authority": "ca.crt"}))
    shutil.copy(cluster.ca_file, tmp_path / "clusters")
    password = "--vault-password-file", write(tmp_path / "password", "open sesame")
    assert command("ansible-vault", "encrypt", "clusters/main", *password).rc == 0
    task = {f"kubeapi.ops.{WHOAMI}": {"kubeconfig": "clusters/main"}}
    shipped = {**task, "vars": {"ansible_python_interpreter": other_python}}
    run = playbook([{"tasks": [task, shipped]}], *password, "-vvvv")
    assert run.rc == 0, run.output
    assert [user_of(result)["username"] for result in run.results] == ["admin", "admin"]
    assert cluster.token not in run.output


def test_an_unknown_context_lists_the_known_ones(ansible, cluster):
    message = refusal(ansible, {"kubeconfig": kubeconfig(cluster), "context": "mian"})
    assert "'mian' does not exist" in message and "are main" in message


def test_impersonation_takes_several_groups(each_way):
    user = user_of(each_way.run(WHOAMI, {"impersonate_user": "zoë", "impersonate_groups": ["a, b", "团队"]}))
    assert user == {"username": "zoë", "groups": ["a, b", "团队", "system:authenticated"]}


def test_a_client_certificate_may_be_files_or_text_and_leaves_no_key_on_disk(each_way, cluster, tmp_path):
    chain, key = Authority(cluster.folder).client(tmp_path / "ann", "ann")
    options = {"kube_api": cluster.url, "ca_file": Path(cluster.ca_file).read_text()}
    assert whoami(each_way, {**options, "client_cert": chain, "client_key": key}) == "ann"
    inline = {**options, "client_cert": chain.read_text(), "client_key": key.read_text()}
    line = key.read_bytes().splitlines()[1]
    key.unlink()
    assert whoami(each_way, inline, environment={"TMPDIR": str(tmp_path)}) == "ann"
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and line in path.read_bytes()]


@pytest.fixture
def pod(cluster, namespace, tmp_path):
    """The environment of a pod, whose token is one that the server issued."""
    write(tmp_path / "token", cluster.kubectl("create", "token", "default", "-n", namespace))
    write(tmp_path / "namespace", namespace)
    shutil.copy(cluster.ca_file, tmp_path / "ca.crt")
    return {
        "KUBERNETES_SERVICE_HOST": "127.0.0.1",
        "KUBERNETES_SERVICE_PORT": str(cluster.port),
        "KUBE_SERVICE_ACCOUNT_DIR": str(tmp_path),
    }


def test_a_pod_uses_its_service_account_and_namespace(each_way, cluster, namespace, pod, tmp_path):
    assert whoami(each_way, environment=pod) == f"system:serviceaccount:{namespace}:default"
    write(tmp_path / "token", cluster.token)
    each_way.on(None).run(CREATE, {"metadata": {"name": "a"}}, environment=pod)
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/a")


def test_in_a_pod_a_context_without_a_namespace_has_the_pods(ansible, cluster, namespace, pod, tmp_path):
    environment = {**pod, "KUBECONFIG": write(tmp_path / "config", kubeconfig(cluster))}
    assert whoami(ansible, environment=environment) == "admin"
    definition = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": namespace}}
    path = f"/api/v1/namespaces/{namespace}/configmaps/{namespace}"
    ansible.on(None).run("k8s_apply", {"definition": definition}, environment=environment)
    assert cluster.get(path)
    result = ansible.on(None).run("k8s_apply", {"definition": definition, "state": "absent"}, environment=environment)
    assert cluster.get(path)
    assert "set namespace" in result["warnings"][0]
    refused = ansible.on(None).fail(CREATE.replace("create", "delete"), {"name": namespace}, environment=environment)
    assert "namespace is required" in refused["msg"]


def test_in_a_pod_a_context_without_a_cluster_has_the_pods(ansible, cluster, namespace, pod, tmp_path):
    config = {"current-context": "here", "contexts": [{"name": "here", "context": {"namespace": "other"}}]}
    environment = {**pod, "KUBECONFIG": write(tmp_path / "config", config)}
    assert whoami(ansible, environment=environment) == f"system:serviceaccount:{namespace}:default"


def test_a_rotated_token_is_picked_up_within_a_task(ansible, cluster, pod, tmp_path):
    names = list(cluster.users)[:2]
    rotate = f"{{{{ lookup('pipe', 'echo ' ~ item ~ ' > {tmp_path}/token; echo 30') }}}}"
    tokens = [cluster.users[name] for name in names]
    result = ansible.on(None).run(WHOAMI, {"request_timeout": rotate}, environment=pod, loop=tokens)
    assert [user_of(item)["username"] for item in result["results"]] == names


@pytest.mark.parametrize("source", ["variable", "environment"])
def test_credentials_that_came_with_a_server_follow_only_its_ca_to_another_address(ansible, cluster, faulty, source):
    environment = {"KUBE_API": cluster.url, "KUBE_TOKEN": cluster.token, "KUBE_CA_FILE": cluster.ca_file}
    driver, keywords = (ansible, {}) if source == "variable" else (ansible.on(None), {"environment": environment})
    stranger = {"kube_api": faulty.url, "validate_certs": False}
    assert "no credentials were sent" in driver.fail(WHOAMI, stranger, **keywords)["msg"]
    assert not any("Authorization" in request.headers for request in faulty.seen)
    for options in ({"kube_api": faulty.url}, {**stranger, "kube_api": f"{cluster.url}/"}):
        assert user_of(driver.run(WHOAMI, options, **keywords))["username"] == "admin"


def test_the_tasks_identity_or_cluster_is_not_mixed_with_the_variables(ansible, cluster):
    def user(variable, options):
        return user_of(ansible.on(variable).run(WHOAMI, options))["username"]

    certified = {**cluster.connection, "client_cert": cluster.client_cert, "client_key": cluster.client_key}
    assert user(certified, {"token": cluster.users["user-0"]}) == "user-0"
    assert user(certified, {"kubeconfig": kubeconfig(cluster, {"token": cluster.users["user-1"]})}) == "user-1"
