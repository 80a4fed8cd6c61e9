"""Debian's packages, unpacked into the user's cache. Nothing is installed, so no service starts."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .cache import cached
from .errors import SandboxError


def unpacked(*packages: str) -> Path:
    """A folder with the files of these packages, laid out as they would be below /."""
    return cached("debian-" + "+".join(packages), lambda root: _unpack(packages, root))


def _unpack(packages: tuple[str, ...], root: Path) -> None:
    names = ", ".join(packages)
    if not shutil.which("apt-get"):
        raise SandboxError(f"This part of the sandbox needs Debian or Ubuntu, whose apt-get fetches {names}.")
    print(f"Unpacking {names} into {root} (once)", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        try:
            _run(scratch, "apt-get", "download", *packages)
        except SandboxError:
            # The machine's package lists are missing or old. They are not ours to change, so fetch private ones.
            (scratch / "lists" / "partial").mkdir(parents=True)
            private = ["-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
            _run(scratch, "apt-get", *private, "update")
            _run(scratch, "apt-get", *private, "download", *packages)
        for archive in scratch.glob("*.deb"):
            _run(scratch, "dpkg", "--extract", str(archive), str(root))


def _run(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise SandboxError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
