"""Programs that only read a playbook, and that editors start unasked, reach no cluster and leave no trace."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from devtools.checkout import COLLECTIONS, ROOT
from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from devtools.plugin_files import plugin_files
from tests.support import CASES
from tests.support.workspace import ANSIBLE_BIN

GENERATED = CASES / "generated" / "format-1"
OVERLAY = CASES / "overlays" / "format-1"
DELETE = "kubeapi.ops.swagger_k8s_delete_core_v1_namespaced_config_map"
LOOKUPS = [
    "lookup('kubeapi.ops.secret', 'db', key='password') | b64encode",
    "lookup('kubeapi.ops.config_map', 'web').colour",
    "lookup('kubeapi.ops.objects', 'service/web').spec.clusterIP",
    "query('kubeapi.ops.compat_k8s', kind='Pod') | first",
    "lookup('kubeapi.ops.compat_kustomize', dir='.') | from_yaml_all",
]
RULES = ("args", "jinja[invalid]", "syntax-check", "load-failure", "internal-error")
CONTROLLERS = [
    pytest.param(None, id="current"),
    pytest.param(OLDEST_ANSIBLE, id="oldest", marks=pytest.mark.slow),
    pytest.param(NEWEST_ANSIBLE, id="newest", marks=pytest.mark.slow),
]


class Project:
    """A user's folder. Its kubeconfig leads to the proxy, and any program that we might start leaves a file in it."""

    def __init__(self, tmp_path, command, proxy, cluster):
        self.folder, self._command, self._proxy = tmp_path / "project", command, proxy
        (self.folder / "bin").mkdir(parents=True)
        for name in ("helm", "kubectl", "kustomize"):
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\ntouch {self.folder}/{name}-ran\n")
            (self.folder / "bin" / name).chmod(0o755)
        kubeconfig = Path(cluster.kubeconfig).read_text().replace(cluster.url, proxy.url)
        (self.folder / "kubeconfig").write_text(kubeconfig)
        (self.folder / "cluster.kubeapi.yml").write_text("---\nplugin: kubeapi.ops.cluster\n")
        (tmp_path / "overlay").mkdir()
        (tmp_path / "overlay" / "ansible_collections").symlink_to(OVERLAY)
        self._collections = os.pathsep.join(map(str, (COLLECTIONS, GENERATED, tmp_path / "overlay")))

    def play(self, name, tasks, **play):
        play = {"name": "Play", "hosts": "localhost", "gather_facts": False, **play, "tasks": tasks}
        (self.folder / name).write_text(yaml.safe_dump([play], sort_keys=False))
        return name

    def run(self, controller, program, *args):
        folder = controller.bin() if controller else ANSIBLE_BIN
        env = {
            "PATH": os.pathsep.join(map(str, (self.folder / "bin", folder, os.environ["PATH"]))),
            "KUBECONFIG": self.folder / "kubeconfig",
            "ANSIBLE_COLLECTIONS_PATH": self._collections,
            "ANSIBLE_INVENTORY": self.folder / "cluster.kubeapi.yml",
        }
        return self._command(folder / program, *args, env=env, cwd=self.folder)

    def inspect(self, controller, program, *args):
        before = self._files()
        run = self.run(controller, program, *args)
        assert self._proxy.seen == []
        assert self._files() == before
        return run

    def lint(self, controller, *files):
        """The messages of the rules that run our code."""
        run = self.inspect(controller, "ansible-lint", "--offline", "-f", "json", *files)
        assert run.stdout.startswith("[") and "Ignored exception" not in run.stderr, run.output
        return [found["description"] for found in json.loads(run.stdout) if found["check_name"].startswith(RULES)]

    def _files(self):
        return {path for path in self.folder.rglob("*") if ".ansible" not in path.parts}  # That is lint's own cache.


@pytest.fixture
def project(tmp_path, command, faulty, cluster):
    return Project(tmp_path, command, faulty, cluster)


def example_of(file, collection):
    """The first task of the module's examples, for the cluster of KUBECONFIG."""
    name = f"{collection}.{file.stem}"
    (text,) = (node.value.value for node in ast.parse(file.read_text()).body if "EXAMPLES" in ast.unparse(node)[:8])
    tasks = [inner for task in yaml.safe_load(text) for inner in (task, *task.get("block", ()))]
    arguments = next(task[name] for task in tasks if name in task) or {}
    return {name: {key: value for key, value in arguments.items() if key not in ("kube_api", "token", "ca_file")}}


def examples(everything):
    ours = [example_of(ROOT / file, "kubeapi.ops") for file in plugin_files("modules", everything)]
    theirs = sorted(GENERATED.glob("ansible_collections/frozen/urns/plugins/modules/*.py"))
    return [*ours, *(example_of(file, "frozen.urns") for file in theirs)]


def misspelt(task):
    return {name: {**arguments, "wiat_timeuot": 5} for name, arguments in task.items()}


@pytest.mark.parametrize("controller", CONTROLLERS)
@pytest.mark.parametrize("step", [1, -1], ids=["forwards", "backwards"])
def test_lint_deletes_nothing_and_reports_what_is_wrong(project, cluster, namespace, controller, step):
    """Which task comes first decides which of our files are imported while lint has replaced AnsibleModule."""
    path = f"/api/v1/namespaces/{namespace}/configmaps"
    cluster.post(path, {"metadata": {"name": "precious"}})
    target = {"namespace": namespace, "name": "precious"}
    tasks = [
        {DELETE: target, "when": False},
        {"frozen.urns.swagger_k8s_delete_frozen_example_org_v1_namespaced_urn": target},
        {"kubernetes.core.k8s": {**target, "kind": "ConfigMap", "state": "absent"}},
        {"kubeapi.ops.k8s_export": {"namespace": namespace, "dest": "backup"}},
        {"kubeapi.ops.k8s_apply": {"src": "shop.yaml", "state": "gone"}},
        {DELETE: {**target, "propagation_policy": "Sideways"}},
        {"kubeapi.ops.helm_release": {**target, "state": "absent"}},
    ]
    found = project.lint(controller, project.play("site.yml", tasks[::step]))
    assert sorted(message.partition(" must be one of")[0] for message in found) == [
        "value of propagation_policy",
        "value of state",
    ]
    assert cluster.get(f"{path}/precious")


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_lint_takes_what_it_cannot_evaluate_and_runs_no_lookup(project, controller):
    tasks = [
        {"kubeapi.ops.k8s_apply": {"src": "{{ files }}", "state": "{{ state }}", "ready_when": "{{ rules }}"}},
        {"kubeapi.ops.k8s_scale": {"kind": "Deployment", "name": "{{ a }}/{{ b }}", "replicas": "{{ count }}"}},
        {"kubeapi.ops.k8s_scale": "{{ arguments }}"},
        {"kubernetes.core.k8s": {"definition": "{{ objects }}", "wait_condition": {"status": "{{ status }}"}}},
        # Lint leaves out a template that calls a lookup itself, but follows a variable.
        *(
            {"ansible.builtin.debug": {"msg": "{{ found }}"}, "vars": {"found": f"{{{{ {call} }}}}"}}
            for call in LOOKUPS
        ),
    ]
    assert project.lint(controller, project.play("site.yml", tasks)) == []


@pytest.mark.slow
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_lint_checks_the_options_of_every_module(project, controller):
    tasks = examples(everything=controller is None)
    found = project.lint(
        controller, project.play("right.yml", tasks), project.play("wrong.yml", [*map(misspelt, tasks)])
    )
    assert [one for one in found if "wiat_timeuot" not in one] == []
    assert len(found) == len(tasks)


@pytest.mark.parametrize("controller", CONTROLLERS)
def test_ansibles_own_ways_to_read_a_playbook_reach_no_cluster(project, faulty, controller):
    nodes = "{{ ['localhost'] + query('kubeapi.ops.objects', 'nodes') | map(attribute='metadata.name') | list }}"
    tasks = [{"name": "Delete it", DELETE: {"name": "precious"}}, *examples(everything=False)]
    file = project.play("site.yml", tasks, hosts=nodes)
    assert project.inspect(controller, "ansible-playbook", "--syntax-check", file).rc == 0
    assert "Delete it" in project.inspect(controller, "ansible-playbook", "--list-tasks", "--list-tags", file).stdout
    modules = [name for task in tasks[1:] for name in task]
    for kind, names in {
        "module": modules,
        "lookup": ["kubeapi.ops.secret"],
        "inventory": ["kubeapi.ops.cluster"],
    }.items():
        assert set(json.loads(project.inspect(controller, "ansible-doc", "-t", kind, "-j", *names).stdout)) == set(
            names
        )

    assert project.run(controller, "ansible-playbook", "--list-hosts", file).rc == 0
    assert len(faulty.requests("GET", "/nodes")) == 2  # The inventory and the lookup: the proxy does count.


@pytest.mark.parametrize(
    ("call", "internal"),
    [
        ("importlib.import_module(name).main()", {"_ansible_module_name": "delete"}),
        ("runpy.run_module(name, run_name='__main__')", {}),
    ],
    ids=["imported", "not-by-ansible"],
)
def test_a_caller_that_stops_nothing_only_has_the_options_checked(faulty, call, internal):
    name = f"ansible_collections.kubeapi.ops.plugins.modules.{DELETE.rpartition('.')[2]}"

    def output(**arguments):
        arguments = {**faulty.connection, "namespace": "default", "name": "precious", **internal, **arguments}
        return subprocess.run(
            [sys.executable, "-c", f"import importlib, runpy; name = {name!r}; {call}"],
            input=json.dumps({"ANSIBLE_MODULE_ARGS": arguments}, default=str),
            env={"PYTHONPATH": str(COLLECTIONS), "LC_ALL": "C.UTF-8"},
            capture_output=True,
            text=True,
        )

    assert output().returncode == 0
    assert "did you mean namespace?" in output(namespcae="shop").stdout
    assert faulty.seen == []
