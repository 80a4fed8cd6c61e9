"""A change set names all that its task writes. No result shows it whole, so the modules run in this process."""

import os
from importlib import import_module

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._task.arguments import validate
from ansible_collections.kubeapi.ops.plugins.module_utils._task.execute import execute
from ansible_collections.kubeapi.ops.plugins.module_utils._task.files import Files
from ansible_collections.kubeapi.ops.plugins.module_utils._task.task import Task
from sandbox.programs import program
from sandbox.versions import HELM_4
from tests.support import CASES, faults
from tests.support.objects import apps, config_map, core, definition, deployment

HELM = {"name": "shop", "chart": str(CASES / "charts/hooks")}
FIRST_REVISION = "secrets", "sh.helm.release.v1.shop.v1"
# Each is a module, and its options in tasks that follow each other.
STORIES = {
    "create": ("swagger_k8s_create_core_v1_namespaced_config_map", {"metadata": {"name": "new"}}),
    "patch": ("swagger_k8s_patch_core_v1_namespaced_config_map", {"name": "old", "data": {"a": "2"}}),
    "delete": ("swagger_k8s_delete_core_v1_namespaced_config_map", {"name": "old"}),
    "selected": ("k8s_request", {"verb": "patch", "kind": "cm", "label_selector": "a", "body": {"data": {"b": "1"}}}),
    "prune": (
        "k8s_apply",
        {"definition": [config_map("one", a="1"), config_map("two")], "prune": "set"},
        {"definition": [config_map("one", a="2"), deployment("api")], "prune": "set"},
        {"definition": [config_map("one"), deployment("api")], "prune": "set", "state": "absent"},
    ),
    "config": (
        "k8s_config",
        *({"kind": "Secret", "name": "login", "literals": {"a": a}, "append_hash": True} for a in "12"),
    ),
    "scale": ("k8s_scale", {"kind": "Deployment", "name": "web", "replicas": 3}),
    "rollout": ("k8s_rollout", {"name": "web", "action": "restart"}),
    "lock": ("k8s_lock", {"name": "turn", "holder": "me"}, {"name": "turn", "holder": "me", "state": "released"}),
    "compat": (
        "compat_k8s",
        {"resource_definition": [config_map("new"), config_map("old", a="2")]},
        {"kind": "ConfigMap", "name": "old", "state": "absent"},
    ),
    "compat scale": ("compat_k8s_scale", {"kind": "Deployment", "name": "web", "replicas": 3, "wait": False}),
    "helm": ("helm_release", HELM, {**HELM, "values": {"message": "bye"}}, {"name": "shop", "state": "absent"}),
}


@pytest.fixture
def run(quiet_cluster):
    cluster, namespace = quiet_cluster, quiet_cluster.new_namespace()
    cluster.post(core(namespace, "configmaps"), config_map("old", labels={"a": "b"}, a="1"))
    cluster.post(apps(namespace, "deployments"), deployment())

    def run(name, args, check=False, forgets_check_mode=False):
        """Gives the task, and the writes that the server accepted."""
        module = import_module(f"ansible_collections.kubeapi.ops.plugins.modules.{name}").MODULE
        helm = {"helm_binary": str(program("helm", HELM_4))} if name.startswith("helm") else {}
        params = validate(module, {"kubeconfig": cluster.kubeconfig, "namespace": namespace, **helm, **args})
        task = Task(params, os.environ, ".", check)
        if forgets_check_mode:
            assert task.client.gate.is_read_only
            task.check_mode = False
        with cluster.audit() as log:
            execute(module, task, module.read(params, Files(".", os.environ)))
        return task, {(one.resource, one.name) for one in log.writes if one.code < 300}

    return run


def changed(task):
    assert not task.result.get("failed"), task.result["msg"]
    every = (*task.changes, *task.changes.side_effects, *task.changes.runs)
    return {(one.request.resource.plural, one.request.name, one.action) for one in every if one.changed}


@pytest.mark.parametrize("story", STORIES)
def test_it_names_what_the_server_was_sent_and_check_mode_gives_the_same(run, story):
    module, *tasks = STORIES[story]
    for args in tasks:
        checked, written = run(module, args, check=True)
        assert not written
        real, written = run(module, args)
        named = {(resource, name) for resource, name, _action in changed(real)}
        if module == "helm_release":  # helm also sends what is as it was, and marks or deletes earlier revisions.
            same = (one.request for one in (*real.changes, *real.changes.runs) if not one.changed)
            written -= {(one.resource.plural, one.name) for one in same} | ({FIRST_REVISION} - named)
        assert written and written == named
        assert changed(checked) == changed(real)
        assert checked.result["changed"] and real.result["changed"]


@pytest.mark.parametrize("check", [True, False])
def test_it_holds_the_object_before_and_after(run, check):
    task, _written = run(*STORIES["patch"], check=check)
    (change,) = task.changes
    assert (change.before["data"], change.after["data"]) == ({"a": "1"}, {"a": "2"})


def test_a_failed_task_tells_what_it_has_written(run):
    bad = config_map("bad", **{"no key": "1"})
    task, written = run("k8s_apply", {"definition": [config_map("good"), bad]})
    assert task.result["failed"] and task.result["changed"]
    assert written == {("configmaps", change.request.name) for change in task.changes if change.changed}
    assert {change.request.name: change.action.value for change in task.changes} == {"good": "created", "bad": "failed"}


@pytest.mark.parametrize("story", STORIES)
def test_no_write_gets_out_of_check_mode_even_if_a_module_forgets(run, story):
    task, written = run(*STORIES[story][:2], check=True, forgets_check_mode=True)
    assert not written
    assert "was stopped, because check mode changes nothing" in task.result["msg"]


@pytest.mark.parametrize("module", ["swagger_k8s_create_apiextensions_v1_custom_resource_definition", "compat_k8s"])
def test_whichever_module_writes_a_crd_the_next_task_finds_its_kind(ansible, cluster, namespace, faulty, module):
    crd = definition(group := f"{namespace}.example.org")
    path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tills.{group}"
    faulty.inject(faults.not_listed_yet(cluster, path), "GET", f"/apis/{group}/v1$", times=3)
    if module == "compat_k8s":
        ansible.run(module, {"host": faulty.url, "kubeconfig": cluster.kubeconfig, "resource_definition": crd})
    else:
        ansible.on(faulty).run(module, {"body": crd})
    assert len(faulty.requests("GET", f"/apis/{group}/v1$")) > 3
    assert [one["name"] for one in cluster.get(f"/apis/{group}/v1")["resources"] if "/" not in one["name"]] == ["tills"]
