"""Where charts and values come from: folders, archives, repositories, URLs and registries."""

import json
import shutil
import tarfile

import pytest

from sandbox.registry import Registry
from sandbox.versions import HELM_4
from tests.support.chart_repository import Repository
from tests.support.connecting import script
from tests.support.objects import config_map

slow = pytest.mark.slow


@pytest.fixture
def repository(site):
    with Repository(site) as running:
        yield running


@pytest.fixture(scope="module")
def registry():
    with Registry() as running:
        yield running


def test_a_range_is_resolved_in_the_repository(site, repository):
    repository.publish("random", "1.0.0", "1.1.0-rc.1", "2.0.0")
    shutil.rmtree(site.charts / "random")
    args = {"repo_url": repository.url, "version": ">=1.0.0 <2.0.0", **repository.login}
    assert site.converges("random", **args)["release"]["chart_version"] == "1.0.0"
    faults = {"401": {"repo_password": "wrong-Pa55"}, "9.9": {"version": "9.9"}, "certificate": {"repo_ca_file": None}}
    for said, fault in faults.items():
        message = site.fail("random", **{**args, **fault})["msg"]
        assert said in message and "Pa55" not in message
    site.rests("random", **{**args, "repo_ca_file": None}, repo_validate_certs=False)


@slow
def test_an_archive_is_the_same_chart_by_its_url_and_by_its_path(site, repository, each_way):
    site.driver = each_way
    repository.publish("random", "1.0.0")
    site.run(f"{repository.url}/random-1.0.0.tgz", **repository.login)
    repository.publish("random", "1.0.0")
    site.rests(str(repository.folder / "random-1.0.0.tgz"))
    assert "answered 404" in site.fail(f"{repository.url}/none.tgz", **repository.login)["msg"]


@slow
@pytest.mark.both_helms
def test_a_repository_that_helm_has_recorded_is_used(site, repository):
    repository.publish("plain", "1.0.0")
    repository.record("mine")
    repository.publish("plain", "1.1.0")
    home = {"environment": {"HOME": str(site.folder)}}
    assert site.run("mine/plain", version="^1", keywords=home)["release"]["chart_version"] == "1.1.0"
    site.rests(f"{repository.url}/plain-1.1.0.tgz", keywords=home)
    assert "helm repo add" in site.fail("yours/plain", keywords=home)["msg"]


@slow
@pytest.mark.both_helms
def test_a_registry_takes_a_login_that_is_not_stored(site, registry, each_way):
    site.driver, base = each_way, f"oci://{registry.host}/{site.namespace}"
    site.cli("package", "plain", "--version=1.0.0+build")
    login = [f"--username={registry.username}", f"--password={registry.password}", f"--ca-file={registry.ca_file}"]
    site.cli("push", "plain-1.0.0+build.tgz", base, *login)
    home = {"keywords": {"environment": {"HOME": str(site.folder / "home")}}, "repo_ca_file": registry.ca_file}
    args = {"repo_username": registry.username, "repo_password": registry.password, **home}
    assert site.converges(f"{base}/plain", version="1.0.0+build", **args)["release"]["chart_version"] == "1.0.0+build"
    site.rests(f"{base}/plain", version="~1", **args)
    shutil.rmtree(site.charts / "plain")
    site.rests("plain", repo_url=base, **args)
    assert "credential" in site.fail(f"{base}/plain", **home)["msg"]
    assert not [path for path in (site.folder / "home").rglob("*") if path.is_file()]


@slow
@pytest.mark.both_helms
def test_a_registry_without_tls_must_be_asked_for(site):
    with Registry(secure=False) as registry:
        site.cli("package", "plain")
        site.cli("push", "plain-0.1.0.tgz", f"oci://{registry.host}", "--plain-http")
        if site.version == HELM_4:  # Helm 3 does without TLS on loopback by itself.
            assert "repo_plain_http" in site.fail(f"oci://{registry.host}/plain")["msg"]
        assert site.run(f"oci://{registry.host}/plain", repo_plain_http=True)["changed"]


@slow
def test_dependencies_are_fetched_at_their_locked_versions_and_the_folder_stays(site, repository, each_way):
    site.driver = each_way
    repository.publish("random", "1.0.0")
    dependency = {"name": "random", "version": "^1", "repository": repository.url}
    linked = {"name": "revision", "version": "0.1.0", "repository": "file://../revision"}
    site.write(
        "top/Chart.yaml", {"apiVersion": "v2", "name": "top", "version": "1.0.0", "dependencies": [dependency, linked]}
    )
    repository.record("mine")
    site.cli("dependency", "update", "top")
    shutil.rmtree(site.charts / "top/charts")
    repository.publish("random", "1.1.0")
    repository.server.seen.clear()
    assert "dependency_update" in site.fail("top")["msg"]
    args = {"dependency_update": True, "repo_url": repository.url, **repository.login}
    site.converges("top", **args)
    assert site.get("secrets") and site.get("configmaps") and not (site.charts / "top/charts").exists()
    assert {request.path for request in repository.server.seen} == {"/index.yaml", "/random-1.0.0.tgz"}
    repository.server.seen.clear()
    trusting = {"environment": {"SSL_CERT_FILE": repository.login["repo_ca_file"]}}
    assert "401" in site.fail("top", **{**args, "repo_url": "https://127.0.0.1:1"}, keywords=trusting)["msg"]
    assert [request.headers["Authorization"] for request in repository.server.seen] == [None]


@slow
def test_a_role_finds_its_chart_and_its_vaulted_values(site4, playbook, command, tmp_path):
    files = tmp_path / "roles/shop/files"
    shutil.copytree(site4.charts / "plain", files / "plain")
    (files / "secret.yaml").write_text("password: Pa55-word\n")
    (tmp_path / "key").write_text("key")
    vault = f"--vault-password-file={tmp_path / 'key'}"
    assert command("ansible-vault", "encrypt", vault, files / "secret.yaml").rc == 0
    task = {"kubeapi.ops.helm_release": {**site4.args(), "chart": "plain", "values_files": "secret.yaml"}}
    (files.parent / "tasks").mkdir()
    (files.parent / "tasks/main.yml").write_text(json.dumps([task]))
    run = playbook([{"roles": ["shop"]}], vault, "-vvvv", "--diff", env={"KUBECONFIG": site4.cluster.kubeconfig})
    assert run.rc == 0 and "Pa55-word" not in run.output
    assert site4.data("secrets") == {"password": "Pa55-word"}


@slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_values_file_from_windows_gives_the_same_release(site4, encoding):
    site4.run("plain", values={"message": "é"})
    (site4.folder / "values.yaml").write_bytes("# saved\r\nmessage: é\r\n".encode(encoding))
    site4.rests("plain", values_files=[str(site4.folder / "values.yaml")])


@slow
def test_bad_input_is_named(site4, tmp_path):
    with tarfile.open(tmp_path / "empty.tgz", "w:gz"):
        pass
    (site4.charts / "revision/loop").symlink_to(site4.charts / "revision")
    cases = {
        "no folder or archive 'missing'": {"chart": "missing"},
        "no Chart.yaml": {"chart": str(tmp_path / "empty.tgz")},
        "no chart's archive": {"chart": site4.write("text.tgz", "text")},
        "a link to a folder that holds it": {"chart": "revision"},
        "must be a mapping of values": {"chart": "plain", "values_files": [site4.write("list.yaml", "- a")]},
        "bad.yaml": {"chart": "plain", "values_files": [site4.write("bad.yaml", "a: [Pa55-word")]},
        "there is no file 'none.yaml'": {"chart": "plain", "values_files": ["none.yaml"]},
        "no name for a release": {"chart": "plain", "name": "--debug"},
        "repo_url must start": {"chart": "plain", "repo_url": "charts.example.org"},
        "missing: chart": {},
        "put them in values": {"chart": "plain", "set_values": ["a=b"]},
        "kube_context; use context": {"chart": "plain", "kube_context": "other"},
        "no program /no/helm": {"chart": "plain", "helm_binary": "/no/helm"},
        "is Helm v3.12.1: install 3.19": {"chart": "plain", "helm_binary": script(tmp_path / "old", "echo v3.12.1+g1")},
        "templates/0.yaml": {"chart": site4.chart("broken", "{{ nothing }}", config_map("a"))},
    }
    for said, args in cases.items():
        result = site4.fail(**args)
        assert said in result["msg"] and "Pa55" not in result["msg"] and not result["changed"]
    assert site4.statuses() == []
