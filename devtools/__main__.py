"""The command line of ./dev."""

import os
import sys

from .checkout import link_collection
from .clusters import up

link_collection()
if sys.argv[1:2] == ["pytest"]:
    os.execv(sys.executable, [sys.executable, "-m", *sys.argv[1:]])
if sys.argv[1:2] == ["up"]:
    sys.exit(up())
print("usage: ./dev pytest ARGS | up")
