"""The checks that need no server."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from sandbox.programs import program

from .checkout import ROOT, ansible_environment
from .environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from .layers import check_layers
from .plugin_files import plugin_files
from .sanity import ansible_test, antsibull_docs
from .steps import Step, Verdict, run, timed
from .validate_modules import PLUGIN_TYPES, validate_modules

SOURCE_PACKAGES = ("devtools", "sandbox", "generator", "demo")
ANSIBLE_CONTENT = ("galaxy.yml", "meta", "changelogs", "demo", "docs", "playbooks", "roles")
# Each ansible-core has checks of its own. For those of the oldest and the newest, one module of each shape is enough.
_THOROUGH = {
    "sanity": partial(ansible_test, None, True),
    "antsibull-docs": partial(antsibull_docs, True),
    "sanity, oldest": partial(ansible_test, OLDEST_ANSIBLE, False),
    # Its pylint needs a library that is not in the package index.
    "sanity, newest": partial(ansible_test, NEWEST_ANSIBLE, False, "--skip-test=pylint"),
}


def lint(everything: bool) -> Iterator[Step]:
    """Run all checks, two at a time and the slowest first, and give each as it ends."""
    checks: dict[str, Callable[[], Verdict]] = {
        **(_THOROUGH if everything else {}),
        "ansible-lint": partial(_ansible_lint, everything),
        "validate-modules": partial(validate_modules, everything),
        "mypy": _mypy,
        "generator --check": partial(run, [sys.executable, "-m", "generator", "render", "--check"]),
        "layers": check_layers,
        "actionlint": _actionlint,
        "ruff check": partial(run, ["ruff", "check", "--output-format=concise"]),
        "ruff format": partial(run, ["ruff", "format", "--check", "--output-format=concise"]),
    }
    print(f"Checking: {', '.join(checks)}", flush=True)
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(timed, name, check) for name, check in checks.items()]
        yield from (future.result() for future in as_completed(futures))


def show(step: Step) -> Step:
    print(step if step.verdict.passed else f"{step}\n{step.verdict.output.rstrip()}\n", flush=True)
    return step


def _ansible_lint(everything: bool) -> Verdict:
    plugins = [path for folder in PLUGIN_TYPES for path in plugin_files(folder, everything)]
    content = [name for name in ANSIBLE_CONTENT if (ROOT / name).exists()]
    return run(["ansible-lint", "--strict", "--nocolor", "-f", "pep8", *content, *plugins], ansible_environment())


def _actionlint() -> Verdict:
    return run([program("actionlint"), *sorted(ROOT.glob(".github/workflows/*.yml"))])


def _mypy() -> Verdict:
    packages = [
        "ansible_collections.kubeapi.ops.plugins",
        *(name for name in SOURCE_PACKAGES if (ROOT / name).exists()),
    ]
    return run(["mypy", *(f"--package={name}" for name in packages)])
