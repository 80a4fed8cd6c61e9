"""How long k8s_generate takes for many CRDs, from files and from a cluster, and how that time grows."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import yaml

from tests.support import eventually
from tests.support.objects import definition

SIZES = (50, 500)
KINDS_IN_A_GROUP = 10
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


def crd(number):
    """About 200 fields on five levels, in 100 kB of YAML. No two descriptions are alike, so no cache helps."""

    def field(path, depth):
        text = f"The field {path} of kind {number} says how this part behaves: leave it out for the usual way. " * 2
        if depth == 4:
            return {"type": "string", "enum": ["Always", "Never"], "description": text}
        fields = {name: field(f"{path}.{name}", depth + 1) for name in ("first", "second", "third")}
        return {"type": "object", "description": text, "required": ["first"], "properties": fields}

    status = {"type": "object", "properties": {name: field(name, 1) for name in ("last", "next")}}
    schema = {"type": "object", "properties": {"spec": field("spec", 0), "status": status}}
    return definition(f"group{number // KINDS_IN_A_GROUP}.example.org", f"Kind{number}", schema)


def generate(bench):
    files, seconds = bench.folder / "crds", {}
    files.mkdir()
    for start, size in zip((0, *SIZES), SIZES, strict=False):
        crds = [crd(number) for number in range(start, size)]
        for each in crds:
            (files / f"{each['metadata']['name']}.yaml").write_text(yaml.dump(each, Dumper=yaml.CSafeDumper))
        seconds["files", size] = _timed(bench, size, {"src": str(files)})
        _install(bench.cluster, crds)
        seconds["a cluster", size] = _timed(bench, size, bench.connection())
    small, large = SIZES
    megabytes = sum(file.stat().st_size for file in files.iterdir()) / 10**6
    growth = {source: seconds[source, large] / seconds[source, small] for source in ("files", "a cluster")}
    parts = [f"{seconds[source, large]:.1f} s from {source}" for source in growth]
    times = " and ".join(f"{each:.1f}" for each in growth.values())
    return (
        f"Generating the {large * 14:,} modules of {large} CRDs ({megabytes:.0f} MB of YAML) "
        f"took {' and '.join(parts)}, which is {times} times as long as for {small} CRDs."
    )


def _install(cluster, crds):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda body: bool(cluster.post(CRDS, body)), crds))
    for group in sorted({each["spec"]["group"] for each in crds}):
        path = f"/apis/{group}/v1"
        eventually(lambda path=path: len((cluster.get(path) or {}).get("resources", ())) == 3 * KINDS_IN_A_GROUP, 300)


def _timed(bench, size, source):
    """The task's own time, into an empty folder."""
    dest = bench.folder / "generated"
    timing = bench.play([{"kubeapi.ops.k8s_generate": {"collection": "acme.platform", "dest": str(dest), **source}}])
    assert len(list(dest.rglob("swagger_k8s_*.py"))) == size * 14
    shutil.rmtree(dest)
    print(f"{size} CRDs: {timing.task_seconds:.1f} s, {timing.megabytes:.0f} MB", file=sys.stderr, flush=True)
    return timing.task_seconds
