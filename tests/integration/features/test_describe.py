"""k8s_describe."""

import json

import pytest

from tests.support import eventually, faults
from tests.support.objects import apps, core, definition, manifest, rule, workload_spec
from tests.support.pods import SLEEP, container
from tests.support.workloads import Workload

PASSWORD = "correct-horse-1"


@pytest.fixture(scope="module")
def shop(node):
    """One workload is well, one crashes, one finds no node, and a Service has no pod."""
    namespace = node.new_namespace()
    node.post(core(namespace, "secrets"), manifest("v1", "Secret", "login", stringData={"password": PASSWORD}))
    env = [{"name": "P", "valueFrom": {"secretKeyRef": {"name": "login", "key": "password"}}}]
    script = r"printf '\033[2Jno login with %s\n' $P; echo $P > /dev/termination-log; exit 3"
    Workload(
        node, namespace, name="api", pod={"containers": [container(node, script=f"echo fine; {SLEEP}")]}
    ).rolled_out()
    Workload(node, namespace, "StatefulSet", "db", pod={"nodeSelector": {"disk": "none"}})
    job = {
        "backoffLimit": 0,
        "template": {"spec": {"containers": [container(node, script=script, env=env)], "restartPolicy": "Never"}},
    }
    cron = manifest("batch/v1", "CronJob", "report", spec={"schedule": "0 0 29 2 *", "jobTemplate": {"spec": job}})
    node.post(f"/apis/batch/v1/namespaces/{namespace}/cronjobs", cron)
    node.kubectl("create", "job", "-n", namespace, "report-1", "--from=cronjob/report")
    for name, app in [("api", "api"), ("typo", "apl")]:
        node.post(
            core(namespace, "services"),
            manifest("v1", "Service", name, spec={"selector": {"app": app}, "ports": [{"port": 80}]}),
        )
    node.kubectl("wait", "-n", namespace, "job/report-1", "--for=condition=Failed", "--timeout=120s")
    eventually(lambda: node.get(core(namespace, "events"), fieldSelector="reason=FailedScheduling")["items"])
    yield namespace
    node.delete(f"/api/v1/namespaces/{namespace}")


def test_a_namespace_is_reported_with_what_is_wrong_first(each_way, node, shop):
    with node.audit() as log:
        result = each_way.on(node).run("k8s_describe", {"namespace": shop})
    assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]
    lines = result["report_lines"]
    assert not result["ready"] and lines[0] == f"3 of 5 objects are not ready in the namespace {shop}."
    assert lines[1].startswith("StatefulSet db is not ready: pod db-0: Unschedulable: 0/1 nodes")
    assert any(line.startswith("CronJob report is not ready") and "exit code 3" in line for line in lines)
    assert "    no login with ********" in lines and "Ready: Deployment api, Service api." in lines
    assert "Service typo is not ready: no pod matches its selector app=apl." in lines
    assert len(lines) < 30 and result["report"] == "\n".join(lines) and PASSWORD not in json.dumps(result)
    times = [event["time"][:19] for event in result["events"]]
    assert times == sorted(times) and "FailedScheduling" in [event["reason"] for event in result["events"]]
    assert result["unread"] == []


def test_one_object_has_what_it_owns_and_only_its_own_events(here, node, shop):
    result = here.run("k8s_describe", {"namespace": shop, "kind": "deploy", "name": "api"})
    deployment, replica_set = result["objects"]
    assert result["ready"] and result["report_lines"][0] == "Deployment api is ready."
    assert {one["type"]: one["status"] for one in deployment["conditions"]} == {
        "Available": "True",
        "Progressing": "True",
    }
    [pod] = result["pods"]
    assert (replica_set["owner"], pod["owner"]) == ("Deployment/api", f"ReplicaSet/{replica_set['name']}")
    assert (pod["log"], pod["node"], pod["usage"]) == ("fine\n", node.name, None)
    assert {event["object"].partition("/")[2][:3] for event in result["events"]} == {"api"}


def test_a_selector_chooses_among_all_kinds_or_one(here, shop):
    def chosen(**args):
        result = here.run("k8s_describe", {"namespace": shop, **args})
        return result["ready"], [f"{one['kind']}/{one['name']}" for one in result["objects"]]

    assert chosen(label_selector="app=db") == (False, ["Pod/db-0"])
    assert chosen(kind="svc") == (False, ["Service/typo", "Service/api"])
    assert chosen(kind="deploy", label_selector="app=none") == (False, [])
    assert chosen(kind="Secret", name="login") == (True, ["Secret/login"])
    assert chosen(kind="ns", name=shop, namespace="default") == chosen()


def test_what_is_not_there_is_an_error_except_in_check_mode(here, shop):
    for args in ({"namespace": f"{shop}-typo"}, {"namespace": shop, "kind": "deploy", "name": "gone"}):
        assert here.fail("k8s_describe", args)["reason"] == "NotFound"
        assert here.run("k8s_describe", args, check=True)["objects"] == []


def test_what_may_not_be_read_is_named(ansible, node, shop):
    user = node.user(
        [rule("pods", "list"), rule("statefulsets", "list", group="apps"), rule("deployments", "list", group="apps")],
        shop,
    )
    result = ansible.on(user).run("k8s_describe", {"namespace": shop})
    kinds, rest = result["unread"]
    assert "replicasets" in kinds and "events" in kinds and "read logs" in rest
    assert "Ready: Deployment api." in result["report_lines"]
    assert f"Not read: {kinds}" in result["report_lines"] and "StatefulSet db is not ready" in result["report"]
    assert ansible.on(node.user([], shop)).fail("k8s_describe", {"namespace": shop})["reason"] == "Forbidden"


def test_usage_is_shown_where_there_are_metrics(ansible, node, shop, faulty_for):
    proxy, api = faulty_for(node), "/apis/metrics.k8s.io/v1beta1"
    [pod] = node.get(core(shop, "pods"), labelSelector="app=api")["items"]
    usage = {"cpu": "12400000n", "memory": "20480Ki"}
    served = {"resources": [{"name": "pods", "kind": "PodMetrics", "namespaced": True, "verbs": ["list"]}]}
    metrics = {"items": [{"metadata": pod["metadata"], "containers": [{"name": "main", "usage": usage}]}]}
    proxy.inject(faults.reply(200, json.dumps(served)), path=f"^{api}$")
    proxy.inject(faults.reply(200, json.dumps(metrics)), path=f"^{api}/namespaces/{shop}/pods")
    result = ansible.on(proxy).run("k8s_describe", {"namespace": shop, "kind": "deploy", "name": "api"})
    assert result["pods"][0]["usage"] == usage and result["report_lines"][2].split()[-2:] == ["12m", "20Mi"]


def test_an_ad_hoc_command_can_print_the_report_alone(adhoc, node, shop):
    run = adhoc("k8s_describe", f"kind=node name={node.name} output=report", env={"KUBECONFIG": node.kubeconfig})
    assert f'"Node {node.name} is ready."' in run.stdout and len(run.stdout.splitlines()) < 20


def test_a_custom_resource_leads_to_the_pods_of_its_workloads(ansible, cluster, namespace):
    group = f"{namespace}.example.org"
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(definition(group)))
    tills = f"/apis/{group}/v1/namespaces/{namespace}/tills"
    eventually(lambda: cluster.get(tills))
    till = cluster.post(tills, manifest(f"{group}/v1", "Till", "front"))
    cluster.patch(
        f"{tills}/front/status", {"status": {"conditions": [{"type": "Ready", "status": "False", "reason": "NoPods"}]}}
    )
    owner = {"apiVersion": till["apiVersion"], "kind": "Till", "name": "front", "uid": till["metadata"]["uid"]}
    cluster.post(
        apps(namespace, "deployments"),
        {"metadata": {"name": "web", "ownerReferences": [owner]}, "spec": workload_spec()},
    )
    eventually(lambda: cluster.get(core(namespace, "pods"))["items"] and group in cluster.kubectl("api-resources"))
    for args in ({}, {"kind": f"tills.{group}", "name": "front"}):
        result = ansible.run("k8s_describe", {"namespace": namespace, **args})
        assert [one["kind"] for one in result["objects"]] == ["Till", "Deployment", "ReplicaSet"]
        assert "Till front is not ready: Ready is False (NoPods); pod web-" in result["report"]


def test_an_old_server_is_described_too(ansible, old_cluster, old_namespace):
    old_cluster.post(apps(old_namespace, "deployments"), {"metadata": {"name": "web"}, "spec": workload_spec()})
    result = ansible.on(old_cluster).run("k8s_describe", {"namespace": old_namespace})
    assert result["report_lines"] == [
        f"1 of 1 objects are not ready in the namespace {old_namespace}.",
        "Deployment web is not ready: its controller has not seen it yet.",
    ]
