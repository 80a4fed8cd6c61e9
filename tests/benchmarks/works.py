"""The benchmarks. Each runs one round, checks that the work was done, and returns its measurements by name."""

import json
import secrets
import sys
from pathlib import Path

from sandbox import DelayingProxy, OperatorProxy
from sandbox.sshd import SshServer
from tests.support.commands import Commands
from tests.support.objects import apps, config_map, core
from tests.support.round_trips import ordinary_tasks

from .charts import helm
from .far import far
from .manifests import MIXED, mixed

CREATE = "kubeapi.ops.swagger_k8s_create_core_v1_namespaced_config_map"
PEER = "kubernetes.core.k8s"
ORDINARY = Path(__file__).with_name("ordinary") / "playbook.yml"


def creation(bench, who, namespace, name):
    body = config_map(name, namespace, key="value")
    return (
        {CREATE: {**bench.connection(), "body": body}}
        if who == "ours"
        else {PEER: {**bench.connection(), "definition": body}}
    )


def creating(bench, who, count, *cli_args, name="item", **keywords):
    """A play of tasks that each create an object on each host."""
    namespace = bench.cluster.new_namespace()
    tasks = [creation(bench, who, namespace, f"{name}-{number}") for number in range(count)]
    timing = bench.play(tasks, *cli_args, **keywords)
    assert bench.count(namespace) == len(timing.times("end"))
    return timing


def task(bench):
    debug = bench.play([{"ansible.builtin.debug": {"msg": "item"}}] * 60)
    timings = {"ours": creating(bench, "ours", 60), "peer": creating(bench, "peer", 7), "debug": debug}
    timings["ours unkept"] = creating(bench, "ours", 60, environment={"KUBEAPI_KEEP_CONNECTIONS": "false"})
    return {who: timing.each_further("end") for who, timing in timings.items()}


def loop(bench):
    def measure(who, count):
        namespace = bench.cluster.new_namespace()
        timing = bench.play([{**creation(bench, who, namespace, "item-{{ item }}"), "loop": list(range(count))}])
        assert bench.count(namespace) == count
        return timing.each_further("item")

    debug = bench.play([{"ansible.builtin.debug": {"msg": "item-{{ item }}"}, "loop": list(range(200))}])
    return {"ours": measure("ours", 200), "peer": measure("peer", 7), "debug": debug.each_further("item")}


def shipped(bench):
    with SshServer() as server:
        host = {**server.host_vars, "ansible_python_interpreter": str(bench.bin / "python")}
        inventory = bench.workspace.write("remote.yml", {"all": {"hosts": {"remote": host}}})
        timings = {who: creating(bench, who, 7, "-i", inventory) for who in ("ours", "peer")}
        timings["ping"] = bench.play([{"ansible.builtin.ping": {}}] * 7, "-i", inventory)
        if bench.is_earlier:
            return {who: timing.each_further("end") for who, timing in timings.items()}
        through = {"vars": {"kubeapi_connection": {"proxy": "ssh://127.0.0.1"}}, "environment": {"PATH": server.path}}
        logins, timings["tunnel"] = server.logins, creating(bench, "ours", 60, **through)
        assert server.logins == logins + 1
        return {who: timing.each_further("end") for who, timing in timings.items()}


def hosts(bench):
    inventory = bench.workspace.write(
        "fifty.yml", {"all": {"hosts": {f"cluster-{number}": bench.local for number in range(50)}}}
    )
    options = "-i", inventory, "--forks=10"
    return {
        who: creating(bench, who, 1, *options, name="{{ inventory_hostname }}").task_seconds for who in ("ours", "peer")
    }


def start(bench):
    measured = {}
    for who, group in [("ours", "kubeapi.ops.all"), ("peer", "kubernetes.core.k8s")]:
        measured[who] = creating(bench, who, 1).seconds
        measured[f"{who} group"] = creating(
            bench, who, 1, module_defaults={f"group/{group}": bench.connection()}
        ).seconds
        namespace = bench.cluster.new_namespace()
        ((module, args),) = creation(bench, who, namespace, "one").items()
        measured[f"{who} ad hoc"] = bench.time(
            bench.bin / "ansible", "all", "-m", module, "-a", json.dumps(args)
        ).seconds
        assert bench.count(namespace) == 1
    measured["debug"] = bench.play([{"ansible.builtin.debug": {"msg": "item"}}]).seconds
    measured["debug ad hoc"] = bench.time(bench.bin / "ansible", "all", "-m", "ansible.builtin.debug").seconds
    return measured


def overlay(bench):
    made = Commands(bench.workspace).command(
        bench.bin / "ansible", "localhost", "-m", "kubeapi.ops.compat_overlay", "-a", "dest=overlay"
    )
    assert made.rc == 0, made.output
    return {"ANSIBLE_COLLECTIONS_PATH": made.result["collections_path"]}


def switch(bench):
    paths = {"ours": overlay(bench), "peer": {}}
    timings = {}
    for who, path in paths.items():
        place, env = f"shop-{secrets.token_hex(4)}", {"K8S_AUTH_KUBECONFIG": bench.cluster.kubeconfig, **path}
        timings[who] = bench.time(bench.bin / "ansible-playbook", ORDINARY, "-e", f"place={place}", env=env)
        assert bench.count(place, *MIXED) == 10
    ours, peer = (
        [(each["changed"], each["count"]) for each in one.events if "count" in each] for one in timings.values()
    )
    assert len(ours) == 40 and ours == peer, (ours, peer)
    return {who: timing.seconds for who, timing in timings.items()}


def applying(bench, who, url, count):
    """The timings of a first run and of a repeat."""
    namespace, source = bench.cluster.new_namespace(), bench.workspace.write("mixed.yaml", mixed(count))

    def run():
        if who == "peer":
            return bench.kubectl(url, "apply", "--server-side", "-n", namespace, "-f", source)
        return bench.play([{"kubeapi.ops.k8s_apply": {**bench.connection(url), "namespace": namespace, "src": source}}])

    first = run()
    assert bench.count(namespace, *MIXED) == count
    with bench.cluster.audit() as log:
        repeat = run()
    assert who == "peer" or (log.requests and not log.writes and not repeat.events[-1]["changed"])
    return first, repeat


def apply(bench, url=None):
    url = url or bench.cluster.url
    bench.kubectl(url, "get", "deployments")  # Fills kubectl's discovery cache.
    ours, peer = (applying(bench, who, url, 500) for who in ("ours", "peer"))
    return {
        "ours": ours[0].seconds,
        "ours again": ours[1].seconds,
        "ours task": ours[0].task_seconds,
        "ours task again": ours[1].task_seconds,
        "peer": peer[0].seconds,
        "peer again": peer[1].seconds,
    }


def validate(bench):
    """Both as whole commands. A mistake in the last object shows that each has read them all."""
    objects, own = mixed(1000), Path(sys.executable).parent  # Only this installation has the schemas.
    broken = (
        f"{objects}\n---\n{json.dumps({'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'x'}, 'dta': {}})}"
    )
    source = bench.workspace.write("mixed.yaml", broken)
    task = {"kubeapi.ops.k8s_validate": {"src": source, "kubernetes_version": "1.34"}, "register": "found"}
    task["failed_when"] = "found.checked != 1001 or found.problems | length != 1"
    play = bench.workspace.write("play.yml", [{"hosts": "all", "gather_facts": False, "tasks": [task]}])
    ours = bench.time(own / "ansible-playbook", play, "-e", f"ansible_python_interpreter={sys.executable}")
    script = '"$0" --strict --kubernetes-version 1.34 "$1" 2>&1 | grep -q dta'
    peer = bench.time("sh", "-c", script, own / "kubernetes-validate", source)
    return {"ours": ours.seconds, "peer": peer.seconds}


def reconcile(bench):
    """A role of which every fourth task is a Kubernetes task, as in public operators, through an operator's proxy."""
    play, measured = Path(__file__).with_name("operator") / "playbook.yml", {}
    with OperatorProxy(bench.cluster.sandbox) as proxy:
        for who in ("ours", "peer"):
            namespace = bench.cluster.new_namespace()
            owner = bench.cluster.post(core(namespace, "configmaps"), config_map("shop"))
            kubeconfig = bench.workspace.write("operator.json", proxy.kubeconfig(owner))
            env = dict.fromkeys(("KUBECONFIG", "K8S_AUTH_KUBECONFIG"), kubeconfig) | (
                overlay(bench) if who == "ours" else {}
            )
            first, again = (
                bench.time(bench.bin / "ansible-playbook", play, "-e", f"home={namespace}", env=env) for _ in range(2)
            )
            owned = [
                one
                for one in bench.cluster.get(apps(namespace, "deployments"))["items"]
                if one["metadata"]["ownerReferences"]
            ]
            assert len(owned) == 6 and not any(one.get("changed") for one in again.events)
            measured[who] = again.seconds
    return measured


def distant(bench):
    with DelayingProxy(bench.cluster.port, round_trip=0.03) as proxy:
        return apply(bench, proxy.url)


def listing(bench):
    measured = {}
    for name, collection, size in [
        ("ours", "kubeapi.ops", 20_000),
        ("peer", "kubernetes.core", 20_000),
        ("tenth", "kubeapi.ops", 2_000),
    ]:
        args = {**bench.connection(), "kind": "ConfigMap", "namespace": bench.filled(size)}
        timing = bench.play([{f"{collection}.k8s_info": args}])
        assert timing.events[-1]["count"] == size
        measured |= {name: timing.task_seconds, f"{name} memory": timing.megabytes}
    return measured


def growth(bench):
    whole, tenth = (applying(bench, "ours", bench.cluster.url, count)[0] for count in (5_000, 500))
    return {
        "ours": whole.task_seconds,
        "tenth": tenth.task_seconds,
        "ours memory": whole.megabytes,
        "tenth memory": tenth.megabytes,
    }


def plans(bench):
    """Each run with a plan has a twin without, in a namespace of its own."""
    measured, folder = {}, bench.folder / "plan"
    ways = {"plain": ([], []), "ours": (["-e", f"kubeapi_save_plan={folder}"], ["-e", f"kubeapi_plan={folder}"])}
    for who, (saving, enforcing) in ways.items():
        namespace = bench.cluster.new_namespace()
        for version, name in [(1, "install"), (2, "upgrade")]:
            tasks = ordinary_tasks(bench.connection(), namespace, version)
            measured[f"{who} check {name}"] = bench.play(tasks, "--check", *saving).seconds
            measured[f"{who} {name}"] = bench.play(tasks, *enforcing).seconds
        assert bench.count(namespace) == 20
    return measured


def large_plan(bench):
    measured, folder = {}, bench.folder / "plan"
    for who, count in [("ours", 5_000), ("tenth", 500)]:
        namespace, source = bench.cluster.new_namespace(), bench.workspace.write("mixed.yaml", mixed(count))
        tasks = [{"kubeapi.ops.k8s_apply": {**bench.connection(), "namespace": namespace, "src": source}}]
        saving = bench.play(tasks, "--check", "-e", f"kubeapi_save_plan={folder}")
        assert json.loads((folder / "plan.json").read_text())["counts"]["create"] == count
        applied = bench.play(tasks, "-e", f"kubeapi_plan={folder}")
        assert bench.count(namespace, *MIXED) == count
        measured |= {who: saving.seconds, f"{who} memory": saving.megabytes, f"{who} applied": applied.seconds}
    return measured


WORKS = {
    work.__name__: work
    for work in (
        switch,
        reconcile,
        far,
        validate,
        task,
        loop,
        shipped,
        start,
        hosts,
        apply,
        distant,
        helm,
        listing,
        growth,
        plans,
        large_plan,
    )
}
