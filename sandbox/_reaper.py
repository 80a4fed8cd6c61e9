"""Leads a process group. When its input ends, kills the group and removes the folder named by its argument."""

import os
import shutil
import signal
import sys
import time

if __name__ == "__main__":
    sys.stdin.read()
    group = os.getpid()
    if os.fork():
        os.wait()
    else:
        os.setsid()  # leave the group, to outlive it
        os.killpg(group, signal.SIGKILL)
        for _ in range(50):  # a dying process may still write a file
            shutil.rmtree(sys.argv[1], ignore_errors=True)
            if not os.path.exists(sys.argv[1]):
                break
            time.sleep(0.1)
