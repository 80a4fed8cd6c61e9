import pytest

from sandbox.versions import HELM_4
from tests.support.helm import BOTH_HELMS, Site


@pytest.fixture(params=BOTH_HELMS)
def site(request, ansible, cluster, namespace, tmp_path):
    return Site(request.param, ansible, cluster, namespace, tmp_path)


@pytest.fixture
def site4(ansible, cluster, namespace, tmp_path):
    """For what does not depend on Helm's version."""
    return Site(HELM_4, ansible, cluster, namespace, tmp_path)
