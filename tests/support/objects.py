"""Small valid objects for tests."""

import yaml

from . import CASES

STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def case(name):
    """The first object of a file in tests/cases."""
    return next(yaml.safe_load_all((CASES / f"{name}.yaml").read_text()))


def pod_spec(image="example.org/web:1", **container):
    return {"containers": [{"name": "main", "image": image, **container}]}


def workload_spec(app="web", image="example.org/web:1", **spec):
    template = {"metadata": {"labels": {"app": app}}, "spec": pod_spec(image)}
    return {"selector": {"matchLabels": {"app": app}}, "template": template, **spec}


def manifest(api_version, kind, name, namespace=None, labels=None, **fields):
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    metadata = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def config_map(name, namespace=None, labels=None, **data):
    return manifest("v1", "ConfigMap", name, namespace, labels, data=data)


def claim(name, namespace=None):
    return manifest("v1", "PersistentVolumeClaim", name, namespace, spec=STORAGE)


def deployment(name="web", namespace=None, **spec):
    return manifest("apps/v1", "Deployment", name, namespace, spec=workload_spec(name, **spec))


def rule(resources, *verbs, group=""):
    return {"apiGroups": [group], "resources": resources.split(), "verbs": list(verbs)}


def core(namespace, plural, name=None):
    return f"/api/v1/namespaces/{namespace}/{plural}" + (f"/{name}" if name else "")


def apps(namespace, plural, name=None):
    return f"/apis/apps/v1/namespaces/{namespace}/{plural}" + (f"/{name}" if name else "")


def actions(result):
    """What k8s_apply did, by kind and name."""
    return {f"{entry['kind']}/{entry['name']}": entry["action"] for entry in result["objects"]}


def definition(group, kind="Till", schema=None):
    plural = f"{kind.lower()}s"
    schema = schema or {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}, "scale": scale}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    spec["versions"] = [{**version, "schema": {"openAPIV3Schema": schema}}]
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)
