"""Makes the collection importable as ansible_collections.kubeapi.ops, and shares the tests out among workers."""

import sys

import pytest

from devtools.checkout import COLLECTIONS, link_collection

link_collection()
sys.path.insert(0, str(COLLECTIONS))
pytest.register_assert_rewrite("tests.support")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup` a file stays with one worker, and so do all node tests, which then need one node."""
    for item in items:
        if {"node", "own_node"} & set(item.fixturenames):
            item.add_marker("node")
        item.add_marker(pytest.mark.xdist_group("node" if item.get_closest_marker("node") else item.path.stem))
