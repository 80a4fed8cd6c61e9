"""Runs the parts of the test suite and sums them up."""

import io
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sandbox import Node

from .lint import lint, show
from .steps import Step, Verdict, timed

PARTS = ("lint", "unit", "integration", "sweep", "node")
# Many tests wait for a pod or a timeout, so it takes this many to keep two cores busy. tests/conftest.py orders them.
IN_PARALLEL = ("--numprocesses=6", "--dist=loadgroup", "--no-loadscope-reorder")


def run_suite(asked: Sequence[str], *, slow_tests: bool = False, slow_lint: bool = False) -> int:
    """Run these parts, or all that can run here. The output ends with pytest's closing line."""
    start, parts, notes = time.monotonic(), list(asked or PARTS), []
    if "node" in parts and (obstacle := Node.obstacle()):
        parts.remove("node")
        notes.append(
            f"Left out: the tests on a real node, which {obstacle}. Run them on Debian or Ubuntu: sudo ./dev test node"
        )
    steps, closing_line = [], []
    if parts == ["lint"]:
        steps = [show(step) for step in lint(slow_lint)]
    elif parts:
        steps = _test(parts, slow_tests)
        if not slow_tests:
            notes.append("Left out: the slow tests. Run them too: ./dev test --all")
        closing_line = steps[-1].verdict.output.strip().splitlines()[-1:]
    print("", *steps, f"{'in all':<25} {time.monotonic() - start:6.1f} s", *notes, *closing_line, sep="\n")
    refused = "node" in asked and "node" not in parts
    return int(refused or not all(step.verdict.passed for step in steps))


def _test(parts: Sequence[str], slow_tests: bool) -> list[Step]:
    """The checks run beside pytest, and are shown after it. Its step is the last."""
    markers = [part for part in parts if part != "lint"]
    with ThreadPoolExecutor(1) as beside:
        checks = beside.submit(list, lint(False) if "lint" in parts else ())
        tests = timed("pytest", lambda: _pytest(markers, slow_tests))
        return [*(step if step.verdict.passed else show(step) for step in checks.result()), tests]


def _pytest(markers: Sequence[str], slow_tests: bool) -> Verdict:
    print(f"Testing: {', '.join(markers)}", flush=True)
    chosen = f"({' or '.join(markers)}) and not matrix" + ("" if slow_tests else " and not slow")
    command = [sys.executable, "-m", "pytest", "-m", chosen, "--no-repeats", "--durations=10"]
    command += [*IN_PARALLEL, f"--color={'yes' if sys.stdout.isatty() else 'no'}"]
    output = io.BytesIO()
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as pytest:
        while pytest.stdout and (data := pytest.stdout.read(1 << 16)):
            output.write(data)
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
    return Verdict(pytest.returncode == 0, output.getvalue().decode(errors="replace"))
