"""Many writes through a proxy that spoils a fifth of the requests, checked against a model of what must result."""

import random
from collections import Counter
from dataclasses import dataclass

from . import faults
from .objects import core

FAULTS = [
    faults.status(429, retry_after=0),
    faults.status(503, retry_after=0),
    faults.status(500, retry_after=0, forwarded=True),
    faults.status(504, forwarded=True),
    faults.html_page(),
    faults.html_page(forwarded=True),
    faults.reset(),
    faults.reset(forwarded=True),
    faults.cut(),
    faults.stall(forwarded=True),
]
OPTIONS = ("verb", "name", "body")


@dataclass(frozen=True)
class Report:
    writes: int
    requests: int
    faulted: int
    failed: int
    lost: int
    doubled: int
    false_changed: int


class Model:
    """Draws steps, and knows what each must change. Finalizers serve as a list to append to."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.objects = {}
        self.generated = []

    def step(self, mark):
        """The options of one task, and whether it must report a change."""
        name = f"item-{self.chance.randrange(12)}"
        live = self.objects.get(name)
        kind = self.chance.choice(["create", "generate", "delete"] if live is None else self.ON_LIVE)
        if kind == "generate":
            self.generated.append(mark)
            return {"verb": "create", "body": {"metadata": {"generateName": "drawn-"}, "data": {"mark": mark}}}, True
        if kind == "delete":
            if live and live["list"]:
                live["list"] = []
                return {"verb": "patch", "name": name, "body": {"metadata": {"finalizers": None}}}, True
            return {"verb": "delete", "name": name}, self.objects.pop(name, None) is not None
        if kind == "append":
            live["list"].append(f"example.org/{mark}")
            path, value = ("/-", live["list"][-1]) if len(live["list"]) > 1 else ("", list(live["list"]))
            return {
                "verb": "patch",
                "name": name,
                "body": [{"op": "add", "path": f"/metadata/finalizers{path}", "value": value}],
            }, True
        repeats = live is not None and (kind == "create" or self.chance.random() < 0.3)
        value = live["mark"] if repeats else mark
        self.objects[name] = {"mark": value, "list": live["list"] if live else []}
        return {"verb": kind, "name": name, "body": {"data": {"mark": value}}}, not repeats

    ON_LIVE = ("create", "replace", "patch", "append", "append", "delete")


def soak(ansible, cluster, proxy, writes, seed):
    namespace, model = cluster.new_namespace(), Model(seed)
    steps, expected = zip(*(model.step(f"m{number}") for number in range(writes)), strict=True)
    proxy.inject_randomly(FAULTS, share=0.2, seed=seed)
    args = {option: f"{{{{ item.{option} | default(omit) }}}}" for option in OPTIONS}
    args |= {"kind": "ConfigMap", "namespace": namespace, "retries": 12, "request_timeout": 1}
    results = []
    with cluster.audit() as log:
        for start in range(0, writes, 100):
            results += ansible.on(proxy).attempt("k8s_request", args, loop=steps[start : start + 100])["results"]

    stored = {item["metadata"]["name"]: item for item in cluster.get(core(namespace, "configmaps"))["items"]}
    stored.pop("kube-root-ca.crt", None)
    found = Counter(
        ("drawn" if name.startswith("drawn-") else name, fact)
        for name, item in stored.items()
        for fact in (item["data"]["mark"], *item["metadata"].get("finalizers", ()))
    )
    wanted = Counter((name, fact) for name, item in model.objects.items() for fact in (item["mark"], *item["list"]))
    wanted.update(("drawn", mark) for mark in model.generated)
    # The audit log also shows what later steps have overwritten.
    surplus = sum(request.code < 300 for request in log.writes) - sum(expected)
    return Report(
        writes=writes,
        requests=len(proxy.seen),
        faulted=sum(seen.fault is not None for seen in proxy.seen),
        failed=sum(bool(result.get("failed")) for result in results),
        lost=(wanted - found).total() + max(-surplus, 0),
        doubled=(found - wanted).total() + max(surplus, 0),
        false_changed=sum(result["changed"] != truth for result, truth in zip(results, expected, strict=True)),
    )
