"""What a mend and an upgrade must keep, what they must take away, and what they tell of it."""

import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support import faults
from tests.support.helm import NAME
from tests.support.objects import actions, claim, config_map, deployment, manifest

pytestmark = pytest.mark.slow


def rotate(site, key="password"):
    site.cluster.patch(site.path("secrets"), {"stringData": {key: "rotated"}}, fieldManager="operator")


def drift(result):
    return {one["kind"]: one["missing"] or one["fields"] for one in result["drift"]}


@pytest.mark.both_helms
def test_a_rotated_password_stays_until_the_charts_own_changes(site):
    site.run("plain")
    rotate(site)
    results = [site.rests("plain"), site.converges("plain", values={"message": "one"})]
    results += [site.run("plain", values={"message": "two"}), site.run(module="helm_rollback", revision=2)]
    for result in results:
        assert any("allow_data_loss" in warning for warning in result["warnings"])
    assert [drift(result) for result in results[:3]] == [{"Secret": ["data.password"]}] * 3
    assert site.data("secrets") == {"password": "rotated"}
    assert "default-password" in site.cli("get", "manifest", NAME, "--revision=3")
    site.run("plain", values={"password": "new"})
    assert site.data("secrets") == {"password": "new"}


def test_a_deleted_claim_is_made_anew_only_when_that_is_allowed(site4):
    site4.run(site4.chart("claim", claim(NAME)))
    site4.kubectl("delete", "pvc", NAME)
    kept = site4.rests("claim")
    assert (drift(kept), actions(kept)) == ({"PersistentVolumeClaim": True}, {"PersistentVolumeClaim/shop": "skipped"})
    assert "allow_data_loss" in kept["warnings"][0]
    assert site4.run("claim", allow_data_loss=True)["action"] == "mended"
    assert site4.get("persistentvolumeclaims")


@pytest.mark.both_helms
def test_a_key_that_leaves_string_data_goes_unless_it_is_someone_elses(site):
    site.cli("install", NAME, site.chart("keys", manifest("v1", "Secret", NAME, stringData=dict.fromkeys("abc", "1"))))
    rotate(site, "c")
    site.converges(site.chart("keys", manifest("v1", "Secret", NAME, stringData={"a": "1"})))
    assert site.data("secrets") == {"a": "1", "c": "rotated"}


@pytest.mark.both_helms
def test_the_other_member_of_a_union_and_a_default_give_way_in_one_rollout(site):
    web = deployment(NAME)
    site.run(site.chart("union", web))
    site.kubectl("set", "env", "deployment/shop", "GREETING=by-hand", "OTHER=stays")
    greeting = {"name": "GREETING", "valueFrom": {"configMapKeyRef": {"name": "a", "key": "b"}}}
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [greeting]
    web["spec"]["strategy"] = {"type": "Recreate"}
    if site.version == HELM_3:
        web["spec"]["strategy"]["rollingUpdate"] = None
    generation = site.get("deployments")["metadata"]["generation"]
    assert "env[name=GREETING].value" in site.converges(site.chart("union", web))["warnings"][0]
    live = site.get("deployments")
    assert live["spec"]["template"]["spec"]["containers"][0]["env"] == [greeting, {"name": "OTHER", "value": "stays"}]
    assert (live["spec"]["strategy"], live["metadata"]["generation"]) == ({"type": "Recreate"}, generation + 1)
    assert '"value":' not in site.cli("get", "manifest", NAME)
    site.kubectl("patch", "deployment/shop", "-p", '{"spec": {"strategy": {"type": "RollingUpdate"}}}')
    site.run("union")
    assert site.get("deployments")["spec"]["strategy"] == {"type": "Recreate"}


@pytest.mark.both_helms
def test_a_probe_that_was_swapped_by_hand_is_mended_and_can_be_swapped_by_the_chart(site):
    def probed(**probe):
        web = deployment(NAME)
        web["spec"]["template"]["spec"]["containers"][0]["readinessProbe"] = probe
        return site.chart("probed", web)

    def handlers():
        probe = site.get("deployments")["spec"]["template"]["spec"]["containers"][0]["readinessProbe"]
        return probe.keys() & {"exec", "grpc", "tcpSocket"}

    def swap(old):
        at = "/spec/template/spec/containers/0/readinessProbe"
        edits = [{"op": "remove", "path": f"{at}/{old}"}, {"op": "add", "path": f"{at}/grpc", "value": {"port": 1}}]
        site.cluster.patch(site.path("deployments"), edits, fieldManager="kubectl-edit")

    site.cli("install", NAME, probed(tcpSocket={"port": 80}), version=HELM_4)
    swap("tcpSocket")
    assert (site.run("probed")["action"], handlers()) == ("mended", {"tcpSocket"})
    site.converges(probed(exec={"command": ["true"]}))
    assert handlers() == {"exec"}
    swap("exec")
    site.run(probed(tcpSocket={"port": 81}))
    assert handlers() == {"tcpSocket"}


def test_drift_names_what_people_added_also_when_an_upgrade_is_due(site4):
    site4.run("plain")
    site4.kubectl("patch", "deployment/shop", "-p", '{"spec": {"template": {"spec": {"hostPID": true}}}}')
    site4.kubectl("rollout", "restart", "deployment/shop")
    site4.kubectl("label", "service/shop", "team=a")
    site4.cluster.patch(site4.path("secrets"), {"stringData": {"more": "1"}}, fieldManager="operator")
    ignored = {"ignore_fields": ["metadata.labels.team"]}
    assert [one["added"] for one in site4.rests("plain", **ignored)["drift"]] == [["spec.template.spec.hostPID"]]
    site4.kubectl("patch", "configmap/shop", "-p", '{"data": {"fixed": "edited"}}')
    for check in (True, False):
        result = site4.run("plain", values={"message": "new"}, check=check, **ignored)
        assert drift(result) == {"ConfigMap": ["data.fixed"], "Deployment": ["spec.template.spec.hostPID"]}
    assert site4.get("deployments")["spec"]["template"]["spec"]["hostPID"]


def test_a_mend_does_not_make_the_objects_of_a_release_that_has_just_been_uninstalled(site4, faulty):
    site4.run(site4.chart("maps", config_map("a"), config_map("b")))
    faulty.inject(faults.before(lambda: site4.cli("uninstall", NAME)), "GET", "/configmaps")
    result = site4.driver.on(faulty).run("helm_release", site4.args("maps"))
    assert (result["action"], site4.statuses()) == ("installed", ["deployed"])
