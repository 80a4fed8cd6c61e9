"""The module k8s_info: the same tasks through kubernetes.core and through us."""

import pytest

from tests.support import eventually

MAPS = "/api/v1/namespaces/{ns}/configmaps"
HERE = {"kind": "ConfigMap", "namespace": "{{ ns }}"}
BRIEFLY = {"wait": True, "wait_timeout": 1, "wait_sleep": 1}


@pytest.fixture
def both(both_on, quiet_cluster):
    both = both_on(quiet_cluster)
    for name, tier in (("a", "web"), ("b", "db")):
        both.post(MAPS, {"metadata": {"name": name, "labels": {"tier": tier}}, "data": {"one": "1"}})
    return both


def names(both, *cases):
    pairs = both.tasks([{"kubernetes.core.k8s_info": {**HERE, **args}} for args in cases])
    return ["".join(obj["metadata"]["name"] for obj in pair.ours["resources"]) for pair in pairs]


@pytest.mark.peer
def test_objects_are_found_by_name_and_by_labels(both):
    assert names(both, {"name": "a"}, {"label_selectors": ["tier in (db, cache)", "tier != web"]}) == ["a", "b"]


@pytest.mark.parametrize("args", [{}, {"name": "a"}, {"name": "a", "wait": True}])
def test_a_read_costs_one_request(both, args):
    with both.cluster.audit() as log:
        assert both.ours.run("k8s_info", {**HERE, **args})["resources"]
    assert len([request for request in log.requests if request.user_agent.startswith("OpenAPI")]) == 1


@pytest.mark.parametrize("args", [{"name": "a"}, {"label_selectors": ["tier=web"]}, {"name": "a", "wait": True}])
def test_metadata_only(both, args):
    (found,) = both.ours.run("k8s_info", {**HERE, **args, "metadata_only": True})["resources"]
    metadata = both.ours.get(f"{MAPS}/a")["metadata"]
    assert found == {"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": metadata}


@pytest.mark.slow
def test_what_narrows_the_list(both):
    cases = (
        {"name": "", "kind": "configmaps", "hidden_fields": ["metadata.managedFields[0]", "data.one"]},
        {"name": "missing"},
        {"name": "a", "namespace": ""},
        {"name": "a", "label_selectors": ["tier=db"]},
        {"field_selectors": ["metadata.namespace={{ ns }}", "metadata.name!=a"], "namespace": ""},
    )
    assert names(both, *cases) == ["ab", "", "", "a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "api", "found"),
    [
        ("Lease", "v1", True),
        ("hpa", "autoscaling/v2", True),
        ("Deployment", "apps/v1beta1", False),
        ("POD", "v1", False),
        ("deployment", "apps/v1", True),
        ("deployment", "v1", False),
        ("leases", "v1", False),
        ("pods", "", True),
    ],
)
def test_kinds_are_matched_loosely(both, kind, api, found):
    result = both.run("k8s_info", {**HERE, "kind": kind, "api": api}).ours
    assert (result["api_found"], result["resources"]) == (found, [])


@pytest.mark.slow
def test_a_wait_succeeds_without_a_match_and_fails_for_one_that_is_not_ready(both):
    assert names(both, {**BRIEFLY, "name": "missing"}, {**BRIEFLY, "label_selectors": ["tier"]}) == ["", "ab"]
    never = {**HERE, **BRIEFLY, "name": "a", "wait_condition": {"type": "Ready"}}
    both.fail("k8s_info", never, prefix="Failed to gather information about ConfigMap(s) even after waiting for ")


@pytest.mark.slow
def test_a_wait_sees_an_object_arrive(both_on, quiet_cluster):
    ours = both_on(quiet_cluster).ours
    waiting = ours.start("k8s_info", {**HERE, "label_selectors": ["late"], "wait": True, "wait_sleep": 600})
    eventually(lambda: ours.path(f"{MAPS}?labelSelector=late") in quiet_cluster.audit_log.read_text())
    quiet_cluster.post(ours.path(MAPS), {"metadata": {"name": "c", "labels": {"late": "yes"}}})
    assert [obj["metadata"]["name"] for obj in waiting.result()["resources"]] == ["c"]


@pytest.mark.slow
def test_refusals_fail_the_task(both):
    both.fail("k8s_info", {**HERE, "impersonate_user": "nobody"}, prefix="Exception", ignore=["reason"])
    assert both.ours.fail("k8s_info", {**HERE, "field_selectors": ["no.such=field"]})["reason"] == "Bad Request"
