"""Turns the operations that Kubernetes releases serve into the collection's `swagger_k8s_*` modules."""

import sys
from pathlib import Path

from devtools.checkout import COLLECTIONS, link_collection

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

# The documentation is made from the collection's own argument specs, so the collection must be importable.
link_collection()
if str(COLLECTIONS) not in sys.path:
    sys.path.insert(0, str(COLLECTIONS))


class GeneratorError(Exception):
    """Something that a maintainer must add or mend before the modules can be rendered."""
