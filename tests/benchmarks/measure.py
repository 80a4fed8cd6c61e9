"""Runs a command, and prints its time and peak memory last. The child of a large process would inherit its peak."""

import resource
import subprocess
import sys
import time

started = time.monotonic()
code = subprocess.call(sys.argv[1:])
seconds = time.monotonic() - started
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(f"\n{seconds} {peak}")
sys.exit(code)
