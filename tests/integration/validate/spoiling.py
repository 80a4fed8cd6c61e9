"""Objects with one mistake each, and what a real server and k8s_validate say of them."""

import copy
import json
import re
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import requests

GONE = object()
OF_ANOTHER_TYPE = [7, 1.5, "seven", "7", True, ["x"], [{}], {"x": "y"}]


class Spoilt(NamedTuple):
    how: str
    path: tuple
    obj: dict
    # As it was, which tells where it is sent.
    original: dict

    @property
    def name(self):
        return f"{self.original['kind']} {'.'.join(step for step in self.path if isinstance(step, str))}"


def fields_of(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        yield (*path, step), child
        yield from fields_of(child, (*path, step))


def with_value(obj, path, value, key=None):
    obj = parent = json.loads(json.dumps(obj))  # Unlike a copy, it shares nothing that an anchor did.
    for step in path[:-1]:
        parent = parent[step]
    if key or value is GONE:
        del parent[path[-1]]
    if value is not GONE:
        parent[key or path[-1]] = copy.deepcopy(value)
    return obj


def spoilt(obj, draw):
    for path, value in fields_of(obj):
        if path in (("apiVersion",), ("kind",)):
            continue
        # By a slip the server takes a list for a custom kind's string that has a format.
        skipped = (type(value), list) if path[-1] in ("key", "lit") else (type(value),)
        edits = {"of another type": (draw.choice([one for one in OF_ANOTHER_TYPE if type(one) not in skipped]),)}
        if isinstance(name := path[-1], str):
            at = draw.randrange(len(name))
            typo = draw.choice([name[:at] + name[at] + name[at:], name.title(), f"{name}x"])
            edits |= {"left out": (GONE,), "null": (None,), "misspelt": (value, typo)}
        if isinstance(value, str):
            edits |= {"with another value": (draw.choice([f"{value}B", value.swapcase()]),)}
        yield from (Spoilt(how, path, with_value(obj, path, *edit), obj) for how, edit in edits.items())


def answers(cluster, namespace, cases):
    """For each the Status with which the server refuses it, or None."""
    paths = {}
    for api_version in {case.original["apiVersion"] for case in cases}:
        root = f"/{'apis' if '/' in api_version else 'api'}/{api_version}"
        for one in (one for one in cluster.get(root)["resources"] if "/" not in one["name"]):
            paths[api_version, one["kind"]] = f"{root}{f'/namespaces/{namespace}' * one['namespaced']}/{one['name']}"

    def answer(case):
        path = paths[case.original["apiVersion"], case.original["kind"]]
        try:
            reply = cluster.request("POST", f"{path}?dryRun=All&fieldValidation=Strict", json=case.obj)
        except requests.ConnectionError:  # A few mistakes make the server's handler panic.
            return {"code": 500}
        return None if reply.ok else reply.json()

    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(answer, cases))


def is_of_a_schemas_sort(case, refusal):
    """A name's form, or a field that only another makes necessary, is beyond any schema."""
    if refusal["code"] == 400:
        return True
    name = next(step for step in reversed(case.path) if isinstance(step, str))
    if case.how in ("left out", "null"):
        sort, field = "FieldValueRequired", rf"(^|\.){name}\b"
    else:
        sort = "FieldValueNotSupported" if case.how == "with another value" else "FieldValueTypeInvalid"
        field = rf"(^|\.){name}(\[\d+])?$"
    causes = refusal.get("details", {}).get("causes", ())
    return any(one.get("reason") == sort and re.search(field, one.get("field", "")) for one in causes)
