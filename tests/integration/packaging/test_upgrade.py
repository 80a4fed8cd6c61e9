"""The working tree carries on with what earlier releases have stored, and dates what it adds."""

import json
import re
import subprocess

import pytest
import yaml

from devtools.checkout import ROOT
from devtools.plugin_files import plugin_files
from sandbox.versions import HELM_4
from tests.support import eventually
from tests.support.helm import Site
from tests.support.objects import actions, apps, config_map, core, definition, manifest, pod_spec, workload_spec

RELEASES = {"1.0.0": "31c0bb0014afe12ad1037097038eb70cb378af96", "1.1.0": "1309728861e65bb49d1127d2153f777c7ecccb0b"}


def installed(version, command, folder):
    """The environment in which Ansible finds that release, installed from this repository's history."""
    (source := folder / "source").mkdir()
    archive = subprocess.check_output(["git", "-c", f"safe.directory={ROOT}", "archive", RELEASES[version]], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    environment = {"ANSIBLE_COLLECTIONS_PATH": folder / "installed"}
    done = command("ansible-galaxy", "collection", "install", source, env=environment)
    assert done.rc == 0 and f"kubeapi.ops:{version}" in done.output, done.output
    return environment


@pytest.fixture
def first_release(command, tmp_path):
    return installed("1.0.0", command, tmp_path)


@pytest.mark.slow
def test_all_that_release_1_1_stored_opens_whole(command, playbook, ansible, node, node_namespace, tmp_path):
    site, where = Site(HELM_4, ansible, node, node_namespace, tmp_path), {"namespace": node_namespace}
    node.post(core(node_namespace, "serviceaccounts"), manifest("v1", "ServiceAccount", "deployer"))
    pod = {**pod_spec(node.image, command=["echo", "seeded"]), "restartPolicy": "Never"}
    (tmp_path / "crd.json").write_text(json.dumps(definition(site.group)))
    node.kubectl("create", "--filename", tmp_path / "crd.json")
    chart = site.chart("one", config_map("shop", colour="{{ .Values.colour }}"))
    stored = {
        "k8s_apply": {**where, "definition": [config_map("kept"), config_map("old")], "prune": "shop"},
        "helm_release": site.args(chart, values={"colour": "red"}),
        "k8s_job": {**where, "definition": manifest("batch/v1", "Job", "seed", spec={"template": {"spec": pod}})},
        "k8s_export": {**where, "dest": "backup", "kinds": ["ConfigMap"]},
        "k8s_kubeconfig": {**where, "service_account": "deployer", "duration": 86400, "dest": "deployer.kubeconfig"},
        "k8s_generate": {"collection": "acme.shop", "dest": "collections", "src": "crd.json"},
        "compat_overlay": {"dest": "collections"},
    }

    def run(tasks, **options):
        listed = [{name if "." in name else f"kubeapi.ops.{name}": args} for name, args in tasks.items()]
        done = playbook([{"environment": {"KUBECONFIG": node.kubeconfig}, "tasks": listed}], **options)
        assert done.rc == 0, done.output
        return dict(zip(tasks, done.results, strict=True))

    assert all(result["changed"] for result in run(stored, env=installed("1.1.0", command, tmp_path)).values())
    [lister] = (tmp_path / "collections/ansible_collections/acme/shop/plugins/modules").glob("*_list_*_namespaced_*")
    as_they_are = {f"acme.shop.{lister.stem}": where, "kubernetes.core.k8s_info": {**where, "kind": "Job"}}
    results = run({**as_they_are, **stored})
    assert [len(results[name]["resources"]) for name in as_they_are] == [0, 1]
    # What is generated is brought up to date.
    assert not [name for name in list(stored)[:-2] if results[name]["changed"]]
    assert "seeded" in results["k8s_job"]["log"] and site.statuses() == ["deployed"]

    later = {
        "k8s_apply": {**stored["k8s_apply"], "definition": config_map("kept")},
        "helm_release": site.args(chart, values={"colour": "blue"}),
        "k8s_export": stored["k8s_export"],
        **as_they_are,
    }
    assert actions(run(later)["k8s_apply"])["ConfigMap/old"] == "pruned" and site.data() == {"colour": "blue"}
    assert yaml.safe_load((tmp_path / "backup/configmap_shop.yaml").read_text())["data"] == {"colour": "blue"}
    assert not (tmp_path / "backup/configmap_old.yaml").exists()
    node.delete(site.crd)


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
    # The nested fields of a body are Kubernetes' own, and were always taken.
    new = {name for name in now.keys() - then.keys() if not re.search(r"swagger_k8s_\w+\.options\.\w+\.", name)}
    outermost = [name for name in new if not any(name.startswith(f"{other}.") for other in new)]
    assert then and not [name for name in outermost if now[name] in (None, "1.0.0")]
