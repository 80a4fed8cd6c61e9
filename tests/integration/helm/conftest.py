import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support.helm import Site


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With Helm 3, a test only repeats itself unless it is marked `both_helms`. Shipped too, it always does."""
    for item in items:
        if "helm_version" in item.fixturenames and item.callspec.params["helm_version"] == HELM_3:
            is_shipped = item.callspec.params.get("each_way") == "shipped"
            if is_shipped or not item.get_closest_marker("both_helms"):
                item.add_marker("matrix")


@pytest.fixture(params=[pytest.param(HELM_4, id="helm4"), pytest.param(HELM_3, id="helm3")])
def helm_version(request):
    return request.param


@pytest.fixture
def site(helm_version, ansible, cluster, namespace, tmp_path):
    return Site(helm_version, ansible, cluster, namespace, tmp_path)


@pytest.fixture
def site4(ansible, cluster, namespace, tmp_path):
    """For what does not depend on Helm's version."""
    return Site(HELM_4, ansible, cluster, namespace, tmp_path)
