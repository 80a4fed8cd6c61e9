"""The table and the chart that show the measurements beside their targets."""

import math
from dataclasses import dataclass
from statistics import median

CORE, KUBECTL = "`kubernetes.core`", "`kubectl`"


@dataclass(frozen=True)
class Row:
    title: str
    work: str
    beside: str
    target: float
    aim: float | None = None
    ours: str = "ours"
    other: str = "peer"
    at_most: bool = False  # The ratio is ours to the other's, and smaller is better.

    def ratios(self, rounds):
        return [(one[self.ours] / one[self.other]) ** (1 if self.at_most else -1) for one in rounds]

    def meets(self, ratio, mark):
        return ratio <= mark if self.at_most else ratio >= mark


AGAIN = {"ours": "ours again", "other": "peer again"}
TENTH = {"beside": "a tenth", "target": 12, "at_most": True}
ROWS = [
    Row("An unchanged playbook of 40 tasks, by the overlay", "switch", CORE, 10),
    Row("One more task", "task", CORE, 20, 30),
    Row("One more task", "task", "`debug`", math.inf, 2, other="debug", at_most=True),
    Row("One more loop item", "loop", CORE, 50, 100),
    Row("One more loop item", "loop", "`debug`", math.inf, other="debug", at_most=True),
    Row("One more task over SSH", "shipped", CORE, 2, 3),
    Row("One more task over SSH", "shipped", "`ping`", math.inf, other="ping", at_most=True),
    Row("One task on 50 hosts, 10 forks", "hosts", CORE, 10),
    Row("A one-task play", "start", CORE, 1),
    Row("A one-task play with the group of all modules", "start", CORE, 1, ours="ours group", other="peer group"),
    Row("An ad-hoc command", "start", CORE, 1, ours="ours ad hoc", other="peer ad hoc"),
    Row("Apply 500 objects", "apply", KUBECTL, 1, 2),
    Row("Apply them again", "apply", KUBECTL, 1, 3, **AGAIN),
    Row("Apply 500 objects, 30 ms away", "distant", KUBECTL, 3, 10),
    Row("Apply them again, 30 ms away", "distant", KUBECTL, 3, 10, **AGAIN),
    Row("Repeat a chart of 100 objects, with Helm 3", "helm", CORE, 3, ours="ours 3"),
    Row("Repeat a chart of 100 objects, with Helm 4", "helm", CORE, 3, ours="ours 4"),
    Row("Repeat it on a release that the peer made", "helm", CORE, 3, ours="ours taken over"),
    Row("Forward a port: to the pod", "forward", KUBECTL, 0.5, ours="ours upload", other="peer upload"),
    Row("Forward a port: from the pod", "forward", KUBECTL, 0.5, ours="ours download", other="peer download"),
    Row("Forward a port: memory", "forward", KUBECTL, math.inf, ours="ours memory", other="peer memory", at_most=True),
    Row("List 20,000 objects", "listing", CORE, 2),
    Row("List 20,000 objects: memory", "listing", CORE, 1, ours="ours memory", other="peer memory"),
    Row("List 20,000 objects", "listing", other="tenth", **TENTH),
    Row("List 20,000 objects: memory", "listing", ours="ours memory", other="tenth memory", **TENTH),
    Row("Apply 5,000 objects", "growth", other="tenth", **TENTH),
    Row("Apply 5,000 objects: memory", "growth", ours="ours memory", other="tenth memory", **TENTH),
]


def table(results):
    lines = ["| Work | Ours | Beside | Theirs | Ratio (range) | Target | Aim |", "|---|--:|---|--:|---|---|---|"]
    for row in (row for row in ROWS if row.work in results):
        rounds = results[row.work]
        ratios = row.ratios(rounds)
        ours, other = (_amount(median(one[key] for one in rounds), key) for key in (row.ours, row.other))
        word = "as much" if row.at_most else "less" if "memory" in row.ours else "as fast"
        ratio = f"**{median(ratios):.3g}×** {word} ({min(ratios):.3g} to {max(ratios):.3g})"
        marks = (_mark(row, median(ratios), mark) for mark in (row.target, row.aim))
        lines.append(f"| {' | '.join([row.title, ours, row.beside, other, ratio, *marks])} |")
    return "\n".join(lines)


def chart(results):
    """Bars of how many times as fast, on a logarithmic scale that starts at a half."""
    rows = [row for row in ROWS if row.work in results and not row.at_most and "memory" not in row.ours]

    def x(ratio):
        return round(410 + 48 * math.log2(max(ratio, 0.5) * 2))

    bottom = 40 + 24 * len(rows)
    parts = [
        '<rect width="900" height="100%" fill="white"/>',
        '<text x="410" y="20">Times as fast as the peer. | marks the target.</text>',
    ]
    for tick in (1, 3, 10, 30, 100):
        parts.append(
            f'<path d="M{x(tick)} 32V{bottom}" stroke="#ddd"/>'
            f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}×</text>'
        )
    for index, row in enumerate(rows):
        y, ratio = 40 + 24 * index, median(row.ratios(results[row.work]))
        colour = "#326ce5" if row.meets(ratio, row.target) else "#d55e00"
        parts.append(
            f'<text x="402" y="{y + 13}" text-anchor="end">{row.title} ({row.beside.strip("`")})</text>'
            f'<rect x="410" y="{y}" width="{x(ratio) - 410}" height="17" fill="{colour}"/>'
            f'<path d="M{x(row.target)} {y - 2}v21" stroke="black" stroke-width="2"/>'
            f'<text x="{x(max(ratio, row.target)) + 6}" y="{y + 13}">{ratio:.3g}×</text>'
        )
    size = f'width="900" height="{bottom + 26}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>", ""])


def _amount(value, key):
    if "memory" in key:
        return f"{value:.0f} MiB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def _mark(row, ratio, mark):
    if mark is None or mark == math.inf:
        return ""
    return f"{'≤ ' if row.at_most else ''}{mark}×: {'met' if row.meets(ratio, mark) else '**missed**'}"
