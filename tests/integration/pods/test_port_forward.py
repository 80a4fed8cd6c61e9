import contextlib
import json
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sandbox.processes import Processes, free_ports
from sandbox.sshd import SshServer
from tests.support import eventually, faults
from tests.support.connecting import Plugin, Socks, kubeconfig, serving, write
from tests.support.forwarding import (
    PORT,
    arrive,
    connect,
    download,
    is_open,
    line_from,
    listeners,
    name_behind,
    owner_of,
    peak_megabytes,
    processes_with,
    serving_pod,
    upload,
)
from tests.support.mitogen import strategy
from tests.support.objects import core, rule
from tests.support.pods import Pod, container
from tests.support.workloads import Workload
from tests.support.workspace import LOCAL, Workspace

MODULE = "k8s_port_forward"


@pytest.fixture(scope="module")
def web(node):
    """A Deployment and a Service, with the name of the one `pod`, and the options to `forward` to it."""
    namespace = node.new_namespace()
    web = Workload(node, namespace, pod=serving_pod(node)).rolled_out()
    ports = [
        {"name": "by-number", "port": 80, "targetPort": PORT},
        {"name": "by-name", "port": 81, "targetPort": "app"},
        {"name": "dns", "port": 53, "protocol": "UDP"},
    ]
    node.post(
        core(namespace, "services"), {"metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}, "ports": ports}}
    )
    web.pod = web.pods()[0]["metadata"]["name"]
    web.forward = {"namespace": namespace, "workload": "service/web", "port": 80}
    yield web
    node.delete(f"/api/v1/namespaces/{namespace}")


@pytest.fixture
def start(ansible, node):
    """Runs the module, whose forwards are stopped after the test: the drivers' runs last for many tests."""
    drivers = {}

    def run(args, way=ansible, on=node, **keywords):
        drivers[way.way] = way
        return way.on(on).run(MODULE, args, **keywords)

    yield run
    for way in drivers.values():
        way.on(None).run(MODULE, {"state": "stopped"})


def is_reset(sock):
    try:
        while sock.recv(2**20):
            pass
    except ConnectionResetError:
        return True
    return False


@pytest.mark.ssh
def test_a_forward_is_foreseen_started_repeated_and_stopped(each_way, start, web):
    def run(check=False, **args):
        return start({**web.forward, **args}, each_way, check=check)

    foreseen = run(check=True)
    assert (foreseen["changed"], foreseen["local_port"], foreseen["pod"]) == (True, 0, web.pod)
    assert run(state="stopped")["stopped"] == []

    first = run()
    port = first["local_port"]
    assert (first["changed"], first["pod"], first["pod_port"], name_behind(port)) == (True, web.pod, PORT, web.pod)
    assert list(listeners(port)) == ["0100007F"]
    for repeat in (run(), run(check=True)):
        assert (repeat["changed"], repeat["local_port"]) == (False, port)

    process = owner_of(port)
    assert run(state="stopped", check=True)["changed"] and name_behind(port) == web.pod
    with connect(port, "echo\nhello") as sock:
        assert line_from(sock) == "hello"
        assert run(state="stopped")["stopped"] == [port]
        assert not is_open(port) and is_reset(sock)
    eventually(lambda: has_ended(process))
    assert not run(state="stopped")["changed"]


@pytest.mark.slow
def test_a_pod_and_its_port_are_found_in_every_way(start, web):
    ways = [
        {"pod": web.pod, "port": PORT},
        {"workload": "deployment/web", "port": "app"},
        {"label_selector": "app=web", "port": str(PORT)},
        {"workload": "svc/web", "port": "by-number"},
        {"workload": "service/web", "port": 81},
    ]
    ports = [start({"namespace": web.namespace, **way})["local_port"] for way in ways]
    assert [name_behind(port) for port in set(ports)] == [web.pod] * len(ways)

    assert start({"state": "stopped", "local_port": ports[0]}, on=None)["stopped"] == ports[:1]
    assert start({"state": "stopped", "namespace": web.namespace, **ways[1]})["stopped"] == ports[1:2]
    assert start({"state": "stopped", "namespace": "another"})["stopped"] == []
    assert [is_open(port) for port in ports] == [False, False, True, True, True]
    assert start({"state": "stopped"})["stopped"] == ports[2:]


@pytest.mark.slow
def test_a_chosen_local_port_is_used_unless_it_is_taken(start, here, web):
    one, other = free_ports(2)
    assert start({**web.forward, "local_port": one}, check=True)["local_port"] == one and not is_open(one)
    assert [start({**web.forward, "local_port": port})["changed"] for port in (one, other, one)] == [True, True, False]
    assert name_behind(one) == name_behind(other) == web.pod
    with socket.create_server(("127.0.0.1", 0)) as taken:
        args = {**web.forward, "local_port": taken.getsockname()[1]}
        for check in (True, False):
            result = here.fail(MODULE, args, check=check)
            assert "already in use" in result["msg"] and not result["changed"]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"workload": "deploy/web", "port": 7001}, "Nothing listens on port 7001 of Pod"),
        ({"port": 53}, "has no TCP port 53; it has 80 (by-number), 81 (by-name)"),
        ({"workload": "deploy/web", "port": "http"}, "no TCP port named http; it declares 7000 (app)"),
        ({"port": "--5"}, "has no TCP port --5"),
        ({"workload": "service/db"}, "not found"),
    ],
)
def test_what_is_missing_fails_the_task_and_is_a_warning_in_check_mode(here, web, args, said):
    result = here.fail(MODULE, {**web.forward, **args})
    assert said in result["msg"] and not result["changed"]
    foreseen = here.run(MODULE, {**web.forward, **args}, check=True)
    assert said in foreseen["msg"] and (foreseen["changed"], foreseen["local_port"]) == (True, 0)
    assert here.run(MODULE, {"state": "stopped"})["stopped"] == []


@pytest.mark.slow
def test_a_pod_that_does_not_run_is_explained(here, pods):
    assert "is not running (Unschedulable" in here.fail(MODULE, {**pods["pending"].args, "port": 80})["msg"]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"port": "8080:80"}, "local_port"),
        ({"port": 0}, "1 to 65535"),
        ({"local_port": 65536}, "1 to 65535"),
        ({"lifetime": 0}, "above 0"),
        ({"port": None}, "port"),
        ({"pod": None}, "label_selector"),
        ({"address": "0.0.0.0"}, "127.0.0.1 only"),
    ],
)
def test_bad_options_are_refused(ansible, args, said):
    assert said in ansible.on(None).fail(MODULE, {"pod": "web", "port": 80, **args})["msg"]


@pytest.mark.slow
def test_the_documented_rights_are_enough_and_a_missing_one_is_named(start, ansible, node, web):
    reading = [rule("pods", "get", "list"), rule("services", "get")]
    result = ansible.on(node.user(reading, web.namespace)).fail(MODULE, web.forward)
    assert result["status_code"] == 403 and "pods/portforward" in result["msg"]
    user = node.user([rule("pods/portforward", "get", "create"), *reading], web.namespace)
    assert name_behind(start(web.forward, on=user)["local_port"]) == web.pod


def test_many_connections_are_served_at_once(start, web):
    port = start(web.forward)["local_port"]
    with contextlib.ExitStack() as stack:
        socks = [stack.enter_context(connect(port, f"echo\n{number}")) for number in range(100)]
        assert [line_from(sock) for sock in reversed(socks)] == [str(number) for number in reversed(range(100))]


@pytest.mark.parametrize("blocks", [16, pytest.param(1024, marks=pytest.mark.slow)])
def test_data_passes_intact_in_bounded_memory_whatever_a_client_leaves_unread(start, web, blocks):
    port = start(web.forward)["local_port"]
    process = owner_of(port)
    assert name_behind(port)
    before = peak_megabytes(process)
    with connect(port, "give 48") as unread, ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda move: move(port, blocks), (upload, download)))
        assert arrive(unread, 48) and unread.recv(1) == b""
    assert peak_megabytes(process) - before < 16


def test_a_client_that_has_ended_its_input_gets_the_answer_and_then_the_end(start, web):
    with connect(start(web.forward)["local_port"], "echo\nlast words") as sock:
        sock.shutdown(socket.SHUT_WR)
        assert sock.makefile().read() == "last words\n"


@pytest.mark.slow
def test_connections_that_clients_abandon_are_let_go(start, web):
    port = start(web.forward)["local_port"]
    tasks = owner_of(port) / "task"
    idle = len(list(tasks.iterdir()))
    for request in ("echo\nhello", "give 1000"):
        with connect(port, request) as sock:
            assert sock.recv(1)
    eventually(lambda: len(list(tasks.iterdir())) == idle)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "option"), [("Deployment", "workload"), ("StatefulSet", "pod")])
def test_it_moves_to_the_pod_that_takes_the_place_of_its_own(start, workload, node, kind, option):
    web = workload(kind, pod=serving_pod(node)).rolled_out()
    args = {"namespace": web.namespace, option: {"workload": "deployment/web", "pod": "web-0"}[option], "port": "app"}
    first, old = start(args), web.uids()
    node.delete(core(web.namespace, "pods", first["pod"]))
    name = name_behind(first["local_port"])
    [new] = [pod["metadata"] for pod in web.pods() if pod["metadata"]["uid"] not in old]
    repeat = start(args)
    assert (repeat["changed"], repeat["local_port"]) == (False, first["local_port"])
    assert name == new["name"] == repeat["pod"] and not repeat["warnings"]


@pytest.mark.slow
def test_it_leaves_a_pod_that_became_ready_after_the_task_and_stops_being_so(start, node, node_namespace):
    def started(name):
        spec = {**serving_pod(node), "readinessGates": [{"conditionType": "example.org/open"}]}
        pod = Pod(node, node_namespace, name, {"labels": {"app": "gated"}}, **spec)
        node.kubectl("wait", "--for=condition=ContainersReady", "--timeout=120s", "-n", node_namespace, f"pod/{name}")
        return pod

    def set_ready(pod, status):
        where = ["-n", node_namespace, f"pod/{pod.name}"]
        gate = {"status": {"conditions": [{"type": "example.org/open", "status": str(status)}]}}
        node.kubectl("patch", *where, "--subresource=status", "-p", json.dumps(gate))
        node.kubectl("wait", *where, f"--for=condition=Ready={status}", "--timeout=120s")

    first = started("first")
    port = start({"namespace": node_namespace, "label_selector": "app=gated", "port": PORT})["local_port"]
    for pod in (first, started("second")):
        set_ready(pod, True)
    assert name_behind(port) == "first"
    set_ready(first, False)
    assert name_behind(port) == "second"


@pytest.fixture(scope="module")
def servers(node):
    """Pods that tell their names, from the oldest to the newest. Each has another number for its named port."""
    namespace, pods = node.new_namespace(), {}
    gated = {"readinessGates": [{"conditionType": "example.org/never"}]}
    for name, port_name, number, spec in [
        ("db-0", "sql", 7000, {}),
        ("db-1", "sql", 7001, {}),
        ("exporter", "metrics", 7002, {}),
        ("starting", "sql", 7003, gated),
    ]:
        probe = {"exec": {"command": ["sh", "-c", "netstat -ltn | grep -q :700"]}, "periodSeconds": 1}
        ports = [{"name": port_name, "containerPort": number}]
        script = f"exec nc -ll -p {number} -e sh -c 'read verb pause; sleep ${{pause:-0}}; hostname'"
        main = container(node, script=script, ports=ports, readinessProbe=probe)
        pods[name] = Pod(node, namespace, name, {"labels": {"app": "db", "is": name}}, containers=[main], **spec)
    node.kubectl("wait", "--for=condition=ContainersReady", "--timeout=120s", "-n", namespace, "pods", "--all")
    yield pods
    node.delete(f"/api/v1/namespaces/{namespace}")


def service(node, namespace, name, **spec):
    """The options to forward to it."""
    ports = [{"name": "other", "port": 81}, {"name": "main", "port": 80, "targetPort": "sql"}]
    node.post(core(namespace, "services"), {"metadata": {"name": name}, "spec": {"ports": ports, **spec}})
    return {"namespace": namespace, "workload": f"service/{name}", "port": 80}


@pytest.mark.slow
def test_a_service_leads_only_to_a_pod_that_it_would_send_that_port_to(start, here, node, servers):
    namespace = servers["db-0"].namespace
    rights = [rule("pods/portforward", "get", "create"), rule("pods", "get", "list"), rule("services", "get")]
    user, args = node.user(rights, namespace), service(node, namespace, "db", selector={"app": "db"})
    first = start(args, on=user)
    assert (first["pod"], first["pod_port"], name_behind(first["local_port"])) == ("db-1", 7001, "db-1")

    path = core(namespace, "services", "db")
    node.patch(path, {"spec": {"selector": {"is": "db-0"}}})
    assert name_behind(first["local_port"]) == "db-0"
    for name, said in [("exporter", "TCP port named sql"), ("nobody", "no pod matches"), ("starting", "is not ready")]:
        node.patch(path, {"spec": {"selector": {"is": name}}})
        assert said in here.fail(MODULE, args)["msg"] and said in here.on(user).fail(MODULE, args)["msg"]
    node.patch(path, {"spec": {"publishNotReadyAddresses": True}})
    assert name_behind(first["local_port"]) == start(args)["pod"] == "starting"

    assert "endpointslices" in here.on(user).fail(MODULE, service(node, namespace, "bare"))["msg"]
    alias = service(node, namespace, "alias", type="ExternalName", externalName="db.invalid", selector={"app": "db"})
    assert "only a name for db.invalid" in here.fail(MODULE, alias)["msg"]


@pytest.mark.slow
def test_a_service_without_a_selector_leads_where_its_endpoints_do(start, here, node, servers, node_namespace):
    def point(namespace, number, *endpoints):
        metadata = {"name": "primary", "labels": {"kubernetes.io/service-name": "primary"}}
        ports = [{"name": "other", "port": 9}, {"name": "main", "port": number}]
        body = {"metadata": metadata, "addressType": "IPv4", "ports": ports, "endpoints": endpoints}
        body.update(apiVersion="discovery.k8s.io/v1", kind="EndpointSlice")
        node.kubectl("apply", "-n", namespace, "-f", "-", stdin=json.dumps(body))

    def at(name, **fields):
        return {"addresses": [node.get(servers[name].path)["status"]["podIP"]], **fields}

    home = servers["db-0"].namespace
    args = service(node, home, "primary")
    point(home, 7000, at("db-0"), at("db-1", conditions={"ready": False}))
    port = start(args)["local_port"]
    assert name_behind(port) == "db-0"
    point(home, 7003, at("starting", targetRef={"kind": "Pod", "name": "db-0"}))
    assert name_behind(port) == "starting"
    point(home, 7000, at("db-0", conditions={"ready": False}))
    assert "no ready endpoint is a running pod" in here.fail(MODULE, args)["msg"]

    point(node_namespace, 7001, at("db-1", targetRef={"kind": "Pod", "namespace": home, "name": "db-1"}))
    assert name_behind(start(service(node, node_namespace, "primary"))["local_port"]) == "db-1"


@pytest.mark.slow
def test_it_follows_a_label_to_the_pod_that_has_it_now(start, node, servers):
    def promote(new, old):
        for name, role in ((old, None), (new, "primary")):
            node.patch(servers[name].path, {"metadata": {"labels": {"role": role}}})

    promote("db-0", "db-1")
    port = start({"namespace": servers["db-0"].namespace, "label_selector": "role=primary", "port": "sql"})[
        "local_port"
    ]
    assert name_behind(port) == "db-0"
    promote("db-1", "db-0")
    assert name_behind(port) == "db-1"


@pytest.mark.slow
def test_a_client_that_has_ended_its_input_gets_an_answer_that_is_long_in_coming(start, servers):
    with connect(start({**servers["db-0"].args, "port": "sql"})["local_port"], "name 3") as sock:
        sock.shutdown(socket.SHUT_WR)
        assert sock.makefile().read() == "db-0\n"


@pytest.mark.slow
def test_a_broken_stream_resets_its_connection_and_the_next_task_tells_why(start, node, web):
    port = start(web.forward)["local_port"]
    with connect(port, "echo\nhello") as sock:
        assert line_from(sock) == "hello"
        node.drop_kubelet_connections()
        assert is_reset(sock)
    assert name_behind(port) == web.pod
    assert start(web.forward, check=True)["warnings"] == start(web.forward)["warnings"] != []
    assert not start(web.forward)["warnings"]


def test_it_ends_after_its_lifetime_which_a_repeat_renews(start, web):
    port = start({**web.forward, "lifetime": 3600})["local_port"]
    process = owner_of(port)
    assert start({**web.forward, "lifetime": 0.5})["local_port"] == port
    eventually(lambda: not is_open(port) and has_ended(process))


@pytest.mark.slow
def test_it_outlives_the_timeout_of_its_task(start, web):
    began = time.monotonic()
    port = start(web.forward, timeout=4)["local_port"]
    time.sleep(max(began + 5 - time.monotonic(), 0))
    assert name_behind(port) == web.pod


@pytest.mark.parametrize("way", ["ansible", "shipped"])
@pytest.mark.slow
def test_a_refused_credential_is_renewed_long_after_the_task(request, way, start, node, web, faulty_for, tmp_path):
    proxy, second = faulty_for(node), node.user([rule("*", "*")], web.namespace)["token"]
    plugin = Plugin(
        tmp_path, {"token": node.token}, {"token": node.token}, {"token": second}
    )  # The task runs it first.
    config = write(tmp_path / "config", kubeconfig(node, {"exec": plugin.config}, {"server": proxy.url}))
    port = start({**web.forward, "kubeconfig": config}, request.getfixturevalue(way), on=None)["local_port"]
    proxy.inject(faults.status(401), path="/portforward")
    assert name_behind(port) == web.pod
    shown = [seen.headers["Authorization"] for seen in proxy.requests(path="/portforward")]
    assert shown[-2:] == [f"Bearer {node.token}", f"Bearer {second}"]


@pytest.mark.slow
def test_a_repeat_hands_over_its_credentials_and_impersonation(start, node, web):
    user = node.user([rule("*", "*")], web.namespace)
    port = start(web.forward)["local_port"]
    certificate = {
        "kube_api": node.url,
        "ca_file": node.ca_file,
        "client_cert": node.client_cert,
        "client_key": node.client_key,
    }
    assert not start({**web.forward, "impersonate_user": user.name}, on=certificate)["changed"]
    assert name_behind(port) == web.pod
    node.delete(f"/apis/rbac.authorization.k8s.io/v1/namespaces/{web.namespace}/rolebindings/{user.name}")

    def is_refused():
        try:
            with connect(port, "name") as sock:
                return is_reset(sock)
        except ConnectionResetError:  # It can come before the client has sent anything.
            return True

    eventually(is_refused)
    # The right can go before a connection lists the pod, or between that and the forward.
    assert re.search(f'User "{user.name}" cannot (get|list) ', start({"state": "stopped"})["warnings"][0])


@pytest.mark.slow
def test_it_passes_a_socks_proxy(start, web):
    with serving(Socks) as proxy:
        port = start({**web.forward, "proxy": f"socks5://me:secret@127.0.0.1:{proxy.port}"})["local_port"]
        proxy.seen.clear()
        assert name_behind(port) == web.pod and proxy.seen


@pytest.mark.slow
def test_it_passes_a_proxy_that_speaks_tls(start, node, web):
    with Processes("proxy") as processes:
        (proxy,) = free_ports(1)
        tls = ["--cert-file", node.folder / "server.crt", "--key-file", node.folder / "server.key"]
        flags = f"--hostname 127.0.0.1 --port {proxy} --threaded --num-acceptors 1".split()
        processes.start("proxy", [sys.executable, "-m", "proxy", *flags, *tls])
        port = start({**web.forward, "proxy": f"https://127.0.0.1:{proxy}", "retries": 10})["local_port"]
        assert upload(port, 4) and download(port, 4)


@pytest.mark.slow
def test_hosts_that_start_the_same_forward_at_once_share_it(playbook, node, web):
    tasks = [{f"kubeapi.ops.{MODULE}": {**web.forward, **node.connection}, "delegate_to": "localhost"}]
    results = playbook([{"hosts": "all", "tasks": tasks}], "-i", "a,b,c,d,e").results
    assert sorted(result["changed"] for result in results) == [False] * 4 + [True]
    assert len({result["local_port"] for result in results}) == 1


# The end of the run


def has_ended(process):
    try:
        return ") Z " in (process / "stat").read_text()
    except OSError:
        return True


class Run:
    """An ansible-playbook that starts a forward, and goes on until it is told to end."""

    def __init__(self, folder, host_vars, args, env=None, **keywords):
        self.workspace = Workspace(folder, host_vars, env=env)
        self._done = folder / "done"
        wait = {"ansible.builtin.debug": None, "until": f"'{self._done}' is exists", "retries": 600, "delay": 1}
        tasks = [{f"kubeapi.ops.{MODULE}": args, **keywords}, wait]
        play = self.workspace.write("play.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
        (folder / "tmp").mkdir()
        self.process = subprocess.Popen(
            [self.workspace.bin / "ansible-playbook", "-vvvv", play],
            env=self.workspace.environment({"TMPDIR": folder / "tmp"}),
            stdin=subprocess.DEVNULL,
            stdout=(folder / "output").open("w"),
            stderr=subprocess.STDOUT,
        )
        results = folder / "results.jsonl"
        eventually(lambda: results.exists() and results.read_text().endswith("\n"))
        self.port = self.workspace.take_results("")[0]["local_port"]

    def finish(self):
        self._done.touch()

    def close(self):
        self.finish()
        self.process.wait(60)


@pytest.fixture
def run_on(tmp_path, node, web, other_python):
    with contextlib.ExitStack() as stack:

        def begin(way):
            host_vars = {**LOCAL, **({} if way == "local" else {"ansible_python_interpreter": other_python})}
            if way in ("ssh", "mitogen"):
                host_vars.update(stack.enter_context(SshServer()).host_vars)
            keywords = {"async": 60, "poll": 1} if way == "async" else {}
            env = strategy(tmp_path) if way == "mitogen" else None
            run = Run(tmp_path, host_vars, {**web.forward, **node.connection}, env, **keywords)
            return stack.enter_context(contextlib.closing(run))

        yield begin


def home_of(process):
    return next(entry for entry in (process / "environ").read_text().split("\0") if entry.startswith("HOME=")) + "\0"


def left_by(run, forwarder_home):
    """The processes of the run on both machines. The SSH connection is Ansible's, which keeps it for a minute."""
    found = processes_with(forwarder_home) | processes_with(f"HOME={run.workspace.folder}\0")
    names = {}
    for process in found:
        with contextlib.suppress(OSError):
            names[process] = (process / "cmdline").read_text()
    return {process: name for process, name in names.items() if name and not name.startswith(("ssh: ", "sshd"))}


@pytest.mark.parametrize(
    ("way", "end"),
    [
        ("local", "killed"),
        *(pytest.param(way, "killed", marks=pytest.mark.slow) for way in ("shipped", "ssh")),
        *(pytest.param(way, "finished", marks=pytest.mark.slow) for way in ("local", "async", "ssh", "mitogen")),
    ],
)
def test_it_ends_with_the_run_and_leaves_nothing(run_on, node, web, tmp_path, way, end):
    run = run_on(way)
    assert name_behind(run.port) == web.pod
    forwarder = owner_of(run.port)
    home = home_of(forwarder)
    assert forwarder in left_by(run, home)
    assert node.token not in "".join(left_by(run, home).values()) + (forwarder / "environ").read_text()

    if end == "killed":
        run.process.kill()  # and it stays a zombie, as under a parent that is busy
        eventually(lambda: not is_open(run.port), timeout=20)
    run.finish()  # A worker survives the kill until its own task ends.
    eventually(lambda: not is_open(run.port) and not left_by(run, home), timeout=20)
    assert not list((tmp_path / "tmp").glob("kubeapi*"))
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "play.yml"]
    assert not [path for path in files if node.token.encode() in path.read_bytes()]
