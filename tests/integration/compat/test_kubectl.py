"""The connection kubectl on the real node. The peer runs kubectl, and our side has none on its PATH."""

from pathlib import Path

import pytest
import yaml

slow = pytest.mark.slow


@pytest.fixture
def host(pods):
    def variables(**given):
        given = {"namespace": pods["two"].namespace, "pod": "two", "kubeconfig": "{{ kubeconfig }}", **given}
        own = {f"ansible_kubectl_{name}": value for name, value in given.items() if value is not None}
        return {
            "ansible_connection": "kubernetes.core.kubectl",
            "ansible_python_interpreter": "/usr/bin/python3",
            **own,
        }

    return variables


def who(both, variables):
    # kubectl tells on stderr which container it chose.
    return both.run("ansible.builtin.raw", "cat /tmp/who", vars=variables, ignore=["stderr", "stderr_lines"]).ours[
        "stdout"
    ]


@pytest.mark.peer
def test_the_container_is_chosen_as_kubectl_does(both_on_node, host):
    assert who(both_on_node, host()) == "I am b\n"
    assert who(both_on_node, host(pod="plain")) == "I am a\n"
    assert who(both_on_node, host(container="a") | {"ansible_connection": "kubectl"}) == "I am a\n"
    assert who(both_on_node, host(pod=None) | {"ansible_host": "plain"}) == "I am a\n"


@slow
def test_each_way_to_name_the_cluster(both_on_node, host, node, pods):
    config = yaml.safe_load(Path(node.kubeconfig).read_text())
    namespace = pods["two"].namespace
    for given in [
        {"config": config, "context": config["current-context"]},
        {"host": node.url, "token": node.token, "ca_cert": node.ca_file},
        {"server": node.url, "api_key": node.token, "ca_cert": node.ca_file},
        {"host": node.url, "cert_file": node.client_cert, "key_file": node.client_key, "ssl_ca_cert": node.ca_file},
        {"host": node.url, "client_cert": node.client_cert, "client_key": node.client_key, "ca_cert": node.ca_file},
        {"local_env_vars": {"KUBECONFIG": str(node.kubeconfig)}},
        {"namespace": "none", "extra_args": f"--kubeconfig={node.kubeconfig} -n {namespace} --request-timeout 1m -v0"},
    ]:
        assert who(both_on_node, host(kubeconfig=None, **given)) == "I am b\n", given


@slow
def test_the_certificate_is_checked_unless_a_variable_says_no(both_on_node, host, node):
    def attempt(**given):
        variables = host(kubeconfig=None, host=node.url, token=node.token, **given)
        return both_on_node.ours.attempt("ansible.builtin.raw", "true", vars=variables, ignore_unreachable=True)

    assert "certificate" in attempt()["msg"]
    assert attempt(verify_ssl=False)["rc"] == attempt(validate_certs="no")["rc"] == 0


@slow
def test_a_module_runs_and_files_travel(both_on_node, host, tmp_path):
    variables = host(pod="gnu") | {"ansible_remote_tmp": "/tmp"}
    for side in both_on_node.sides:
        side.run("ansible.builtin.copy", {"content": "héllo", "dest": "/tmp/sent-{{ ns }}"}, vars=variables)
        args = {"src": "/tmp/sent-{{ ns }}", "dest": tmp_path / side.name, "flat": True}
        side.run("ansible.builtin.fetch", args, vars=variables)
        assert (tmp_path / side.name).read_text() == "héllo"


@slow
def test_the_environment_names_the_container(playbook, overlay, node, pods):
    given = {"KUBECONFIG": node.kubeconfig, "NAMESPACE": pods["two"].namespace, "POD": "two", "CONTAINER": "a"}
    play = {"hosts": "localhost", "gather_facts": False, "vars": {"ansible_connection": "kubernetes.core.kubectl"}}
    env = {**overlay, **{f"K8S_AUTH_{name}": str(value) for name, value in given.items()}}
    assert playbook([{**play, "tasks": [{"raw": "cat /tmp/who"}]}], env=env).result["stdout"] == "I am a\n"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"extra_args": "--tty"}, "holds --tty"),
        ({"extra_args": "--as nobody"}, '"nobody"'),
        ({"pod": "none"}, "not found"),
    ],
    ids=str,
)
def test_what_cannot_work_is_explained(both_on_node, host, given, said):
    assert (
        said
        in both_on_node.ours.attempt("ansible.builtin.raw", "true", vars=host(**given), ignore_unreachable=True)["msg"]
    )
