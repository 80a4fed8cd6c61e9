"""The table and the chart that show the measurements."""

import math
from dataclasses import dataclass, replace
from statistics import median

CORE, KUBECTL, HELMFILE = "`kubernetes.core`", "`kubectl`", "`helmfile`"


@dataclass(frozen=True)
class Row:
    title: str
    work: str
    beside: str
    ours: str = "ours"
    other: str = "peer"
    is_cost: bool = False  # The ratio is ours to the other's, and smaller is better.

    @property
    def is_internal(self):
        """It tells how our own code grows, and so stays out of the manual."""
        return self.other.startswith("tenth")

    def ratios(self, rounds):
        return [(one[self.ours] / one[self.other]) ** (1 if self.is_cost else -1) for one in rounds]


AGAIN = {"ours": "ours again", "other": "peer again"}
TENTH = {"beside": "a tenth of the size", "is_cost": True}
ROWS = [
    Row("An unchanged playbook of 40 tasks, by the overlay", "switch", CORE),
    Row("An unchanged reconcile of an operator, by the overlay", "reconcile", CORE),
    Row("A playbook of 40 native tasks, 30 ms from the cluster", "far", CORE),
    Row("That playbook again, 30 ms from the cluster", "far", CORE, **AGAIN),
    Row("One more task", "task", CORE),
    Row("One more task", "task", "`debug`", other="debug", is_cost=True),
    Row("One more task, with `KUBEAPI_KEEP_CONNECTIONS=false`", "task", "the default", "ours unkept", "ours", True),
    Row("One more loop item", "loop", CORE),
    Row("One more loop item", "loop", "`debug`", other="debug", is_cost=True),
    Row("One more task behind an SSH host, by `proxy: ssh://`", "shipped", CORE, ours="tunnel"),
    Row("One more task that is shipped to that host", "shipped", CORE),
    Row("One more task that is shipped to that host", "shipped", "`ping`", other="ping", is_cost=True),
    Row("One task on 50 hosts, 10 forks", "hosts", CORE),
    Row("A one-task play", "start", CORE),
    Row("A one-task play", "start", "`debug`", other="debug", is_cost=True),
    Row("A one-task play with the group of all modules", "start", CORE, ours="ours group", other="peer group"),
    Row("An ad-hoc command", "start", CORE, ours="ours ad hoc", other="peer ad hoc"),
    Row("An ad-hoc command", "start", "`debug`", "ours ad hoc", "debug ad hoc", is_cost=True),
    Row("Apply 500 objects", "apply", KUBECTL),
    Row("Apply them again", "apply", KUBECTL, **AGAIN),
    Row("Apply 500 objects, without Ansible's start", "apply", KUBECTL, ours="ours task"),
    Row("Apply them again, without Ansible's start", "apply", KUBECTL, "ours task again", "peer again"),
    Row("Apply 500 objects, 30 ms from the cluster", "distant", KUBECTL),
    Row("Apply them again, 30 ms from the cluster", "distant", KUBECTL, **AGAIN),
    Row("Validate 1,000 objects", "validate", "`kubernetes-validate`"),
    Row("Repeat a chart of 100 objects, with Helm 3", "helm", CORE, ours="ours 3"),
    Row("Repeat a chart of 100 objects, with Helm 4", "helm", CORE, ours="ours 4"),
    Row("Repeat it on another tool's release", "helm", CORE, ours="ours taken over"),
    Row("Install a stack of 12 charts", "stack", HELMFILE, other="helmfile"),
    Row("Install a stack of 12 charts", "stack", CORE),
    Row("Repeat that stack", "stack", HELMFILE, ours="ours again", other="helmfile again"),
    Row("Repeat that stack", "stack", CORE, **AGAIN),
    Row(
        "Repeat that stack, without Ansible's start", "stack", HELMFILE, ours="ours task again", other="helmfile again"
    ),
    Row("Repeat that stack, without Ansible's start", "stack", CORE, ours="ours task again", other="peer task again"),
    Row("Forward a port: to the pod", "forward", KUBECTL, ours="ours upload", other="peer upload"),
    Row("Forward a port: from the pod", "forward", KUBECTL, ours="ours download", other="peer download"),
    Row("Forward a port: memory", "forward", KUBECTL, ours="ours memory", other="peer memory", is_cost=True),
    Row("List 20,000 objects", "listing", CORE),
    Row("List 20,000 objects: memory", "listing", CORE, ours="ours memory", other="peer memory", is_cost=True),
    Row("List 20,000 objects", "listing", other="tenth", **TENTH),
    Row("List 20,000 objects: memory", "listing", ours="ours memory", other="tenth memory", **TENTH),
    Row("Apply 5,000 objects", "growth", other="tenth", **TENTH),
    Row("Apply 5,000 objects: memory", "growth", ours="ours memory", other="tenth memory", **TENTH),
    *(
        Row(f"{title} for 40 tasks that {work}", "plans", "no plan", f"ours {key}{work}", f"plain {key}{work}", True)
        for title, key in [("Save a plan", "check "), ("Apply a plan", "")]
        for work in ("install", "upgrade")
    ),
    Row("Save a plan of 5,000 objects", "large_plan", other="tenth", **TENTH),
    Row("Save a plan of 5,000 objects: memory", "large_plan", ours="ours memory", other="tenth memory", **TENTH),
    Row("Apply a plan of 5,000 objects", "large_plan", ours="ours applied", other="tenth applied", **TENTH),
]


def table(rows, results):
    lines = ["| Work | Ours | Beside | Theirs | Ratio (range) |", "|---|--:|---|--:|---|"]
    for row in (row for row in rows if row.work in results):
        rounds = results[row.work]
        ratios = row.ratios(rounds)
        ours, other = (_amount(median(one[key] for one in rounds), key) for key in (row.ours, row.other))
        word = "as much" if "memory" in row.ours else "as long" if row.is_cost else "as fast"
        ratio = f"**{median(ratios):.3g}×** {word} ({min(ratios):.3g} to {max(ratios):.3g})"
        lines.append(f"| {' | '.join([row.title, ours, row.beside, other, ratio])} |")
    return "\n".join(lines)


def beside_release(commit, results, earlier):
    """Each figure of ours beside that of an earlier commit, from rounds that took turns."""
    rows = {(row.work, row.ours): row for row in reversed(ROWS) if row.ours in earlier.get(row.work, [()])[0]}
    pairs = {
        work: [
            {**now, **{f"then {key}": value for key, value in then.items()}}
            for now, then in zip(results[work], rounds, strict=True)
        ]
        for work, rounds in earlier.items()
    }
    return table(
        [replace(row, beside=commit, other=f"then {row.ours}", is_cost=True) for row in reversed(rows.values())], pairs
    )


def chart(results):
    """Bars of how many times as fast, on a logarithmic scale that starts at a half."""
    rows = [row for row in ROWS if row.work in results and not row.is_cost]

    def x(ratio):
        return round(450 + 48 * math.log2(max(ratio, 0.5) * 2))

    bottom = 40 + 24 * len(rows)
    parts = [
        '<rect width="900" height="100%" fill="white"/>',
        '<text x="450" y="20">Times as fast as the tool in brackets.</text>',
    ]
    for tick in (1, 3, 10, 30, 100):
        parts.append(
            f'<path d="M{x(tick)} 32V{bottom}" stroke="#ddd"/>'
            f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}×</text>'
        )
    for index, row in enumerate(rows):
        y, ratio = 40 + 24 * index, median(row.ratios(results[row.work]))
        label = f"{row.title} ({row.beside})".replace("`", "")
        parts.append(
            f'<text x="442" y="{y + 13}" text-anchor="end">{label}</text>'
            f'<rect x="450" y="{y}" width="{x(ratio) - 450}" height="17" fill="#326ce5"/>'
            f'<text x="{x(ratio) + 6}" y="{y + 13}">{ratio:.3g}×</text>'
        )
    size = f'width="900" height="{bottom + 26}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>", ""])


def _amount(value, key):
    if "memory" in key:
        return f"{value:.0f} MiB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"
