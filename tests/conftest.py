"""Makes the collection importable as ansible_collections.kubeapi.ops, however pytest was started."""

import sys

import pytest

from devtools.checkout import COLLECTIONS, link_collection

link_collection()
sys.path.insert(0, str(COLLECTIONS))
pytest.register_assert_rewrite("tests.support")
