"""Keeps the test clusters running, so that test runs need not start their own."""

import os
import signal

from sandbox import CURRENT, OLDEST, ControlPlane

REUSE_VARIABLE = "KUBEAPI_TEST_CLUSTERS"


def up() -> int:
    with ControlPlane(CURRENT) as current, ControlPlane(OLDEST) as oldest:
        print(f"Kubernetes {CURRENT}: KUBECONFIG={current.kubeconfig}")
        print(f"Kubernetes {OLDEST}: KUBECONFIG={oldest.kubeconfig}")
        print("To make the tests use them, until Ctrl-C here:\n")
        print(f"export {REUSE_VARIABLE}={current.folder}{os.pathsep}{oldest.folder}", flush=True)
        signal.pause()
    return 0
