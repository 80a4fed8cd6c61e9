"""k8s_rollback beside the peer."""

import pytest

from tests.support import eventually

slow = pytest.mark.slow
ARGS = {"api_version": "apps/v1", "kind": "Deployment", "namespace": "{{ ns }}", "name": "web"}
# The controllers go on writing these.
MOVING = ["status", "managedFields", "generation"]
# The peer drops a Deployment's own annotations, such as this one.
NOTE = "note"
# Before 1.34 a template has this key, as null, and the peer sends it back.
STAMP = "creationTimestamp"


def rolled(both, plural, *images):
    path = f"/apis/apps/v1/namespaces/{{ns}}/{plural}"
    for number, image in enumerate(images, 1):
        template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "main", "image": image}]}}
        metadata = {"name": "web", "labels": {"tier": "web"}, "annotations": {NOTE: image}}
        body = {"metadata": metadata, "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template}}
        both.post(path, body) if number == 1 else both.patch(f"{path}/web", body)
        keepers = (
            f"/apis/apps/v1/namespaces/{{ns}}/{'replicasets' if plural == 'deployments' else 'controllerrevisions'}"
        )
        for side in both.sides:
            eventually(lambda side=side, number=number, keepers=keepers: len(side.get(keepers)["items"]) == number)
            eventually(lambda side=side: is_noticed(side.get(f"{path}/web")))
    return f"{path}/web"


def is_noticed(workload):
    return workload["status"].get("observedGeneration") == workload["metadata"]["generation"]


def image(both, path):
    return both.same(both.each(lambda side: side.get(path)["spec"])).ours["template"]["spec"]["containers"][0]["image"]


@pytest.mark.peer
@pytest.mark.parametrize("kind", ["Deployment", pytest.param("DaemonSet", marks=slow)])
def test_the_revision_before_comes_back(both, kind):
    path = rolled(both, f"{kind.lower()}s", "one", "two", "three")
    assert both.run("k8s_rollback", {**ARGS, "kind": kind}, ignore=[*MOVING, NOTE, STAMP]).ours["changed"]
    assert image(both, path) == "two"
    assert both.ours.get(path)["metadata"]["annotations"][NOTE] == ("two" if kind == "Deployment" else "three")


@slow
def test_selectors_in_check_mode(both):
    path = rolled(both, "deployments", "one", "two")
    args = {**ARGS, "name": None, "label_selectors": ["tier=web"], "field_selectors": ["metadata.name=web"]}
    assert both.run("k8s_rollback", args, check=True, ignore=[*MOVING, NOTE, STAMP]).ours["changed"]
    assert image(both, path) == "two"


@slow
def test_nothing_to_go_back_to(both):
    assert both.run("k8s_rollback", ARGS).ours["rollback_info"] == []
    rolled(both, "deployments", "one")
    result, warning = both.run("k8s_rollback", ARGS).ours, "No rollout history found for resource Deployment/web"
    assert result["warnings"] == result["rollback_info"][0]["warnings"] == [warning]
    args = {**ARGS, "api_version": "v1", "kind": "ConfigMap", "name": "kube-root-ca.crt"}
    both.fail("k8s_rollback", args, prefix="Cannot perform rollback on resource of kind ConfigMap")
