"""Runs the integration tests on the other releases of ansible-core, Python and Kubernetes that are supported.

The leg `repeats` stays on the releases of `./dev test`, and runs what that leaves out: the tests marked `matrix`, and
all those of the compat modules beside the real kubernetes.core.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sandbox import CURRENT, PREVIOUS, Node

from .checkout import ROOT
from .environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE, OLDEST_HOST, Environment
from .steps import Verdict, timed
from .suite import IN_PARALLEL


def _with_schemas(environment: Environment) -> Environment:
    """Those of k8s_validate are too large for the environments that CI installs."""
    pins = (ROOT / "requirements-dev.txt").read_text().split()
    schemas = [pin for pin in pins if pin.startswith("kubernetes-validate==")]
    return replace(environment, requirements=(*environment.requirements, *schemas))


def _variables(controller: Environment, host: Environment, kubernetes: str) -> dict[str, str]:
    """Those that tests/support/fixtures.py reads."""
    return {
        "KUBEAPI_TEST_ANSIBLE_BIN": str(_with_schemas(controller).bin()),
        "KUBEAPI_TEST_PYTHON": str(_with_schemas(host).bin() / "python"),
        "KUBEAPI_TEST_KUBERNETES": kubernetes,
    }


# A leg installs what it needs when it is called.
LEGS: dict[str, Callable[[], dict[str, str]]] = {
    "repeats": dict,
    "oldest": lambda: _variables(OLDEST_ANSIBLE, OLDEST_HOST, CURRENT),
    "newest": lambda: _variables(NEWEST_ANSIBLE, NEWEST_ANSIBLE, PREVIOUS),
}


def run_matrix(legs: Sequence[str], pytest_args: Sequence[str]) -> int:
    """A leg runs the integration tests, and those on a real node if it can. Arguments for pytest narrow that."""
    steps = [timed(leg, partial(_run_leg, leg, pytest_args or IN_PARALLEL)) for leg in legs or LEGS]
    print("", *steps, sep="\n")
    return int(not all(step.verdict.passed for step in steps))


def _run_leg(leg: str, pytest_args: Sequence[str]) -> Verdict:
    chosen = "(matrix or compared)" if leg == "repeats" else "(integration or node)"
    chosen += " and not node" if Node.obstacle() else ""
    arguments = ["--override-ini=testpaths=tests/integration tests/sandbox", "-m", chosen, *pytest_args]
    variables = LEGS[leg]()
    print(f"\n=== {leg}", *(f"{name}={value}" for name, value in variables.items()), sep="\n", flush=True)
    return Verdict(subprocess.call([sys.executable, "-m", "pytest", *arguments], env={**os.environ, **variables}) == 0)
