"""The lookup plugins."""

import base64
import json

import pytest

from devtools.environments import NEWEST_ANSIBLE
from tests.support.commands import Commands
from tests.support.objects import config_map, core
from tests.support.pods import Pod
from tests.support.workspace import Workspace


def shown(driver, expression):
    return driver.run("ansible.builtin.debug", {"msg": f"{{{{ [{expression}] }}}}"})["msg"][0]


def given_by(driver, expression):
    """Through a variable, and encoded, since Ansible may mask a Secret's value in a result."""
    task = {"debug": {"msg": "{{ found | to_json | b64encode }}"}, "vars": {"found": f"{{{{ {expression} }}}}"}}
    return json.loads(base64.b64decode(driver.task(task)["msg"]))


@pytest.fixture(scope="module")
def where(cluster):
    namespace = cluster.new_namespace()
    values = {"password": b"{{ 1+1 }} \n", "pin": b"0123", "list": b"[1]", "empty": b""}
    values["word"] = b"made-up-word"
    data = {key: base64.b64encode(value).decode() for key, value in values.items()}
    cluster.post(core(namespace, "secrets"), {"metadata": {"name": "db"}, "data": data})
    web = config_map("web", labels={"app": "web"}, note="é {{ 1+1 }}")
    cluster.post(core(namespace, "configmaps"), {**web, "binaryData": {"blob": "/wA="}})
    return f"namespace='{namespace}'"


def test_objects_are_read_by_name_or_by_selector(ansible, node, node_namespace):
    pod = Pod(node, node_namespace, "web", {"labels": {"test": node_namespace}}).reaches()
    Pod(node, node_namespace, "other", nodeSelector={"no": "where"})
    here = ansible.on(node)
    one = shown(here, f"lookup('kubeapi.ops.objects', 'po/web', namespace='{node_namespace}')")
    assert one["status"]["podIP"] == node.get(pod.path)["status"]["podIP"] and "managedFields" not in one["metadata"]
    found = shown(
        here, f"query('kubeapi.ops.objects', 'pods', all_namespaces=true, label_selector='test={node_namespace}')"
    )
    assert [(item["kind"], item["metadata"]["name"]) for item in found] == [("Pod", "web")]
    assert shown(here, f"lookup('kubeapi.ops.objects', 'Node', name='{node.name}').metadata.name") == node.name
    assert shown(here, "query('kubeapi.ops.objects', 'nodes', field_selector='metadata.name=absent')") == []


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ("secret', 'db', key='password'", "{{ 1+1 }} \n"),
        (
            "secret', 'db'",
            {"password": "{{ 1+1 }} \n", "pin": "0123", "list": "[1]", "empty": "", "word": "made-up-word"},
        ),
        ("secret', 'db', key='list'", "[1]"),
        ("config_map', 'web', key='note'", "é {{ 1+1 }}"),
        ("config_map', 'web', key='blob', base64=true", "/wA="),
    ],
)
def test_a_value_comes_decoded_and_stays_text(ansible, where, call, value):
    assert given_by(ansible, f"lookup('kubeapi.ops.{call}, {where})") == value


def test_a_secrets_value_is_kept_out_of_the_output_where_ansible_can_do_that(adhoc, cluster, where):
    call = f"{{{{ lookup('kubeapi.ops.secret', 'db', key='word', {where}) }}}}"
    run = adhoc(
        "ansible.builtin.debug",
        json.dumps({"msg": f"{call} {{{{ ansible_version.minor }}}}"}),
        env={"KUBECONFIG": cluster.kubeconfig},
    )
    assert ("made-up-word" in run.output) == (int(run.result["msg"].split()[-1]) < 22)


def test_connection_options_may_be_given_in_the_call(ansible, cluster, where):
    call = f"lookup('kubeapi.ops.secret', 'db', key='pin', {where}, kubeconfig='{cluster.kubeconfig}')"
    assert given_by(ansible.on(None), call) == "0123"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("secret', 'absent'", '"absent" not found'),
        ("secret', 'db', key='user'", "has no key 'user'; it has empty, list, password, pin"),
        ("secret', 'db', keys='pin'", "did you mean key?"),
        ("secret', ''", "must be a string that is not empty"),
        ("secret', 'db', token='not-a-token'", "did not accept the credentials"),
        ("config_map', 'web'", "is not text: set base64=true"),
        ("objects', 'gadgets'", "gadgets"),
        ("objects', 'cm/'", "name must not be an empty string"),
        ("objects', 'cm/web', label_selector='a=b'", "A name goes with neither"),
    ],
)
def test_what_cannot_be_read_is_named(ansible, where, call, said):
    result = ansible.fail("ansible.builtin.debug", {"msg": f"{{{{ lookup('kubeapi.ops.{call}, {where}) }}}}"})
    assert said in result["msg"]


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ("secret', 'db', key='pin', default='new'", ["0123"]),
        ("secret', 'db', key='empty', default='new'", [""]),
        ("secret', 'db', 'absent', key='user', default=''", ["", ""]),
        ("config_map', 'absent', default={'a': 1}", [{"a": 1}]),
        ("objects', 'cm/absent', default=none", [None]),
        ("objects', 'gadgets/web', default={}", [{}]),
        ("objects', 'gadgets', default=[]", []),
        ("objects', 'cm', label_selector='no=match', default='none'", ["none"]),
    ],
)
def test_a_default_stands_for_what_is_missing(ansible, where, call, value):
    assert given_by(ansible, f"query('kubeapi.ops.{call}, {where})") == value


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("secret', 'db', token='not-a-token'", "did not accept the credentials"),
        ("config_map', 'web'", "is not text"),
        ("objects', 'deploy/web', api_version='v1'", "it has Deployment in apps/v1"),
    ],
)
def test_a_default_hides_no_other_error(ansible, where, call, said):
    message = f"{{{{ lookup('kubeapi.ops.{call}, default='new', {where}) }}}}"
    assert said in ansible.fail("ansible.builtin.debug", {"msg": message})["msg"]


def test_check_mode_finds_no_objects_of_a_kind_to_come_and_invents_no_value(playbook, cluster):
    calls = ["query('kubeapi.ops.objects', 'gadgets')", "lookup('kubeapi.ops.secret', 'absent')"]
    tasks = [{"debug": {"msg": f"{{{{ {call} }}}}"}} for call in calls]
    run = playbook([{"tasks": tasks, "vars": {"kubeapi_connection": cluster.connection}}], "--check")
    assert run.results[0]["msg"] == [] and "finds no objects" in " ".join(run.output.split())
    assert run.result["failed"] and "give the lookup a default" in run.result["msg"]


@pytest.mark.slow
def test_the_newest_ansible_masks_what_a_secret_gives(cluster, where, tmp_path):
    tasks = [{"debug": {"msg": f"It is {{{{ lookup('kubeapi.ops.secret', 'db', key='word', {where}) }}}}."}}]
    commands = Commands(Workspace(tmp_path, bin=NEWEST_ANSIBLE.bin()))
    run = commands.playbook([{"tasks": tasks}], env={"KUBECONFIG": cluster.kubeconfig})
    assert "It is $REDACTED$." in run.output and "made-up-word" not in run.output, run.output
