"""Runs the integration tests on the other releases of ansible-core, Python and Kubernetes that are supported."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial

from sandbox import PREVIOUS, Node

from .environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE, OLDEST_HOST, Environment
from .steps import Verdict, timed
from .suite import IN_PARALLEL


def _controller(environment: Environment) -> dict[str, str]:
    return {"KUBEAPI_TEST_ANSIBLE_BIN": str(environment.bin()), **_host(environment)}


def _host(environment: Environment) -> dict[str, str]:
    return {"KUBEAPI_TEST_PYTHON": str(environment.bin() / "python")}


# The variables that tests/integration/conftest.py reads. A leg installs what it needs when it is called.
LEGS: dict[str, Callable[[], dict[str, str]]] = {
    "oldest-ansible": partial(_controller, OLDEST_ANSIBLE),
    "newest-ansible": partial(_controller, NEWEST_ANSIBLE),
    "oldest-python": partial(_host, OLDEST_HOST),
    "other-kubernetes": lambda: {"KUBEAPI_TEST_KUBERNETES": PREVIOUS},
}


def run_matrix(legs: Sequence[str], pytest_args: Sequence[str]) -> int:
    """A leg runs the integration tests, and those on a real node if it can. Arguments for pytest narrow that."""
    parts = "integration" if Node.obstacle() else "integration or node"
    arguments = ["--override-ini=testpaths=tests/integration", "-m", parts, *(pytest_args or IN_PARALLEL)]
    steps = [timed(leg, partial(_run_leg, leg, arguments)) for leg in legs or LEGS]
    print("", *steps, sep="\n")
    return int(not all(step.verdict.passed for step in steps))


def _run_leg(leg: str, arguments: Sequence[str]) -> Verdict:
    variables = LEGS[leg]()
    print(f"\n=== {leg}", *(f"{name}={value}" for name, value in variables.items()), sep="\n", flush=True)
    return Verdict(subprocess.call([sys.executable, "-m", "pytest", *arguments], env={**os.environ, **variables}) == 0)
