"""Waiting for what a server does in its own time."""

import time


def eventually(check, timeout=60):
    """Call `check` until it returns something true without failing an assertion, and return that."""
    deadline, pause = time.monotonic() + timeout, 0.005
    while True:
        try:
            value = check()
            assert value, f"still {value!r} after {timeout} seconds"
            return value
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 2, 0.2)
