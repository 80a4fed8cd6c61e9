"""The sweep has servers of its own, without controllers: nothing else writes to them, and it may delete in bulk."""

import contextlib
import functools

import pytest

pytest.register_assert_rewrite("tests.integration.sweep")

from sandbox import ControlPlane  # noqa: E402
from tests.support.cluster import Cluster  # noqa: E402

from .cases import NAMESPACE  # noqa: E402
from .checks import Trial  # noqa: E402


@pytest.fixture(scope="module")
def servers():
    with contextlib.ExitStack() as stack:

        @functools.cache
        def server(version):
            cluster = Cluster(stack.enter_context(ControlPlane(version, controllers=False)))
            cluster.post("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
            return cluster

        yield server


@pytest.fixture
def trial(case, servers, ansible):
    trial = Trial(case, servers(case.release), ansible.on(None))
    yield trial
    if trial.subject:
        trial.subject.remove()
