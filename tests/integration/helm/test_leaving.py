"""What leaves a release: data stays, and a kind or version that the server has lost is no dead end."""

import base64
import gzip

import pytest

from tests.support import eventually
from tests.support.helm import NAME, only_if
from tests.support.objects import actions, claim, config_map, core, definition, deployment, manifest

pytestmark = pytest.mark.slow


def is_alive(obj):
    return bool(obj) and "deletionTimestamp" not in obj["metadata"]


def store(site, edit):
    """Rewrites the record of the latest revision."""
    secret = site.records()[-1]
    text = edit(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
    data = {"release": base64.b64encode(base64.b64encode(gzip.compress(text))).decode()}
    site.cluster.patch(site.path("secrets", secret["metadata"]["name"]), {"data": data})


@pytest.mark.both_helms
def test_an_upgrade_and_a_rollback_delete_a_claim_only_if_that_is_allowed(site):
    site.chart("app", config_map(NAME, a="b"), only_if("data", claim("data")))
    site.run("app")
    site.run("app", values={"data": True})
    result = site.converges("app")
    assert actions(result)["PersistentVolumeClaim/data"] == "skipped" and "allow_data_loss" in result["warnings"][0]
    assert "PersistentVolumeClaim" in site.cli("get", "manifest", NAME, "--revision=2")

    site.run(module="helm_rollback", revision=2)
    site.converges(module="helm_rollback", revision=1)
    assert is_alive(site.get("persistentvolumeclaims", "data"))

    site.run("app", values={"data": True})
    assert actions(site.run("app", allow_data_loss=True))["PersistentVolumeClaim/data"] == "deleted"


def test_a_namespace_with_a_claim_stays_and_an_uninstall_deletes_what_it_is_given(site4):
    inner = f"{site4.namespace}-inner"
    site4.chart("app", claim("data"), only_if("inner", manifest("v1", "Namespace", inner)))
    site4.run("app", values={"inner": True})
    site4.cluster.post(core(inner, "persistentvolumeclaims"), claim("theirs"))
    assert actions(site4.converges("app"))[f"Namespace/{inner}"] == "skipped"
    assert is_alive(site4.cluster.get(f"/api/v1/namespaces/{inner}"))
    assert actions(site4.run(state="absent")) == {"PersistentVolumeClaim/data": "deleted"}


def test_the_undo_of_an_install_keeps_its_claim_and_what_a_restore_has_left(site):
    site.chart(
        "app", manifest("v1", "Secret", NAME, stringData={"a": "b"}), deployment(NAME), only_if("data", claim("data"))
    )
    site.cli("install", NAME, "app")
    site.kubectl("delete", "secret", "--selector=owner=helm")
    before = [site.get(plural)["metadata"]["uid"] for plural in ("secrets", "deployments")]
    site.fail("app", values={"data": True}, rollback_on_failure=True, wait_timeout=1)
    assert [site.get(plural)["metadata"]["uid"] for plural in ("secrets", "deployments")] == before
    assert site.statuses() == [] and is_alive(site.get("persistentvolumeclaims", "data"))


@pytest.mark.both_helms
def test_keep_counts_in_any_spelling(site):
    kept = config_map("kept", a="b")
    kept["metadata"]["annotations"] = {"helm.sh/resource-policy": "Keep"}
    site.run(site.chart("app", config_map(NAME, a="b"), only_if("kept", kept)), values={"kept": True})
    assert actions(site.converges("app"))["ConfigMap/kept"] == "skipped" and site.get("configmaps", "kept")


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_release_outlives_the_crd_of_one_of_its_objects(site, state):
    site.driver.run("k8s_apply", {"definition": definition(site.group)})
    site.chart("app", config_map(NAME, a="b"), only_if("till", manifest(f"{site.group}/v1", "Till", NAME)))
    site.run("app", values={"till": True})
    site.cluster.delete(site.crd)
    eventually(lambda: site.cluster.get(f"/apis/{site.group}/v1") is None)
    site.converges("app", state=state)
    assert site.statuses()[-1:] == (["deployed"] if state == "present" else [])


@pytest.mark.parametrize("then", ["upgrade", "drop", "uninstall"])
def test_a_stored_manifest_may_name_a_removed_version(site, then):
    def budget(least):
        return manifest(
            "policy/v1",
            "PodDisruptionBudget",
            NAME,
            spec={"minAvailable": least, "selector": {"matchLabels": {"a": "b"}}},
        )

    path = f"/apis/policy/v1/namespaces/{site.namespace}/poddisruptionbudgets/{NAME}"
    site.cli("install", NAME, site.chart("app", config_map(NAME, a="b"), budget(1)))
    store(site, lambda text: text.replace(b"policy/v1", b"policy/v1beta1"))
    uid = site.cluster.get(path)["metadata"]["uid"]
    site.chart("app", config_map(NAME, a="b"), budget(2) if then == "upgrade" else "", version="0.2.0")
    site.converges("app", state="absent" if then == "uninstall" else "present")
    live = site.cluster.get(path)
    assert (live and (live["metadata"]["uid"], live["spec"]["minAvailable"])) == (
        (uid, 2) if then == "upgrade" else None
    )


def test_a_record_that_inflates_beyond_the_limit_is_refused_by_name(site4):
    site4.run("plain")
    store(site4, lambda text: text + b" " * (101 << 20))
    assert f"sh.helm.release.v1.{NAME}.v1" in (message := site4.fail("plain")["msg"]) and "100 MiB" in message


def test_a_namespace_that_leaves_the_chart_stays_for_what_is_in_it(site4):
    site4.namespace += "-own"
    names = [site4.namespace, *(f"{site4.namespace}-{word}" for word in ("shared", "empty"))]
    site4.chart(
        "app",
        config_map(site4.namespace, "default", a="b"),
        *(only_if("all", manifest("v1", "Namespace", name)) for name in names),
    )
    site4.run("app", values={"all": True}, create_namespace=True)
    site4.cluster.post(core(names[1], "configmaps"), config_map("theirs", a="b"))
    result = actions(site4.run("app"))
    assert [result[f"Namespace/{name}"] for name in names] == ["skipped", "skipped", "deleted"]
    assert [is_alive(site4.cluster.get(f"/api/v1/namespaces/{name}")) for name in names] == [True, True, False]


def test_a_hook_replaces_a_claim_only_if_that_is_allowed(site4):
    hook = claim("data")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-install,pre-upgrade"}
    site4.run(site4.chart("app", config_map(NAME, a="{{ .Values.a }}"), hook))
    uid = site4.get("persistentvolumeclaims", "data")["metadata"]["uid"]
    for check in (True, False):
        assert "allow_data_loss" in site4.quietly("app", values={"a": "b"}, fails=True, check=check)["msg"]
    site4.run("app", values={"a": "b"}, allow_data_loss=True)
    assert site4.get("persistentvolumeclaims", "data")["metadata"]["uid"] != uid
