"""The converters' refusals, partial objects and laws. Real servers judge their meaning in test_converters.py."""

import contextlib
import copy
import csv
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._conversion import lineages
from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.convert import (
    downgrade,
    needs_live,
    upgrade,
    upgrade_patch,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.differences import RULES
from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.lineages import (
    later_versions,
    old_resource,
    removal,
    successors,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource
from devtools.checkout import COLLECTIONS
from tests.support import CASES
from tests.support.old_objects import (
    EXTENSIONS,
    FLOWCONTROL,
    NODE_REQUEST,
    SAMPLES,
    TEMPLATE,
    WEBHOOK,
    definition,
    endpoint_slice,
    holds,
    old,
    priority_level,
    signing_request,
)

ROOT = CASES.parent.parent
quick = settings(max_examples=300, derandomize=True, database=None)


def newest(obj):
    return later_versions(obj["apiVersion"], obj["kind"])[0]


def upgraded(obj, **options):
    return upgrade(obj, newest(obj), **options)


def patched(name, patch, **options):
    resource = old_resource(SAMPLES[name]["apiVersion"], SAMPLES[name]["kind"])
    return upgrade_patch(patch, resource, successors(resource)[0], **options)


def webhooks(*entries):
    return old("admissionregistration.k8s.io/v1beta1", "ValidatingWebhookConfiguration", webhooks=list(entries))


def test_every_puppet_task_of_a_beta_or_alpha_version_has_a_successor_or_a_replacement():
    with (ROOT / "generator/puppet-tasks.tsv").open() as table:
        paths = {row["path"] for row in csv.DictReader(table, delimiter="\t")}
    pattern = re.compile(r"/apis/([^/]+/v\d(?:alpha|beta)\d)/(?:namespaces/\{namespace\}/)?(\w+)")
    resources = {match.groups() for match in map(pattern.match, paths) if match}
    assert len(resources) > 50
    for api_version, plural in resources:
        (kind,) = {kind for lineage in lineages.LINEAGES for kind, name in lineage.plurals.items() if name == plural}
        assert successors(old_resource(api_version, kind)) or removal(api_version, kind).replacement


@pytest.mark.parametrize(
    ("group", "kind", "release"),
    [
        ("networking", "IPAddress", "1.31"),
        ("networking", "ServiceCIDR", "1.31"),
        ("storage", "VolumeAttachment", "1.23"),
        ("storage", "VolumeAttributesClass", "1.35"),
    ],
)
def test_an_alpha_version_is_dated_by_the_first_release_without_it(group, kind, release):
    assert removal(f"{group}.k8s.io/v1alpha1", kind).release == release


def test_every_converter_belongs_to_a_removed_version():
    assert all(later_versions(*key) for key in RULES)


def test_the_manual_lists_every_removed_version():
    rows = (ROOT / "docs/removed-versions.md").read_text().splitlines()
    for lineage in lineages.LINEAGES:
        for kind in lineage.plurals:
            for version, release in lineage.removed.items():
                assert any(re.search(rf"\b{kind}\b", row) and f"`{version}` ({release})" in row for row in rows)


def test_the_table_of_versions_does_not_load_the_converters():
    code = f"import sys, {lineages.__name__}; print([name for name in sys.modules if '._conversion.' in name])"
    done = subprocess.run([sys.executable, "-c", code], cwd=COLLECTIONS, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == str([lineages.__name__])


def test_successors_come_newest_first_and_keep_the_subresource():
    status = Resource("batch/v2alpha1", "CronJob", "cronjobs", True, "status")
    found = [(each.api_version, each.subresource) for each in successors(status)]
    assert found == [("batch/v1", "status"), ("batch/v1beta1", "status")]


def test_bodies_of_subresources_have_successors_of_their_own():
    scale = Resource(
        EXTENSIONS, "ReplicationControllerDummy", "replicationcontrollers", True, "scale", (EXTENSIONS, "Scale")
    )
    assert successors(scale) == (
        Resource("v1", "ReplicationController", "replicationcontrollers", True, "scale", ("autoscaling/v1", "Scale")),
    )
    eviction = Resource("v1", "Pod", "pods", True, "eviction", ("policy/v1beta1", "Eviction"))
    assert [each.payload for each in successors(eviction)] == [("policy/v1", "Eviction")]


def test_rollback_and_current_versions_have_no_successor():
    payload = (EXTENSIONS, "DeploymentRollback")
    assert successors(Resource(EXTENSIONS, "Deployment", "deployments", True, "rollback", payload)) == ()
    assert "kubeapi.ops.k8s_rollout" in removal(*payload).replacement
    assert successors(Resource("apps/v1", "Deployment", "deployments", True)) == ()
    assert removal("apps/v1", "Deployment") is None
    assert old_resource("coordination.k8s.io/v1beta1", "LeaseCandidate") is None


@pytest.mark.parametrize(
    ("obj", "field"),
    [
        (old(EXTENSIONS, "Deployment", spec={"rollbackTo": {"revision": 0}}), "spec.rollbackTo"),
        (old(EXTENSIONS, "Ingress", spec={"backend": {"a": 1}, "defaultBackend": {"a": 2}}), "spec.backend"),
        (old("events.k8s.io/v1beta1", "Event", series={"state": "Ongoing"}), "series.state"),
        (webhooks(WEBHOOK, {**WEBHOOK, "sideEffects": "Some"}), "webhooks[1].sideEffects"),
        (webhooks({"name": "a.example.org"}), "webhooks[0].sideEffects"),
        (signing_request(), "spec.signerName"),
        (signing_request(usages=["server auth"]), "spec.signerName"),
        (endpoint_slice(rack="a"), "endpoints[0].topology.rack"),
        (definition(version="v2", versions=[{"name": "v1"}]), "spec.version"),
        (definition(subresources={"status": {}}), "spec.subresources"),
        (definition(validation={"a": 1}, versions=[{"name": "v1", "schema": {"a": 2}}]), "spec.validation"),
        (definition(version="v1", preserveUnknownFields="no"), "spec.preserveUnknownFields"),
    ],
)
def test_what_the_new_version_cannot_say_is_refused_by_name(obj, field):
    with pytest.raises(InputError, match=f"^{re.escape(field)} cannot be converted to {newest(obj)}: "):
        upgraded(obj)


@pytest.mark.parametrize(
    ("name", "patch", "field"),
    [
        ("deployment", {"spec": {"rollbackTo": {"revision": 1}}}, "spec.rollbackTo"),
        ("deployment", [{"op": "add", "path": "/spec/rollbackTo/revision", "value": 1}], "spec.rollbackTo"),
        ("budget", [{"op": "remove", "path": "/spec/selector/matchLabels/app"}], "spec.selector"),
        (
            "budget",
            [{"op": "move", "from": "/spec/selector/matchLabels", "path": "/metadata/labels"}],
            "/spec/selector",
        ),
        ("crd-bare", [{"op": "add", "path": "/spec/validation/openAPIV3Schema", "value": {}}], "spec.validation"),
        ("crd-bare", [{"op": "add", "path": "/spec/versions/-", "value": {"name": "v2"}}], "spec.versions"),
        ("crd-bare", {"spec": {"subresources": {"status": {}}}}, "spec.subresources"),
        ("ingress", [{"op": "copy", "from": "/spec/backend/servicePort", "path": "/metadata/labels/a"}], "servicePort"),
        ("runtimeclass", [{"op": "replace", "path": "/spec", "value": {"runtimeHandler": "a"}}], "/spec"),
        ("endpointslice", [{"op": "add", "path": "/endpoints/0/topology", "value": {}}], "/endpoints/0/topology"),
        ("binding-alpha", [{"op": "replace", "path": "/subjects/0/name", "value": "*"}], "name"),
    ],
)
def test_a_patch_that_cannot_be_mapped_is_refused_by_name(name, patch, field):
    with pytest.raises(InputError, match=re.escape(field)):
        patched(name, patch)


def test_a_patch_cannot_turn_pruning_on_while_the_schema_keeps_it_off():
    with pytest.raises(InputError, match="spec.preserveUnknownFields"):
        patched("crd-bare", {"spec": {"preserveUnknownFields": False}}, live=upgraded(SAMPLES["crd-bare"]))


def test_an_object_of_another_kind_is_refused():
    with pytest.raises(InputError, match="apiVersion and kind"):
        upgrade(old(EXTENSIONS, "Ingress"), "apps/v1")


@pytest.mark.parametrize("name", SAMPLES)
def test_a_patch_of_metadata_stays_as_it_is_and_needs_no_stored_object(name):
    merge = {"metadata": {"labels": {"0": "a", "gone": None}}}
    operations = [
        {"op": "add", "path": "/metadata/labels/a~1b~0", "value": "c"},
        {"op": "remove", "path": "/metadata/finalizers/0"},
    ]
    assert (patched(name, merge), patched(name, operations)) == (merge, operations)
    assert not needs_live(merge, old_resource(SAMPLES[name]["apiVersion"], SAMPLES[name]["kind"]))


def test_directives_and_the_version_in_a_patch_follow_the_conversion():
    patch = {"apiVersion": EXTENSIONS, "spec": {"$retainKeys": ["backend", "tls"], "backend": {"$patch": "delete"}}}
    assert patched("ingress", patch, strategic=True) == {
        "apiVersion": "networking.k8s.io/v1",
        "spec": {"$retainKeys": ["defaultBackend", "tls"], "defaultBackend": {"$patch": "delete"}},
    }


def test_a_patch_of_the_whole_object_is_upgraded_as_an_object():
    (operation,) = patched("daemonset", [{"op": "replace", "path": "", "value": SAMPLES["daemonset"]}])
    assert operation["value"] == upgraded(SAMPLES["daemonset"])


def test_a_misspelt_field_is_left_for_the_server_to_name():
    spec = upgraded(old(EXTENSIONS, "Ingress", spec={"backend": {"serviceNmae": "web", "servicePort": "80"}}))["spec"]
    assert spec == {"defaultBackend": {"serviceNmae": "web", "service": {"port": {"number": 80}}}}


def test_an_approval_gets_the_status_that_v1_requires():
    request = old(
        "certificates.k8s.io/v1beta1", "CertificateSigningRequest", status={"conditions": [{"type": "Approved"}]}
    )
    assert upgraded(request, defaults=False)["status"] == {"conditions": [{"type": "Approved", "status": "True"}]}


@pytest.mark.parametrize(
    ("request_", "signer"),
    [
        (signing_request(usages=["client auth"]), "kubernetes.io/kube-apiserver-client"),
        (signing_request(NODE_REQUEST, usages=["client auth"]), "kubernetes.io/kube-apiserver-client-kubelet"),
        (signing_request(NODE_REQUEST, usages=["server auth"]), "kubernetes.io/kubelet-serving"),
        (signing_request(signerName="example.org/own"), "example.org/own"),
    ],
)
def test_the_signer_follows_from_the_purpose(request_, signer):
    assert upgraded(request_)["spec"]["signerName"] == signer


def test_a_step_to_another_removed_version_applies_only_what_lies_between():
    level = priority_level("v1beta1", assuredConcurrencyShares=0)
    assert upgrade(level, f"{FLOWCONTROL}/v1beta2")["spec"] == level["spec"]
    assert upgrade(level, f"{FLOWCONTROL}/v1beta3")["spec"]["limited"]["nominalConcurrencyShares"] == 0
    assert upgrade(level, f"{FLOWCONTROL}/v1")["spec"]["limited"]["nominalConcurrencyShares"] == 30


def test_a_budget_for_all_pods_still_is_one_after_a_read_and_a_write():
    budget = old("policy/v1", "PodDisruptionBudget", spec={"selector": {}})
    assert downgrade(budget, "policy/v1beta1")["spec"]["selector"] != {}
    assert upgraded(downgrade(budget, "policy/v1beta1")) == budget


def test_a_value_shared_by_a_yaml_alias_is_converted_in_each_place_by_itself():
    shared = {"type": "object"}
    crd = definition(version="v1")
    crd["spec"]["validation"] = {"openAPIV3Schema": {"properties": {"metadata": shared, "spec": shared}}}
    properties = upgraded(crd)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    assert properties == {"metadata": shared, "spec": {**shared, "x-kubernetes-preserve-unknown-fields": True}}


def test_lists_are_downgraded_item_by_item_and_a_status_not_at_all():
    item = upgraded(old(EXTENSIONS, "DaemonSet", spec={"template": TEMPLATE, "templateGeneration": 2}))
    reply = downgrade({"apiVersion": "apps/v1", "kind": "DaemonSetList", "items": [item]}, EXTENSIONS)
    assert (reply["apiVersion"], reply["items"]) == (EXTENSIONS, [downgrade(item, EXTENSIONS)])
    status = {"apiVersion": "v1", "kind": "Status", "status": "Success"}
    assert downgrade(status, EXTENSIONS) == status


@pytest.mark.parametrize("name", SAMPLES)
def test_a_round_trip_settles(name):
    obj = SAMPLES[name]
    new = upgraded(obj)
    assert holds(new, upgraded(obj, defaults=False))
    again = upgraded(downgrade(new, obj["apiVersion"]))
    assert holds(again, new)
    assert upgraded(downgrade(again, obj["apiVersion"])) == again


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


OBJECTS = [
    *(obj for obj in SAMPLES.values() if (obj["apiVersion"], obj["kind"]) in RULES),
    old(EXTENSIONS, "Scale", status={"selector": {"a": "b"}, "targetSelector": "a=b"}),
]
KEYS = sorted({path[-1] for obj in OBJECTS for path in places(obj) if isinstance(path[-1], str)})
JUNK = st.recursive(
    st.sampled_from([None, True, False, 0, 1.5, "", "*", "80", "é", "replace", "delete"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*KEYS, "$patch", "$retainKeys", 7]), inner, max_size=2)
    ),
    max_leaves=3,
)


@st.composite
def damaged(draw, convert=copy.deepcopy):
    """An object's type, and the object with one value turned to junk."""
    original = draw(st.sampled_from(OBJECTS))
    obj = node = convert(original)
    *path, last = draw(st.sampled_from(list(places(obj))))
    for step in path:
        node = node[step]
    node[last] = draw(JUNK)
    return original, obj, (*path, last)


@quick
@given(damaged())
def test_junk_is_upgraded_or_refused_and_never_altered(case):
    original, obj, _path = case
    before = copy.deepcopy(obj)
    with contextlib.suppress(InputError):
        partial = upgrade(obj, newest(original), defaults=False)
        assert holds(upgrade(obj, newest(original)), partial)
    assert obj == before


@quick
@given(damaged(upgraded))
def test_any_reply_is_downgraded_and_never_altered(case):
    original, reply, _path = case
    before = copy.deepcopy(reply)
    assert isinstance(downgrade(reply, original["apiVersion"]), dict)
    assert reply == before


@quick
@given(damaged(), st.sampled_from(["add", "remove", "test", "move", None]), JUNK, st.booleans())
def test_a_junk_patch_is_upgraded_or_refused_and_never_altered(case, op, value, strategic):
    original, obj, path = case
    resource, live = Resource(original["apiVersion"], original["kind"], "things"), upgraded(original)
    pointer = "".join(f"/{step}" for step in path)
    for patch in (obj, [{"op": op, "path": pointer, "from": value, "value": value}, value]):
        before = copy.deepcopy((patch, live))
        needs_live(patch, resource)
        with contextlib.suppress(InputError):
            new = Resource(newest(original), original["kind"], "things")
            upgrade_patch(patch, resource, new, strategic=strategic, live=live)
        assert (patch, live) == before


def test_a_path_into_a_value_that_became_text_is_refused():
    scale = Resource(EXTENSIONS, "Deployment", "deployments", True, "scale", (EXTENSIONS, "Scale"))
    with pytest.raises(InputError, match="/status/selector/app"):
        upgrade_patch([{"op": "add", "path": "/status/selector/app", "value": "web"}], scale, successors(scale)[0])
