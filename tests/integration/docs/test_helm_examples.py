"""The examples of Helm's modules. Where they presuppose a release, the program helm has made it."""

import json
import subprocess

import pytest

from sandbox.programs import program
from sandbox.versions import HELM_4
from tests.integration.docs.examples import runs, runs_together

pytestmark = [pytest.mark.slow, pytest.mark.node]


def with_helm(project):
    return {"PATH": f"{program('helm', HELM_4).parent}:{project.environment()['PATH']}"}


@pytest.fixture
def play(project):
    return lambda text: project.play(text, env=with_helm(project))


@pytest.fixture
def helm(project, shop):
    def run(*args):
        command = [program("helm", HELM_4), "--namespace=shop", *args]
        subprocess.run(command, env=project.environment(), cwd=project.folder, check=True, capture_output=True)

    yield run
    run("uninstall", "till", "--ignore-not-found")
    shop.kubectl("delete", "--ignore-not-found", "configmap/till", "deployment/till")


@runs("docs/helm.md#helm")
def test_a_release_that_helm_made_is_upgraded_once(example, play, helm, shop):
    helm("install", "till", "charts/till")
    assert [play(example)[0]["action"] for _ in range(2)] == ["upgraded", "unchanged"]
    assert shop.get("configmap/till")["data"] == {"greeting": "Good morning", "currency": "EUR"}
    assert shop.get("deployment/till")["status"]["readyReplicas"] == 1


@runs("docs/helm.md#drift")
def test_drift_is_reported(example, play, helm, shop):
    helm("install", "till", "charts/till")
    shop.kubectl("scale", "deployment/till", "--replicas=0")
    shop.patch("configmap/till", {"data": {"greeting": "Go away"}})
    [result] = play(example)
    assert not result["changed"]
    assert [(one["kind"], one["fields"]) for one in result["drift"]] == [("ConfigMap", ["data.greeting"])]


@runs("plugins/modules/helm_release.py")
def test_a_release_comes_and_goes(example, play, helm, shop):
    assert [result["action"] for result in play(example)] == ["installed", "uninstalled"]
    assert not shop.get("secrets", "--selector=owner=helm")["items"]


@runs("plugins/modules/helm_info.py")
def test_a_release_is_read_without_helm(example, project, helm):
    helm("install", "till", "charts/till", "--set=greeting=Hi")
    assert project.play(example)[-1]["msg"] == "Revision 1 says Hi"


@runs("plugins/modules/helm_rollback.py")
def test_a_release_is_rolled_back(example, play, helm, shop):
    helm("install", "till", "charts/till")
    helm("upgrade", "till", "charts/till", "--set=greeting=Hi")
    assert play(example)[0]["release"]["revision"] == 3
    assert shop.get("configmap/till")["data"]["greeting"] == "Hello"


@runs("plugins/modules/helm_template.py")
def test_a_chart_is_applied_without_a_release(example, play, helm, shop):
    play(example)
    assert shop.get("configmap/till")["data"]["greeting"] == "Good evening"
    assert not shop.get("secrets", "--selector=owner=helm")["items"]


@runs_together("docs/stacks.md#stacks", "plugins/modules/k8s_stack.py")
def test_a_stack_comes_and_goes(example, play, helm, shop, uninstalled):
    actions = [[entry["action"] for entry in result["entries"]] for result in play(example)]
    assert actions == [["applied", "installed"], ["unchanged", "unchanged"], ["removed", "removed"]]
    assert not shop.get("secrets", "--selector=owner=helm")["items"] and not shop.pods("web")


@runs("docs/playbooks/roll-out-stack.yml")
def test_a_stack_reaches_production_only_through_staging(example, play, project, helm, shop, uninstalled):
    """Both are the one cluster here, so staging gets a namespace that cannot be made."""
    config = json.loads(shop.node.kubectl("config", "view", "--flatten", "--output=json"))
    config["contexts"] = [{**config["contexts"][0], "name": name} for name in ("staging", "production")]
    env = {"KUBECONFIG": project.write("both.json", json.dumps(config)), **with_helm(project)}
    command = "ansible-playbook", project.write("roll.yml", example), "-i", "production,staging,"
    (project.folder / "host_vars").mkdir()
    broken = project.write("host_vars/staging.yml", {"store_namespace": "Not valid"})
    run = project.command(*command, env=env)
    assert run.rc and [result.host for result in run.results] == ["staging"]
    broken.unlink()
    run = project.command(*command, env=env)
    assert [(result.host, result["changed"]) for result in run.results] == [("staging", True), ("production", False)]
    play("- kubeapi.ops.k8s_stack: {name: store, namespace: shop, state: absent}")
