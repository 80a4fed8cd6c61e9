"""Makes the README's plan and its picture of a wait, from a real run of the guide."""

import re
import tempfile
from html import escape
from pathlib import Path

from sandbox import Node

from .checkout import ROOT
from .guide import Command, follow

_PLAN = re.compile(r"(?<=<!-- plan: written by \./dev pictures -->\n).*(?=<!-- end of plan -->)", re.S)
_COLUMNS, _CHARACTER, _LINE, _MARGIN = 132, 7.25, 18, 16


def pictures() -> int:
    with Node() as node, tempfile.TemporaryDirectory() as folder:
        for command in follow(Path(folder), node.kubeconfig):
            print(f"$ {command.line}", flush=True)
            if command.line == "cat plan/plan.md":
                readme = ROOT / "README.md"
                before, after = _PLAN.split(readme.read_text())
                readme.write_text(before + excerpt(command.output) + after)
            elif command.heading == "A failure and its rollback":
                (ROOT / "docs" / "wait.svg").write_text(terminal(during_the_wait(command)))
                return 0
    return 1


def excerpt(plan: str) -> str:
    """The headline and the objects, as a quotation with smaller headings. The table has the sandbox's address."""
    headline, *sections = plan.split("\n## ")
    kept = [headline.splitlines()[0] + "\n", *(one for one in sections if one.startswith(("Deleted", "Changed")))]
    return "".join(f"> {line}".rstrip() + "\n" for line in ("##" + "\n#### ".join(kept)).splitlines())


def during_the_wait(command: Command) -> list[str]:
    """From the play's first line until the task gives up, without the warning that the sandbox's node has no DNS."""
    shown = command.output[command.output.index("PLAY [") : command.output.index("[ERROR]")]
    return [f"$ {command.line}", "", *(line for line in shown.splitlines() if "MissingClusterDNS" not in line), "█"]


def terminal(lines: list[str]) -> str:
    rows = [line[at : at + _COLUMNS] for line in lines for at in range(0, len(line) or 1, _COLUMNS)]
    size = f'width="{round(_COLUMNS * _CHARACTER) + 2 * _MARGIN}" height="{len(rows) * _LINE + 2 * _MARGIN}"'
    texts = "".join(
        f'<text x="{_MARGIN}" y="{_MARGIN + 13 + number * _LINE}">{escape(row, quote=False)}</text>\n'
        for number, row in enumerate(rows)
        if row
    )
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12" xml:space="preserve"'
    background = f'<rect {size} rx="8" fill="#161b22"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} fill="#e6edf3">\n{background}\n{texts}</svg>\n'
