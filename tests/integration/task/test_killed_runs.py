"""Once the Ansible run is gone, a task begins no write and leaves no process."""

import contextlib
import threading

import pytest

from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from sandbox.sshd import SshServer
from tests.support import eventually, faults
from tests.support.background import Background
from tests.support.objects import config_map, core
from tests.support.workspace import LOCAL

SLOW = pytest.mark.slow
SIDE_BY_SIDE = 16


@pytest.fixture
def host(way, other_python):
    shipped = {"ansible_python_interpreter": other_python}
    with SshServer() if way == "ssh" else contextlib.nullcontext() as server:
        yield {**server.host_vars, **shipped} if server else {**LOCAL, **shipped} if way == "shipped" else LOCAL


@pytest.mark.parametrize(
    ("way", "controller", "end"),
    [
        ("local", None, Background.kill),
        ("shipped", None, Background.kill),
        pytest.param("ssh", None, Background.kill, marks=SLOW),
        pytest.param("ssh", None, Background.press_ctrl_c, marks=SLOW),
        pytest.param("local", OLDEST_ANSIBLE, Background.kill, marks=SLOW),
        pytest.param("ssh", OLDEST_ANSIBLE, Background.kill, marks=SLOW),
        pytest.param("local", NEWEST_ANSIBLE, Background.kill, marks=SLOW),
    ],
    ids=lambda value: getattr(value, "python_version", None),
)
def test_an_apply_neither_goes_on_nor_prunes(apply, cluster, namespace, faulty, tmp_path, host, controller, end):
    apply(config_map("old"), prune="shop")
    faulty.inject(faults.stall(), "PATCH", "/configmaps/new", times=SIDE_BY_SIDE)
    objects = [config_map(f"new-{number}") for number in range(40)]
    # Without an end of its own, the task would wait for these replies for an hour.
    args = {
        **faulty.connection,
        "namespace": namespace,
        "prune": "shop",
        "definition": objects,
        "request_timeout": 3600,
    }
    installation = {"bin": controller.bin()} if controller else {}
    with Background(tmp_path / "run", [{"kubeapi.ops.k8s_apply": args}], host, **installation) as run:
        eventually(lambda: len(faulty.requests("PATCH")) == SIDE_BY_SIDE)
        end(run)
        eventually(lambda: not faulty.sockets and not run.processes(), timeout=30)
    assert len(faulty.requests("PATCH|DELETE")) == SIDE_BY_SIDE
    assert cluster.get(core(namespace, "configmaps", "old"))


def test_the_very_next_write_is_not_sent(apply, cluster, namespace, faulty, tmp_path):
    apply(config_map("old"), prune="shop")
    args = {**faulty.connection, "namespace": namespace, "prune": "shop", "definition": config_map("new")}
    killed = threading.Event()
    faulty.inject(faults.before(lambda: (run.kill(), killed.set())), "PATCH", "/configmaps/new")
    with Background(tmp_path / "run", [{"kubeapi.ops.k8s_apply": args}]) as run:
        assert killed.wait(60)
        eventually(lambda: not run.processes(), timeout=30)
    assert faulty.seen[-1].path.endswith("/configmaps/new")


def test_a_worker_does_not_stay_to_hand_in_a_large_result(cluster, namespace, faulty, tmp_path):
    cluster.post(core(namespace, "configmaps"), config_map("large", text="x" * 900_000))
    args = {**faulty.connection, "namespace": namespace, "kind": "ConfigMap", "name": "large"}
    killed = threading.Event()
    faulty.inject(faults.before(lambda: (run.kill(), killed.set())), "GET", "/configmaps/large")
    with Background(tmp_path / "run", [{"kubeapi.ops.k8s_info": args}]) as run:
        assert killed.wait(60)
        eventually(lambda: not run.processes(), timeout=30)


@SLOW
def test_a_task_that_was_sent_to_the_background_outlasts_the_run(cluster, namespace, faulty, tmp_path):
    run_is_over = threading.Event()
    faulty.inject(faults.before(lambda: run_is_over.wait(60)), "GET", "/configmaps/late")
    args = {**faulty.connection, "namespace": namespace, "definition": config_map("late")}
    with Background(tmp_path / "run", [{"kubeapi.ops.k8s_apply": args, "async": 120, "poll": 0}]) as run:
        run.results()
        run_is_over.set()
        eventually(lambda: cluster.get(core(namespace, "configmaps", "late")))
