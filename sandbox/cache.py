"""The user's cache of downloaded programs, shared by all checkouts and safe under concurrent use."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kubeapi-ops"


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The folder `name` in the cache. `fill` makes it, unless an earlier call ran to its end."""
    folder = cache_folder() / name
    complete = folder / ".complete"
    if not complete.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(folder.parent / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                complete.touch()
    return folder
