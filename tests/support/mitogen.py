"""Runs under Mitogen's strategy."""

import shutil
from importlib.util import find_spec
from pathlib import Path


def strategy(folder):
    """The variables that choose it. It is copied out of .venv, so that any other ansible-core can load it too."""
    for package in ("mitogen", "ansible_mitogen"):
        shutil.copytree(Path(find_spec(package).origin).parent, folder / package)
    plugins = folder / "ansible_mitogen/plugins/strategy"
    return {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": plugins, "ANSIBLE_PIPELINING": None}
