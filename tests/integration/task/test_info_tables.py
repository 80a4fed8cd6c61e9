"""k8s_info with several kinds and as a table, beside kubectl get."""

import json
import re

import pytest

from tests.support import eventually, faults
from tests.support.objects import apps, config_map, core, definition, deployment, manifest, rule

AGE = re.compile(r"(?<!\S)(\d+[smh])+ *")


def ageless(lines):
    return [AGE.sub("AGE ", line).rstrip() for line in lines]


@pytest.fixture(scope="module")
def shop(cluster):
    namespace = cluster.new_namespace()
    cluster.post(apps(namespace, "deployments"), deployment(replicas=2))
    cluster.post(core(namespace, "services"), manifest("v1", "Service", "web", spec={"ports": [{"port": 80}]}))
    cluster.post(core(namespace, "secrets"), manifest("v1", "Secret", "web", stringData={"key": "hunter2-hunter2"}))
    eventually(lambda: cluster.get(apps(namespace, "deployments", "web"))["status"].get("updatedReplicas") == 2)
    return namespace


@pytest.mark.parametrize(
    ("args", "flags"),
    [
        ({"kind": "pods"}, ["pods"]),
        ({"kind": "pods", "output": "wide"}, ["pods", "-o", "wide"]),
        ({"kind": "deploy, cronjobs,svc,secrets"}, ["deploy,cronjobs,svc,secrets"]),
        ({"kind": ["deploy", "svc"], "name": "web"}, ["deploy,svc", "web"]),
        ({"kind": "all", "label_selector": "app=web"}, ["all", "-l", "app=web"]),
        ({"kind": "ns", "name": "default"}, ["ns", "default"]),
    ],
)
def test_a_table_is_what_kubectl_prints(ansible, cluster, shop, args, flags):
    result = ansible.run("k8s_info", {"namespace": shop, "output": "table", **args})
    assert ageless(result["table"]) == ageless(cluster.kubectl("get", "-n", shop, *flags).splitlines())
    assert "resources" not in result and "hunter2" not in str(result)


def test_a_custom_kind_has_its_own_columns_in_all_namespaces(each_way, cluster, namespace):
    group = f"{namespace}.example.org"
    crd = definition(group)
    crd["spec"]["versions"][0]["additionalPrinterColumns"] = [
        {"name": "Open", "type": "boolean", "jsonPath": ".spec.open"},
        {"name": "Cash drawer", "type": "integer", "jsonPath": ".spec.cash"},
        {"name": "Note", "type": "string", "jsonPath": ".spec.note"},
    ]
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(crd))
    tills = f"/apis/{group}/v1/namespaces/{namespace}/tills"
    eventually(lambda: cluster.get(tills))
    for name, spec in {"back": {"note": "café\nmore"}, "front": {"open": True, "cash": 0}}.items():
        cluster.post(tills, manifest(f"{group}/v1", "Till", name, spec=spec))
    args = {"kind": f"tills.{group}", "output": "table"}
    printed = cluster.kubectl("get", args["kind"], "-A").splitlines()
    assert each_way.run("k8s_info", args)["table"] == list(map(str.rstrip, printed))
    cluster.patch(f"{tills}/back", {"spec": {"note": "\x1b[2Jgone\rback"}})
    assert each_way.run("k8s_info", {**args, "name": "back"})["table"][1].endswith("   gone back")


def test_a_table_has_all_pages_and_no_lines_for_nothing(ansible, cluster, namespace, faulty):
    cluster.post(core(namespace, "configmaps"), config_map("last", labels={"a": "b"}))
    first = {"kind": "Table", "metadata": {"continue": "next"}, "rows": [{"cells": ["first", 0, "1s"], "object": {}}]}
    last = cluster.request(
        "GET", core(namespace, "configmaps", "last"), headers={"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}
    )
    for page in (json.dumps(first), last.text):
        faulty.inject(faults.reply(200, page), path="/configmaps")
    args = {"kind": "cm", "namespace": namespace, "output": "table"}
    assert [line.split()[0] for line in ansible.on(faulty).run("k8s_info", args)["table"]] == ["NAME", "first", "last"]
    assert "continue" in faulty.seen[-1].query
    getter = ansible.on(cluster.user([rule("configmaps", "get")], namespace))
    assert getter.run("k8s_info", {**args, "name": "gone"})["table"] == []


def test_several_kinds_give_their_objects_in_that_order(each_way, shop):
    args = {"kind": "svc,deploy,services,gone.example.org", "namespace": shop}
    assert "gone.example.org" in each_way.fail("k8s_info", args)["msg"]
    found = each_way.run("k8s_info", {**args, "missing_ok": True})["resources"]
    assert [obj["kind"] for obj in found] == ["Service", "Deployment"]
    assert "one kind or more" in each_way.fail("k8s_info", {**args, "kind": "svc,"})["msg"]


def test_events_come_in_order_of_time(ansible, cluster, namespace):
    new_style = {"reportingComponent": "a.org/a", "reportingInstance": "a", "action": "Do"}
    times = {
        "a": {"firstTimestamp": "2020-01-01T00:00:00Z", "lastTimestamp": "2020-01-01T00:00:09Z"},
        "c": {"eventTime": "2020-01-01T00:00:05.500000Z", **new_style},
        "b": {"lastTimestamp": "2020-01-01T00:00:05Z"},
        "d": {"lastTimestamp": "2020-01-01T00:00:01Z"},
        "e": {
            "eventTime": "2020-01-01T00:00:00.000000Z",
            "series": {"count": 2, "lastObservedTime": "2020-01-01T00:00:07.000000Z"},
            **new_style,
        },
    }
    for name, fields in times.items():
        about = {"kind": "Pod", "name": "web", "namespace": namespace}
        event = manifest("v1", "Event", name, involvedObject=about, reason="Why", message=name, **fields)
        cluster.post(core(namespace, "events"), event)
    for kind in ("events", "events.events.k8s.io"):
        args = {"kind": kind, "namespace": namespace}
        assert "".join(one["metadata"]["name"] for one in ansible.run("k8s_info", args)["resources"]) == "dcbea"
        assert (
            "".join(line[-1] for line in ansible.run("k8s_info", {**args, "output": "table"})["table"][1:]) == "dcbea"
        )
