from pathlib import Path

import pytest

from sandbox import ControlPlane
from tests.support.cluster import Cluster
from tests.support.fixtures import KUBERNETES
from tests.support.generated import COLLECTION, install


@pytest.fixture(scope="package")
def studio():
    """A server with the awkward CRDs. Tests add only groups of their own to it."""
    with ControlPlane(KUBERNETES, controllers=False) as sandbox:
        cluster = Cluster(sandbox)
        install(cluster)
        yield cluster


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "collections"


@pytest.fixture
def folder(dest):
    return Path(dest, "ansible_collections", *COLLECTION.split("."))


@pytest.fixture
def generate(ansible, dest):
    """Runs k8s_generate, with no cluster unless `on` gives one."""

    def run(on=None, fails=False, check=False, diff=False, by=ansible, **args):
        way = by.on(on).fail if fails else by.on(on).run
        return way("k8s_generate", {"collection": COLLECTION, "dest": dest, **args}, check=check, diff=diff)

    return run
