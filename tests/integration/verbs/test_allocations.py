"""A Service that asks for a node port or cluster IP which another one holds."""

import json

import pytest

from tests.support import faults
from tests.support.objects import actions, core, manifest, rule

CREATE, PATCH, REPLACE = (f"swagger_k8s_{verb}_core_v1_namespaced_service" for verb in ("create", "patch", "replace"))
WRITER = ("get", "create", "patch", "update")


def service(name, node_port=None, **spec):
    port = {"port": 80, **({"nodePort": node_port} if node_port else {})}
    local = {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
    return manifest("v1", "Service", name, spec={**local, "ports": [port], **spec})


@pytest.fixture
def held(apply, cluster, namespace):
    """The spec of the Service `old`, of the prune set `shop`."""
    apply(service("old"), prune="shop")
    spec = cluster.get(core(namespace, "services", "old"))["spec"]
    return {**spec, "nodePort": spec["ports"][0]["nodePort"]}


def names(cluster, namespace):
    return [item["metadata"]["name"] for item in cluster.get(core(namespace, "services"))["items"]]


@pytest.mark.parametrize("field", ["nodePort", "healthCheckNodePort", "clusterIP"])
def test_a_renamed_service_is_told_its_old_name_and_the_way_out(apply, cluster, namespace, held, field):
    renamed = service("new", held[field]) if field == "nodePort" else service("new", **{field: held[field]})
    for check in (True, False):
        said = apply(renamed, prune="shop", check=check, fails=True)["msg"]
        assert f"Service {namespace}/old holds {held[field]}" in said and "if that is its old name, delete it" in said
    assert names(cluster, namespace) == ["old"]
    cluster.delete(core(namespace, "services", "old"))
    assert actions(apply(renamed, prune="shop")) == {"Service/new": "created"}
    assert not apply(renamed, prune="shop", check=True)["changed"]


def test_each_verb_names_the_holder_with_rights_in_one_namespace(each_way, cluster, namespace, held):
    cluster.post(core(namespace, "services"), service("other"))
    tenant, port = each_way.on(cluster.user([rule("services", "list", *WRITER)], namespace)), held["nodePort"]
    steps = [{"op": "replace", "path": "/spec/ports/0/nodePort", "value": port}]
    for module, name, body in [
        (CREATE, "new", service("new", str(port))),
        (REPLACE, "other", service("other", port)),
        (PATCH, "other", steps),
    ]:
        result = tenant.fail(module, {"namespace": namespace, "name": name, "body": body})
        assert f"Service {namespace}/old holds {port}, so choose another" in result["msg"]
        assert result["reason"] == "Invalid" and not result["changed"]


def test_a_holder_elsewhere_is_named_as_far_as_the_caller_may_see_it(ansible, cluster, namespace, held):
    elsewhere = cluster.new_namespace()

    def said(user, **spec):
        return ansible.on(user).fail(CREATE, {"namespace": elsewhere, "body": service("old", **spec)})["msg"]

    port = {"node_port": held["nodePort"]}
    assert f"Service {namespace}/old holds" in said(cluster, **port)
    tenant = cluster.user([rule("services", "list", *WRITER)], elsewhere)
    assert f"a Service outside the namespace {elsewhere} holds" in said(tenant, **port)
    blind = cluster.user([rule("services", *WRITER), rule("ipaddresses", "get", group="networking.k8s.io")])
    assert "the right to list Services" in said(blind, **port)
    assert f"Service {namespace}/old holds" in said(blind, clusterIP=held["clusterIP"])


def test_a_service_that_asks_for_a_port_twice_is_told_so(apply, cluster, namespace, held):
    cluster.delete(core(namespace, "services", "old"))
    twice = service("new", held["nodePort"], healthCheckNodePort=held["nodePort"])
    assert f"this Service would use {held['nodePort']} twice" in apply(twice, fails=True)["msg"]


def test_a_service_is_not_deleted_for_one_whose_address_is_taken(apply, cluster, namespace, held):
    apply(service("web"))
    before = cluster.get(core(namespace, "services", "web"))["metadata"]["uid"]
    result = apply(service("web", clusterIP=held["clusterIP"]), recreate=True, fails=True)
    assert f"Service {namespace}/old holds" in result["msg"] and not result["changed"]
    assert cluster.get(core(namespace, "services", "web"))["metadata"]["uid"] == before


def test_the_loser_of_a_race_to_create_one_service_is_ok(ansible, faulty, namespace, held):
    absent = {"status": "Failure", "reason": "NotFound", "details": {"name": "old", "kind": "services"}}
    faulty.inject(faults.reply(404, json.dumps(absent)), "GET", "/services/old")
    args = {"namespace": namespace, "body": service("old", held["nodePort"])}
    assert not ansible.on(faulty).run(CREATE, args)["changed"]
