"""The examples of Helm's modules. Where they presuppose a release, the program helm has made it."""

import subprocess

import pytest

from sandbox.programs import program
from sandbox.versions import HELM_4
from tests.integration.docs.examples import runs

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture
def play(project):
    path = f"{program('helm', HELM_4).parent}:{project.environment()['PATH']}"
    return lambda text: project.play(text, env={"PATH": path})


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
