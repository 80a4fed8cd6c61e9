"""Dependencies, indexes, logins and client certificates. The program is the oracle."""

import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from ansible_collections.kubeapi.ops.plugins.module_utils._system.run_folder import SharedRun, run_folder
from sandbox.registry import Registry
from tests.support.chart_repository import Repository
from tests.support.helm import NAME
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

TELLS_ITS_VERSION = '{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Chart.Name }}-{{ .Chart.Version }}"}}'


def rendered(site, chart, **args):
    home = {"environment": {"HOME": str(site.folder)}}
    result = site.run(chart, module="helm_template", keywords=home, **args)
    return sorted(obj["metadata"]["name"] for obj in result["resources"])


def depend(site, *dependencies, chart="top"):
    site.write(
        f"{chart}/Chart.yaml", {"apiVersion": "v2", "name": chart, "version": "1.0.0", "dependencies": dependencies}
    )


def as_helm_does(site, verb, chart="top"):
    """The objects that the task and helm agree on. helm works last, as it changes the folder."""
    before = {path: path.read_bytes() for path in (site.charts / chart).rglob("*") if path.is_file()}
    ours = rendered(site, chart, dependency_update=True)
    assert before == {path: path.read_bytes() for path in (site.charts / chart).rglob("*") if path.is_file()}
    site.cli("dependency", verb, chart)
    assert ours == sorted(
        obj["metadata"]["name"] for obj in yaml.safe_load_all(site.cli("template", NAME, chart)) if obj
    )
    return ours


@pytest.mark.both_helms
def test_dependencies_are_those_that_helm_gives(site):
    with Repository(site) as repository:
        repository.publish(site.chart("sub", TELLS_ITS_VERSION), "1.0.0", "2.0.0")
        repository.record("mine")
        sub = {"name": "sub", "version": "^1", "repository": "@mine"}
        site.write("old/Chart.yaml", {"apiVersion": "v1", "name": "old", "version": "1.0.0"})
        site.write("old/requirements.yaml", {"dependencies": [sub]})
        depend(site, {**sub, "alias": "a"})
        for chart in ("old", "top"):
            site.cli("dependency", "update", chart)
        shutil.rmtree(site.charts / "old/charts")
        repository.publish("sub", "1.1.0")
        assert as_helm_does(site, "build", "old") == ["sub-1.0.0"]
        assert as_helm_does(site, "build") == ["a-1.0.0"]
        depend(site, {**sub, "alias": "a", "version": "^2", "repository": repository.url}, {**sub, "alias": "b"})
        assert as_helm_does(site, "update") == ["a-2.0.0", "b-1.1.0"]
    site.chart("top/charts/kept", TELLS_ITS_VERSION)
    site.edit("top/charts/kept/Chart.yaml", "top/charts/", "")
    depend(site, {"name": site.chart("near", TELLS_ITS_VERSION), "version": "*", "repository": "file://../near"})
    assert as_helm_does(site, "update") == ["kept-0.1.0", "near-0.1.0"]


def test_a_folder_with_a_raised_version_and_a_packed_subchart_both_stay(site4, shipped):
    near = {"name": site4.chart("near", TELLS_ITS_VERSION), "version": "*", "repository": "file://../../charts/near"}
    depend(site4, near)
    site4.cli("dependency", "update", "top")
    site4.cli("package", site4.chart("packed", TELLS_ITS_VERSION), "--destination=top/charts")
    site4.driver = shipped
    site4.chart("near", version="0.2.0")
    assert rendered(site4, "top", dependency_update=True) == ["near-0.2.0"]
    depend(site4, near, {"name": "packed", "version": "0.1.0"})
    assert rendered(site4, "top", dependency_update=True) == ["near-0.2.0", "packed-0.1.0"]


def test_a_run_fetches_an_index_once_and_the_next_run_fetches_it_again(site4, playbook):
    with Repository(site4) as repository:
        repository.publish(site4.chart("one", TELLS_ITS_VERSION), "1.0.0")
        repository.publish(site4.chart("two", TELLS_ITS_VERSION), "1.0.0")
        args = {"helm_binary": site4.binary, "repo_url": repository.url, "version": "^1", **repository.login}
        hosts = {
            "add_host": {"name": "{{ item }}", "groups": "both", "ansible_connection": "local"},
            "loop": ["a", "b"],
        }
        tasks = [{"kubeapi.ops.helm_template": {"chart": chart, **args}} for chart in ("one", "two")]
        for version in ("1.1.0", "1.2.0"):
            repository.publish("one", version)
            repository.server.seen.clear()
            assert playbook([{"tasks": [hosts]}, {"hosts": "both", "tasks": tasks}]).rc == 0
            assert [one.path for one in repository.server.seen] == [
                "/index.yaml",
                f"/one-{version}.tgz",
                "/two-1.0.0.tgz",
            ]


def test_another_machine_has_a_folder_of_its_own_until_the_run_ends(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stand_in:
        run = SharedRun(str(tmp_path), str(tmp_path / "only-on-the-controller"), stand_in.pid)
        folder = Path(run_folder(run))
        (folder / "index").write_text("entries: {}")
        assert run_folder(run) == str(folder) and folder.stat().st_mode & 0o777 == 0o700
    eventually(lambda: not folder.exists())


def test_a_task_on_another_host_finds_the_index_of_the_last(site4, over_ssh):
    site4.driver = over_ssh
    with Repository(site4) as repository:
        repository.publish(site4.chart("one", TELLS_ITS_VERSION), "1.0.0", "2.0.0")
        shutil.rmtree(site4.charts / "one")
        for major in "12":
            args = {"repo_url": repository.url, "version": f"^{major}", **repository.login}
            assert rendered(site4, "one", **args) == [f"one-{major}.0.0"]
        assert [one.path for one in repository.server.seen].count("/index.yaml") == 1


def test_a_chart_that_the_run_has_published_is_found_but_not_without_the_login(site4):
    with Repository(site4) as repository:
        args = {"repo_url": repository.url, **repository.login}
        for version in ("1.0.0", "1.1.0"):
            repository.publish(site4.chart("one", TELLS_ITS_VERSION), version)
            shutil.rmtree(site4.charts / "one")
            assert rendered(site4, "one", version=version, **args) == [f"one-{version}"]
        assert "401" in site4.fail("one", version="1.1.0", **{**args, "repo_password": "wrong"})["msg"]


def test_a_login_follows_a_redirect_only_to_its_own_server(site4):
    with Repository(site4) as repository, Repository(site4) as other:
        repository.publish(site4.chart("one", TELLS_ITS_VERSION), "1.0.0")
        repository.redirects = {"/here.tgz": f"{repository.url}/one-1.0.0.tgz", "/away.tgz": f"{other.url}/one.tgz"}
        repository.headers = {"Content-Encoding": "gzip"}
        assert rendered(site4, f"{repository.url}/here.tgz", **repository.login) == ["one-1.0.0"]
        assert "401" in site4.fail(f"{repository.url}/away.tgz", **repository.login, repo_validate_certs=False)["msg"]
        assert [request.headers["Authorization"] for request in other.server.seen] == [None]


def test_a_repository_gets_the_client_certificate_and_no_file_holds_a_secret(site, shipped):
    site.driver = shipped  # Only a new process heeds TMPDIR.
    temporary = site.folder / "tmp"
    temporary.mkdir()
    with Repository(site) as repository:
        repository.publish(site.chart("one", TELLS_ITS_VERSION), "1.0.0")
        depend(site, {"name": "one", "version": "1.0.0", "repository": repository.url})
        shutil.rmtree(site.charts / "one")
        chain, key = repository.demand_certificate()
        args = {**repository.login, "repo_client_cert": str(chain), "repo_client_key": key.read_text()}
        assert rendered(site, f"{repository.url}/one-1.0.0.tgz", **args) == ["one-1.0.0"]
        assert rendered(site, "one", repo_url=repository.url, **args) == ["one-1.0.0"]
        assert "Cannot fetch" in site.fail("one", repo_url=repository.url, **repository.login)["msg"]

        class LooksAround(dict):
            """At each request: what a kill would leave."""

            def __contains__(self, path):
                seen.extend(file.read_bytes() for file in temporary.rglob("*") if file.is_file())
                return False

        seen, repository.redirects = [], LooksAround()
        site.write("top/values.yaml", "password: vaulted-Pa55")
        args.update(repo_url=repository.url, dependency_update=True, module="helm_template")
        assert site.run("top", **args, keywords={"environment": {"TMPDIR": str(temporary)}})["resources"]
        assert seen and not [data for data in seen if b"Pa55" in data or b"PRIVATE KEY" in data]


def test_a_registry_gets_the_client_certificate_and_another_keeps_its_own_login(site):
    with Registry(mutual=True) as ours, Registry() as other:
        login = [f"--username={ours.username}", f"--password={ours.password}"]
        shown = [f"--ca-file={ours.ca_file}", f"--cert-file={ours.client_cert}", f"--key-file={ours.client_key}"]
        for name, host, flags in (("one", ours.host, shown), ("two", other.host, [f"--ca-file={other.ca_file}"])):
            site.cli("package", site.chart(name, TELLS_ITS_VERSION))
            site.cli("push", f"{name}-0.1.0.tgz", f"oci://{host}", *login, *flags)
        site.cli("registry", "login", other.host, *login, f"--ca-file={other.ca_file}")
        args = {"repo_username": ours.username, "repo_password": ours.password, "repo_ca_file": ours.ca_file}
        assert site.fail(f"oci://{ours.host}/one", **args)
        args.update(repo_client_cert=ours.client_cert, repo_client_key=ours.client_key)
        assert rendered(site, f"oci://{ours.host}/one", **args) == ["one-0.1.0"]
        hosts = {"one": ours.host, "two": other.host}
        depend(site, *({"name": name, "version": "~0.1", "repository": f"oci://{hosts[name]}"} for name in hosts))
        args.update(repo_url=f"oci://{ours.host}", dependency_update=True, module="helm_template")
        trusting = {"environment": {"HOME": str(site.folder), "SSL_CERT_FILE": other.ca_file}}
        assert len(site.run("top", **args, keywords=trusting)["resources"]) == 2
