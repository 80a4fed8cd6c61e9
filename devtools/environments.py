"""Other releases of Python and ansible-core than those in .venv, installed into the user's cache on first use."""

import hashlib
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sandbox import SandboxError
from sandbox.cache import cached
from sandbox.programs import program

from .checkout import ROOT
from .steps import run


@dataclass(frozen=True)
class Environment:
    python_version: str
    requirements: tuple[str, ...]

    def bin(self) -> Path:
        digest = hashlib.sha256(" ".join(self.requirements).encode()).hexdigest()[:8]
        return cached(f"venv-{self.python_version}-{digest}", self._install) / "bin"

    def _install(self, folder: Path) -> None:
        _install(program("python", self.python_version), self.requirements, folder)


def peer_bin() -> Path:
    """An Ansible with kubernetes.core 6.2.0, on the Python of .venv, for the differential tests and the benchmarks."""
    releases = (pin.partition("==")[2] for pin in PEER if pin.startswith(("ansible", "kubernetes")))
    return cached("-".join(["peers", *releases]), partial(_install, Path(sys.executable), PEER)) / "bin"


def _install(python: Path, requirements: tuple[str, ...], folder: Path) -> None:
    print(f"Installing {', '.join(requirements)} into {folder} (once)", file=sys.stderr, flush=True)
    pip = [str(folder / "bin" / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
    for command in ([str(python), "-m", "venv", str(folder)], [*pip, *requirements]):
        if not (verdict := run(command)).passed:
            raise SandboxError(f"Could not make {folder}:\n{verdict.output}")


LIBRARIES = tuple(line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#"))

_LINTER = "ansible-lint==26.11.0"
OLDEST_ANSIBLE = Environment("3.10", ("ansible-core==2.16.20", _LINTER, *LIBRARIES))
NEWEST_ANSIBLE = Environment("3.14", ("ansible-core==2.22.0", _LINTER, *LIBRARIES))
# A host with the oldest Python and the oldest libraries that the collection supports.
OLDEST_HOST = Environment("3.9", tuple(line.replace(">=", "==") for line in LIBRARIES))
# kubernetes.core comes in the package ansible. None of these is ever needed at run time.
PEER = (
    "ansible==12.3.0",
    "ansible-core==2.19.15",
    "jsonpatch==1.49",
    "kubernetes==37.0.3",
    "PyYAML==6.0.5",
    "requests==2.34.2",
)
