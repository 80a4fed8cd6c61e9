"""Follows docs/guide.md as a reader would, for its test and for the README's pictures."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sandbox.programs import program
from sandbox.versions import HELM_4

from .checkout import COLLECTIONS, ROOT

_HEADING_OR_BLOCK = re.compile(r"^## (?P<heading>[^\n]+)|^```(?P<language>\w+)\n(?P<text>.*?)^```", re.M | re.S)


class GuideError(Exception):
    """Something did not go as the guide says."""


@dataclass(frozen=True)
class Command:
    heading: str
    line: str
    output: str


def follow(folder: Path, kubeconfig: str) -> Iterator[Command]:
    """Do each block in turn, and give each command once it has run.

    A `yaml` block is a file and a `diff` block an edit, of the path in its first line. A `sh` block holds commands,
    which succeed unless they end in `# fails`. The command before a `text` block has printed each of its lines.
    """
    heading = output = ""
    for block in _HEADING_OR_BLOCK.finditer((ROOT / "docs" / "guide.md").read_text()):
        if block["heading"]:
            heading = block["heading"]
            continue
        lines = block["text"].splitlines()
        path = folder / lines[0].removeprefix("# ")
        if block["language"] == "yaml":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block["text"])
        elif block["language"] == "diff":
            _edit(path, lines[1:])
        elif block["language"] == "sh":
            for line in lines:
                output = _run(line, folder, kubeconfig)
                yield Command(heading, line.partition("#")[0].strip(), output)
        elif missing := [line for line in lines if line not in output]:
            raise GuideError(f"The guide quotes {missing}, but the command printed:\n{output}")


def _edit(path: Path, diff: list[str]) -> None:
    old, new = ("".join(f"{line[1:]}\n" for line in diff if line[0] in signs) for signs in ("- ", "+ "))
    text = path.read_text()
    if text.count(old) != 1:
        raise GuideError(f"{path.name} does not have these lines exactly once:\n{old}")
    path.write_text(text.replace(old, new))


def _run(line: str, folder: Path, kubeconfig: str) -> str:
    # Built from nothing, so that no setting of the user's leads to another cluster.
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(program("helm", HELM_4).parent), os.defpath]),
        "HOME": str(folder),
        "LC_ALL": "C.UTF-8",
        "KUBECONFIG": kubeconfig,
        "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS),
    }
    done = subprocess.run(
        ["sh", "-c", line],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    if bool(done.returncode) != line.endswith("# fails"):
        raise GuideError(f"`{line}` exited with {done.returncode}:\n{done.stdout}")
    return done.stdout
