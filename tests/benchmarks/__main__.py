"""Runs the benchmarks, and on request publishes them in docs/speed.md."""

import argparse
import re
import subprocess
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
from .table import ROWS, beside_release, chart, table
from .works import WORKS

SINCE_THE_LAST_RELEASE = ("reconcile", "validate", "plans", "large_plan")


def _bench_of(commit, bench):
    folder = Path(tempfile.mkdtemp(dir=bench.folder))
    (tree := folder / "collections/ansible_collections/kubeapi/ops").mkdir(parents=True)
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
    return Bench(bench.cluster, folder, folder / "collections")


def main():
    everything = [*WORKS, "forward", "stack", *BEHAVIOURS, *CASES]
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measure the collection beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(everything)}; all by default")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mebibytes", type=int, default=1024, help="how much `forward` moves each way")
    parser.add_argument("--publish", action="store_true", help="write the table and the chart into docs/")
    parser.add_argument("--beside", metavar="COMMIT", help="also measure this release, where it can do the work")
    args = parser.parse_args()
    if set(args.names) - set(everything) or (args.names and args.publish) or args.rounds < 1:
        parser.error(f"give at least one round, and either --publish or some of: {', '.join(everything)}")

    results, earlier, sentences = {}, {}, []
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
                if args.beside and name not in SINCE_THE_LAST_RELEASE:
                    earlier.setdefault(name, []).append(WORKS[name](_bench_of(args.beside, bench)))
    if "forward" in names:
        results["forward"] = forward_rounds(args.rounds, args.mebibytes)
    if "stack" in names:
        results["stack"] = stack_rounds(args.rounds)
    parts = [results and table(ROWS, results), "\n".join(sentences), growing and growth_table(growing, args.rounds)]
    parts.append(earlier and beside_release(args.beside, results, earlier))
    report = "\n\n".join(filter(None, parts))
    print(report)
    if args.publish:
        page = ROOT / "docs" / "speed.md"
        shown = f"{table([row for row in ROWS if not row.is_internal], results)}\n"
        page.write_text(re.sub(r"(?s)(?<=<!-- measured -->\n).*(?=<!-- end -->)", lambda _: shown, page.read_text()))
        page.with_suffix(".svg").write_text(chart(results))


main()
