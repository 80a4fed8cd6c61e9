"""The sweep has servers of its own, without controllers: nothing else writes to them, and it may delete in bulk."""

import contextlib
import functools

import pytest

from sandbox import CURRENT, ControlPlane
from tests.support.cluster import Cluster

from .cases import GATED, GATED_FLAGS, NAMESPACE
from .checks import Trial


@pytest.fixture(scope="module")
def servers():
    with contextlib.ExitStack() as stack:

        @functools.cache
        def server(version):
            release, flags = (CURRENT, GATED_FLAGS) if version == GATED else (version, ())
            cluster = Cluster(stack.enter_context(ControlPlane(release, controllers=False, flags=flags)))
            cluster.post("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
            return cluster

        yield server


@pytest.fixture
def trial(case, servers, ansible):
    trial = Trial(case, servers(case.release), ansible.on(None))
    yield trial
    if trial.subject:
        trial.subject.remove()
