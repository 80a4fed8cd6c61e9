# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The documentation of a kind's own fields, from its schema.

The nested fields are only documented. The server checks them, so a module goes on working when its schema changes.
"""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Mapping
from typing import Any

from .documentation import Doc, option_facts
from .schemas import Field

MAX_DEPTH = 6
MAX_FIELDS = 3000

_LONGEST_TEXT = 2000
_LONGEST_VALUE = 200
_MOST_CHOICES = 100
_SHOWN_NAME = re.compile(r"[ -~]{1,80}")
# What ansible-doc and antsibull would take for markup: M(a.b.c) is a link there, and a stray O(n) an error.
_MARKUP = re.compile(r"\b(?:RV|[BCEILMOPRUV])(?=\()|\bHORIZONTAL(?=LINE\b)", re.ASCII)
_CUT = "Its own fields are not shown here."


def fields_fragment(schema: Field, options: Mapping[str, tuple[str, Mapping[str, Any]]], others: list[str]) -> Doc:
    """`options` has each field's option and its spec, and `others` the fields that have none."""
    docs: Doc = {}
    waiting: deque[tuple[Field, Doc, int]] = deque()
    required = schema.required
    for name, (option, spec) in options.items():
        field = schema.properties[name]
        lead = [] if option == name.lower() else [f"Sets the field C({name})."]
        # As choices, Ansible would expect the module to enforce them.
        choices = [f"One of {_value(each)}." for each in [_choices(field)] if each]
        docs[option] = {"description": _description(field, name in required, lead, choices), **option_facts(spec)}
        waiting.append((field, docs[option], 1))
    _nest(waiting)
    notes = _paragraphs(schema.text("description"))
    if others:
        notes.append(f"Only O(body) can set these fields: {_value(others)}.")
    return {"options": docs, **({"notes": notes} if notes else {})}


def _nest(waiting: deque[tuple[Field, Doc, int]]) -> None:
    """Level by level, so that a huge schema loses its deepest fields first."""
    left = MAX_FIELDS
    while waiting:
        field, doc, depth = waiting.popleft()
        holder = field
        while not holder.properties and holder.item.node:
            holder = holder.item
        if not holder.properties:
            continue
        if depth == MAX_DEPTH or len(holder.properties) > left:
            doc["description"].append(_CUT)
            continue
        if holder is not field and field.type == "dict":
            doc["description"].append("The fields below are those of each value.")
        left -= len(holder.properties)
        required, nested = set(holder.required), {}
        for name, child in holder.properties.items():
            if _SHOWN_NAME.fullmatch(name):
                nested[name] = _entry(child, name in required)
                waiting.append((child, nested[name], depth + 1))
        if nested:
            doc["suboptions"] = nested


def _entry(field: Field, is_required: bool) -> Doc:
    entry: Doc = {"description": _description(field, is_required, [], []), "type": field.type}
    if field.type == "list":
        entry["elements"] = field.item.type
    if choices := _choices(field):
        entry["choices"] = choices
    return entry


def _choices(field: Field) -> list[Any]:
    choices = (field.item if field.type == "list" else field).choices
    can_be_shown = all(str(each).isprintable() and len(str(each)) <= _LONGEST_VALUE for each in choices)
    return choices if can_be_shown and len(choices) <= _MOST_CHOICES else []


def _description(field: Field, is_required: bool, lead: list[str], facts: list[str]) -> list[str]:
    """`required` and `default` are words here, as neither holds for a patch."""
    facts = [
        *(["Required."] if is_required else []),
        *facts,
        *(["An integer or a string."] if field.node.get("x-kubernetes-int-or-string") else []),
        *(["A whole object, with apiVersion, kind and metadata."] if field.is_whole_object else []),
        *(["It may hold fields that are not listed."] if field.keeps_unknown else []),
    ]
    if field.node.get("default") is not None:
        facts.append(f"Defaults to {_value(field.node['default'])}.")
    own = _paragraphs(field.text("description"))
    return [*lead, *own, *([" ".join(facts)] if facts else [])] or ["The schema does not describe it."]


def _paragraphs(text: str) -> list[str]:
    return list(filter(None, map(_inert, re.split(r"\n\s*\n", _shortened(text, _LONGEST_TEXT)))))


def _value(value: Any) -> str:
    return _inert(_shortened(json.dumps(value, sort_keys=True, ensure_ascii=False), _LONGEST_TEXT))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} ..."


def _inert(text: str) -> str:
    """One line, with nothing that a terminal or a documentation tool would act on."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return _MARKUP.sub(r"\g<0> ", text)
