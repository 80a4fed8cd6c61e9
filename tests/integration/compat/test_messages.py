"""Playbooks compare the messages of kubernetes.core, so a failure has its words, and ours are in `explanation`."""

import base64
import json

import pytest

from tests.support.objects import config_map

MAPS = "/api/v1/namespaces/{ns}/configmaps"
MAP = {"kind": "ConfigMap", "namespace": "{{ ns }}", "name": "a"}
NEVER = {"wait": True, "wait_timeout": 1, "wait_sleep": 1, "wait_condition": {"type": "Ready"}}
NOBODY = {"impersonate_user": "nobody"}
TAINT = {"name": "none", "taints": [{"key": "a", "effect": "NoSchedule"}]}
NOT_THERE = (
    "Could not find or access '/no/such' on the Ansible Controller.\n"
    "If you are using a module and expect the file to exist on the remote, see the remote_src option"
)
# The module, its arguments, the whole message, and words of the explanation.
CASES = [
    (
        "k8s",
        {**MAP, "kind": "No"},
        "Failed to find exact match for v1.No by [kind, name, singularName, shortNames]",
        "CRD",
    ),
    ("k8s", {**MAP, **NEVER}, '"ConfigMap" "a": Timed out waiting on resource', "no condition Ready"),
    (
        "k8s",
        {**MAP, "namespace": "none"},
        'Failed to create object: {"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","message":'
        '"namespaces \\"none\\" not found","reason":"NotFound","details":{"name":"none","kind":"namespaces"},'
        '"code":404}\n',
        "Cannot create ConfigMap none/a",
    ),
    ("k8s", {"src": "/no/such"}, NOT_THERE, ""),
    ("k8s", {"template": "/no/such"}, NOT_THERE, ""),
    ("k8s", {**MAP, "kubeconfig": "/no/such"}, NOT_THERE, "kubeconfig"),
    (
        "k8s",
        {"template": "/dev/null", "src": "/dev/null"},
        "parameters are mutually exclusive: resource_definition|src",
        "template",
    ),
    (
        "k8s",
        {**MAP, "wait_condition": {"kind": "a"}},
        "Unsupported parameters for (kubernetes.core.k8s) module: wait_condition.kind. "
        "Supported parameters include: reason, status, type.",
        "options of kubernetes.core up to 6.6.0",
    ),
    (
        "k8s_info",
        {**MAP, "template": "a"},
        "'template' is only a supported parameter for the 'k8s' module.",
        "template",
    ),
    ("k8s_json_patch", {**MAP, **NEVER, "patch": []}, "Resource update timed out", "no condition Ready"),
    (
        "k8s_log",
        {"kind": "Deployment"},
        "name must be provided for resources that do not support the log subresource",
        "",
    ),
    ("k8s_log", {"name": "a"}, "Pod None/a not found.", "namespace is required"),
    (
        "k8s_exec",
        {"namespace": "a", "pod": "a", "command": "'"},
        "Failed to execute on pod a due to : No closing quotation",
        "",
    ),
    ("k8s_taint", {**TAINT, **NOBODY}, "Failed to retrieve node 'none' due to: Forbidden", "cannot get resource"),
    (
        "k8s_drain",
        {"name": "none", **NOBODY},
        "Failed to retrieve node 'none' due to: Forbidden",
        "cannot get resource",
    ),
]


@pytest.fixture
def both(both_on, quiet_cluster):
    both = both_on(quiet_cluster)
    both.post(MAPS, config_map("a"))
    return both


@pytest.mark.parametrize(
    ("module", "args", "msg", "explained"), CASES, ids=[f"{one[0]}-{one[2][:30]}" for one in CASES]
)
def test_a_fixed_sentence_is_the_same(both, module, args, msg, explained):
    pair = both.attempt(module, args)
    assert [(result["failed"], result["msg"]) for result in pair] == [(True, msg)] * 2
    assert explained in pair.ours.get("explanation", "")


def test_a_skipped_patch_warns_in_the_same_words(both):
    said = "was not found but will not be created as 'state' parameter has been set to 'patched'"
    pair = both.run("k8s", {**MAP, "name": "b", "state": "patched"})
    assert all(f"resource 'kind=ConfigMap,name=b' {said}" in result["warnings"] for result in pair)


def test_an_unknown_option_is_refused_in_the_words_of_ansible(both):
    prefix = "Unsupported parameters for (kubernetes.core.k8s_info) module: nmae. Supported parameters include: api_key"
    assert "did you mean name?" in both.fail("k8s_info", {**MAP, "nmae": "a"}, prefix=prefix).ours["explanation"]


def test_a_kubeconfig_or_context_that_is_missing(both):
    invalid = "Could not create API client: Invalid kube-config file."
    both.fail("k8s_info", MAP, environment={"KUBECONFIG": "/no/such"}, msg=f"{invalid} No configuration found.")
    both.fail("k8s_info", {**MAP, "kubeconfig": 5}, prefix="Error while reading kubeconfig parameter")
    unknown = f"{invalid} Expected object with name none in {both.cluster.kubeconfig}/contexts list"
    both.fail("k8s_info", {**MAP, "context": "none"}, msg=unknown)


@pytest.mark.parametrize(("module", "args"), [("k8s", MAP), ("k8s_info", MAP), ("k8s_cluster_info", {})])
def test_a_certificate_that_is_not_trusted(both, module, args):
    pair = both.attempt(module, {**args, "host": both.cluster.url, "api_key": both.cluster.token})
    assert all("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed" in result["msg"] for result in pair)


@pytest.mark.parametrize("shipped", [False, True])
def test_the_reply_of_the_server_shows_no_value_of_a_secret(both_on, quiet_cluster, shipped):
    ours, stored, given = both_on(quiet_cluster, shipped).ours, "the-stored-value", 'left"half<right-half'
    quiet_cluster.post(
        ours.path("/api/v1/namespaces/{ns}/secrets"), {"metadata": {"name": "a"}, "stringData": {"a": stored}}
    )
    # The server quotes the whole object for the first, and the label for the second.
    for definition in ({"type": 5}, {"stringData": {"b": given}, "metadata": {"labels": {"b": given}}}):
        args = {**MAP, "kind": "Secret", "definition": definition}
        for error in (ours.fail("k8s", args), ours.run("k8s", {**args, "continue_on_error": True})["error"]):
            assert json.loads(error["msg"].removeprefix("Failed to patch object: "))["code"] == 422
            said = error["msg"] + error["explanation"]
            assert not any(value in said for value in (stored, base64.b64encode(stored.encode()).decode(), "half"))


@pytest.mark.parametrize("text", ["", "{% if false %}a{% endif %}", "kind: ConfigMap\nmetadata: {name: b}\n"])
def test_a_template_may_be_empty_or_plain(both, tmp_path, text):
    (tmp_path / "a.j2").write_text(text)
    changed = both.ours.run("k8s", {"namespace": "{{ ns }}", "template": tmp_path / "a.j2"})["changed"]
    assert changed == bool(both.ours.get(f"{MAPS}/b")) == ("kind" in text)
