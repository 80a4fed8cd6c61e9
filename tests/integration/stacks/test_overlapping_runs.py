"""Two runs of one stack at once, and runs that are killed."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import eventually
from tests.support.overlap import SEEDS
from tests.support.stacks import outcomes
from tests.support.workspace import Workspace

LEASE = "/apis/coordination.k8s.io/v1/namespaces/{}/leases/stack-base"


def begin(platform, folder, *entries, **args):
    folder.mkdir()
    workspace = Workspace(folder)
    task = {"kubeapi.ops.k8s_stack": {**platform.cluster.connection, **platform.stack_args(*entries, **args)}}
    play = workspace.write("play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen([workspace.bin / "ansible-playbook", play], env=workspace.environment(), **quiet)


def descendants(pid):
    lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [one for child in " ".join(lists).split() for one in (int(child), *descendants(child))]


def holder(platform):
    return (platform.cluster.get(LEASE.format(platform.namespace)) or {}).get("spec", {}).get("holderIdentity")


def test_a_second_run_waits_for_the_first(platform):
    entries = platform.release("shop", gated=True), platform.manifests("b", "shop")
    first = platform.start(*entries)
    eventually(lambda: platform.statuses() == ["pending-install"] and platform.names())
    refused = platform.stack(*entries, lock_timeout=1, fails=True)
    assert (refused["reason"], refused["changed"], platform.statuses()) == ("Locked", False, ["pending-install"])
    second = platform.start(*entries)
    platform.open("shop")
    assert outcomes(first.result())["shop"] == "installed" and outcomes(second.result())["shop"] == "unchanged"
    assert platform.statuses() == ["deployed"] and not holder(platform)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["Ctrl-C", "the run is killed", "all its processes are killed"])
def test_the_next_run_finishes_the_work_of_a_killed_one(platform, tmp_path, how):
    platform.stack(platform.manifests("old"))
    entries = platform.release("shop", gated=True, rollback_on_failure=True), platform.manifests("b", "shop")
    run = begin(platform, tmp_path / "run", *entries)
    eventually(
        lambda: platform.names() == {"old", "shop"} and "Waiting for its objects" in platform.cli("history", "shop")
    )
    if how.startswith("all"):
        for pid in (*descendants(run.pid), run.pid):
            os.kill(pid, signal.SIGKILL)
    else:
        run.send_signal(signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
        eventually(lambda: not holder(platform) and platform.statuses() == ["failed"])
    run.wait()
    assert platform.names() == {"old", "shop"}
    platform.open("shop")
    assert outcomes(platform.stack(*entries)) == {"shop": "upgraded", "b": "applied", "old": "removed"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_runs_overlap_or_die_the_next_one_leaves_just_its_list(platform, tmp_path, seed):
    draw = random.Random(seed)
    platform.cli("install", "stranger", "one")
    platform.stack(platform.release("a"))
    first = platform.get("configmaps", "a")["metadata"]["uid"]

    def listed():
        names = ["a", *draw.sample("bcde", 2)]
        makers = {name: platform.release if name in "abc" else platform.manifests for name in names}
        return [makers[name](name, *names[:index][-1:]) for index, name in enumerate(names)]

    for turn in range(3):
        runs = [begin(platform, tmp_path / f"{turn}-{number}", *listed()) for number in range(2)]
        eventually(lambda runs=runs: holder(platform) or all(run.poll() is not None for run in runs), timeout=120)
        time.sleep(draw.random() * 1.5)
        runs[0].kill()
        for run in runs:
            run.wait()
    eventually(lambda: not holder(platform))
    last = listed()
    platform.stack(*last)
    names = {entry["name"] for entry in last}
    assert (platform.recorded(), platform.names()) == (names, {*names, "stranger"})
    assert platform.get("configmaps", "a")["metadata"]["uid"] == first and not platform.unwritten(*last)["changed"]
