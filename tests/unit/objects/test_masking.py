"""A Secret's values are masked wherever in it they stand."""

import base64
import json

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.redaction import Redactor
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.known_values import KnownValues
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.masking import masked

VALUE = "Made<Up>&Value"
DATA = {"password": base64.b64encode(VALUE.encode()).decode()}


def secret(metadata=(), **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login", **dict(metadata)}, **fields}


def in_message(noted, text):
    secrets = Redactor(set)
    secrets.note(noted)
    return secrets.mask(text)


@pytest.mark.parametrize(
    "slip",
    [
        secret(stringdata={"password": VALUE}),
        secret(password=VALUE),
        secret(data=VALUE),
        secret(data=[{"name": "password", "value": VALUE}]),
        secret(stringData={"db": {"password": VALUE}}),
        secret(spec={"data": {"password": VALUE}}),
        secret(type={"password": VALUE}),
        secret({"stringData": {"password": VALUE}}),
        secret({"labels": {"stringData": {"password": VALUE}}}),
        secret({"labels": {"stringData": None, "password": VALUE}}),
        secret({"annotations": [VALUE]}),
        secret({"annotations": {"note": f"log in with {VALUE}"}}, data=DATA),
        secret({"labels": {"copy": VALUE}}, data=DATA),
        secret({"ownerReferences": [{"name": "a", "data": DATA, "password": VALUE}]}),
        secret(apiVersion="core/v1", stringData={"password": VALUE}),
    ],
    ids=json.dumps,
)
def test_a_misplaced_value_shows_in_no_object_or_message(slip):
    shown = json.dumps(masked(slip))
    assert VALUE not in shown and DATA["password"] not in shown and '"login"' in shown
    as_go_quotes_it = r"Made\u003cUp\u003e\u0026Value"
    assert in_message(slip, f"login: {VALUE} or {as_go_quotes_it}") == "login: ******** or ********"


def test_what_describes_a_secret_stays():
    metadata = {
        "namespace": "shop",
        "labels": {"app": "postgres"},
        "annotations": {"note": "for the shop"},
        "finalizers": ["example.org/keep"],
        "ownerReferences": [{"kind": "Pod", "name": "db", "controller": True}],
        "managedFields": [{"manager": "helm", "fieldsV1": {"f:data": {"f:user": {}}}}],
    }
    whole = secret(metadata, type="Opaque", immutable=True, stringData={"user": "postgres"})
    assert masked(whole) == {**whole, "stringData": {"user": "********"}}
    assert in_message(whole, "Secret shop/login is Opaque") == "Secret shop/login is Opaque"


def test_an_old_value_in_a_new_annotation_is_masked():
    new = secret({"annotations": {"was": VALUE}})
    assert masked(new, secret(data=DATA), "new value")["metadata"]["annotations"] == {"was": "********"}


def test_only_the_values_of_a_json_patch_are_secret_and_nothing_in_a_status():
    noted = [[{"op": "add", "path": "/a", "value": {"b": [VALUE]}}], {"kind": "Status", "details": {"name": "login"}}]
    assert in_message(noted, f"login add /a {VALUE}") == "login add /a ********"


def test_no_part_is_left_of_values_that_overlap_or_begin_alike():
    known = KnownValues(["Password-1", "Password-12", "12-And-More"])
    assert known.mask("<Password-1> <Password-12> <Password-12-And-More>") == "<********> <********> <********>"
