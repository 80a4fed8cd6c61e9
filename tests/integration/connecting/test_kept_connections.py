"""The connection broker, which holds connections from one task to the next."""

import contextlib
import os
import resource
import signal
import socketserver
import ssl
import subprocess
import time
from pathlib import Path

import pytest

from sandbox.certificates import Authority
from tests.support import eventually, faults
from tests.support.connecting import WHOAMI, Socks, refusal, serving, whoami
from tests.support.driver import Ansible
from tests.support.forwarding import processes_with
from tests.support.objects import config_map, core
from tests.support.player import Players
from tests.support.workspace import LOCAL, Workspace

READ = "swagger_k8s_read_core_v1_namespace"
OFF = {"KUBEAPI_KEEP_CONNECTIONS": "false"}


def read(driver, name="default", keywords=None, **args):
    return driver.run(READ, {"name": name, **args}, **(keywords or {}))["result"]["metadata"]["name"]


def connections(proxy):
    """For each request, the number of its connection."""
    ports = [request.connection for request in proxy.seen]
    return [list(dict.fromkeys(ports)).index(port) for port in ports]


def sockets_of(process):
    links = []
    for file in (process / "fd").iterdir():
        with contextlib.suppress(OSError):
            links.append(str(file.readlink()))
    return {link[8:-1] for link in links if link.startswith("socket:")}


def table(name):
    return [line.split() for line in Path("/proc/net", name).read_text().splitlines()[1:]]


def holder_of(port, processes):
    # Connections to different servers may share a local port.
    inodes = {row[9] for row in table("tcp") if row[1].endswith(f":{port:04X}") and row[3] == "01"}
    [process] = [one for one in processes if one.exists() and inodes & sockets_of(one)]
    return process


@pytest.fixture
def own_run(faulty, tmp_path):
    """An Ansible run whose broker may be harmed, and a function that finds that."""
    with contextlib.closing(Players(LOCAL, env={"MARK": str(tmp_path)})) as players:
        driver = Ansible(players, "local", lambda: faulty.connection)
        yield driver, lambda: holder_of(faulty.seen[-1].connection, processes_with(f"MARK={tmp_path}"))


def test_tasks_and_lookups_share_one_connection_unless_that_is_turned_off(ansible, faulty):
    driver = ansible.on(faulty)
    assert [read(driver, name) for name in ("default", "kube-system")] == ["default", "kube-system"]
    looked_up = "{{ query('kubeapi.ops.objects', 'Namespace', name='default')[0].metadata.name }}"
    assert read(driver, looked_up) == "default" and set(connections(faulty)) == {0}
    for _ in range(2):
        read(driver, keywords={"environment": OFF})
    assert connections(faulty)[-2:] == [1, 2]


def test_a_task_that_may_have_pointed_the_name_elsewhere_ends_the_kept_connections(ansible, faulty):
    ours = {f"kubeapi.ops.{READ}": {"name": "default"}}
    ansible.on(faulty).tasks([ours, {"set_fact": {"unused": 1}}, ours, {"command": "true"}, ours, ours])
    assert connections(faulty) == [0, 0, 1, 1]


def test_a_kept_connection_lends_no_trust(ansible, cluster, tmp_path):
    stranger = Authority.create(tmp_path)
    for first in ({**cluster.connection, "validate_certs": False, "ca_file": None}, cluster.connection):
        assert whoami(ansible, first) == "admin"
        for wrong in (stranger.ca_file, None):
            assert "not trusted" in refusal(ansible, {**cluster.connection, "ca_file": wrong})


def test_a_kept_connection_lends_no_certificate(ansible, cluster):
    server = {"kube_api": cluster.url, "ca_file": cluster.ca_file}
    with_token, certificate = cluster.user([]), {"client_cert": cluster.client_cert, "client_key": cluster.client_key}
    names = [whoami(ansible, options) for options in ({**server, **certificate}, with_token) * 2]
    assert names[0] == names[2] != names[1] == names[3] and names[1].startswith("user-")


def test_a_kept_connection_goes_around_no_proxy(ansible, faulty):
    with serving(Socks) as socks:
        proxy = f"socks5://me:secret@127.0.0.1:{socks.port}"
        for options in ({}, {"proxy": proxy}) * 2:
            read(ansible.on(faulty), **options)
        assert connections(faulty) == [0, 1, 0, 1] and len(socks.seen) == 1
        assert "refused the login" in refusal(ansible, {**faulty.connection, "proxy": proxy.replace("secret", "x")})


@pytest.mark.parametrize("fault", [faults.stall(), faults.cut(then_stall=True)], ids=lambda fault: fault.name)
def test_a_connection_that_was_left_in_a_request_is_not_lent_again(ansible, faulty, fault):
    driver = ansible.on(faulty)
    faulty.inject(fault, "GET")
    driver.fail(READ, {"name": "kube-system", "retries": 0, "request_timeout": 1})
    assert read(driver) == "default" and connections(faulty) == [0, 1]


def test_the_connection_of_an_open_watch_is_not_lent_again(ansible, faulty, cluster, namespace):
    driver = ansible.on(faulty)
    waiting = driver.start(
        "k8s_wait", {"kind": "ConfigMap", "namespace": namespace, "name": "late", "state": "present"}
    )
    [watch] = eventually(lambda: faulty.requests("GET", "watch=true"))
    cluster.post(core(namespace, "configmaps"), config_map("late"))
    waiting.result()
    assert read(driver) == "default" and faulty.seen[-1].connection != watch.connection


def test_a_connection_that_the_server_closed_leaves_no_write_in_doubt(ansible, faulty):
    for _ in range(2):
        ansible.on(faulty).run(WHOAMI, {"retries": 0})
        faulty.drop_connections()
    assert connections(faulty) == [0, 1]


@pytest.mark.slow
def test_only_a_read_that_can_be_repeated_risks_a_connection_that_has_been_idle(ansible, faulty):
    driver = ansible.on(faulty)
    read(driver)
    for module, args in [(READ, {"name": "default"}), (READ, {"name": "default", "retries": 0}), (WHOAMI, {})]:
        time.sleep(1.1)
        driver.run(module, args)
    assert connections(faulty) == [0, 0, 1, 2]


def test_one_dead_connection_costs_one_retry_however_many_are_kept(ansible, faulty, namespace):
    driver, objects = ansible.on(faulty), [config_map(f"item-{number}") for number in range(16)]
    driver.run("k8s_apply", {"definition": objects, "namespace": namespace})
    kept = {request.connection for request in faulty.seen}
    assert len(kept) > 2
    forgotten = faults.Fault("forgotten", lambda exchange: exchange.reset(), lambda seen: seen.connection in kept)
    faulty.inject(forgotten, times=None)
    assert read(driver, retries=1) == "default"


@pytest.mark.slow
def test_a_connection_is_idle_from_its_last_reply_and_not_from_the_end_of_its_task(ansible, faulty):
    driver = ansible.on(faulty)
    looked_up = "{{ query('kubeapi.ops.objects', 'Namespace', name='default') }} {{ lookup('pipe', 'sleep 1.1') }}"
    driver.task({"ansible.builtin.debug": {"msg": looked_up}, "vars": {"kubeapi_connection": faulty.connection}})
    driver.run(WHOAMI)
    assert connections(faulty)[-2:] == [0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("spare", [1, 2])
def test_a_broker_that_runs_out_of_files_leaves_no_write_in_doubt(own_run, faulty, spare):
    driver, find_broker = own_run
    read(driver)
    broker = find_broker()
    used = {int(file.name) for file in (broker / "fd").iterdir()}
    limit = [number for number in range(1000) if number not in used][spare]
    resource.prlimit(int(broker.name), resource.RLIMIT_NOFILE, (limit, limit))
    driver.run(WHOAMI, {"retries": 0})
    assert len(faulty.requests("POST")) == 1


def test_a_refused_certificate_is_told_as_without_the_broker(ansible, cluster):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cluster.folder / "server.crt", cluster.folder / "server.key")
    context.verify_mode = ssl.CERT_REQUIRED

    class Refusing(socketserver.BaseRequestHandler):
        def handle(self):
            """It stays until the client leaves, since a reset could overtake the alert."""
            with contextlib.suppress(OSError):
                context.wrap_socket(self.request.dup(), server_side=True)
            with contextlib.suppress(OSError):
                while self.request.recv(4096):
                    pass

    with serving(Refusing) as front:
        args = {**cluster.connection, "kube_api": f"https://127.0.0.1:{front.port}", "name": "default"}
        messages = [ansible.on(None).fail(READ, args, environment=switch)["msg"] for switch in ({}, OFF)]
    assert all("client_cert" in message for message in messages), messages


@pytest.mark.slow
@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_without_its_broker_a_task_connects_by_itself(own_run, faulty, harm):
    driver, find_broker = own_run
    read(driver)
    broker = int(find_broker().name)
    os.kill(broker, harm)
    try:
        assert [read(driver, retries=0) for _ in range(2)] == ["default"] * 2 and connections(faulty) == [0, 1, 2]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(broker, signal.SIGKILL)


@pytest.mark.slow
def test_the_broker_starts_when_it_is_needed_and_has_no_address(own_run, tmp_path):
    def detached():
        return [one for one in processes_with(f"MARK={tmp_path}") if os.path.realpath(one / "cwd") == "/"]

    driver, find_broker = own_run
    driver.fail("k8s_info", {"no_such_option": 1})
    assert not detached()
    read(driver)
    assert detached() == [find_broker()]
    held = sockets_of(find_broker())
    unix = [row for row in table("unix") if row[6] in held]
    assert unix and all(len(row) == 7 for row in unix)  # An eighth column would be its path.
    assert not [row for name in ("tcp", "tcp6") for row in table(name) if row[9] in held and row[3] == "0A"]


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "finished"])
def test_the_broker_ends_with_the_run(faulty, tmp_path, is_killed):
    workspace, mark, gate = Workspace(tmp_path), f"HOME={tmp_path}", tmp_path / "gate"
    waiting = {"ansible.builtin.wait_for": {"path": str(gate), "sleep": 1}}
    tasks = [{f"kubeapi.ops.{READ}": {**faulty.connection, "name": "default"}}, waiting]
    play = workspace.write("play.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    command = [workspace.bin / "ansible-playbook", play]
    with subprocess.Popen(command, env=workspace.environment(), stdin=subprocess.DEVNULL) as run:
        eventually(lambda: faulty.seen, timeout=120)
        assert holder_of(faulty.seen[-1].connection, processes_with(mark)).name != str(run.pid)
        if is_killed:
            run.kill()
        gate.touch()  # A worker survives the kill until its own task ends.
    eventually(lambda: not processes_with(mark))
