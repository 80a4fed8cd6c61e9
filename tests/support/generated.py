"""Collections that k8s_generate writes, and Ansible with one of them beside this collection."""

import contextlib
import importlib.util
import json
import os
import subprocess
import sys

from devtools.checkout import COLLECTIONS
from devtools.validate_modules import CHECKER

from . import CASES, eventually
from .driver import Ansible
from .player import Players
from .workspace import LOCAL

AWKWARD = CASES / "crds" / "awkward.yaml"
COLLECTION = "acme.platform"


def beside(dest):
    """The environment in which Ansible finds the collections in `dest` too."""
    return {"ANSIBLE_COLLECTIONS_PATH": f"{dest}{os.pathsep}{COLLECTIONS}"}


@contextlib.contextmanager
def drivers(dest, cluster, other_python):
    """Like the fixtures `ansible` and `shipped`, by their ways."""
    hosts = {"local": LOCAL, "shipped": {**LOCAL, "ansible_python_interpreter": other_python}}
    with contextlib.ExitStack() as stack:
        players = {way: stack.enter_context(contextlib.closing(Players(hosts[way], env=beside(dest)))) for way in hosts}
        yield {way: Ansible(players[way], way, lambda: cluster.connection) for way in hosts}


def install(cluster, file=AWKWARD):
    cluster.kubectl("apply", "--server-side", "-f", file)
    await_established(cluster, "-f", file)


def await_established(cluster, *crds):
    """kubectl fails on a CRD whose conditions are still null."""
    eventually(lambda: cluster.kubectl("wait", "--for=condition=Established", *crds))


def contents(folder):
    """Each file's bytes, by its path in the folder."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def validate_modules(dest, collection, pattern="*"):
    """The errors that the check of that name in `ansible-test sanity` finds in the modules that match."""
    folder = dest.joinpath("ansible_collections", *collection.split("."))
    files = [file.relative_to(folder) for file in folder.glob(f"plugins/modules/{pattern}.py")]
    options = ["--format=json", "--arg-spec", "--collection-version=1.0.0", "--collection", folder.relative_to(dest)]
    done = subprocess.run(
        [sys.executable, "-B", str(CHECKER), *options, *files],
        cwd=folder,
        env={**os.environ, **beside(dest)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert files and done.stdout, done.stderr
    reports = json.loads(done.stdout)
    return [f"{path}: {each['msg']}" for path, found in reports.items() for each in found["errors"]]
