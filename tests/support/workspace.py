"""A folder in which Ansible runs apart from the user's settings, and the results it records there."""

import json
import os
import sys
from pathlib import Path, PurePath

import yaml

from devtools.checkout import COLLECTIONS
from sandbox.processes import go_settings

ANSIBLE_BIN = Path(os.environ.get("KUBEAPI_TEST_ANSIBLE_BIN") or Path(sys.executable).parent)
PLUGINS = Path(__file__).with_name("plugins")
BYTECODE_VARIABLE = "KUBEAPI_TEST_BYTECODE"
# Ansible polls its workers every millisecond, which costs each run that waits a twenty-fifth of a core.
SELDOM_POLLING = "[defaults]\ninternal_poll_interval = 0.01\n"
LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}


class Unsafe(str):
    """Text that Ansible must not treat as a template: `!unsafe` in a playbook."""


class Result(dict):
    """What a task returned. It always has `changed`, `failed`, `skipped` and `warnings`."""

    task: str
    host: str
    output: str  # what Ansible printed meanwhile

    @classmethod
    def of(cls, entry, output):
        status = entry["status"]
        result = cls({"changed": False, "warnings": [], **entry["values"]})
        result.update(failed=status in ("failed", "unreachable"), skipped=status == "skipped")
        result.task, result.host, result.output = entry["task"], entry["host"], output
        return result


class Workspace:
    def __init__(self, folder, host_vars=LOCAL, bin=ANSIBLE_BIN, env=None):
        self.folder, self.bin, self._env = folder, bin, env or {}
        self._results = folder / "results.jsonl"
        if not (folder / "ansible.cfg").exists():
            self.write("ansible.cfg", SELDOM_POLLING if economies() else "")
        host = "localhost" if host_vars["ansible_connection"] == "local" else "remote"
        self.inventory = self.write("inventory.yml", {"all": {"hosts": {host: host_vars}}})

    def environment(self, overrides=None):
        """Built from nothing, so no kubeconfig, proxy or ansible.cfg of the user's gets in. None unsets a name."""
        variables = {
            "PATH": f"{self.bin}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "HOME": self.folder,
            "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "RECORD_RESULTS_TO": self._results,
            "ANSIBLE_CONFIG": self.folder / "ansible.cfg",
            "ANSIBLE_INVENTORY": self.inventory,
            "ANSIBLE_COLLECTIONS_PATH": COLLECTIONS,
            "ANSIBLE_CALLBACK_PLUGINS": PLUGINS / "callback",
            "ANSIBLE_LOAD_CALLBACK_PLUGINS": "true",
            "ANSIBLE_REMOTE_TEMP": self.folder / "remote",
            "ANSIBLE_ASYNC_DIR": self.folder / "async",
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_NOCOLOR": "true",
            "ANSIBLE_NOCOWS": "true",
            **economies(),
            **self._env,
            **(overrides or {}),
        }
        return {name: str(value) for name, value in variables.items() if value is not None}

    def write(self, name, content):
        """Write data as YAML, or text as it is."""
        text = content if isinstance(content, str) else yaml.dump(content, Dumper=_Dumper, sort_keys=False)
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def take_results(self, output):
        lines = self._results.read_bytes().splitlines() if self._results.exists() else []
        self._results.unlink(missing_ok=True)
        return [Result.of(json.loads(line), output) for line in lines]


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


_Dumper.add_representer(Unsafe, lambda dumper, text: dumper.represent_scalar("!unsafe", str(text), style='"'))
_Dumper.add_multi_representer(PurePath, lambda dumper, path: dumper.represent_str(str(path)))
_Dumper.add_multi_representer(dict, _Dumper.represent_dict)


def economies():
    """Variables that save time, and change no outcome. Only pytest names the folder, so benchmarks go without them."""
    if not (folder := os.environ.get(BYTECODE_VARIABLE)):
        return {}
    return {BYTECODE_VARIABLE: folder, "PYTHONPATH": Path(__file__).with_name("startup"), **go_settings()}


def qualified(module):
    return module if "." in module else f"kubeapi.ops.{module}"
