import os
import subprocess
import sys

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


TAKING_TURNS = """
import os, time
vars(os).pop("memfd_create", None)  # As on macOS, and in conda's Python.
from ansible_collections.kubeapi.ops.plugins.module_utils._system.shared_memory import recall, remember, turn

for _worker in range(3):
    if not os.fork():
        with turn(b"count", 60):
            count = recall(b"count") or b""
            time.sleep(0.1)
            remember(b"count", count + b"x")
        os._exit(0)
for _worker in range(3):
    os.wait()
print(recall(b"count").decode())
"""


def test_workers_take_turns_on_any_python():
    environment = {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", TAKING_TURNS], env=environment) == b"xxx\n"
