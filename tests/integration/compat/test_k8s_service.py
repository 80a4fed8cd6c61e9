"""The module k8s_service: the same tasks through kubernetes.core and through us."""

import pytest

SERVICE = {"name": "web", "namespace": "{{ ns }}"}


def service(**args):
    return {"kubernetes.core.k8s_service": {**SERVICE, **args}}


@pytest.mark.peer
def test_the_options_beat_the_definition(both):
    inline = {"metadata": {"name": "other"}, "spec": {"ports": [{"port": 1}], "selector": {"app": "old", "tier": "a"}}}
    both.run("k8s_service", {**SERVICE, "inline": inline, "ports": [{"port": 80}], "selector": {"app": "web"}})
    spec = both.stored("/api/v1/namespaces/{ns}/services/web").ours["spec"]
    assert (spec["ports"][0]["port"], spec["selector"]) == (80, {"app": "web", "tier": "a"})


@pytest.mark.slow
def test_each_way_of_writing(both):
    ports = [{"name": "http", "port": 80}]
    pairs = both.tasks(
        [
            service(ports=ports, selector={"app": "web"}, apply=True),
            service(ports=ports, selector={"app": "web"}, apply=True),
            service(ports=ports, type="NodePort", merge_type=["merge"]),
            service(ports=ports, type="ClusterIP", force=True),
            service(state="absent"),
        ]
    )
    assert [pair.ours["changed"] for pair in pairs] == [True, False, True, True, True]
    assert "selector" not in pairs[2].ours["result"]["spec"]
