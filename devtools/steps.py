"""Timed steps, and the summary of a run."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .checkout import ROOT


@dataclass(frozen=True)
class Verdict:
    passed: bool
    output: str = ""


@dataclass(frozen=True)
class Step:
    name: str
    verdict: Verdict
    seconds: float

    def __str__(self) -> str:
        return f"{self.name:<18} {'ok' if self.verdict.passed else 'FAILED':<6} {self.seconds:6.1f} s"


def timed(name: str, work: Callable[[], Verdict]) -> Step:
    start = time.monotonic()
    return Step(name, work(), time.monotonic() - start)


def run(command: Sequence[str | Path], env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> Verdict:
    done = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return Verdict(done.returncode == 0, done.stdout)
