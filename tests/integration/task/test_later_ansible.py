"""What ansible-core has marked for deprecation is taken out of it, as a later release will do."""

import os
import sys
from pathlib import Path

import pytest
import yaml

from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from tests.support.commands import Commands
from tests.support.objects import config_map, core
from tests.support.workspace import Workspace

SLOW = pytest.mark.slow
WITHOUT = """
import sys
from ansible.cli.playbook import main
from ansible import constants, template

del template.generate_ansible_template_vars, constants.config._base_defs["DEFAULT_MANAGED_STR"]
sys.modules.update(dict.fromkeys(["ansible.utils.unsafe_proxy", "ansible.utils.native_jinja"]))
main(["ansible-playbook", *sys.argv[1:]])
"""
NAMES = ("template_fullpath", "template_host", "template_mtime", "template_path", "template_uid", "ansible_managed")


@pytest.mark.parametrize("controller", [None, pytest.param(NEWEST_ANSIBLE, marks=SLOW)], ids=["current", "newest"])
def test_templates_lookups_and_diffs_do_without_it(controller, cluster, namespace, tmp_path):
    workspace = Workspace(tmp_path, bin=controller.bin() if controller else Path(sys.executable).parent)
    workspace.write("a.j2", config_map("a", note="{{ ansible_managed }} in {{ template_path | basename }}"))
    tasks = [
        {"kubeapi.ops.k8s_apply": {"namespace": namespace, "template": "a.j2"}, "failed_when": False},
        {"debug": {"msg": f"{{{{ lookup('kubeapi.ops.config_map', 'a', namespace='{namespace}', key='note') }}}}"}},
    ]
    play = workspace.write("play.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    run = Commands(workspace).command("python", "-c", WITHOUT, play, "--diff", env={"KUBECONFIG": cluster.kubeconfig})
    assert run.rc == 0 and "DEPRECATION" not in run.output, run.output
    assert run.result["msg"] == "Ansible managed in a.j2"


@SLOW
@pytest.mark.parametrize("controller", [OLDEST_ANSIBLE, NEWEST_ANSIBLE], ids=["oldest", "newest"])
def test_a_template_has_the_variables_that_the_module_template_gives_it(controller, cluster, namespace, tmp_path):
    workspace = Workspace(tmp_path, bin=controller.bin())
    workspace.write("ansible.cfg", "[defaults]\nansible_managed = {file} of {uid} on {host} in %Y, {{{{ 1 + 1 }}}}\n")
    source = workspace.write("a.j2", config_map("a", **{name: f"{{{{ {name} }}}}" for name in NAMES}))
    os.utime(source, (1e9, 1e9))
    tasks = [
        {"kubeapi.ops.k8s_apply": {"namespace": namespace, "template": source}},
        {"ansible.builtin.template": {"src": source, "dest": tmp_path / "a.yaml"}},
    ]
    run = Commands(workspace).playbook([{"tasks": tasks}], env={"KUBECONFIG": cluster.kubeconfig})
    assert run.rc == 0, run.output
    held = cluster.get(core(namespace, "configmaps", "a"))["data"]
    assert held == yaml.safe_load((tmp_path / "a.yaml").read_text())["data"]
    assert held["ansible_managed"].endswith("in 2001, 2")
