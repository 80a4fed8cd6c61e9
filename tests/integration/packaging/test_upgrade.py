"""The working tree carries on with what the first release has stored in a cluster, and dates what it adds."""

import json
import subprocess

import pytest

from devtools.checkout import ROOT
from devtools.plugin_files import plugin_files
from tests.support import eventually
from tests.support.objects import actions, apps, config_map, core, manifest, workload_spec

FIRST_RELEASE = "31c0bb0014afe12ad1037097038eb70cb378af96"


@pytest.fixture
def first_release(command, tmp_path):
    """The environment in which Ansible finds that release, installed from this repository's history."""
    source, installed = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    archive = subprocess.check_output(["git", "-c", f"safe.directory={ROOT}", "archive", FIRST_RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    environment = {"ANSIBLE_COLLECTIONS_PATH": installed}
    done = command("ansible-galaxy", "collection", "install", source, env=environment)
    assert done.rc == 0 and "kubeapi.ops:1.0.0" in done.output, done.output
    return environment


@pytest.mark.slow
def test_a_prune_set_a_lock_a_config_and_an_undo_are_carried_on(first_release, playbook, ansible, cluster, namespace):
    def agent(version):
        return manifest("apps/v1", "DaemonSet", "agent", spec=workload_spec("agent", f"example.org/agent:{version}"))

    def image():
        return cluster.get(apps(namespace, "daemonsets", "agent"))["spec"]["template"]["spec"]["containers"][0]["image"]

    def now(module, **args):
        return ansible.run(module, {"namespace": namespace, **args})

    def then(**tasks):
        listed = [{f"kubeapi.ops.{module}": {"namespace": namespace, **args}} for module, args in tasks.items()]
        run = playbook([{"vars": {"kubeapi_connection": cluster.connection}, "tasks": listed}], env=first_release)
        assert run.rc == 0 and all(result["changed"] for result in run.results), run.output
        return run.results

    def await_revisions(count):
        eventually(lambda: len(cluster.get(apps(namespace, "controllerrevisions"))["items"]) == count)

    lock, undo = {"name": "deploy", "holder": "a"}, {"action": "undo", "kind": "ds", "name": "agent", "revision": 1}
    config = {"kind": "ConfigMap", "name": "web", "literals": {"a": "1"}, "append_hash": True}
    first = {"definition": [config_map("old", a="1"), agent(1)], "prune": "shop"}
    stored = then(k8s_apply=first, k8s_lock=lock, k8s_config=config)[-1]["name"]
    await_revisions(1)
    then(k8s_apply={**first, "definition": [config_map("old", a="1"), agent(2)]})
    await_revisions(2)
    then(k8s_rollout=undo)

    assert not now("k8s_rollout", **undo)["changed"] and image().endswith(":1")
    applied = now("k8s_apply", definition=[agent(3)], prune="shop")
    assert actions(applied) == {"DaemonSet/agent": "configured", "ConfigMap/old": "pruned"} and not applied["warnings"]
    assert image().endswith(":3") and not cluster.get(core(namespace, "configmaps", "old"))

    assert not now("k8s_lock", **lock)["changed"]
    rival = {"namespace": namespace, "name": "deploy", "holder": "b", "wait_timeout": 0}
    assert ansible.fail("k8s_lock", rival)["reason"] == "Locked"
    assert now("k8s_lock", **lock, state="released")["changed"] and ansible.run("k8s_lock", rival)["changed"]

    assert not now("k8s_config", **config)["changed"]
    assert now("k8s_config", **{**config, "literals": {"a": "2"}}, keep=0)["deleted"] == [stored]
    assert not cluster.get(core(namespace, "configmaps", stored))


def documented(entries, prefix):
    """The name of each option or result key, also of the nested ones, with the release that it is dated to."""
    for name, entry in (entries or {}).items():
        yield f"{prefix}.{name}", entry.get("version_added")
        yield from documented(entry.get("suboptions") or entry.get("contains"), f"{prefix}.{name}")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["module", "lookup", "filter", "connection", "inventory"])
def test_what_came_after_the_first_release_says_so(first_release, command, kind):
    def dates(env):
        pages = json.loads(command("ansible-doc", f"--type={kind}", "--json", *names, env=env).stdout)
        found = {name: page["doc"]["version_added"] for name, page in pages.items()}
        for name, page in pages.items():
            found.update(documented(page["doc"].get("options"), f"{name}.options"))
            found.update(documented(page["return"], f"{name}.results"))
        return found

    names = [f"kubeapi.ops.{path.stem}" for path in plugin_files("modules" if kind == "module" else kind, False)]
    then, now = dates(first_release), dates({})
    new = now.keys() - then.keys()
    outermost = [name for name in new if not any(name.startswith(f"{other}.") for other in new)]
    assert then and not [name for name in outermost if now[name] in (None, "1.0.0")]
