"""A shipped module imports the collection from a zip archive."""

import json
import subprocess
import sys
import zipfile

import pytest

from devtools.checkout import ROOT
from devtools.environments import OLDEST_HOST

PACKAGE = "ansible_collections/kubeapi/ops/plugins/module_utils"
IMPORTER = """
import collections, importlib, json, sys

sys.path[:0] = sys.argv[1:]
compiled = collections.Counter()
sys.addaudithook(lambda event, args: event == "compile" and compiled.update([str(args[1])]))
for name in ("_errors", "operation"):
    importlib.import_module(f"ansible_collections.kubeapi.ops.plugins.module_utils.{name}")
import other

files = {module.__file__ for name, module in sys.modules.items() if ".module_utils._" in name and "kubeapi" in name}
print(json.dumps({"compiled": {name: compiled[name] for name in files}, "other": type(other.__spec__.loader).__name__}))
"""
# Unpacking a file and running it are slowed, so that whatever begins 0.1 seconds later comes halfway.
SLOWED = """
import builtins, importlib, os, signal, sys, time
from concurrent.futures import ThreadPoolExecutor

sys.path.insert(0, sys.argv[1])
package, usual, pool = "ansible_collections.kubeapi.ops.plugins.module_utils", __import__, ThreadPoolExecutor(4)
importlib.import_module(f"{package}._errors")
builtins.__import__ = lambda name, *more: time.sleep(0.15 * (name == "zlib")) or usual(name, *more)

def load(turn, name):
    time.sleep(turn / 10)
    return usual(f"{package}.{name}", fromlist=["NAME"]).NAME
"""
FORK = """
first = pool.submit(load, 0, "a")
time.sleep(0.1)
if not os.fork():
    signal.alarm(20)
    print(load(0, "b"), end=" ", flush=True)
    os._exit(0)
os.wait()
print(first.result())
"""


def payload_in(folder, **more):
    sources = ROOT / "plugins/module_utils"
    with zipfile.ZipFile(folder / "payload.zip", "w", zipfile.ZIP_DEFLATED) as payload:
        for depth in range(1, 6):
            payload.writestr("/".join([*PACKAGE.split("/")[:depth], "__init__.py"]), "")
        for path in sources.rglob("*.py"):
            payload.write(path, f"{PACKAGE}/{path.relative_to(sources)}")
        for name, source in more.items():
            payload.writestr(f"{PACKAGE}/{name}.py", source)
    return payload.filename


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("payload")
    with zipfile.ZipFile(folder / "other.zip", "w") as other:
        other.writestr("other.py", "")
    return json.loads(subprocess.check_output([sys.executable, "-c", IMPORTER, payload_in(folder), other.filename]))


def test_each_file_is_compiled_once_and_under_the_name_that_it_then_has(imported):
    assert any(name.endswith("/_client/net/__init__.py") for name in imported["compiled"])
    others = {name.rpartition("/")[2] for name, count in imported["compiled"].items() if count != 1}
    assert len(imported["compiled"]) > 50 and others <= {"_errors.py", "_payload.py"}


def test_other_archives_are_left_to_python(imported):
    assert imported["other"] == "zipimporter"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "names"),
    [
        ("print(*pool.map(load, range(4), 'aaaa'))", "a a a a"),
        ("print(*pool.map(load, range(2), 'ab'))", "a b"),
        (FORK, "b a"),
    ],
    ids=["the same file", "another file", "another file after a fork"],
)
def test_a_file_is_imported_while_a_thread_imports_one_on_the_oldest_python(tmp_path, program, names):
    payload = payload_in(tmp_path, **{name: f"import time; time.sleep(0.5); NAME = {name!r}" for name in "ab"})
    command = [OLDEST_HOST.bin() / "python", "-c", SLOWED + program, payload]
    assert subprocess.check_output(command, text=True).strip() == names
