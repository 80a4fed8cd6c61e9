"""A shipped module imports the collection from a zip archive."""

import json
import subprocess
import sys
import zipfile

import pytest

from devtools.checkout import ROOT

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


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("payload"), ROOT / "plugins/module_utils"
    with zipfile.ZipFile(folder / "payload.zip", "w") as payload, zipfile.ZipFile(folder / "other.zip", "w") as other:
        for depth in range(1, 6):
            payload.writestr("/".join([*PACKAGE.split("/")[:depth], "__init__.py"]), "")
        for path in sources.rglob("*.py"):
            payload.write(path, f"{PACKAGE}/{path.relative_to(sources)}")
        other.writestr("other.py", "")
    return json.loads(subprocess.check_output([sys.executable, "-c", IMPORTER, payload.filename, other.filename]))


def test_each_file_is_compiled_once_and_under_the_name_that_it_then_has(imported):
    assert any(name.endswith("/_client/net/__init__.py") for name in imported["compiled"])
    others = {name.rpartition("/")[2] for name, count in imported["compiled"].items() if count != 1}
    assert len(imported["compiled"]) > 50 and others <= {"_errors.py", "_payload.py"}


def test_other_archives_are_left_to_python(imported):
    assert imported["other"] == "zipimporter"
