"""Waiting for custom resources: the three answers, and ready_when."""

import time
from datetime import datetime
from email.utils import parsedate_to_datetime

import pytest

from tests.support import eventually, faults
from tests.support.objects import config_map, core, manifest, rule

GRACE = 5


def await_older_than_the_grace(tills):
    """By the server's clock, which the task reads too."""

    def age():
        reply = tills.cluster.request("GET", tills.path)
        newest = max(till["metadata"]["creationTimestamp"] for till in reply.json()["items"])
        return parsedate_to_datetime(reply.headers["Date"]) - datetime.fromisoformat(newest)

    eventually(lambda: age().total_seconds() > GRACE)


@pytest.mark.slow
def test_a_wait_and_the_filter_give_one_verdict(each_way, ansible, cluster, tills):
    tills.create()
    tills.report(conditions=[{"type": "Programmed", "status": "False", "reason": "Invalid"}])
    result = each_way.fail("k8s_wait", {**tills.args, "timeout": 0})
    assert (result["causes"][0]["message"], result["pods"]) == ("Programmed is False (Invalid)", [])

    objects = [cluster.get(f"{tills.path}/front"), tills.manifest(), config_map("a")]
    shown = {"msg": "{{ objects | map('kubeapi.ops.readiness') | list }}"}
    assert ansible.run("ansible.builtin.debug", shown, vars={"objects": objects})["msg"] == [
        {"ready": False, "reason": "Programmed is False (Invalid)", "final": False},
        {"ready": None, "reason": "it has no status", "final": False},
        {"ready": True, "reason": "", "final": False},
    ]


@pytest.mark.parametrize(
    "value",
    [[], {"kind": "Pod"}, manifest("v1", "Pod", "a", status={"containerStatuses": [1]}, spec={"containers": [1]})],
)
def test_the_filter_refuses_what_is_no_object(ansible, value):
    result = ansible.fail(
        "ansible.builtin.debug", {"msg": "{{ value | kubeapi.ops.readiness }}"}, vars={"value": value}
    )
    assert "readiness takes" in result["msg"]


@pytest.mark.slow
def test_silent_objects_get_one_warning_and_old_ones_no_grace(ansible, namespace, tills, faulty):
    args = {"namespace": namespace, "definition": [tills.manifest(), tills.manifest("back")], "wait": True}
    [warning] = ansible.run("k8s_apply", args)["warnings"]
    assert all(part in warning for part in (f"Till {namespace}/front", f"Till {namespace}/back", "ready_when"))

    await_older_than_the_grace(tills)
    # The task reads the server's clock when it has seen the objects. A grace would still hear this.
    faulty.inject(faults.before(lambda: tills.report(phase="Failed")), "GET", "/version")
    assert "Taken as ready" in ansible.on(faulty).run("k8s_apply", args)["warnings"][0]


@pytest.mark.slow
def test_an_operator_that_objects_within_the_grace_is_heard(ansible, namespace, tills, faulty):
    # The watch follows the first look, with which the grace begins.
    faulty.inject(faults.before(lambda: tills.report(phase="Failed")), "GET", "/tills.*watch=true")
    args = {"namespace": namespace, "definition": tills.manifest(), "wait": True, "wait_timeout": GRACE + 1}
    assert "its phase is Failed" in ansible.on(faulty).fail("k8s_apply", args)["msg"]


@pytest.mark.slow
def test_the_grace_begins_when_all_others_are_ready(ansible, cluster, namespace, tills, faulty):
    operator = manifest("v1", "Service", "operator", spec={"type": "LoadBalancer", "ports": [{"port": 80}]})
    args = {"namespace": namespace, "definition": [operator, tills.manifest()], "wait": True}
    applying = ansible.on(faulty).start("k8s_apply", args)
    eventually(lambda: faulty.requests("GET", "/tills.*watch=true"))
    await_older_than_the_grace(tills)
    not_yet_ready = time.monotonic()
    cluster.patch(
        core(namespace, "services", "operator/status"), {"status": {"loadBalancer": {"ingress": [{"hostname": "a"}]}}}
    )
    assert "Taken as ready" in applying.result()["warnings"][0]
    assert time.monotonic() - not_yet_ready >= GRACE


@pytest.mark.parametrize(
    "options",
    [{"subresources": False}, {"schema": {"type": "object", "properties": {"status": {"type": "object"}}}}],
    ids=["no status", "an empty one"],
)
def test_a_kind_that_declares_no_status_is_ready_without_a_word(
    ansible, apply, cluster, namespace, tills_with, options
):
    tills = tills_with(**options)
    assert not apply(tills.manifest(), wait=True).get("warnings")
    # Without the right to read the CRD, the server's published schema tells the same.
    user = ansible.on(cluster.user([rule("tills", "get", "list", group=tills.group)], namespace))
    eventually(lambda: not user.run("k8s_wait", {**tills.args, "timeout": 0}).get("warnings"))


def test_ready_when_overrides_the_rules(apply, tills):
    tills.create()
    tills.report(phase="Failed", conditions=[{"type": "Open", "status": "False"}])
    for entry in [
        {"field": "{.status.phase}", "value": "Failed"},
        {"condition": "Open", "condition_status": False},
        {"state": "present"},
    ]:
        assert not apply(tills.manifest(), wait=True, wait_timeout=0, ready_when={"Till": entry}).get("warnings")
    both = {"Till": {"state": "present"}, f"Till.{tills.group}": {"condition": "Open"}}
    assert "Open is False" in apply(tills.manifest(), wait=True, wait_timeout=0, ready_when=both, fails=True)["msg"]


def test_ready_when_holds_for_built_in_kinds_and_warns_where_it_is_idle(apply):
    ready_when = {"ConfigMap": {"field": "data.done"}, "Tilll": {"condition": "Open"}}
    result = apply(config_map("a"), wait=True, wait_timeout=0, ready_when=ready_when, fails=True)
    assert "data.done is not set" in result["msg"] and "names Tilll" in result["warnings"][0]
    assert "without wait" in apply(config_map("a"), ready_when=ready_when)["warnings"][0]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("Ready", "give a dict"),
        ({"conditon": "Ready"}, "conditon is none of"),
        ({"value": "Bound"}, "value needs field"),
        ({"field": "status["}, "is no path"),
        ({"condition": ""}, "must not be empty"),
        ({"state": "absent"}, "ready or present"),
    ],
)
def test_a_bad_ready_when_fails_before_any_write(apply, cluster, namespace, entry, said):
    result = apply(config_map("a"), wait=True, ready_when={"ConfigMap": entry}, fails=True)
    assert said in result["msg"] and "for ConfigMap" in result["msg"]
    assert cluster.get(core(namespace, "configmaps", "a")) is None


@pytest.mark.parametrize("is_tenant", [False, True])
def test_an_object_without_a_status_is_not_ready_if_its_crd_prints_one(ansible, cluster, namespace, tills, is_tenant):
    column = {"name": "Phase", "type": "string", "jsonPath": ".status.phase"}
    crd = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tills.{tills.group}"
    cluster.patch(crd, [{"op": "add", "path": "/spec/versions/0/additionalPrinterColumns", "value": [column]}])
    tills.create()
    eventually(lambda: "PHASE" in cluster.kubectl("get", tills.args["kind"], "-n", namespace))
    user = cluster.user([rule("tills", "list", "watch", group=tills.group)], namespace) if is_tenant else cluster
    result = ansible.on(user).fail("k8s_wait", {**tills.args, "timeout": 0})
    assert "no operator has given it a status yet, though its CRD prints a column" in result["msg"]
    cluster.patch(f"{tills.path}/front", {"spec": {"paused": True}})
    assert "paused" in ansible.on(user).run("k8s_wait", {**tills.args, "timeout": 0})["warnings"][0]


def test_an_object_without_a_status_is_not_ready_if_another_has_one(ansible, cluster, tills):
    tills.create()
    tills.report(phase="Running")
    elsewhere = cluster.new_namespace()
    args = {"namespace": elsewhere, "definition": tills.manifest(), "wait": True, "wait_timeout": 0}
    assert "others of its kind have one" in ansible.fail("k8s_apply", args)["msg"]
    assert not ansible.run("k8s_apply", {**args, "ready_when": {"Till": {"state": "present"}}})["warnings"]
