"""`ansible-test sanity` and antsibull-docs, on a copy of what the tarball holds."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from sandbox.cache import cache_folder
from sandbox.programs import program

from .checkout import ROOT, copy_sources
from .environments import OLDEST_HOST, Environment
from .plugin_files import plugin_files
from .steps import Verdict, run

# ansible-test fetches a script that installs pip from a site of its own, unless its cache has one. With this one there
# it needs only the package index.
_GET_PIP = "import ensurepip\n\nensurepip.bootstrap(default_pip=True)\n"


def ansible_test(environment: Environment | None, everything: bool, *options: str) -> Verdict:
    """Every sanity test of one ansible-core, by default that in .venv, on its own Python and on the oldest."""
    folder = environment.bin() if environment else Path(sys.executable).parent
    own = environment.python_version if environment else "{}.{}".format(*sys.version_info)
    oldest = OLDEST_HOST.python_version
    programs = (folder, program("shellcheck").parent, program("python", oldest).parent)
    variables = {"HOME": str(_home(folder)), "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]])}
    pythons = [f"--target-python={version}" for version in (own, oldest)]
    with _shipped_copy(everything) as collection:
        command = [str(folder / "ansible-test"), "sanity", "--color=no", *pythons, *options]
        verdict = run(command, {**os.environ, **variables}, collection)
    findings = re.findall(r"^ERROR: \S+:\d+:\d+: .*", verdict.output, re.MULTILINE)
    is_complete = "sanity test(s) listed below" in verdict.output
    return Verdict(verdict.passed, "\n".join(findings) if findings and is_complete else verdict.output)


def antsibull_docs(everything: bool) -> Verdict:
    options = ["--plugin-docs", "--validate-collection-refs=self", "--skip-rstcheck"]
    with _shipped_copy(everything) as collection:
        return run(["antsibull-docs", "lint-collection-docs", *options, collection])


@contextlib.contextmanager
def _shipped_copy(everything: bool) -> Iterator[Path]:
    """These tools follow no links, and want the collection under its own name."""
    with tempfile.TemporaryDirectory() as folder:
        collection = copy_sources(Path(folder, "ansible_collections", "kubeapi", "ops"))
        for pattern in yaml.safe_load((ROOT / "galaxy.yml").read_text())["build_ignore"]:
            for path in list(collection.glob(pattern)):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        left_out = {str(path) for path in {*plugin_files("modules", True)} - {*plugin_files("modules", everything)}}
        for name in left_out:
            (collection / name).unlink()
        (collection / "tests/sanity").mkdir(parents=True)
        shutil.copy(ROOT / "tests/config.yml", collection / "tests")
        for path in ROOT.glob("tests/sanity/ignore-*.txt"):
            lines = [line for line in path.read_text().splitlines(keepends=True) if line.split()[0] not in left_out]
            (collection / "tests/sanity" / path.name).write_text("".join(lines))
        yield collection


def _home(ansible_bin: Path) -> Path:
    """A home for ansible-test's environments, apart from the user's own but with the user's settings for pip."""
    home = cache_folder() / "ansible-test"
    scripts = home / ".ansible/test/cache"
    scripts.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (home / ".config").symlink_to(Path.home() / ".config")
    source = next(ansible_bin.parent.glob("lib/*/site-packages/ansible_test/_internal/python_requirements.py"))
    for version in re.findall(r"pip='([\d.]+)'", source.read_text()):
        (scripts / f"get_pip_{version.replace('.', '_')}.py").write_text(_GET_PIP)
    return home
