"""Each reach past Ansible's public interface, in a real run. Most fall back in silence, so they are asked directly."""

import hashlib
from pathlib import Path

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from tests.support.commands import Commands
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

PROBES = Path(__file__).with_name("action_plugins")
LOOPED = {
    "probe_internals": {"word": "{{ item }}"},
    "loop": ["a", "b"],
    "when": "item == 'a'",
    "timeout": 100,
    "delegate_to": "delegate",
}


@pytest.fixture(
    scope="module",
    params=[None, *(pytest.param(one, marks=pytest.mark.slow) for one in (OLDEST_ANSIBLE, NEWEST_ANSIBLE))],
    ids=["current", "oldest", "newest"],
)
def answers(request, tmp_path_factory):
    """Those of one task, which two includes lead to."""
    folder = tmp_path_factory.mktemp("run")
    workspace = Workspace(folder, bin=request.param.bin() if request.param else ANSIBLE_BIN)
    workspace.write("inventory.yml", {"all": {"hosts": {"localhost": LOCAL, "delegate": {**LOCAL, "mark": "theirs"}}}})
    workspace.write("tasks.yml", [LOOPED])
    vaulted = VaultLib([("default", VaultSecret(b"sesame"))]).encrypt("treasure")
    (folder / "vaulted").write_bytes(vaulted)
    play = {
        "module_defaults": {"group/kubeapi.ops.k8s": {"namespace": "shop"}},
        "tasks": [{"include_tasks": "tasks.yml"}] * 2,
    }
    password, environment = workspace.write("password", "sesame"), {"ANSIBLE_ACTION_PLUGINS": PROBES}
    run = Commands(workspace).playbook([play], "--vault-password-file", password, env=environment)
    assert run.rc == 0, run.output
    first, second = (result["results"][0] for result in run.results if "results" in result)
    return {**first, "second": second, "folder": str(folder)}


def test_workers_know_their_run(answers):
    assert answers["run_id"] == answers["second"]["run_id"] != hashlib.sha256(b"kubeapi.ops ").hexdigest()
    assert answers["run_pid"] == answers["parent"] and answers["pid"] != answers["second"]["pid"]


def test_a_task_knows_its_includes_and_is_one_by_either(answers):
    assert answers["chain"] == ["probe_internals", "include_tasks"]
    assert answers["identity"] == answers["second"]["identity"] and answers["route"] != answers["second"]["route"]


def test_the_timeout_is_an_alarm(answers):
    assert 0 < answers["left"] <= 100 < answers["left_then"]


def test_a_loop_shows_its_items_and_their_arguments_ahead(answers):
    assert answers["items"] == [[{"word": "a", "namespace": "shop"}, True], [{"word": "b", "namespace": "shop"}, False]]


def test_the_worker_shows_its_task_variables_and_loader(answers):
    assert (answers["action"], answers["mark"]) == ("probe_internals", "theirs")
    assert (answers["base_dir"], answers["decrypted"]) == (answers["folder"], "treasure")


def test_templates_and_conditions(answers):
    assert (answers["rendered"], answers["holds"]) == ("a\\n", [True, False])
    assert (answers["literal"], answers["as_text"]) == ("{{ item }}", "[1]")


def test_a_diff_can_be_printed(answers):
    assert "+new" in answers["diff"]


def test_a_shell_makes_its_folder_by_the_method_that_is_replaced(answers):
    assert answers["tmp"].startswith("/tmp/ansible-tmp-")


def test_only_our_modules_are_found_without_a_search(answers):
    assert answers["searches"] == [0, 1]
