"""How the time and memory of single pieces of work grow from one size to ten times that size.

To add a case, write a context manager that prepares work of a given size and yields a function that does it and
checks the outcome. Then give it a row in CASES. The function is called several times.
"""

import gc
import json
import sys
import time
import tracemalloc
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import median

from ansible.plugins.callback import CallbackBase

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.redaction import Redactor
from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._formats.documents import load_objects
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.change import Action, Change
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.diff import render
from ansible_collections.kubeapi.ops.plugins.module_utils._verbs.request import Request
from tests.support.objects import config_map, deployment, manifest

from .cluster_growth import pruning, repeating, waiting

ANSIBLES_MAX_DIFF_SIZE = 104448
# Work that is over sooner is repeated, or the clock's grain would decide the ratio.
LEAST_SECONDS = 0.2


@contextmanager
def masking(count):
    values = [f"Password-{number:06}" for number in range(count)]
    bodies = [manifest("v1", "Secret", f"s{n}", stringData={"key": value}) for n, value in enumerate(values)]
    messages = [f'Cannot apply Secret shop/s{n}: the webhook denied "{value}".' for n, value in enumerate(values)]

    def work():
        secrets = Redactor(set)
        secrets.note(bodies)
        assert not any("Password" in secrets.mask(message) for message in messages)

    yield work


@contextmanager
def diffing(kilobytes, every):
    old = [f"line {number:06} of a long file of settings\n" for number in range(kilobytes * 1000 // 39)]
    new = [line.upper() if number % every == 1 else line for number, line in enumerate(old)]
    before, after = (config_map("large", text="".join(lines)) for lines in (old, new))
    request = Request(Resource("v1", "ConfigMap", "configmaps", namespaced=True), "shop", "large")
    change = Change(request, Action.CONFIGURED, before, after, after)

    def work():
        assert "data.text" in CallbackBase()._get_diff(render(change, ANSIBLES_MAX_DIFF_SIZE))

    yield work


@contextmanager
def refusing(kibibytes, start, piece):
    text = start + piece * (kibibytes * 1024 // len(piece))

    def work():
        try:
            load_objects(text, "input")
        except InputError as error:
            assert "limit" in error.message
        else:
            raise AssertionError("The input was not refused.")

    yield work


@contextmanager
def reading(count, separator):
    text = separator.join(json.dumps(deployment(f"web-{number}")) for number in range(count))

    def work():
        assert len(load_objects(text, "input")) == count

    yield work


@dataclass(frozen=True)
class Case:
    title: str  # {} stands for the larger size
    size: int  # the smaller one
    prepare: Callable


CASES = {
    "masking": Case("Mask the errors of {} Secrets", 100, masking),
    "diff-large": Case("Diff {} kB, every second line changed", 105, partial(diffing, every=2)),
    "diff-small": Case("Diff {} kB, one line changed", 105, partial(diffing, every=10**9)),
    "refuse-mappings": Case("Refuse {} KiB of empty mappings", 6450, partial(refusing, start="[", piece="{},")),
    "refuse-numbers": Case("Refuse {} KiB of zeros", 6450, partial(refusing, start="[", piece="0,")),
    "refuse-documents": Case("Refuse {} KiB of YAML documents", 6450, partial(refusing, start="", piece="---\na: 1\n")),
    "read-json": Case("Read {} Deployments as JSON", 1000, partial(reading, separator="\n")),
    "read-yaml": Case("Read {} Deployments as YAML", 1000, partial(reading, separator="\n---\n")),
    "wait-everywhere": Case("Wait in {} namespaces", 30, partial(waiting, across=True)),
    "wait-in-each": Case("Wait in {} namespaces, with rights in each only", 30, partial(waiting, across=False)),
    "repeat-env": Case("Apply {} env variables again", 200, repeating),
    "prune-kinds": Case("Foresee the pruning of {} objects, each of its own kind and namespace", 4, pruning),
}


def growth_table(names, rounds):
    rows = [
        "| Work | CPU time | Growth from a tenth of the size | Memory | Growth from a tenth of the size |",
        "|---|--:|--:|--:|--:|",
    ]
    for name in names:
        print(name, file=sys.stderr, flush=True)
        case = CASES[name]
        (short, small), (long, large) = (_measure(case, size, rounds) for size in (case.size, case.size * 10))
        rows.append(
            f"| {case.title.format(f'{case.size * 10:,}')} | {long * 1000:,.0f} ms | {long / short:.1f}× "
            f"| {large / 2**20:.1f} MiB | {large / small:.1f}× |"
        )
    return "\n".join(rows)


def _measure(case, size, rounds):
    """Seconds and bytes. Tracing slows the work down, so they come from separate runs."""
    with case.prepare(size) as work:
        seconds = median(_seconds(work) for _ in range(rounds))
        tracemalloc.start()
        try:
            work()
            return seconds, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def _seconds(work):
    gc.collect()
    started, runs = time.process_time(), 0
    while (spent := time.process_time() - started) < LEAST_SECONDS:
        work()
        runs += 1
    return spent / runs
