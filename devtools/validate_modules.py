"""The validate-modules check of `ansible-test sanity`, run directly, which is quick enough for every test run."""

import json
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

import yaml

from .checkout import COLLECTION, COLLECTIONS, ROOT, ansible_environment
from .plugin_files import plugin_files
from .steps import Verdict

CHECKER = resources.files("ansible_test") / "_util/controller/sanity/validate-modules/validate.py"
PLUGIN_TYPES = {
    "modules": "module",
    "callback": "callback",
    "inventory": "inventory",
    "lookup": "lookup",
    "connection": "connection",
}
FOUND_ERRORS = 3


def validate_modules(everything: bool) -> Verdict:
    problems = [
        problem
        for folder, plugin_type in PLUGIN_TYPES.items()
        if (files := plugin_files(folder, everything))
        for problem in _problems(plugin_type, files)
    ]
    return Verdict(not problems, "\n".join(problems))


def _problems(plugin_type: str, files: list[Path]) -> Iterator[str]:
    version = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    options = ["--format=json", "--arg-spec", f"--plugin-type={plugin_type}", f"--collection-version={version}"]
    done = subprocess.run(
        [sys.executable, str(CHECKER), *options, "--collection", COLLECTION.relative_to(COLLECTIONS), *files],
        cwd=COLLECTION,
        env=ansible_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode not in (0, FOUND_ERRORS):
        yield done.stdout + done.stderr
        return
    ignored = _ignored()
    for path, report in json.loads(done.stdout).items():
        for error in report["errors"]:
            if (path, f"validate-modules:{error['code']}") not in ignored:
                yield f"{path}: {error['code']}: {error['msg']}"


def _ignored() -> set[tuple[str, ...]]:
    """The entries of the file that ansible-test would read."""
    release = ".".join(metadata.version("ansible-core").split(".")[:2])
    path = ROOT / "tests" / "sanity" / f"ignore-{release}.txt"
    return {tuple(line.split()[:2]) for line in path.read_text().splitlines()} if path.exists() else set()
