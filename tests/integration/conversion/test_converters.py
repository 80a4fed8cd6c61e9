"""The converters below Ansible, judged by what 1.17.5 does with the old form and 1.34.3 with the new."""

import contextlib
import secrets

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.api_errors import NotServed
from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.convert import downgrade, upgrade
from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.lineages import LINEAGES, old_resource, successors
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.patch import patch as send_patch
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.request import Request, Verb
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.successor import after_refusal
from sandbox import CURRENT
from tests.support import eventually
from tests.support.clients import client_of
from tests.support.old_objects import (
    COLUMN,
    LOOSE_SCHEMA,
    METRICS,
    NODE_REQUEST,
    SAMPLES,
    TEMPLATE,
    WEBHOOK,
    definition,
    holds,
    signing_request,
)

NAMESPACE = "default"
# 1.17.5 has no later version of these. It renders a CRD that keeps unknown fields in a form that v1 refuses.
ONE_FORM = ("budget", "crd-bare", "crd-loose", "crd-reserved", "csr", "endpoint", "event", "prioritylevel")
ONE_FORM += ("autoscaler-beta2", "cronjob-beta", "csidriver", "ingress-networking")
BOTH_FORMS = [name for name in SAMPLES if not name.startswith(ONE_FORM)]
LATER_FIELDS = {
    *("persistentVolumeClaimRetentionPolicy", "maxSurge", "pathType", "preemptionPolicy", "signerName", "nodeName"),
    *("fsGroupPolicy", "requiresRepublish", "seLinuxMount", "storageCapacity", "lendablePercent", "extra"),
    "x-kubernetes-preserve-unknown-fields",
}


def resource_of(obj):
    return old_resource(obj["apiVersion"], obj["kind"])


def sample(name):
    """Under a name of its own, because other tests share the clusters."""
    obj, suffix = SAMPLES[name], secrets.token_hex(4)
    if obj["kind"] == "CustomResourceDefinition":
        return definition(**{**obj["spec"], "group": f"g{suffix}.{obj['spec']['group']}"})
    return {**obj, "metadata": {"name": f"converted-{suffix}"}}


@contextlib.contextmanager
def stored(cluster, resource, obj):
    cluster.post(resource.path(NAMESPACE), obj, fieldValidation="Strict")
    path = resource.path(NAMESPACE, obj["metadata"]["name"])
    try:
        yield path
    finally:
        cluster.delete(path, propagationPolicy="Background")


def leaves(value, path=()):
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    elif value is not None and (path[-1], value) != ("metadata", {}):
        yield path, value


def content(obj):
    return dict(leaves({**obj, "metadata": {"labels": obj["metadata"].get("labels")}, "status": None}))


def same_meaning(reply, original):
    """Equal, but for fields that only later releases have."""
    expected = content(original)
    kept = {path: value for path, value in content(reply).items() if path in expected or not LATER_FIELDS & set(path)}
    if original["kind"] == "CustomResourceDefinition" and original["spec"]["preserveUnknownFields"]:
        kept.pop(("spec", "validation", "openAPIV3Schema", "type"))
    assert kept == expected


@pytest.mark.slow
def test_each_lineage_ends_in_a_resource_of_the_current_release(own_cluster):
    cluster = own_cluster(CURRENT)
    for lineage in LINEAGES:
        for kind in lineage.plurals if lineage.current else ():
            new = successors(old_resource(next(iter(lineage.removed)), kind))[0]
            served = cluster.get(new.path().rpartition("/")[0])["resources"]
            assert (new.plural, kind, new.namespaced) in [(r["name"], r["kind"], r["namespaced"]) for r in served]


@pytest.mark.parametrize("name", BOTH_FORMS)
def test_conversion_agrees_with_the_old_servers_own(old_cluster, name):
    obj = sample(name)
    old = resource_of(obj)
    new = next(each for each in successors(old) if old_cluster.get(each.path(NAMESPACE)))
    ours = old_cluster.post(new.path(NAMESPACE), upgrade(obj, new.api_version), dryRun="All")
    with stored(old_cluster, old, obj) as path:
        as_old, as_new = old_cluster.get(path), old_cluster.get(new.path(NAMESPACE, obj["metadata"]["name"]))
    assert content(ours) == content(as_new)
    assert content(downgrade(as_new, old.api_version)) == content(as_old)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "crd-loose"])
def test_the_current_server_holds_what_the_old_one_held(cluster, old_cluster, name):
    obj = sample(name)
    old = resource_of(obj)
    new = successors(old)[0]
    with stored(old_cluster, old, obj) as path:
        original = old_cluster.get(path)
    reply = cluster.post(new.path(NAMESPACE), upgrade(obj, new.api_version), dryRun="All", fieldValidation="Strict")
    if name == "csr":  # who asked differs between the clusters
        reply["spec"].update({key: original["spec"][key] for key in ("username", "uid", "groups")})
    if name == "event":  # v1 requires a type
        original["type"] = "Normal"
    same_meaning(downgrade(reply, old.api_version), original)


def patch_as_old(cluster, obj, patch, patch_type):
    """Whether the patch verb, asked in the object's removed version, changed it."""
    client = client_of(**cluster.connection)
    request = Request(resource_of(obj), NAMESPACE, obj["metadata"]["name"], patch, patch_type=patch_type)
    try:
        return send_patch(client, request).changed
    except NotServed as refusal:
        return send_patch(client, after_refusal(client, Verb.PATCH, request, refusal, convert=True)).changed


def operation(op, path, *value):
    return {"op": op, "path": path, **({"value": value[0]} if value else {})}


BACKEND = {"serviceName": "other", "servicePort": 81}
PATCHES = [
    ("ingress", "merge", {"spec": {"backend": {"servicePort": "https"}}}),
    ("ingress", "strategic", {"spec": {"backend": None, "rules": [{"http": {"paths": [{"backend": BACKEND}]}}]}}),
    ("ingress", "json", [operation("replace", "/spec/rules/0/http/paths/0/backend/servicePort", 8080)]),
    ("ingress", "json", [operation("add", "/spec/rules/0/http/paths/-", {"path": "/b", "backend": BACKEND})]),
    ("ingress", "json", [operation("test", "/spec/backend/servicePort", 80), operation("remove", "/spec/backend")]),
    ("deployment-recreate", "strategic", {"spec": {"strategy": None, "revisionHistoryLimit": None}}),
    ("deployment-surge", "json", [operation("remove", "/spec/strategy/rollingUpdate/maxSurge")]),
    ("deployment-surge", "strategic", {"spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}}}),
    ("daemonset-rolling", "merge", {"spec": {"minReadySeconds": 4}}),
    ("daemonset-rolling", "json", [operation("replace", "/spec", {"template": TEMPLATE})]),
    ("validating", "strategic", {"webhooks": [{"name": WEBHOOK["name"], "clientConfig": {"url": "https://[::1]:1/"}}]}),
    ("validating", "strategic", {"webhooks": [{**WEBHOOK, "name": "b.example.org"}]}),
    ("validating", "strategic", {"webhooks": [{"name": WEBHOOK["name"], "$patch": "delete"}]}),
    ("validating", "merge", {"webhooks": [WEBHOOK]}),
    ("autoscaler", "merge", {"spec": {"metrics": METRICS[1:4]}}),
    ("autoscaler", "json", [operation("replace", "/spec/metrics/2/object/target/name", "other")]),
    (
        "autoscaler",
        "json",
        [
            operation("remove", "/spec/metrics/6/resource/targetAverageUtilization"),
            operation("add", "/spec/metrics/6/resource/targetAverageValue", "2"),
            {"op": "move", "from": "/spec/metrics/1", "path": "/spec/metrics/0"},
        ],
    ),
    ("budget", "strategic", {"spec": {"selector": {"matchLabels": {"tier": "front"}}}}),
    ("budget", "merge", {"spec": {"selector": {"matchLabels": {"app": None}}}}),
    ("budget", "strategic", {"spec": {"selector": {"matchLabels": {"app": None}}}}),
    ("budget", "merge", {"spec": {"selector": {}}}),
    ("budget", "json", [operation("replace", "/spec/selector", {})]),
    ("budget-empty", "merge", {"spec": {"selector": {"matchLabels": {"tier": "front"}}}}),
    ("binding-alpha", "json", [operation("add", "/subjects/0", {"kind": "User", "name": "*"})]),
    ("runtimeclass", "merge", {"spec": {"scheduling": {"nodeSelector": {"disk": "ssd"}}}}),
    ("crd-pruning", "merge", {"spec": {"subresources": None, "additionalPrinterColumns": [{**COLUMN, "name": "S"}]}}),
    ("crd-pruning", "strategic", {"spec": {"versions": [{"name": "v1", "served": True, "storage": True}]}}),
    (
        "crd-pruning",
        "merge",
        {"spec": {"conversion": {"strategy": "None", "webhookClientConfig": None, "conversionReviewVersions": None}}},
    ),
    ("crd-pruning", "json", [operation("replace", "/spec/versions/1/served", False)]),
    ("crd-bare", "merge", {"spec": {"validation": {"openAPIV3Schema": {"required": ["spec"]}}}}),
]


@pytest.mark.parametrize(("name", "patch_type", "patch"), PATCHES, ids=[f"{row[0]}-{row[1]}" for row in PATCHES])
def test_an_upgraded_patch_does_what_the_old_one_did(cluster, old_cluster, name, patch_type, patch):
    obj = sample(name)
    old = resource_of(obj)
    new = successors(old)[0]
    with stored(old_cluster, old, obj) as path:
        original = old_cluster.patch(path, patch, patch_type)
    with stored(cluster, new, upgrade(obj, new.api_version)) as path:
        patch_as_old(cluster, obj, patch, patch_type)
        reply = cluster.get(path)
    same_meaning(downgrade(reply, old.api_version), original)


def test_apply_gives_a_whole_object_the_old_defaults(cluster):
    obj = sample("daemonset")
    path = successors(resource_of(obj))[0].path(NAMESPACE, obj["metadata"]["name"])
    assert [patch_as_old(cluster, obj, obj, "apply") for _time in range(2)] == [True, False]
    assert cluster.get(path)["spec"]["updateStrategy"] == {"type": "OnDelete"}
    cluster.delete(path)


def test_apply_of_a_fragment_leaves_the_stored_settings(cluster):
    obj = sample("deployment")
    current = {**upgrade(sample("deployment-beta2"), "apps/v1"), "metadata": obj["metadata"]}
    with stored(cluster, successors(resource_of(obj))[0], current) as path:
        patch_as_old(cluster, obj, {**obj, "spec": {"paused": True}}, "apply")
        assert holds(cluster.get(path)["spec"], {"paused": True, "revisionHistoryLimit": 10})


def test_a_loose_schema_keeps_its_checks_and_prunes_nothing(cluster, namespace):
    group = f"{namespace}.example.org"
    crd = definition(group, version="v1", validation={"openAPIV3Schema": LOOSE_SCHEMA})
    new, unknown = successors(resource_of(crd))[0], {"undeclared": {"deep": [{"deeper": 1}]}}
    spec = {
        "size": 1,
        "port": "http",
        "anything": [unknown, 2],
        "free": {"key": unknown},
        "parts": [{"id": "a", **unknown}],
        "byName": {"a": unknown},
        "properties": {"metadata": unknown, **unknown},
        **unknown,
    }
    gadget = {"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": "one"}, "spec": spec, **unknown}
    path = f"/apis/{group}/v1/namespaces/{namespace}/gadgets"
    with stored(cluster, new, upgrade(crd, new.api_version)):
        eventually(lambda: cluster.get(path))
        query = {"fieldManager": "test", "fieldValidation": "Strict"}
        cluster.patch(f"{path}/one", gadget, "apply", **query)
        assert holds(cluster.get(f"{path}/one"), gadget)
        for wrong in ({"size": 0}, {"port": True}, {"auto": True}):
            with pytest.raises(AssertionError, match="422"):
                cluster.patch(f"{path}/one", {"spec": wrong})


@pytest.mark.parametrize("purpose", ["client auth", "server auth"])
def test_the_current_server_accepts_the_signer_of_a_node(cluster, purpose):
    request = upgrade(signing_request(NODE_REQUEST, usages=[purpose]), "certificates.k8s.io/v1")
    reply = cluster.post("/apis/certificates.k8s.io/v1/certificatesigningrequests", request, dryRun="All")
    assert "kubelet" in reply["spec"]["signerName"]


@pytest.mark.parametrize(
    "selector", [{"matchLabels": {"app": "web"}}, {"matchExpressions": [{"key": "app", "operator": "Exists"}]}]
)
def test_a_scale_is_downgraded_as_the_old_server_shows_it(old_cluster, selector):
    obj = sample("deployment")
    obj["spec"] = {**obj["spec"], "selector": selector}
    with stored(old_cluster, resource_of(obj), obj) as path:
        original = old_cluster.get(f"{path}/scale")
        reply = downgrade(old_cluster.get(path.replace("extensions/v1beta1", "apps/v1") + "/scale"), obj["apiVersion"])
    assert (reply["apiVersion"], reply["status"]) == (original["apiVersion"], original["status"])
