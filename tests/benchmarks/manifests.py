"""The objects that the benchmarks install."""

import yaml

from tests.support.objects import config_map, deployment, manifest, rule

RBAC = "rbac.authorization.k8s.io/v1"
MIXED = [
    *(f"/api/v1/namespaces/{{}}/{plural}" for plural in ("configmaps", "secrets", "serviceaccounts", "services")),
    "/apis/apps/v1/namespaces/{}/deployments",
    f"/apis/{RBAC}/namespaces/{{}}/roles",
]


def mixed(count):
    """In ten objects: three ConfigMaps, two Deployments, two Secrets, a Service, a ServiceAccount and a Role."""
    makers = [
        *[lambda name: config_map(name, colour="blue", size="large")] * 3,
        *[deployment] * 2,
        *[lambda name: manifest("v1", "Secret", name, stringData={"password": "made-up"})] * 2,
        lambda name: manifest("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 80}]}),
        lambda name: manifest("v1", "ServiceAccount", name),
        lambda name: manifest(RBAC, "Role", name, rules=[rule("pods", "get")]),
    ]
    return yaml.dump_all([makers[number % 10](f"item-{number}") for number in range(count)], Dumper=yaml.CSafeDumper)
