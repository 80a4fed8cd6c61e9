"""An ordinary playbook, and what it costs on the network."""

from .objects import config_map, deployment, pod_spec


def ordinary_tasks(connection, namespace, version, parts=10):
    """Four tasks for each part of an application. Another `version` is an upgrade."""
    tasks = []
    for name in (f"part-{number}" for number in range(parts)):
        workload, settings = ordinary_objects(name, version)
        place = {**connection, "namespace": namespace}
        tasks += [
            {"kubeapi.ops.k8s_apply": {**place, "definition": workload}},
            {"kubeapi.ops.swagger_k8s_create_core_v1_namespaced_config_map": {**place, "body": settings}},
            {"kubeapi.ops.k8s_scale": {**place, "kind": "Deployment", "name": name, "replicas": version + 1}},
            {"kubeapi.ops.k8s_info": {**place, "kind": "Deployment", "name": name}},
        ]
    return tasks


def ordinary_objects(name, version):
    workload = deployment(name)
    workload["spec"].pop("replicas", None)
    workload["spec"]["template"]["spec"] = pod_spec(image=f"example.org/shop:{version}")
    return workload, config_map(f"{name}-{version}", colour="blue")


def round_trips(seen):
    """A connection counts as two: one for TCP, and one for TLS."""
    return len(seen) + 2 * len({request.connection for request in seen})
