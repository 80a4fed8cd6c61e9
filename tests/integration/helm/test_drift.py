"""Objects that were changed behind the release's back, and fields that are others' to change."""

import base64

import pytest

from tests.support import eventually, faults
from tests.support.helm import NAME
from tests.support.objects import actions, config_map, manifest, pod_spec, rule

slow = pytest.mark.slow

WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"


def replicas(site):
    return site.get("deployments")["spec"]["replicas"]


def autoscaler(least=3):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": NAME}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": 9}
    return manifest("autoscaling/v2", "HorizontalPodAutoscaler", NAME, spec=spec)


@pytest.mark.both_helms
def test_drift_is_mended_without_a_revision_and_helm_carries_on(site):
    site.run("plain")
    site.kubectl("scale", "deployment/shop", "--replicas=3")
    site.kubectl("patch", "configmap/shop", "-p", '{"data": {"message": "edited", "added": "stays"}}')
    site.kubectl("patch", "secret/shop", "-p", '{"stringData": {"password": "edited"}}')
    site.kubectl("delete", "service/shop")
    result = site.converges("plain", allow_data_loss=True)
    assert (result["action"], site.statuses()) == ("mended", ["deployed"])
    assert {one["kind"]: one["missing"] or one["fields"] for one in result["drift"]} == {
        "ConfigMap": ["data.message", "data.added"],
        "Secret": ["data.password"],
        "Service": True,
        "Deployment": ["spec.replicas"],
    }
    assert (replicas(site), site.data("secrets")) == (1, {"password": "default-password"})
    assert (site.data()["message"], site.data()["added"]) == ("hello", "stays")
    site.edit("plain/templates/all.yaml", "  fixed: one\n", "")
    site.cli("upgrade", NAME, "plain", "--set=replicas=2,message=new,password=new,port=81")
    assert (replicas(site), site.data("secrets"), site.data().get("fixed")) == (2, {"password": "new"}, None)
    assert [port["port"] for port in site.get("services")["spec"]["ports"]] == [81]


@slow
def test_drift_can_be_reported_or_ignored(site4):
    site4.run("plain")
    site4.kubectl("scale", "deployment/shop", "--replicas=3")
    site4.kubectl("delete", "service/shop")
    reported = site4.rests("plain", drift="report")
    assert [one["kind"] for one in reported["drift"]] == ["Service", "Deployment"]
    assert "Deployment" in reported["warnings"][0]
    ignored = site4.rests("plain", drift="ignore")
    assert (ignored["drift"], ignored["warnings"], replicas(site4)) == ([], [], 3)


@pytest.mark.both_helms
@slow
def test_an_upgrade_over_drift_succeeds(site):
    site.run("plain")
    site.kubectl("scale", "deployment/shop", "--replicas=3")
    site.converges("plain", values={"message": "new"})
    assert (replicas(site), site.statuses()) == (1, ["superseded", "deployed"])


@pytest.mark.both_helms
@slow
def test_an_item_added_to_a_list_that_is_one_value_is_drift(site):
    site.run(site.chart("role", manifest("rbac.authorization.k8s.io/v1", "Role", NAME, rules=[rule("pods", "get")])))
    path = f"/apis/rbac.authorization.k8s.io/v1/namespaces/{site.namespace}/roles/{NAME}"
    site.cluster.patch(path, [{"op": "add", "path": "/rules/-", "value": rule("secrets", "get")}])
    site.converges("role")
    assert site.cluster.get(path)["rules"] == [rule("pods", "get")]


@slow
def test_a_removed_false_is_drift(site):
    site.run(site.chart("account", manifest("v1", "ServiceAccount", NAME, automountServiceAccountToken=False)))
    site.cluster.patch(site.path("serviceaccounts"), {"automountServiceAccountToken": None})
    site.converges("account")
    assert site.get("serviceaccounts")["automountServiceAccountToken"] is False


@slow
def test_a_restart_and_a_sidecar_are_no_drift(site):
    site.run("plain")
    site.kubectl("rollout", "restart", "deployment/shop")
    sidecar = {"spec": {"template": {"spec": pod_spec(name="sidecar")}}}
    site.cluster.patch(site.path("deployments"), sidecar, "strategic")
    site.rests("plain")


@slow
def test_no_write_follows_a_dry_run_that_another_writer_overtook(site4, faulty):
    def annotate(value):
        site4.cluster.patch(site4.path("configmaps"), {"metadata": {"annotations": {"note": value}}})

    site4.run("plain")
    annotate("first")
    faulty.inject(faults.before(lambda: annotate("second")), "PATCH", "/configmaps/.*dryRun")
    with site4.cluster.audit() as log:
        assert not site4.driver.on(faulty).run("helm_release", site4.args("plain"))["changed"]
    assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]


@pytest.mark.both_helms
@slow
def test_an_ignored_field_survives_a_mend_and_an_upgrade(site):
    ignored = {"ignore_fields": [{"kind": "Deployment", "path": "spec.replicas"}, "stringData.password"]}
    site.run("plain", **ignored)
    site.kubectl("scale", "deployment/shop", "--replicas=3")
    site.kubectl("patch", "secret/shop", "-p", '{"stringData": {"password": "rotated"}}')
    site.rests("plain", **ignored)
    site.kubectl("set", "image", "deployment/shop", "app=example.invalid/app:2")
    assert site.converges("plain", **ignored)["drift"][0]["fields"] == ["spec.template.spec.containers[0].image"]
    site.converges("plain", values={"message": "new"}, **ignored)
    assert (replicas(site), site.data("secrets"), site.data()["message"]) == (3, {"password": "rotated"}, "new")
    site.kubectl("scale", "deployment/shop", "--replicas=4")
    site.rests("plain", values={"message": "new"}, **ignored)
    site.converges("plain", values={"message": "new"}, allow_data_loss=True)
    assert (replicas(site), site.data("secrets")) == (1, {"password": "default-password"})


@slow
def test_an_autoscaler_is_not_fought_while_it_is_there(site):
    site.write("plain/templates/autoscaler.yaml", autoscaler())
    site.run("plain")
    eventually(lambda: replicas(site) == 3, timeout=60)
    site.rests("plain")
    generation = site.get("deployments")["metadata"]["generation"]
    site.converges("plain", values={"message": "new"})
    assert (replicas(site), site.get("deployments")["metadata"]["generation"]) == (3, generation)
    site.kubectl("patch", "hpa/shop", "-p", '{"spec": {"minReplicas": 1}}')  # Or it may scale up as it goes.
    (site.charts / "plain/templates/autoscaler.yaml").unlink()
    site.run("plain")
    assert replicas(site) == 1


@slow
def test_the_last_act_of_an_autoscaler_that_leaves_the_chart_is_mended_by_the_next_run(site, faulty):
    def scales_up():
        eventually(lambda: replicas(site) == 3, timeout=60)

    site.write("plain/templates/autoscaler.yaml", autoscaler())
    site.run("plain")
    scales_up()
    (site.charts / "plain/templates/autoscaler.yaml").unlink()
    # Helm writes the Deployment before it deletes the autoscaler.
    faulty.inject(faults.before(scales_up), "DELETE", "/horizontalpodautoscalers/")
    site.driver.on(faulty).run("helm_release", site.args("plain"))
    assert [one["fields"] for one in site.converges("plain")["drift"]] == [["spec.replicas"]]
    assert replicas(site) == 1


@pytest.mark.both_helms
@slow
@pytest.mark.parametrize("is_autoscaled", [True, False])
def test_replicas_that_are_left_to_others_stay_when_the_chart_stops_naming_them(site, is_autoscaled):
    ignored = {} if is_autoscaled else {"ignore_fields": ["spec.replicas"]}
    site.run("plain", values={"replicas": 3})
    if is_autoscaled:
        site.cluster.post(f"/apis/autoscaling/v2/namespaces/{site.namespace}/horizontalpodautoscalers", autoscaler())
    site.edit("plain/templates/all.yaml", "replicas: {{ .Values.replicas }}", "")
    for message in ("one", "two"):
        site.converges("plain", values={"message": message}, **ignored)
        assert site.get("deployments")["metadata"]["generation"] == 1


@slow
@pytest.mark.parametrize("placeholder", [{}, {"caBundle": "Cg=="}])
def test_a_certificate_injector_is_not_fought(site, placeholder):
    # It matches no request, so the server never calls it.
    hook = {"name": "a.example.org", "sideEffects": "None", "admissionReviewVersions": ["v1"], "timeoutSeconds": 5}
    hook.update(failurePolicy="Ignore", clientConfig={"url": "https://127.0.0.1:1", **placeholder})
    webhook = manifest(
        "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", site.namespace, webhooks=[hook]
    )
    site.run(site.chart("hooked", webhook, manifest("v1", "Secret", NAME, data={"key": ""})))
    path, bundle = f"{WEBHOOKS}/{site.namespace}", base64.b64encode(b"-----BEGIN injected").decode()
    injected = {"name": "a.example.org", "failurePolicy": "Fail", "clientConfig": {"caBundle": bundle}}
    site.cluster.patch(path, {"webhooks": [injected]}, "strategic", fieldManager="injector")
    site.cluster.patch(site.path("secrets"), {"stringData": {"key": "filled"}}, fieldManager="operator")
    site.rests("hooked")
    site.kubectl(
        "patch",
        f"validatingwebhookconfiguration/{site.namespace}",
        "-p",
        '{"webhooks": [{"name": "a.example.org", "timeoutSeconds": 9}]}',
    )
    assert site.converges("hooked")["drift"][0]["fields"] == ["webhooks[0].timeoutSeconds"]
    site.converges("hooked", values={"any": "thing"})
    assert site.cluster.get(path)["webhooks"][0]["clientConfig"]["caBundle"] == bundle
    assert site.data("secrets") == {"key": "filled"}
    injected["clientConfig"]["caBundle"] = base64.b64encode(b"-----BEGIN renewed").decode()
    site.cluster.patch(path, {"webhooks": [injected]}, "strategic", fieldManager="injector")
    site.rests("hooked", values={"any": "thing"})
    site.cluster.delete(path)


@slow
@pytest.mark.parametrize("ttl", [{}, {"ttlSecondsAfterFinished": 60}])
def test_a_job_that_is_gone_is_not_run_again(site4, ttl):
    job = manifest(
        "batch/v1", "Job", NAME, spec={"template": {"spec": {**pod_spec(), "restartPolicy": "Never"}}, **ttl}
    )
    site4.run(site4.chart("job", job))
    site4.rests("job")
    site4.kubectl("delete", "job/shop")
    assert bool(site4.rests("job")["warnings"]) != bool(ttl)


@slow
def test_an_object_that_another_release_has_taken_is_neither_taken_back_nor_deleted(site):
    site.run(site.chart("first", config_map("a", owner="first"), config_map("b", owner="first")))
    site.run(site.chart("second", config_map("a", owner="second"), config_map("b")), name="second", take_ownership=True)
    assert "belongs to the release" in site.rests("first")["warnings"][0]
    assert "take_ownership" in site.fail("first", values={"any": "thing"})["msg"]
    assert actions(site.converges(state="absent")) == {"ConfigMap/a": "skipped", "ConfigMap/b": "skipped"}
    assert site.data(name="a") == {"owner": "second"}
