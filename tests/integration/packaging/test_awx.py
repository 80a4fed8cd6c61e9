"""Execution environments, and jobs as AWX starts them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from devtools.checkout import ROOT
from tests.integration.docs.examples import examples
from tests.support.commands import Commands
from tests.support.objects import config_map, core
from tests.support.peer import peer_collection
from tests.support.workspace import Workspace

TOOLS = Path(sys.executable).parent


def test_ansible_builder_finds_the_libraries(tmp_path):
    collection = tmp_path / "ansible_collections/kubeapi/ops"
    collection.mkdir(parents=True)
    for name in ("galaxy.yml", "meta", "requirements.txt"):
        (collection / name).symlink_to(ROOT / name)
    found = tmp_path / "found.txt"
    subprocess.run([TOOLS / "ansible-builder", "introspect", "--write-pip", found, tmp_path], check=True)
    lines = found.read_text().splitlines()
    # ansible-core brings PyYAML.
    assert [line.split(">=")[0] for line in lines] == ["requests", "urllib3", "websocket-client"]
    assert all(line.endswith("# from collection kubeapi.ops") for line in lines)


@pytest.mark.slow
def test_the_overlays_build_steps_hold_under_the_collections_path_of_awx(playbook, cluster, namespace, tmp_path):
    """The steps run as they are written, below a folder that stands for the image."""
    installed = tmp_path / "usr/share/ansible/collections"
    shutil.copytree(peer_collection("kubernetes.core"), installed / "ansible_collections/kubernetes/core")
    (installed / "ansible_collections/kubeapi").mkdir()
    (installed / "ansible_collections/kubeapi/ops").symlink_to(ROOT)
    recipe = yaml.safe_load(examples()["docs/support.md#the-overlay-in-an-execution-environment"])
    for step in recipe["additional_build_steps"]["append_final"]:
        script = re.sub(r"/(opt|usr)/", rf"{tmp_path}\g<0>", step.removeprefix("RUN "))
        assert Commands(Workspace(tmp_path)).command("/bin/sh", "-c", script).rc == 0

    tasks = [{"kubernetes.core.k8s": {"namespace": namespace, "definition": config_map("job")}}]
    path = f"{tmp_path}/runner/requirements_collections:~/.ansible/collections:{installed}"
    run = playbook([{"tasks": tasks}], "-vv", env={"ANSIBLE_COLLECTIONS_PATH": path, "KUBECONFIG": cluster.kubeconfig})

    assert "kubeapi.ops.compat_k8s" in run.output and cluster.get(core(namespace, "configmaps", "job"))
    assert (installed / "ansible_collections/kubernetes/core/plugins/modules/helm.py").exists()


@pytest.fixture
def job(cluster, namespace, tmp_path):
    """Runs a play with the variables of AWX's Kubernetes credential, and returns the events of its tasks."""

    def run(**credential):
        create = {"namespace": namespace, "metadata": {"name": "job"}, "data": {"by": "awx"}}
        lookup = f"{{{{ lookup('kubeapi.ops.config_map', 'job', namespace='{namespace}', key='by') }}}}"
        tasks = [
            {"kubeapi.ops.swagger_k8s_create_core_v1_namespaced_config_map": create},
            {"ansible.builtin.debug": {"msg": lookup}},
        ]
        variables = {"K8S_AUTH_HOST": cluster.url, "K8S_AUTH_API_KEY": cluster.token, **credential}
        files = {"project/job.yml": [{"hosts": "all", "gather_facts": False, "tasks": tasks}], "env/envvars": variables}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir()
            (tmp_path / name).write_text(yaml.safe_dump(content))
        done = subprocess.run(
            [TOOLS / "ansible-runner", "run", tmp_path, "--playbook=job.yml", "--json", "-vvv"],
            env=Workspace(tmp_path).environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert cluster.token not in done.stdout + done.stderr
        events = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        ends = [event for event in events if event.get("event") in ("runner_on_ok", "runner_on_failed")]
        assert ends, done.stdout + done.stderr
        return [(event["event"], event["event_data"]["res"].get("msg")) for event in ends]

    return run


@pytest.mark.parametrize("verified", [True, False], ids=["with a CA", "unverified"])
def test_a_job_reaches_the_cluster_of_its_credential(job, cluster, namespace, verified):
    authority = {"K8S_AUTH_SSL_CA_CERT": str(cluster.ca_file)} if verified else {}
    assert job(K8S_AUTH_VERIFY_SSL=str(verified), **authority) == [("runner_on_ok", None), ("runner_on_ok", "awx")]
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/job")["data"] == {"by": "awx"}


@pytest.mark.slow
def test_a_job_that_verifies_refuses_an_unknown_authority(job, cluster, namespace):
    [(event, message)] = job(K8S_AUTH_VERIFY_SSL="True")
    assert event == "runner_on_failed"
    assert "certificate" in message
    assert cluster.get(f"/api/v1/namespaces/{namespace}/configmaps/job") is None
