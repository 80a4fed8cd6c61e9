"""Where things are in this checkout, and the link that lets tools see it as an installed collection."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLLECTIONS = ROOT / ".build"
COLLECTION = COLLECTIONS / "ansible_collections" / "kubeapi" / "ops"


def link_collection() -> None:
    """Link the parts one by one: a link to the whole checkout would hold itself."""
    COLLECTION.mkdir(parents=True, exist_ok=True)
    for name in ("plugins", "meta", "galaxy.yml"):
        with contextlib.suppress(FileExistsError):
            (COLLECTION / name).symlink_to(Path("../../../..", name))


def ansible_environment() -> dict[str, str]:
    """The environment in which Ansible's tools find this checkout, and no installed release of it."""
    return {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS)}


def copy_sources(target: Path) -> Path:
    """Copy what a commit of the working tree would hold."""
    command = ["git", "-c", f"safe.directory={ROOT}", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    return target
