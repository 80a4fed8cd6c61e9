"""The collection as users get it: from the tarball or from a git URL, and used outside the checkout."""

import shutil
import subprocess
import tarfile

import pytest

from devtools.checkout import ROOT, copy_sources
from sandbox.programs import program
from sandbox.versions import HELM_4
from tests.support.commands import Commands
from tests.support.objects import config_map, core, definition
from tests.support.workspace import Workspace

FOR_USERS = {"CONTRIBUTING.md", "COPYING", "README.md", "requirements.txt", "changelogs", "docs", "meta", "plugins"}
MANIFESTS = {"MANIFEST.json", "FILES.json"}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    built = Commands(Workspace(folder)).command("ansible-galaxy", "collection", "build", ROOT)
    assert built.rc == 0, built.output
    return next(folder.glob("kubeapi-ops-*.tar.gz"))


@pytest.fixture
def git_url(tmp_path):
    repository = copy_sources(tmp_path / "repository")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-verify", "--message=Everything"]):
        subprocess.run([*git, *arguments], cwd=repository, check=True, capture_output=True)
    return f"git+{repository.as_uri()}"


def test_the_tarball_holds_only_what_users_need(tarball):
    with tarfile.open(tarball) as archive:
        files = {member.name for member in archive if not member.isdir()}
    assert {name.split("/")[0] for name in files} == FOR_USERS | MANIFESTS
    plugins = {str(path.relative_to(ROOT)) for path in ROOT.glob("plugins/**/*.py")}
    assert {name for name in files if name.startswith("plugins/")} == plugins
    assert "meta/execution-environment.yml" in files


@pytest.mark.slow
@pytest.mark.parametrize("source", ["tarball", "git_url"])
def test_an_installed_collection_runs_the_demo(source, request, command, playbook, own_cluster, tmp_path):
    default_path = {"ANSIBLE_COLLECTIONS_PATH": None}
    installed = command("ansible-galaxy", "collection", "install", request.getfixturevalue(source), env=default_path)
    assert installed.rc == 0, installed.output
    folder = tmp_path / ".ansible/collections/ansible_collections/kubeapi/ops"
    assert {path.name for path in folder.iterdir()} == FOR_USERS | MANIFESTS

    cluster = own_cluster()
    connection = {"KUBE_API": cluster.url, "KUBE_TOKEN": cluster.token, "KUBE_CA_FILE": cluster.ca_file}
    run = playbook(shutil.copy(ROOT / "demo/playbook.yml", tmp_path), env={**default_path, **connection})
    assert run.rc == 0, run.output
    assert [result["changed"] for result in run.results] == [True, True, True]
    assert cluster.get("/apis/apps/v1/namespaces/default/daemonsets/collector")
    assert cluster.get("/apis/coordination.k8s.io/v1/namespaces/default/leases/build")
    assert cluster.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/kettles.example.org")


@pytest.mark.slow
def test_an_installed_tarball_runs_a_chart_the_overlay_and_a_generated_collection(
    tarball, command, playbook, cluster, namespace, tmp_path
):
    environment = {"ANSIBLE_COLLECTIONS_PATH": None, "KUBECONFIG": cluster.kubeconfig}
    assert command("ansible-galaxy", "collection", "install", tarball, env=environment).rc == 0
    crd, place = definition("installed.example.org"), {"namespace": namespace}
    chart = {
        "chart": shutil.copytree(ROOT / "demo/charts/till", tmp_path / "till"),
        "helm_binary": program("helm", HELM_4),
    }
    preparing = [
        {"kubeapi.ops.helm_release": {"name": "till", **place, **chart}},
        {"kubeapi.ops.k8s_apply": {"definition": crd, "wait": True}},
        {"kubeapi.ops.compat_overlay": {"dest": "collections"}},
        {
            "kubeapi.ops.k8s_generate": {
                "collection": "acme.shop",
                "dest": "collections",
                "groups": crd["spec"]["group"],
            }
        },
    ]
    create = "acme.shop.swagger_k8s_create_installed_example_org_v1_namespaced_till"
    using = [
        {"kubernetes.core.k8s": {"definition": config_map("switched", namespace)}},
        {create: {**place, "body": {"metadata": {"name": "front"}}}},
    ]
    for tasks in (preparing, using):
        run = playbook([{"tasks": tasks}], env=environment)
        assert run.rc == 0 and all(result["changed"] for result in run.results), run.output
    assert cluster.get(core(namespace, "configmaps", "till"))["data"] == {"greeting": "Hello"}
    assert cluster.get(core(namespace, "configmaps", "switched"))
    assert cluster.get(f"/apis/{crd['spec']['group']}/v1/namespaces/{namespace}/tills/front")
    cluster.delete(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd['metadata']['name']}")
