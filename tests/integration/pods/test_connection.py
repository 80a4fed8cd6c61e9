"""The connection plugin."""

import os

import pytest

from tests.support import faults


@pytest.fixture
def inside(ansible, node, pods):
    """Runs a builtin module in a pod."""

    def attempt(module, args, pod="gnu", target=node, variables=None, **keywords):
        host = {
            "ansible_connection": "kubeapi.ops.pod",
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_remote_tmp": "~/.ansible/tmp",  # Ansible's default, which the workspace overrides
            "kubeapi_namespace": pods["gnu"].namespace,
            "kubeapi_pod": pod,
        }
        return ansible.on(target).attempt(f"ansible.builtin.{module}", args, vars=host | (variables or {}), **keywords)

    return attempt


@pytest.mark.parametrize("pipelining", [True, False])
def test_a_module_runs_in_the_pod(inside, node, faulty_for, pipelining):
    proxy = faulty_for(node)
    result = inside("command", "hostname", target=proxy, variables={"ansible_pipelining": pipelining})
    assert result.get("stdout") == "gnu", result
    assert (len(proxy.requests(path="/exec")) == 1) == pipelining


@pytest.mark.parametrize("data", [b"", os.urandom(300000)], ids=["empty", "binary"])
def test_a_file_is_put_and_fetched(inside, tmp_path, place, data):
    (tmp_path / "sent").write_bytes(data)
    assert not inside("copy", {"src": tmp_path / "sent", "dest": f"{place} 'é'"})["failed"]
    assert not inside("fetch", {"src": f"{place} 'é'", "dest": tmp_path / "back", "flat": True})["failed"]
    assert (tmp_path / "back").read_bytes() == data


def test_raw_needs_no_python_and_each_item_reaches_its_container(inside):
    result = inside("raw", "cat /tmp/who", "two", variables={"kubeapi_container": "{{ item }}"}, loop=["a", "b"])
    assert [item["stdout"] for item in result["results"]] == ["I am a\n", "I am b\n"]


def test_become_changes_the_user(inside, pods):
    pods["gnu"].sh("echo app:x:1000:1000::/tmp:/bin/sh >> /etc/passwd")
    become = {"become": True, "become_method": "su", "become_user": "app", "become_exe": "/bin/su"}
    result = inside("command", "id -u", variables={"ansible_remote_tmp": "/tmp"}, **become)
    assert result.get("stdout") == "1000", result


@pytest.mark.parametrize(("pod", "said"), [("absent", "not found"), ("two", "one of a, b"), ("done", "not running")])
def test_a_pod_that_cannot_be_entered_is_unreachable(inside, pod, said):
    result = inside("raw", "true", pod)
    assert result["unreachable"]
    assert said in result["msg"]


def test_a_dropped_stream_is_unreachable(inside, node, faulty_for):
    proxy = faulty_for(node)
    proxy.inject(faults.cut_stream(after_bytes=5000))
    result = inside("raw", "seq 100000", target=proxy)
    assert result["unreachable"]
    assert "dropped" in result["msg"]


def test_a_host_is_its_pod_and_credentials_may_be_vaulted(playbook, command, node, pod, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    (tmp_path / "config").write_text(node.kubectl("config", "view", "--flatten"))
    assert command("ansible-vault", "encrypt", "--vault-password-file=password", "config").rc == 0
    variables = {"kubeapi_connection": {"kubeconfig": "config"}, "kubeapi_namespace": pod.namespace}
    play = {"hosts": "all", "connection": "kubeapi.ops.pod", "vars": variables, "tasks": [{"raw": "hostname"}]}
    run = playbook([play], "-i", "busybox,", "--vault-password-file=password", "-vvvv")
    assert run.result.get("stdout") == "busybox\n", run.output
    assert node.token not in run.output


def test_a_kubeconfig_alone_names_the_cluster(playbook, node, pod):
    variables = {"kubeapi_namespace": pod.namespace}
    play = {"hosts": "all", "connection": "kubeapi.ops.pod", "vars": variables, "tasks": [{"raw": "hostname"}]}
    run = playbook([play], "-i", "busybox,", env={"KUBECONFIG": node.kubeconfig})
    assert run.result.get("stdout") == "busybox\n", run.output


@pytest.mark.slow
@pytest.mark.parametrize("variables", [{}, {"ansible_pipelining": False}, {"ansible_user": "deploy"}], ids=str)
def test_a_user_without_a_home_can_be_sent_files(inside, pods, place, variables):
    result = inside("copy", {"content": "x", "dest": place}, "gnu-nobody", variables=variables)
    assert not result["failed"], result["msg"]
    assert pods["gnu-nobody"].sh('cat "$1"; ls /tmp | grep ansible || :', place) == "x"
    assert inside("replace", {"path": place, "regexp": "x", "replace": "y"}, "gnu-nobody", variables=variables)[
        "changed"
    ]


def test_temporary_files_go_to_the_real_home_or_where_the_user_says(inside, pods, place):
    def ping(**variables):
        result = inside("ping", {}, variables={"ansible_pipelining": False, **variables})
        assert not result["failed"], result["msg"]

    pods["gnu"].sh("rm -rf ~/.ansible")
    ping(ansible_user="deploy")
    ping(ansible_remote_tmp=place)
    pods["gnu"].sh('test -d ~/.ansible/tmp && test -d "$1" && test ! -e "~deploy"', place)
    assert inside("ping", {}, "gnu-nobody", variables={"ansible_pipelining": False, "ansible_remote_tmp": "/no"})[
        "failed"
    ]
