"""Measurements that have no peer: the long soak, and how soon a wait returns."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from tests.support import eventually
from tests.support.driver import Ansible
from tests.support.objects import config_map, core
from tests.support.player import Players
from tests.support.proxy import FaultyProxy
from tests.support.soak import soak as run_soak
from tests.support.workspace import LOCAL

from .far import trips
from .generating import generate


def soak(bench):
    with contextlib.closing(Players(LOCAL)) as players, contextlib.closing(FaultyProxy(bench.cluster)) as proxy:
        report = run_soak(Ansible(players, "local", lambda: None), bench.cluster, proxy, writes=1000, seed=2)
    assert (report.failed, report.lost, report.doubled, report.false_changed) == (0, 0, 0, 0), report
    return (
        f"In the soak, {report.writes:,} writes took {report.requests:,} requests, of which a proxy broke "
        f"{report.faulted:,}. Of the writes, {report.failed} failed, {report.lost} were lost, {report.doubled} were "
        f"made twice, and {report.false_changed} reported a wrong `changed`."
    )


def wait(bench):
    delays = []
    for _ in range(5):
        namespace = bench.cluster.new_namespace()
        args = {**bench.connection(), "kind": "ConfigMap", "namespace": namespace, "name": "late", "state": "present"}
        with ThreadPoolExecutor() as pool, bench.cluster.audit_log.open() as log:
            log.seek(0, 2)
            waiting = pool.submit(bench.play, [{"kubeapi.ops.k8s_wait": args}])
            eventually(lambda log=log: '"verb":"watch"' in log.read())
            changed_at = time.monotonic()
            bench.cluster.post(core(namespace, "configmaps"), config_map("late"))
            delays.append(waiting.result().times("end")[0] - changed_at)
    usual, worst = median(delays) * 1000, max(delays) * 1000
    return f"A wait gave Ansible its result {usual:.0f} ms after the change (median of 5; at most {worst:.0f} ms)."


BEHAVIOURS = {"trips": trips, "wait": wait, "soak": soak, "generate": generate}
