"""Credentials show nowhere, and a Secret's values only in the result of a task that reads it."""

import base64
import json
import sys

import pytest

from tests.support import CASES, faults
from tests.support.objects import core

SECRET = "swagger_k8s_{}_core_v1_namespaced_secret"
VALUES = ("made-up-one", "made-up-two")
SPELLINGS = [*VALUES, *(base64.b64encode(value.encode()).decode() for value in VALUES)]
INTERPRETERS = pytest.mark.parametrize("python", [sys.executable, "{{ other_python }}"], ids=["local", "shipped"])


def leaks(output):
    return [spelling for spelling in SPELLINGS if spelling in str(output)]


def body(namespace, name):
    return {"namespace": namespace, "body": str(CASES / f"{name}.yaml")}


def test_a_diff_names_the_changed_key_and_shows_no_value(ansible, cluster, namespace):
    first, second = body(namespace, "secret-stringdata-v1"), body(namespace, "secret-stringdata-v2-new-password")
    assert [ansible.run(SECRET.format("create"), first)["changed"] for _ in "12"] == [True, False]
    assert "differs in data.password;" in ansible.fail(SECRET.format("create"), second)["msg"]

    result = ansible.run(SECRET.format("replace"), second, diff=True)
    new_lines = set(result["diff"]["after"].splitlines()) - set(result["diff"]["before"].splitlines())
    assert new_lines == {"  password: '******** (new value)'"} and not leaks(result)
    assert not ansible.run(SECRET.format("replace"), second)["changed"]
    read = ansible.run(SECRET.format("read"), {"namespace": namespace, "name": "login"})
    assert base64.b64decode(read["result"]["data"]["password"]) == b"made-up-two"


@pytest.mark.parametrize("server", ["cluster", "old_cluster"])
def test_an_error_that_quotes_the_stored_secret_is_cleaned(request, ansible, server):
    cluster = request.getfixturevalue(server)
    namespace, ansible = cluster.new_namespace(), ansible.on(cluster)
    ansible.run(SECRET.format("create"), body(namespace, "secret-stringdata-v1"))

    wrong_type = ansible.fail(SECRET.format("patch"), body(namespace, "secret-bad-type-error-echoes-data"))
    assert "stringData.port" in wrong_type["msg"] and not leaks(wrong_type)
    for patch in ({"metadata": {"labels": []}}, [{"op": "add", "path": "/data", "value": ["made-up-two"]}]):
        args = {
            "namespace": namespace,
            "name": "login",
            "body": patch,
            "patch_type": None if isinstance(patch, list) else "merge",
        }
        result = ansible.fail(SECRET.format("patch"), args)
        assert result["status_code"] in (400, 422, 500) and not leaks(result)


def test_a_refusal_that_echoes_the_token_or_a_value_is_masked(each_way, faulty, namespace):
    token = faulty.connection["token"]
    faulty.inject(faults.status(400, message=f"denied: {token} sent {SPELLINGS[0]} as {SPELLINGS[2]}"), "POST")
    result = each_way.on(faulty).fail(SECRET.format("create"), body(namespace, "secret-stringdata-v1"))
    assert result["msg"].endswith("denied: ******** sent ******** as ********.")


@INTERPRETERS
def test_the_most_verbose_run_shows_no_token_key_or_value(playbook, cluster, namespace, tmp_path, other_python, python):
    cluster.kubectl(
        "apply", "-n", namespace, "-f", CASES / "secret-stringdata-v1.yaml"
    )  # with its copy in an annotation
    kubeconfig = json.loads(cluster.kubectl("config", "view", "--flatten", "--raw", "-o", "json"))
    (tmp_path / "vars.json").write_text(json.dumps({"token": cluster.token, "value": VALUES[1], "config": kubeconfig}))
    where = {"namespace": namespace, "name": "login"}
    direct = {**where, "kube_api": cluster.url, "ca_file": cluster.ca_file}
    new = {"string_data": {"password": "{{ value }}"}}
    tasks = [
        {f"kubeapi.ops.{SECRET.format('patch')}": {**direct, **new}, "environment": {"KUBE_TOKEN": "{{ token }}"}},
        {f"kubeapi.ops.{SECRET.format('replace')}": {**where, **new, "kubeconfig": "{{ config }}"}},
        {f"kubeapi.ops.{SECRET.format('create')}": {**direct, "data": "{ {{ value }} => "}, "ignore_errors": True},
        {f"kubeapi.ops.{SECRET.format('read')}": {**direct, "token": "{{ token }}"}, "no_log": True},
        {f"kubeapi.ops.{SECRET.format('delete')}": {**direct, "token": "{{ token }}"}},
    ]
    play = {"vars_files": ["vars.json"], "vars": {"ansible_python_interpreter": python}, "tasks": tasks}
    run = playbook([play], "-vvvv", "--diff", f"-eother_python={other_python}")

    assert run.rc == 0 and cluster.get(core(namespace, "secrets", "login")) is None
    assert not leaks(run.output) and cluster.token not in run.output


def test_a_failed_ad_hoc_command_does_not_show_its_token(adhoc, cluster):
    args = f"token={cluster.token} kube_api={cluster.url} ca_file={cluster.ca_file} name=absent"
    run = adhoc("swagger_k8s_read_core_v1_node", args)
    assert run.rc != 0 and "not found" in run.output and cluster.token[:12] not in run.output


def test_a_shipped_module_logs_none_of_its_arguments(shipped, namespace, tmp_path):
    (tmp_path / "syslog.py").write_text(
        "LOG_USER = LOG_INFO = 0\ndef openlog(*args): pass\n"
        f"def syslog(level, text): print(text, file=open({str(tmp_path / 'log')!r}, 'a'))\n"
    )
    (tmp_path / "sitecustomize.py").write_text(
        "import runpy, sys, types\n"
        f"sys.modules['syslog'] = types.SimpleNamespace(**runpy.run_path({str(tmp_path / 'syslog.py')!r}))"
    )
    args = {"namespace": namespace, "name": "login", "string_data": {"password": VALUES[0]}}
    shipped.run(SECRET.format("create"), args, environment={"PYTHONPATH": str(tmp_path)})
    assert (tmp_path / "log").read_text() == "Invoked\n"


def test_a_wait_shows_no_copy_of_a_secret(ansible, cluster, namespace):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"key": "sesame" * 60}}
    cluster.kubectl("apply", "-n", namespace, "-f", "-", stdin=json.dumps(secret))
    args = {"kind": "Secret", "namespace": namespace, "name": "login", "wait_timeout": 0}
    result = ansible.fail("k8s_wait", {**args, "field": "metadata.annotations", "value": "x"})
    assert "is another value" in result["msg"] and "sesame" not in str(result)


def test_a_secret_that_is_a_common_word_does_not_garble_names(apply):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"user": "postgres"}}
    invalid = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "postgres-init"}}
    assert "/postgres-init" in apply(secret, invalid, fails=True)["msg"]


def test_a_value_that_is_indented_too_far_is_masked_in_the_error(each_way, namespace):
    metadata = {"name": "login", "labels": {"app": "web", "stringData": {"password": VALUES[0]}}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
    result = each_way.fail("k8s_apply", {"namespace": namespace, "definition": secret}, diff=True)
    assert "metadata.labels.stringData must be a string" in result["msg"] and not leaks(result)


def test_a_value_under_a_misspelt_field_is_masked_where_check_mode_cannot_ask_the_server(ansible):
    args = {"namespace": "not-yet", "body": {"metadata": {"name": "login"}, "stringdata": {"password": VALUES[0]}}}
    result = ansible.run(SECRET.format("create"), {**args, "field_validation": "Warn"}, check=True, diff=True)
    assert "password: '********'" in result["diff"]["after"] and not leaks([result, result.output])


@pytest.mark.parametrize("key", ["password:made-up-1", "password=made-up-1"])
def test_a_value_that_was_typed_into_its_key_is_masked(apply, key):
    result = apply(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {key: None}}, fails=True
    )
    assert "password" in result["msg"] and "made-up-1" not in str(result)
