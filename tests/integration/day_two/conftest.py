import pytest

from tests.support.workloads import Workload


@pytest.fixture
def here(ansible, node):
    return ansible.on(node)


@pytest.fixture
def workload(node, node_namespace):
    return lambda kind="Deployment", **options: Workload(node, node_namespace, kind, **options)


@pytest.fixture
def node_path(node):
    """The shared node, which gets back its taints and takes pods again after the test."""
    path = f"/api/v1/nodes/{node.name}"
    yield path
    node.patch(path, {"spec": {"unschedulable": None, "taints": None}})
