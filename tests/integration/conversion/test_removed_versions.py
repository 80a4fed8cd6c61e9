"""Modules of removed API versions, through Ansible, on a cluster that serves only their successors."""

import json

import pytest

from tests.support import eventually
from tests.support.old_objects import (
    BINDING,
    INGRESS,
    LABELS,
    SAMPLES,
    SELECTOR,
    SUBJECTS,
    TEMPLATE,
    USER_REQUEST,
    WEBHOOK,
    holds,
)

CREATE_INGRESS = "swagger_k8s_create_extensions_v1beta1_namespaced_ingress"
LIST_INGRESSES = "swagger_k8s_list_networking_v1beta1_ingress_for_all_namespaces"
CREATE_DEPLOYMENT = "swagger_k8s_create_extensions_v1beta1_namespaced_deployment"


def module(verb, rest):
    return f"swagger_k8s_{verb}_{rest}"


def web(namespace, **fragments):
    return {"namespace": namespace, "metadata": {"name": "web"}, **fragments}


def named(namespace, **fragments):
    return {"namespace": namespace, "name": "web", **fragments}


def only(namespace):
    return {"field_selector": f"metadata.namespace={namespace}"}


def ingress_path(namespace):
    return f"/apis/networking.k8s.io/v1/namespaces/{namespace}/ingresses/web"


def settle(ansible, cluster, name, args):
    """Check mode foresees the change without a write, the task makes it, and a repeat is ok."""
    with cluster.audit() as log:
        assert ansible.run(name, args, check=True)["changed"]
    assert log.writes == []
    result = ansible.run(name, args, diff=True)
    assert result["changed"]
    assert not ansible.run(name, args)["changed"]
    return result


def test_an_ingress_keeps_its_backends_and_comes_back_in_the_old_shape(each_way, cluster, namespace):
    result = each_way.run(CREATE_INGRESS, web(namespace, spec=INGRESS))
    spec = cluster.get(ingress_path(namespace))["spec"]
    assert spec["defaultBackend"] == {"service": {"name": "web", "port": {"number": 80}}}
    assert spec["rules"][0]["http"]["paths"] == [
        {"pathType": "ImplementationSpecific", "backend": {"service": {"name": "api", "port": {"name": "http"}}}}
    ]
    assert holds(result["result"], {"apiVersion": "extensions/v1beta1", "spec": INGRESS})
    (warning,) = result["warnings"]
    assert "swagger_k8s_create_networking_v1_namespaced_ingress" in warning


def test_every_verb_has_check_mode_a_diff_and_an_unchanged_repeat(ansible, cluster, namespace):
    kind = "networking_v1beta1_namespaced_ingress"
    settle(ansible, cluster, module("create", kind), web(namespace, spec=INGRESS))

    spec = {"backend": {"serviceName": "web", "servicePort": "www"}}
    diff = json.dumps(settle(ansible, cluster, module("replace", kind), named(namespace, spec=spec))["diff"])
    assert "servicePort" in diff and "www" in diff and "defaultBackend" not in diff

    status = {"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}
    settle(ansible, cluster, module("replace", f"{kind}_status"), named(namespace, status=status))
    stored = {"status": status, "spec": {"defaultBackend": {"service": {"port": {"name": "www"}}}}}
    assert holds(cluster.get(ingress_path(namespace)), stored)

    (item,) = ansible.run(LIST_INGRESSES, only(namespace))["resources"]
    assert (item["apiVersion"], item["spec"]) == ("networking.k8s.io/v1beta1", spec)
    assert not ansible.run(module("replace", kind), named(namespace, body=item))["changed"]

    deleted = ansible.run(
        module("delete", "networking_v1beta1_collection_namespaced_ingress"), {"namespace": namespace}
    )
    assert [each["spec"] for each in deleted["resources"]] == [item["spec"]]
    assert cluster.get(ingress_path(namespace)) is None


def test_watched_events_come_in_the_old_shape(ansible, namespace):
    ansible.run(CREATE_INGRESS, web(namespace, spec=INGRESS))
    args = {**only(namespace), "watch": True, "timeout_seconds": 1, "resource_version": "0"}
    result = ansible.run(LIST_INGRESSES, args)
    shown = json.dumps({key: value for key, value in result.items() if key != "warnings"})
    assert "serviceName" in shown and '"networking.k8s.io/v1"' not in shown


def test_a_daemon_set_keeps_the_old_defaults(ansible, cluster, namespace):
    kind, args = "extensions_v1beta1_namespaced_daemon_set", web(namespace, spec={"template": TEMPLATE})
    result = settle(ansible, cluster, module("create", kind), args)
    assert result["result"]["spec"]["templateGeneration"] == 1
    assert not ansible.run(module("replace", kind), args)["changed"]
    stored = cluster.get(f"/apis/apps/v1/namespaces/{namespace}/daemonsets/web")
    assert stored["metadata"]["labels"] == LABELS
    assert holds(stored["spec"], {"selector": SELECTOR, "updateStrategy": {"type": "OnDelete"}})


def test_create_compares_what_was_asked_for_and_not_the_old_defaults(ansible, cluster, namespace):
    spec = {"replicas": 0, "selector": SELECTOR, "template": TEMPLATE}
    cluster.post(f"/apis/apps/v1/namespaces/{namespace}/deployments", {"metadata": {"name": "web"}, "spec": spec})
    assert not ansible.run(CREATE_DEPLOYMENT, web(namespace, spec=spec))["changed"]
    assert ansible.fail(CREATE_DEPLOYMENT, web(namespace, spec={**spec, "replicas": 1}))["reason"] == "AlreadyExists"


@pytest.mark.parametrize(
    ("kind", "collection", "selector"),
    [
        ("deployment", "/apis/apps/v1/namespaces/{}/deployments", SELECTOR),
        ("replication_controller_dummy", "/api/v1/namespaces/{}/replicationcontrollers", LABELS),
    ],
)
def test_a_scale_has_the_old_selector_fields(ansible, cluster, namespace, kind, collection, selector):
    path, spec = collection.format(namespace), {"replicas": 0, "selector": selector, "template": TEMPLATE}
    cluster.post(path, {"metadata": {"name": "web"}, "spec": spec})
    name = module("replace", f"extensions_v1beta1_namespaced_{kind}_scale")
    result = settle(ansible, cluster, name, named(namespace, spec={"replicas": 1}))
    status = {"selector": LABELS, "targetSelector": "app=web"}
    assert holds(result["result"], {"apiVersion": "extensions/v1beta1", "kind": "Scale", "status": status})
    assert cluster.get(f"{path}/web")["spec"]["replicas"] == 1


def test_a_budget_with_an_empty_selector_lets_pods_be_evicted(ansible, cluster, namespace):
    kind, pods = "policy_v1beta1_namespaced_pod_disruption_budget", f"/api/v1/namespaces/{namespace}/pods"
    cluster.post(pods, {**TEMPLATE, "metadata": {"name": "web"}})
    cluster.patch(f"{pods}/web/status", {"status": {"phase": "Running"}})
    args = web(namespace, spec={"minAvailable": 1, "selector": {}})
    assert settle(ansible, cluster, module("create", kind), args)["result"]["spec"]["selector"] == {}
    cluster.post(f"{pods}/web/eviction", {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}})


def test_a_webhook_keeps_the_old_defaults(ansible, cluster, namespace):
    name = module("create", "admissionregistration_v1beta1_validating_webhook_configuration")
    settle(ansible, cluster, name, {"metadata": {"name": namespace}, "webhooks": [WEBHOOK]})
    path = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{namespace}"
    (stored,) = cluster.get(path)["webhooks"]
    cluster.delete(path)
    assert holds(stored, {"failurePolicy": "Ignore", "matchPolicy": "Exact", "timeoutSeconds": 30})


def test_a_beta_definition_stores_undeclared_fields_at_any_depth(ansible, cluster, namespace):
    kind, group = "apiextensions_v1beta1_custom_resource_definition", f"{namespace}.example.org"
    parts = {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"}}}}
    schema = {"properties": {"spec": {"properties": {"parts": parts}}}}
    spec = {"group": group, "version": "v1", "names": {"plural": "gadgets", "kind": "Gadget"}}
    args = {"metadata": {"name": f"gadgets.{group}"}, "spec": {**spec, "validation": {"openAPIV3Schema": schema}}}
    result = settle(ansible, cluster, module("create", kind), args)
    assert holds(result["result"]["spec"], {**args["spec"], "scope": "Namespaced", "preserveUnknownFields": True})
    assert not ansible.run(module("replace", kind), args)["changed"]

    path, fields = (
        f"/apis/{group}/v1/namespaces/{namespace}/gadgets",
        {"top": 1, "spec": {"a": {"b": 2}, "parts": [{"c": {"d": 3}}]}},
    )
    eventually(lambda: cluster.get(path))
    gadget = {"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": "one"}, **fields}
    cluster.patch(f"{path}/one", gadget, "apply", fieldManager="test")
    assert holds(cluster.get(f"{path}/one"), fields)
    cluster.delete(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.{group}")


def test_a_signing_request_can_be_made_and_approved(ansible, cluster, namespace):
    kind = "certificates_v1beta1_certificate_signing_request"
    spec = {"request": USER_REQUEST, "usages": ["client auth"]}
    settle(ansible, cluster, module("create", kind), {"metadata": {"name": namespace}, "spec": spec})
    approval = {"name": namespace, "status": {"conditions": [{"type": "Approved"}]}}
    settle(ansible, cluster, module("replace", f"{kind}_approval"), approval)
    stored = cluster.get(f"/apis/certificates.k8s.io/v1/certificatesigningrequests/{namespace}")
    assert holds(stored["status"], {"conditions": [{"type": "Approved", "status": "True"}]})


@pytest.mark.parametrize(
    ("kind", "fragments"),
    [
        ("autoscaling_v2beta1_namespaced_horizontal_pod_autoscaler", {"spec": SAMPLES["autoscaler"]["spec"]}),
        ("rbac_authorization_v1alpha1_namespaced_role_binding", {"roleref": BINDING["roleRef"], "subjects": SUBJECTS}),
    ],
)
def test_reshaped_lists_compare_equal_on_a_repeat(ansible, namespace, kind, fragments):
    verbs = ("create", "create", "replace")
    changes = [ansible.run(module(verb, kind), web(namespace, **fragments))["changed"] for verb in verbs]
    assert changes == [True, False, False]


def test_an_access_review_is_about_the_groups_that_it_names(ansible):
    spec = {"group": ["system:masters"], "resourceAttributes": {"verb": "get", "resource": "secrets"}}
    result = ansible.run(module("create", "authorization_v1beta1_subject_access_review"), {"spec": spec}, check=True)
    assert holds(result, {"changed": False, "result": {"spec": spec, "status": {"allowed": True}}})


@pytest.mark.parametrize(
    ("name", "fragments", "words"),
    [
        (CREATE_INGRESS, {"spec": INGRESS, "convert": False}, ["convert", "networking.k8s.io/v1"]),
        (CREATE_INGRESS, {"spec": {"backend": {**INGRESS["backend"], "servicePrt": 1}}}, ["servicePrt"]),
        (CREATE_DEPLOYMENT, {"spec": {"template": TEMPLATE, "rollbackTo": {"revision": 1}}}, ["spec.rollbackTo"]),
        (
            module("create", "events_v1beta1_namespaced_event"),
            {"body": {**SAMPLES["event"], "metadata": {}, "deprecatedCount": 2}},
            ["count", "unset"],
        ),
    ],
)
def test_what_cannot_be_converted_fails_and_stores_nothing(ansible, cluster, namespace, name, fragments, words):
    with cluster.audit() as log:
        message = ansible.fail(name, web(namespace, **fragments))["msg"]
    assert all(word in message for word in words), message
    assert [write for write in log.writes if write.code < 400] == []


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("list_policy_v1beta1_pod_security_policy", {}, ["1.25", "Pod Security Admission"]),
        ("delete_extensions_v1beta1_pod_security_policy", {"name": "web"}, ["1.16", "1.25", "Pod Security Admission"]),
        ("list_settings_v1alpha1_pod_preset_for_all_namespaces", {}, ["1.20", "webhook"]),
        ("list_auditregistration_v1alpha1_audit_sink", {}, ["1.19", "audit webhook"]),
        (
            "create_apps_v1beta1_namespaced_deployment_rollback",
            named("default", rollbackto={}),
            ["1.16", "k8s_rollout"],
        ),
    ],
)
def test_a_kind_with_no_successor_names_its_release_and_replacement(ansible, name, args, words):
    message = ansible.fail(f"swagger_k8s_{name}", args)["msg"]
    assert all(word in message for word in words), message


def test_a_served_version_costs_no_extra_request(ansible, old_cluster, old_namespace):
    with old_cluster.audit() as log:
        result = ansible.on(old_cluster).run(CREATE_INGRESS, web(old_namespace, spec=INGRESS))
    assert [(request.verb, request.resource) for request in log.requests] == [
        ("get", "ingresses"),
        ("create", "ingresses"),
    ]
    assert all(request.path.startswith("/apis/extensions/v1beta1/") for request in log.requests)
    assert not result.get("warnings")


@pytest.mark.parametrize("which", ["cluster", "old_cluster"])
def test_a_missing_object_or_namespace_is_not_a_missing_version(ansible, request, which):
    driver, kind = ansible.on(request.getfixturevalue(which)), "extensions_v1beta1_namespaced_ingress"
    no_object = driver.fail(module("replace", f"{kind}_status"), named("default", status={}))
    no_namespace = driver.fail(CREATE_INGRESS, web("nowhere", spec=INGRESS))
    assert "default/web" in no_object["msg"] and "nowhere" in no_namespace["msg"]
    for result in (no_object, no_namespace):
        assert result["reason"] == "NotFound" and "serve" not in result["msg"]
        assert bool(result.get("warnings")) == (which == "cluster")
    assert not driver.run(module("delete", kind), named("default"))["changed"]


def test_rights_on_the_new_group_are_enough(ansible, cluster, namespace):
    user = cluster.user(
        [{"apiGroups": ["networking.k8s.io"], "resources": ["ingresses"], "verbs": ["create"]}], namespace
    )
    assert ansible.on(user).run(CREATE_INGRESS, web(namespace, spec=INGRESS))["changed"]
    assert cluster.get(ingress_path(namespace))
    refused = ansible.on(user).fail(module("delete", "extensions_v1beta1_namespaced_ingress"), named(namespace))
    assert refused["status_code"] == 403 and "networking.k8s.io" in refused["msg"]


def test_a_current_module_on_an_old_server_says_which_versions_it_has(ansible, old_cluster):
    message = ansible.on(old_cluster).fail(module("delete", "batch_v1_namespaced_cron_job"), named("default"))["msg"]
    assert "batch/v1beta1" in message and "batch/v2alpha1" in message


@pytest.mark.parametrize("version", ["v2beta1", "v2beta2"])
def test_an_autoscaler_follows_its_target_out_of_extensions(apply, cluster, namespace, version):
    target = {"apiVersion": "extensions/v1beta1", "kind": "Deployment", "name": "web"}
    scaler = {"apiVersion": f"autoscaling/{version}", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}}
    scaler["spec"] = {"scaleTargetRef": target, "maxReplicas": 2}
    assert apply(scaler)["changed"] and not apply(scaler)["changed"]
    stored = cluster.get(f"/apis/autoscaling/v2/namespaces/{namespace}/horizontalpodautoscalers/web")
    assert stored["spec"]["scaleTargetRef"] == {**target, "apiVersion": "apps/v1"}
