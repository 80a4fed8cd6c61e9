"""What k8s_validate says, and what it reads."""

import base64
import gzip
import json

import pytest

from tests.support.objects import config_map, core, definition, deployment, manifest, rule

WEB = """\
# The shop
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replica: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          imagePullPolicy: always
          env: [{name: PORT, value: 80}]
          resources:
            limits:
              memory: 1GB
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: web}
"""
CONTAINER = "spec.template.spec.containers[0]"


@pytest.fixture
def validate(ansible):
    def run(fails=True, **args):
        offline = ansible.on(None)
        return (offline.fail if fails else offline.run)("k8s_validate", args, environment={"KUBECONFIG": "/no/such"})

    return run


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")], ids=["clean", "windows"]
)
def test_all_problems_come_at_once_with_their_lines(each_way, tmp_path, saved):
    (tmp_path / "a.yaml").write_text("kind: [\n")
    (tmp_path / "web.yaml").write_bytes(saved(WEB))
    result = each_way.on(None).fail("k8s_validate", {"src": str(tmp_path)})
    unread, *found = result["problems"]
    assert unread["file"].endswith("a.yaml") and {one["file"] for one in found} == {str(tmp_path / "web.yaml")}
    assert [(one["line"], one["object"], one["field"], one["suggestion"]) for one in found] == [
        (6, "Deployment shop/web", "spec.replica", "did you mean replicas?"),
        (12, "Deployment shop/web", f"{CONTAINER}.image", "add image"),
        (13, "Deployment shop/web", f"{CONTAINER}.imagePullPolicy", "did you mean Always?"),
        (
            14,
            "Deployment shop/web",
            f"{CONTAINER}.env[0].value",
            "put it in quotes, since YAML does not keep how it was written",
        ),
        (17, "Deployment shop/web", f"{CONTAINER}.resources.limits.memory", "did you mean 1G or 1Gi?"),
        (19, "PodDisruptionBudget web", "apiVersion", "use policy/v1"),
    ]
    assert (
        result["reason"] == "Invalid" and not result["changed"] and "web.yaml:6: Deployment shop/web" in result["msg"]
    )


@pytest.mark.parametrize(
    ("api_version", "kind", "release", "said"),
    [
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.26", "was removed in 1.26: use autoscaling/v2"),
        ("extensions/v1beta1", "Ingress", "v1.30.2", "was removed in 1.22: use networking.k8s.io/v1"),
        ("policy/v1beta1", "PodSecurityPolicy", "1.25", "use Pod Security Admission"),
        ("networking.k8s.io/v1beta1", "ServiceCIDR", "1.37", "was removed in 1.37: use networking.k8s.io/v1"),
        ("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "1.34", "only from 1.36 on"),
        ("v1", "Deployment", "1.34", "use apps/v1"),
        ("apps/v1", "Deploymnet", "1.34", "did you mean Deployment?"),
        ("v1", "Pod", "1.24", "must be one of 1.25 to"),
    ],
)
def test_a_kind_that_the_release_lacks(validate, api_version, kind, release, said):
    assert said in validate(definition=manifest(api_version, kind, "one"), kubernetes_version=release)["msg"]


def test_custom_resources_are_checked_or_listed(validate, tmp_path):
    spec = {
        "type": "object",
        "properties": {"size": {"type": "integer"}},
        "x-kubernetes-validations": [{"rule": "true"}],
    }
    crd = definition("example.org", schema={"type": "object", "properties": {"spec": spec}})
    (tmp_path / "crd.json").write_text(json.dumps(crd))
    good, bad = (manifest("example.org/v1", "Till", "one", spec={name: 1}) for name in ("size", "sise"))
    for source in ({"definition": [bad, crd]}, {"definition": bad, "crds": str(tmp_path)}):
        assert "spec.sise is unknown: did you mean size?" in validate(**source)["msg"]
    result = validate(fails=False, definition=[good, manifest("example.org/v1", "Shelf", "two")], crds=[crd])
    assert [(one["object"], one["what"]) for one in result["unchecked"]] == [
        ("Till one", "CEL rules of its CRD"),
        ("Shelf two", "no CRD was given for it"),
    ]


def test_a_kind_that_is_all_but_a_known_one_gets_a_warning(validate):
    objects = [
        manifest("rbac.authorization.k8s/v1", "Role", "a"),
        manifest("example.org/v1", "Til", "b"),
        manifest("example.org/v1", "Shelf", "c"),
    ]
    warnings = validate(fails=False, definition=objects, crds=[definition("example.org")])["warnings"]
    assert [one.rpartition(" ")[2] for one in warnings] == ["rbac.authorization.k8s.io/v1?", "Till?"]
    assert "holds no Custom" in validate(definition=objects, crds=[config_map("a")])["msg"]


@pytest.mark.parametrize(
    ("schema", "value", "said"),
    [
        ({"type": "number", "multipleOf": 0.1}, 0.3, "multiples of its CRD"),
        ({"type": "string", "pattern": r"^\p{L}+$"}, "123", "patterns of its CRD"),
        ({"type": "string", "pattern": r"^\W$"}, "é", None),
        ({"type": "string", "pattern": "^a$"}, "a\n", "must match ^a$"),
        ({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"}, ["a", "a"], "an item twice"),
    ],
)
def test_a_rule_is_read_as_the_server_reads_it_or_listed(ansible, schema, value, said):
    crd = definition("example.org", schema={"type": "object", "properties": {"spec": schema}})
    result = ansible.on(None).attempt(
        "k8s_validate", {"definition": [crd, manifest("example.org/v1", "Till", "a", spec=value)]}
    )
    found = [one.get("what") or one["message"] for one in (*result["problems"], *result["unchecked"])]
    assert [one[-len(said or "") :] for one in found] == [said] * bool(said)


def test_a_misspelt_namespace_and_a_damaged_release_do_not_pass_for_clean(ansible, cluster, namespace):
    assert ansible.fail("k8s_validate", {"live": True, "namespace": "defualt"})["reason"] == "NotFound"
    labels = {"owner": "helm", "name": "shop", "version": "1"}
    cluster.post(core(namespace, "secrets"), manifest("v1", "Secret", "sh.helm.release.v1.shop.v1", labels=labels))
    assert "shop" in ansible.run("k8s_validate", {"live": True, "namespace": namespace})["unchecked"][0]["object"]


def test_no_value_of_a_secret_is_shown(validate):
    secret = manifest("v1", "Secret", "db", data={"password": "hunter2 in the open"}, stringData=["hunter3"])
    result = validate(definition=secret)
    assert len(result["problems"]) == 2 and "hunter" not in json.dumps(result)


def test_an_empty_input_is_no_success(validate):
    assert "holds no object" in validate(definition="# nothing\n")["msg"]


def test_a_missing_library_is_named(shipped, tmp_path):
    (tmp_path / "jsonschema.py").write_text("raise ImportError")
    result = shipped.on(None).fail(
        "k8s_validate", {"definition": config_map("a")}, environment={"PYTHONPATH": str(tmp_path)}
    )
    assert "kubernetes-validate" in result["msg"]


def test_a_cluster_tells_its_releases_and_writers_of_removed_versions(ansible, old_cluster, old_namespace):
    ingress = manifest(
        "extensions/v1beta1", "Ingress", "web", spec={"backend": {"serviceName": "web", "servicePort": 80}}
    )
    for obj, plural, writer in [(ingress, "ingresses", "pipeline"), (deployment(), "deployments", "modern")]:
        path = f"/apis/{obj['apiVersion']}/namespaces/{old_namespace}/{plural}/web"
        old_cluster.patch(path, obj, "apply", fieldManager=writer)
    for revision, version in enumerate(("batch/v2alpha1", "batch/v1beta1"), 1):
        record = {
            "name": "shop",
            "namespace": old_namespace,
            "version": revision,
            "info": {"status": "deployed"},
            "chart": {"metadata": {"name": "shop", "version": "1.0.0"}},
            "manifest": json.dumps(manifest(version, "CronJob", "nightly")),
        }
        labels = {"owner": "helm", "name": "shop", "version": str(revision), "status": "deployed"}
        data = {"release": base64.b64encode(gzip.compress(json.dumps(record).encode())).decode()}
        secret = manifest("v1", "Secret", f"sh.helm.release.v1.shop.v{revision}", labels=labels, stringData=data)
        old_cluster.post(core(old_namespace, "secrets"), {**secret, "type": "helm.sh/release.v1"})
    args = {"live": True, "namespace": old_namespace, "kubernetes_version": "1.25"}
    with old_cluster.audit() as log:
        result = ansible.on(old_cluster).fail("k8s_validate", args)
    assert [(one["release"], one["writer"], one["message"], one["suggestion"]) for one in result["problems"]] == [
        (f"{old_namespace}/shop", None, "batch/v1beta1 of CronJob was removed in 1.25", "use batch/v1"),
        (None, "pipeline", "extensions/v1beta1 of Ingress was removed in 1.22", "use networking.k8s.io/v1"),
    ]
    assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]


def test_what_a_user_may_not_read_is_listed(ansible, cluster, namespace):
    result = ansible.on(cluster.user([rule("pods", "list")], namespace)).run(
        "k8s_validate", {"live": True, "namespace": namespace}
    )
    assert {"Helm releases", "deployments.apps"} <= {one["object"] for one in result["unchecked"]} and result[
        "warnings"
    ]
