"""Runs the benchmarks, and on request publishes them in docs/speed.md."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from devtools.checkout import ROOT
from sandbox import CURRENT, ControlPlane
from tests.support.cluster import Cluster

from .behaviour import BEHAVIOURS
from .bench import Bench
from .forward import forward_rounds
from .growth import CASES, growth_table
from .stack import stack_rounds
from .table import chart, table
from .works import WORKS


def main():
    everything = [*WORKS, "forward", "stack", *BEHAVIOURS, *CASES]
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measure the collection beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(everything)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mebibytes", type=int, default=1024, help="how much `forward` moves each way")
    parser.add_argument("--publish", action="store_true", help="write the table and the chart into docs/")
    args = parser.parse_args()
    if set(args.names) - set(everything) or (args.names and args.publish) or args.rounds < 1:
        parser.error(f"give at least one round, and either --publish or some of: {', '.join(everything)}")

    results, sentences = {}, []
    names = args.names or everything
    growing = [name for name in CASES if name in names or "growth" in names]
    for name in (name for name in names if name in WORKS or name in BEHAVIOURS):
        # A new cluster for each, so that none works among what another has left.
        with ControlPlane(CURRENT, controllers=False) as sandbox, tempfile.TemporaryDirectory() as folder:
            bench = Bench(Cluster(sandbox), Path(folder))
            if name in BEHAVIOURS:
                print(name, file=sys.stderr, flush=True)
                sentences.append(f"- {BEHAVIOURS[name](bench)}")
                continue
            for number in range(1, args.rounds + 1):
                print(f"{name}: round {number} of {args.rounds}", file=sys.stderr, flush=True)
                results.setdefault(name, []).append(WORKS[name](bench))
    if "forward" in names:
        results["forward"] = forward_rounds(args.rounds, args.mebibytes)
    if "stack" in names:
        results["stack"] = stack_rounds(args.rounds)
    parts = [results and table(results), "\n".join(sentences), growing and growth_table(growing, args.rounds)]
    report = "\n\n".join(filter(None, parts))
    print(report)
    if args.publish:
        page = ROOT / "docs" / "speed.md"
        page.write_text(
            re.sub(r"(?s)(?<=<!-- measured -->\n).*(?=<!-- end -->)", lambda _: f"{report}\n", page.read_text())
        )
        page.with_suffix(".svg").write_text(chart(results))


main()
