import pytest

from tests.support.stacks import Platform


@pytest.fixture
def platform(ansible, cluster, namespace, tmp_path):
    return Platform(ansible, cluster, namespace, tmp_path)
