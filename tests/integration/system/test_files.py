"""What all tasks that write files share: nothing stays when one is killed, and several may have one folder."""

import fcntl
import os
import signal

import pytest

from sandbox.programs import program
from tests.support import eventually
from tests.support.generated import AWKWARD, contents
from tests.support.objects import config_map, core, manifest
from tests.support.pods import with_machine
from tests.support.workspace import LOCAL

# Ends the task at the worst moment: when a file is whole, and has yet to get its name.
INTERRUPT = """
import os, signal, time

def replace(source, target, replace=os.replace):
    if not str(target).startswith(os.environ["INTERRUPT_BELOW"]):
        return replace(source, target)
    number = int(os.environ["INTERRUPT_BY"])
    os.kill(os.getpid() if number == signal.SIGKILL else os.getppid(), number)
    time.sleep(60)

os.replace = replace
"""


@pytest.fixture
def dest(tmp_path):
    (tmp_path / "dest").mkdir()
    return tmp_path / "dest"


@pytest.fixture
def interrupt(playbook, tmp_path, dest):
    """SIGKILL goes to the worker. Ctrl-C goes to ansible-playbook, which passes it on."""

    def run(task, number=signal.SIGKILL):
        (tmp_path / "sitecustomize.py").write_text(INTERRUPT)
        env = {"PYTHONPATH": tmp_path, "INTERRUPT_BELOW": dest, "INTERRUPT_BY": int(number)}
        ended = playbook([{"tasks": [task]}], env=env)
        assert ended.rc != 0 and not ended.results, ended.output

    return run


@pytest.fixture
def writers(cluster, namespace, dest):
    cluster.post(core(namespace, "secrets"), manifest("v1", "Secret", "db", stringData={"password": "made-up"}))
    cluster.post(core(namespace, "serviceaccounts"), {"metadata": {"name": "robot"}})
    where = {**cluster.connection, "namespace": namespace}
    return {
        "k8s_export": {**where, "dest": dest, "kinds": ["Secret", "ConfigMap"], "secrets": True},
        "k8s_kubeconfig": {**where, "dest": dest / "config", "service_account": "robot"},
        "k8s_generate": {"dest": dest, "collection": "acme.platform", "src": AWKWARD, "groups": ["studio.example.org"]},
        "compat_overlay": {"dest": dest},
    }


def is_clean(folder):
    return not any(files or any(name[0] == "." for name in folders) for _, folders, files in os.walk(folder))


@pytest.mark.parametrize(
    ("module", "number"),
    [
        ("k8s_export", signal.SIGINT),
        pytest.param("k8s_kubeconfig", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("k8s_generate", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("compat_overlay", signal.SIGKILL, marks=pytest.mark.slow),
    ],
)
def test_no_draft_and_no_lock_stays(interrupt, writers, dest, module, number):
    interrupt({f"kubeapi.ops.{module}": writers[module]}, number)
    eventually(lambda: is_clean(dest))


@pytest.mark.slow
def test_no_stage_of_a_copy_from_a_pod_stays(interrupt, node, node_namespace, dest):
    node.post(core(node_namespace, "pods"), manifest("v1", "Pod", "a", spec=with_machine(node)))
    node.kubectl("wait", "--for=condition=Ready", "pod/a", "-n", node_namespace, "--timeout=120s")
    copy = {"pod": "a", "remote_path": "/etc/hosts", "local_path": dest / "hosts", "state": "from_pod"}
    interrupt({"kubeapi.ops.k8s_cp": {**node.connection, "namespace": node_namespace, **copy}})
    eventually(lambda: is_clean(dest))
    pod = {"kubeapi_connection": node.connection, "kubeapi_namespace": node_namespace, "kubeapi_pod": "a"}
    inside = {"ansible_connection": "kubeapi.ops.pod", "ansible_python_interpreter": "/usr/bin/python3"}
    fetch = {"src": "/etc/hosts", "dest": dest / "hosts", "flat": True}
    interrupt({"ansible.builtin.fetch": fetch, "vars": {**pod, **inside}})
    eventually(lambda: is_clean(dest))


@pytest.mark.slow
def test_no_scratch_folder_stays_even_if_helm_outlives_the_task(playbook, tmp_path, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("tmp")  # ansible-core 2.22 has a socket there, whose path must be short.
    (tmp_path / "chart").mkdir()
    (tmp_path / "chart/Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    (tmp_path / "helm").write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec {program("helm", "4")} "$@"\n'
        f'kill -9 $PPID; sleep 0.5; mkdir -p "$KUBECACHEDIR/late"; touch {tmp_path}/ended\n'
    )
    (tmp_path / "helm").chmod(0o755)
    args = {"chart": tmp_path / "chart", "name": "shop", "helm_binary": tmp_path / "helm"}
    run = playbook([{"tasks": [{"kubeapi.ops.helm_template": args}]}], env={"TMPDIR": temporary})
    assert "dead state" in run.output, run.output
    eventually(lambda: (tmp_path / "ended").exists() and not list(temporary.glob("kubeapi-*")))


def test_what_outlasted_a_crash_is_cleared_by_the_next_export(ansible, writers, dest):
    ansible.run("k8s_export", writers["k8s_export"])
    draft = (dest / "secret_db.yaml").read_text()
    (dest / f".kubeapi-{'a' * 16}").write_text(draft)  # Release 1.1.0 made this one and the next.
    (dest / f".kubeapi-{'b' * 16}").touch()
    (mine := dest / f".kubeapi-{'c' * 16}").write_text("not a draft")
    abandoned, busy = (dest / f".kubeapi-drafts-{letter * 16}" for letter in "de")
    for folder in (abandoned, busy):
        folder.mkdir()
        (folder / ".in-use").touch()
        (folder / "draft").write_text(draft)
    before = contents(dest)
    assert not ansible.run("k8s_export", writers["k8s_export"], check=True)["changed"] and contents(dest) == before
    with (busy / ".in-use").open() as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        ansible.run("k8s_export", writers["k8s_export"])
    assert sorted(dest.iterdir()) == [mine, busy, dest / "secret_db.yaml"]


@pytest.mark.slow
def test_six_hosts_share_one_dest(ansible, playbook, writers, cluster, namespace, dest):
    def fill(numbers):
        for number in numbers:
            cluster.post(core(namespace, "configmaps"), config_map(f"page-{number}", labels={"odd": str(number % 2)}))

    fill(range(80))
    ansible.run("k8s_export", writers["k8s_export"])
    cluster.delete(core(namespace, "configmaps"), labelSelector="odd=1")
    fill(range(80, 120))
    tasks = [{f"kubeapi.ops.{module}": args} for module, args in writers.items()]
    tasks.append({"kubeapi.ops.compat_overlay": {"dest": dest, "state": "absent"}})
    run = playbook([{"hosts": "all:!localhost", "vars": LOCAL, "tasks": tasks}], "-i", "a,b,c,d,e,f", "-f", "6")
    assert run.rc == 0 and len(run.results) == 30, run.output
    exports, generations = run.results[:6], run.results[12:18]
    assert [sum(result["changed"] for result in results) for results in (exports, generations)] == [1, 1]
    assert len(list(dest.glob("configmap_*"))) == 80 and len(list(dest.glob(".removed/*"))) == 40
    assert [path.name for path in dest.rglob(".*")] == [".removed"]
