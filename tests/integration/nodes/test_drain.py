"""k8s_drain. The node is shared, so each drain takes only the pods of its own test."""

import threading

import pytest

from tests.support import eventually, faults
from tests.support.objects import core, pod_spec
from tests.support.pods import Pod, container
from tests.support.workloads import added_lines, converges

# With one node, only such a pod can be replaced while the node is cordoned.
COMES_BACK = {"tolerations": [{"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}]}


@pytest.fixture
def labels(node_namespace):
    return {"test": node_namespace}


@pytest.fixture
def args(node, node_path, node_namespace):
    return {"name": node.name, "pod_selector": f"test={node_namespace}"}


@pytest.fixture
def bare(node, node_namespace, labels):
    return lambda name, metadata=None, **spec: Pod(
        node, node_namespace, name, {"labels": labels, **(metadata or {})}, nodeName=node.name, **spec
    )


def budget(web, **spec):
    path = f"/apis/policy/v1/namespaces/{web.namespace}/poddisruptionbudgets"
    web.node.post(
        path, {"metadata": {"name": "keep-web"}, "spec": {"selector": {"matchLabels": {"app": "web"}}, **spec}}
    )
    eventually(lambda: web.node.get(f"{path}/keep-web")["status"]["currentHealthy"] == web.get()["spec"]["replicas"])
    return f"{path}/keep-web"


def names(web):
    return sorted(f"{web.namespace}/{pod['metadata']['name']}" for pod in web.pods())


def test_a_node_is_cordoned_and_uncordoned(here, node, node_path):
    result = converges(here, node, "k8s_drain", {"name": node.name, "state": "cordon"})
    assert "unschedulable: true" in added_lines(result["diff"]) and node.get(node_path)["spec"]["unschedulable"]
    assert here.run("k8s_drain", {"name": node.name, "state": "uncordon"})["changed"]
    assert "unschedulable" not in node.get(node_path)["spec"]


def test_a_drain_ends_when_the_pods_are_gone(here, node, node_path, workload, labels, args):
    deaf = {"containers": [container(node, script="sleep 9999")]}
    web, other = workload(replicas=2, labels=labels, pod=deaf), workload(name="other")
    before, spared = names(web.rolled_out()), other.rolled_out().uids()
    result = converges(here, node, "k8s_drain", args)
    assert result["evicted"] == before and len(result["diff"]) == 3
    assert not [pod for pod in web.pods() if "nodeName" in pod["spec"]]
    assert node.get(node_path)["spec"]["unschedulable"] and other.uids() == spared


def test_each_guard_names_its_pods_and_nothing_is_changed(shipped, here, node, node_path, workload, bare, labels, args):
    daemon = workload("DaemonSet", name="agent", labels=labels)
    cache = workload(name="cache", labels=labels, pod={"volumes": [{"name": "scratch", "emptyDir": {}}]})
    lone = bare("lone")
    done = bare("done", containers=[container(node, script="true")], restartPolicy="Never").reaches("Succeeded")
    [daemon_pod], [cache_pod] = names(daemon.rolled_out()), names(cache.rolled_out())
    guards = {"ignore_daemonsets": daemon_pod, "delete_emptydir_data": cache_pod, "force": f"{lone.namespace}/lone"}
    consent = dict.fromkeys(guards, True)

    assert len(here.fail("k8s_drain", args)["causes"]) == 3
    for option, pod in guards.items():
        result = here.fail("k8s_drain", {**args, **consent, option: False})
        assert [cause["object"] for cause in result["causes"]] == [f"Pod {pod}"]
        assert f"set {option} " in result["msg"] and not result["changed"]
    assert "unschedulable" not in node.get(node_path)["spec"] and node.get(done.path)

    result = shipped.on(node).run("k8s_drain", {**args, **consent})
    assert result["ignored"] == names(daemon) == [daemon_pod]
    assert result["evicted"] == sorted([cache_pod, guards["force"], f"{done.namespace}/done"])
    assert node.get(lone.path) is None and node.get(done.path) is None


def test_a_budget_lets_the_pods_go_one_at_a_time(ansible, node, faulty_for, workload, labels, args):
    web = workload(replicas=2, labels=labels, pod=COMES_BACK).rolled_out()
    # Only a budget that allows nothing is sure to refuse: a new pod can be ready before the second eviction is judged.
    path, before, proxy = budget(web, minAvailable=2), names(web), faulty_for(node)
    proxy.inject(faults.before(lambda: node.patch(path, {"spec": {"minAvailable": 1}})), "POST", "/eviction", skip=2)
    with node.audit() as log:
        assert ansible.on(proxy).run("k8s_drain", args)["evicted"] == before
    codes = [write.code for write in log.writes if write.subresource == "eviction"]
    assert codes.count(201) == 2 and 429 in codes
    assert not set(before) & set(names(web))


def test_a_timeout_names_the_pods_and_budgets_in_the_way(here, node, node_path, workload, bare, labels, args):
    held = bare("held", {"finalizers": ["example.org/hold"]})
    web = workload(labels=labels).rolled_out()
    budget(web, minAvailable=1)
    [pod], uids, args = names(web), web.uids(), {**args, "force": True, "wait_timeout": 1}
    try:
        foreseen = here.run("k8s_drain", args, check=True)
        assert pod in foreseen["evicted"] and "keep-web" in str(foreseen["warnings"])

        result = here.fail("k8s_drain", args)
        assert f"Pod {pod}: The disruption budget keep-web needs 1 healthy pods" in result["msg"]
        assert "/held: it was told to leave, but the finalizers example.org/hold hold it" in result["msg"]
        assert (result["reason"], result["changed"], result["evicted"]) == ("Timeout", True, [f"{web.namespace}/held"])
        assert web.uids() == uids and node.get(node_path)["spec"]["unschedulable"]

        assert here.run("k8s_drain", {**args, "disable_eviction": True, "wait": False})["evicted"] == [pod]
        assert not web.uids() & uids and node.get(held.path)
    finally:
        node.patch(held.path, {"metadata": {"finalizers": None}})


def test_evictions_are_sent_side_by_side(ansible, node, faulty_for, bare, args):
    pods, proxy = [bare(f"pod-{number}") for number in range(3)], faulty_for(node)
    all_have_come = threading.Barrier(len(pods), timeout=30)
    proxy.inject(faults.before(all_have_come.wait), "POST", "/eviction", times=len(pods))
    ansible.on(proxy).run("k8s_drain", {**args, "force": True, "grace_period_seconds": 0})
    assert not all_have_come.broken and not any(node.get(pod.path) for pod in pods)


def test_an_eviction_whose_reply_is_lost_is_reported(ansible, node, faulty_for, bare, args):
    pod, proxy = bare("lone"), faulty_for(node)
    proxy.inject(faults.reset(forwarded=True), "POST", "/eviction")
    assert ansible.on(proxy).run("k8s_drain", {**args, "force": True})["evicted"] == [f"{pod.namespace}/lone"]
    assert node.get(pod.path) is None


def test_an_old_server_is_drained_and_its_mirror_pods_stay(ansible, old_cluster, old_namespace):
    old_cluster.post("/api/v1/nodes", {"metadata": {"name": old_namespace}})
    pods = core(old_namespace, "pods")
    for name, annotations in {"lone": {}, "static": {"kubernetes.io/config.mirror": "x"}}.items():
        metadata = {"name": name, "annotations": annotations}
        old_cluster.post(pods, {"metadata": metadata, "spec": {**pod_spec(), "nodeName": old_namespace}})
    args = {"name": old_namespace, "force": True, "grace_period_seconds": 0}
    result = converges(ansible.on(old_cluster), old_cluster, "k8s_drain", args)
    assert (result["evicted"], result["ignored"]) == ([f"{old_namespace}/lone"], [f"{old_namespace}/static"])
    assert [pod["metadata"]["name"] for pod in old_cluster.get(pods)["items"]] == ["static"]
    old_cluster.delete(f"/api/v1/nodes/{old_namespace}")


@pytest.mark.parametrize(
    ("given", "said"), [({}, "Node absent: it does not exist"), ({"pod_selector": " "}, "pod_selector is blank")]
)
def test_a_missing_node_or_a_blank_selector_is_an_error(ansible, given, said):
    assert said in ansible.fail("k8s_drain", {"name": "absent", **given})["msg"]
