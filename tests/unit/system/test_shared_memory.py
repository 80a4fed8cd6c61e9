import os
import subprocess
import sys

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._system.shared_memory import recall, remember


def test_a_value_outlives_the_fork_that_stored_it():
    if (child := os.fork()) == 0:
        remember(b"forked", b"value")
        os._exit(0)
    os.waitpid(child, 0)
    assert recall(b"forked") == b"value"


def test_a_value_too_large_to_keep_still_displaces_the_old_one():
    remember(b"growing", b"small")
    remember(b"growing", b"x" * 100_000)
    assert recall(b"growing") is None


def test_a_key_never_gets_the_value_of_another():
    keys = [b"key-%d" % number for number in range(3000)]
    for key in keys:
        remember(key, key)
    found = {key: value for key in keys if (value := recall(key)) is not None}
    assert 500 < len(found) < len(keys)
    assert all(key == value for key, value in found.items())


def output_of(script, *args):
    return subprocess.check_output([sys.executable, "-c", script, *args], env={"PYTHONPATH": os.pathsep.join(sys.path)})


TAKING_TURNS = """
import os, sys, time
vars(os).pop("memfd_create", None)  # As on macOS, and in conda's Python.
from ansible_collections.kubeapi.ops.plugins.module_utils._system.processes import undisturbed
from ansible_collections.kubeapi.ops.plugins.module_utils._system.shared_memory import recall, remember, turn

def count():
    with turn(b"count", 60):
        so_far = recall(b"count") or b""
        time.sleep(0.1)
        remember(b"count", so_far + b"x")
    return b""

for way in sys.argv[1:]:
    if not os.fork():
        undisturbed(count) if way == "detached" else count()
        os._exit(0)
for way in sys.argv[1:]:
    os.wait()
print(recall(b"count").decode())
"""


@pytest.mark.parametrize("third", ["worker", "detached"])
def test_the_processes_of_a_run_take_turns_on_any_python(third):
    assert output_of(TAKING_TURNS, "worker", "worker", third) == b"xxx\n"


IMPORTING_ANEW = """
import gc, os, runpy

def open_files():
    runpy.run_module("ansible_collections.kubeapi.ops.plugins.module_utils._system.shared_memory")
    gc.collect()
    return len(os.listdir("/dev/fd"))

print(open_files(), open_files())
"""


def test_an_import_that_is_dropped_leaves_no_file_open():
    first, second = output_of(IMPORTING_ANEW).split()
    assert second == first
