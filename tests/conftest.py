"""Makes the collection importable as ansible_collections.kubeapi.ops, and sorts the tests into parts and workers."""

import collections
import gc
import os
import signal
import sys

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import HealthCheck, settings

from devtools.checkout import COLLECTIONS, ROOT, link_collection

sys.dont_write_bytecode = False  # Or every worker of every run would rewrite the same asserts.
link_collection()
# A shell's background job ignores Ctrl-C, and so would the runs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.path.insert(0, str(COLLECTIONS))
(COLLECTIONS / "bytecode").mkdir(exist_ok=True)
os.environ.setdefault("KUBEAPI_TEST_BYTECODE", str(COLLECTIONS / "bytecode"))
# Many programs in Go share a few cores. With one thread each and fewer collections, they use a sixth less time.
os.environ.setdefault("GOMAXPROCS", "1")
os.environ.setdefault("GOGC", "300")
# No test is timed, since the machine may be busy.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")
pytest.register_assert_rewrite("tests.support", "tests.integration.sweep")
pytest_plugins = ["tests.support.fixtures", "tests.support.peer"]

PART_BY_FOLDER = {"integration/sweep": "sweep", "integration": "integration", "sandbox": "integration"}
# The tests on a node go to three workers. Those of the docs have a node of their own anyway.
NODE_GROUPS = {"docs": "node-docs", "pods": "node-pods", "compat": "node-pods"}
RARE_CLUSTERS = ("old_cluster", "quiet_cluster")
GROUP = pytest.StashKey[str]()


def pytest_addoption(parser):
    parser.addoption("--no-repeats", action="store_true", help="start kubernetes.core only for the tests marked peer")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected lives to the end, so looking for garbage in it only takes time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    groups = collections.defaultdict(list)
    for item in items:
        part = _part_of(item)
        item.add_marker(part)
        if "both_on" in item.fixturenames:
            item.add_marker("compared")
        item.stash[GROUP] = group = _group_of(item, part)
        item.add_marker(pytest.mark.xdist_group(group))
        groups[group].append(item)
    if "PYTEST_XDIST_WORKER" in os.environ:
        items[:] = [item for group in sorted(groups.values(), key=_length, reverse=True) for item in group]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    """A server costs time even when idle. So a worker that is done with a rare one ends all its fixtures."""
    group = item.stash[GROUP]
    is_last = nextitem and nextitem.stash[GROUP] != group
    if not ("PYTEST_XDIST_WORKER" in os.environ and is_last and group.startswith(("node", *RARE_CLUSTERS))):
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    runtestprotocol(item, nextitem=None)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


def _part_of(item):
    if {"node", "own_node"} & set(item.fixturenames) or item.get_closest_marker("node"):
        return "node"
    path = item.nodeid.removeprefix("tests/")
    return next((part for folder, part in PART_BY_FOLDER.items() if path.startswith(f"{folder}/")), "unit")


def _group_of(item, part):
    """A group stays with one worker. The tests that need a rare server go together, so that only one starts it."""
    if part == "node":
        return NODE_GROUPS.get(item.path.parent.name, "node")
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    needed = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
    rare = (name for name in RARE_CLUSTERS if name in needed)
    return next(rare, str(item.path.relative_to(ROOT)))


def _length(group):
    """Roughly in seconds. The longest groups start first, so that no worker is left with one at the end."""
    seconds = {"unit": 0.01, "sweep": 0.5, "integration": 2, "node": 6}
    return sum(seconds[_part_of(item)] * (3 if item.get_closest_marker("slow") else 1) for item in group)
