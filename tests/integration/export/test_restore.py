"""An export of what kubectl, Helm and controllers made, restored with k8s_apply."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from sandbox.programs import program
from tests.support import CASES, eventually
from tests.support.generated import await_established
from tests.support.objects import actions, core, definition, deployment, manifest

pytestmark = pytest.mark.slow

SHOP = Path(__file__).with_name("shop.yaml").read_text()
DEFAULT_CLASSES = """
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.org/none
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: usual, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
spec: {controller: example.org/none}
"""
ASSIGNED = (
    *("status", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences"),
    *("clusterIPs", "nodePort", "healthCheckNodePort", "volumeName", "nodeName", "tolerations", "token"),
)


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def texts(folder, namespace, new="X"):
    """The name of the namespace is all that may differ between two exports."""
    return {
        path.name: path.read_text().replace(f"namespace: {namespace}\n", f"namespace: {new}\n")
        for path in folder.iterdir()
    }


def install_chart(cluster, namespace, folder):
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    (folder / "Chart.yaml").write_text("{apiVersion: v2, name: cache, version: 1.0.0}")
    (folder / "templates" / "cache.yaml").write_text(yaml.safe_dump(deployment("cache")))
    command = [program("helm", "4"), "upgrade", "--install", "cache", folder, "-n", namespace]
    subprocess.run(command, env={"HOME": str(folder), "KUBECONFIG": cluster.kubeconfig}, check=True)


def settle(cluster, namespace):
    """Until the controllers have made what they make."""
    eventually(lambda: cluster.get(core(namespace, "persistentvolumeclaims", "data-db-0")))
    eventually(lambda: cluster.get(core(namespace, "secrets", "web-token")).get("data"))
    eventually(lambda: cluster.get(core(namespace, "endpoints", "web")))
    eventually(lambda: len(cluster.get(core(namespace, "pods"))["items"]) >= 5)


def test_an_export_restores_elsewhere_and_a_second_one_equals_it(ansible, cluster, own_cluster, namespace, tmp_path):
    other_cluster, group = own_cluster(controllers=True), f"{namespace}.example.org"
    for one in (cluster, other_cluster):
        one.kubectl("create", "-f", "-", stdin=json.dumps(definition(group)))
        await_established(one, f"crd/tills.{group}")
    other_cluster.kubectl("create", "-f", "-", stdin=DEFAULT_CLASSES)
    till = json.dumps(manifest(f"{group}/v1", "Till", "front", spec={"replicas": 2, "rate": 0.5}))
    cluster.kubectl("apply", "-n", namespace, "-f", "-", stdin=f"{SHOP.replace('NAMESPACE', namespace)}---\n{till}")
    cluster.kubectl("create", "job", "by-hand", "--from=cronjob/report", "-n", namespace)
    cluster.patch(f"/apis/{group}/v1/namespaces/{namespace}/tills/front/status", {"status": {"phase": "Open"}})
    cluster.post(core(namespace, "pods", "bare/binding"), {"metadata": {"name": "bare"}, "target": {"name": "a-node"}})
    install_chart(cluster, namespace, tmp_path / "chart")
    settle(cluster, namespace)
    eventually(lambda: cluster.get(core(namespace, "persistentvolumeclaims", "uploads"))["spec"].get("volumeName"))

    first = tmp_path / "first"
    result = ansible.run("k8s_export", {"namespace": namespace, "dest": str(first), "secrets": True})
    made = [obj for obj in yaml.safe_load_all(SHOP) if obj["kind"] != "PersistentVolume"]
    expected = [(obj["kind"], obj["metadata"]["name"]) for obj in made] + [("Till", "front"), ("Deployment", "cache")]
    assert sorted((obj["kind"], obj["metadata"]["name"]) for obj in result["resources"]) == sorted(expected)
    assert not keys_in(result["resources"]).intersection(ASSIGNED)
    prefixed = {key for key in keys_in(result["resources"]) if "kubernetes.io/" in key}
    assert prefixed == {"app.kubernetes.io/managed-by", "kubernetes.io/service-account.name"}
    assert "job-namespace" in keys_in(result["resources"])

    # To kubectl, the file says what the cluster has.
    read = cluster.kubectl("create", "--dry-run=client", "-f", first / "configmap_web.yaml", "-ojson")
    assert json.loads(read)["data"] == made[0]["data"]

    for number, (target, name) in enumerate([(cluster, f"{namespace}-copy"), (other_cluster, namespace)]):
        driver, second = ansible.on(target), tmp_path / f"second-{number}"
        args = {
            "src": str(first),
            "namespace": name,
            "override_namespace": True,
            "create_namespace": True,
            "prune": "shop",
        }
        assert set(actions(driver.run("k8s_apply", args)).values()) == {"created"}
        settle(target, name)
        assert not driver.run("k8s_apply", args)["changed"]
        driver.run("k8s_export", {"namespace": name, "dest": str(second), "secrets": True})
        assert texts(second, name) == texts(first, namespace)
        account = f"--as=system:serviceaccount:{name}:web"
        assert target.kubectl("auth", "can-i", "get", "pods", "-n", name, account) == "yes\n"
        install_chart(target, name, tmp_path / "chart")  # Helm adopts only what is annotated as its own.

    assert (
        other_cluster.get(core(namespace, "persistentvolumeclaims", "scratch"))["spec"]["storageClassName"] == "usual"
    )

    # Applied over the originals, it leaves them as they are.
    ansible.run("k8s_apply", {"src": str(first)})
    assert not ansible.run("k8s_export", {"namespace": namespace, "dest": str(first), "secrets": True})["changed"]

    # It serves kubectl too.
    other_cluster.kubectl("apply", "-f", "-", stdin="---\n".join(texts(first, namespace, "default").values()))
    other_cluster.kubectl("create", "-f", CASES / "apiservice-without-backend.yaml")

    def is_whole_and_names_the_broken_api():
        third = ansible.on(other_cluster).run("k8s_export", {"namespace": "default", "secrets": True})
        return third["unread_kinds"] == ["broken.example.org/v1"] and len(third["resources"]) >= len(expected)

    eventually(is_whole_and_names_the_broken_api)
