"""Real, throw-away Kubernetes clusters on loopback, for the demo, the tests and the benchmarks."""

from .access import Access
from .control_plane import ControlPlane
from .delay import DelayingProxy
from .errors import SandboxError
from .node import Node
from .operator_proxy import OperatorProxy
from .versions import CURRENT, OLDEST, PREVIOUS

__all__ = [
    "CURRENT",
    "OLDEST",
    "PREVIOUS",
    "Access",
    "ControlPlane",
    "DelayingProxy",
    "Node",
    "OperatorProxy",
    "SandboxError",
]
