# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The entries of a stack, each with the checked options of the module that runs it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypedDict

from ...._errors import InputError, KubeError
from ...._task import options
from ...._task.arguments import canonical, prepare, validate_options
from ...._task.files import Files
from ...helm.storage.records import checked_name
from ...helm.task import release
from ...manifests.task import apply
from ...manifests.task.sources import read_sources
from ..order import all_needs
from ..record import MANIFESTS, RELEASE, Member

_MODULES = {
    RELEASE: (release.OPTIONS, release.RULES, release.INSTEAD),
    MANIFESTS: (apply.OPTIONS, {}, apply.INSTEAD),
}
_OWN: options.Options = {"name": {"type": "str"}, "needs": {"type": "list", "elements": "str"}}
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?")
# The stack's own options that are defaults for its entries.
HANDED_ON = ("allow_data_loss", "fail_fast", "progress")
# What says which thing an entry is.
_NO_DEFAULTS = ("name", "needs", "chart", "src", "definition", "template", "kustomize", "prune", "state")
_OF_THE_STACK = {
    **dict.fromkeys(options.CONNECTION, "a stack is on one cluster, so give it to the task"),
    "dry_run": "give the task check_mode",
}
# Those that count when a member is removed.
_FOR_REMOVAL = (
    "allow_data_loss",
    "disable_hooks",
    "helm_binary",
    "keep_history",
    "log_lines",
    "progress",
    "wait_timeout",
)


@dataclass(frozen=True)
class StackEntry:
    name: str
    type: str
    # Also those through others.
    needs: frozenset[str]
    params: dict[str, Any]

    @property
    def is_listed(self) -> bool:
        """One with `state: absent` has left the list."""
        return bool(self.params["state"] == "present")


class StackInputs(TypedDict):
    # By entry, what its module has read. Those with remote_src are read on the host.
    files: dict[str, Any]
    reads_indexes: bool


def read_stack(params: Mapping[str, Any], files: Files) -> StackInputs:
    local = (one for one in entries_of(params) if one.is_listed and not one.params["remote_src"])
    found = {one.name: read_entry(one, files) for one in local}
    return {
        "files": found,
        "reads_indexes": any(isinstance(one, dict) and one["reads_indexes"] for one in found.values()),
    }


def read_entry(entry: StackEntry, files: Files) -> Any:
    with blaming(entry.name):
        return (release.read_release if entry.type == RELEASE else read_sources)(entry.params, files)


@contextmanager
def blaming(entry: str) -> Iterator[None]:
    try:
        yield
    except KubeError as error:
        error.message = f"In the entry {entry}: {error.message}"
        raise


def entries_of(params: Mapping[str, Any]) -> list[StackEntry]:
    if not _NAME.fullmatch(params["name"]) or "." in params["name"]:
        raise InputError(
            "name must be up to 63 lower-case letters, digits and '-', with a letter or digit at both ends."
        )
    if params["parallel"] < 1:
        raise InputError("parallel must be 1 or more.")
    _check_defaults(params["defaults"] or {})
    if params["state"] == "absent":
        if params["only"] is not None:
            raise InputError(
                "only removes nothing, so it does not go with state absent: take the entries off the list."
            )
        return []
    if not params["entries"]:
        raise InputError("entries is empty, which would remove the whole stack; use state: absent for that.")
    given = _by_name(params["entries"])
    checked = {name: _checked(name, one, params) for name, one in given.items()}
    staying = {name: one for name, one in checked.items() if one[2]["state"] == "present"}
    direct = {name: needs for name, (kind, needs, own) in staying.items()}
    for name, needs in direct.items():
        _refuse_unknown(f"The entry {name} needs", needs, list(checked))
        if absent := sorted(set(needs) - staying.keys()):
            raise InputError(f"The entry {name} needs {absent[0]}, which has state absent.")
    if params["only"] is not None:
        if not params["only"]:
            raise InputError("only is empty: name some entries, or leave it out.")
        _refuse_unknown("only names", params["only"], list(staying))
    closure = all_needs(direct)
    return [
        StackEntry(name, kind, frozenset(closure.get(name, ())), own) for name, (kind, needs, own) in checked.items()
    ]


def removal_params(member: Member, params: Mapping[str, Any], entries: Sequence[StackEntry]) -> dict[str, Any]:
    """Its entry is gone, so it goes by the defaults. `state: absent` deletes what it is given, data too."""
    spec = _MODULES[member.type][0]
    program = [("helm_binary", one.params["helm_binary"]) for one in entries if one.type == member.type == RELEASE][:1]
    defaults = {
        name: value for name, value in {**dict(program), **_defaults(spec, params)}.items() if name in _FOR_REMOVAL
    }
    own: dict[str, Any] = {"namespace": member.namespace, "state": "absent", "wait": True}
    if member.type == RELEASE:
        own["name"] = member.name
    else:
        own.update(prune=member.name, field_manager=member.field_manager)
    defaults["allow_data_loss"] = params["state"] == "absent" or defaults.get("allow_data_loss")
    return validate_options(spec, {**defaults, **own})


def _by_name(entries: Sequence[Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    found: dict[str, Mapping[str, Any]] = {}
    for number, entry in enumerate(entries, 1):
        name = entry.get("name")
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise InputError(f"Entry number {number} needs a name of up to 63 lower-case letters, digits, '-' and '.'.")
        if found.setdefault(name, entry) is not entry:
            raise InputError(f"Two entries are named {name}. For two releases of one name, give them release_name.")
    return found


def _checked(name: str, given: Mapping[str, Any], params: Mapping[str, Any]) -> tuple[str, list[str], dict[str, Any]]:
    """Its type, its own needs, and its module's parameters."""
    kind = RELEASE if {"chart", "chart_ref"} & given.keys() else MANIFESTS
    spec, rules, instead = _MODULES[kind]
    with blaming(name):
        needs = validate_options(_OWN, {"needs": given.get("needs")})["needs"] or []
        arguments = canonical(spec, {key: value for key, value in given.items() if key not in _OWN})
        _refuse_misplaced(arguments, {**{key: why for key, why in instead.items() if key not in spec}, **_OF_THE_STACK})
        own = {"name": name} if kind == RELEASE else {}
        if near := [
            key for key in arguments if key not in spec and get_close_matches(key, ["needs", "chart"], cutoff=0.8)
        ]:
            raise InputError(
                f"Unsupported parameters: {near[0]}; did you mean {get_close_matches(near[0], ['needs', 'chart'])[0]}?"
            )
        checked = validate_options(spec, {**_defaults(spec, params), **own, **arguments}, **rules)
        if kind == RELEASE:
            checked_name(checked["name"])
    return kind, [one.strip() for one in needs], checked


def _defaults(spec: options.Options, params: Mapping[str, Any]) -> dict[str, Any]:
    """Each goes to the entries whose module takes it."""
    given = canonical(spec, params["defaults"] or {})
    return {name: value for name, value in {**{one: params[one] for one in HANDED_ON}, **given}.items() if name in spec}


def _check_defaults(defaults: Mapping[str, Any]) -> None:
    spec = {**apply.OPTIONS, **release.OPTIONS}
    try:
        given = canonical(spec, defaults)
        _refuse_misplaced(given, {**dict.fromkeys(_NO_DEFAULTS, "give it to each entry"), **_OF_THE_STACK})
        validate_options({**spec, "name": {"type": "str"}}, prepare(spec, given))
    except InputError as error:
        raise InputError(f"In defaults: {error}") from None


def _refuse_misplaced(arguments: Mapping[str, Any], advice: Mapping[str, str]) -> None:
    for name in canonical(options.CONNECTION, arguments):
        if name in advice:
            raise InputError(f"{name} has no place here: {advice[name]}.")


def _refuse_unknown(who: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name.strip() not in known:
            near = "".join(f"; did you mean {one}?" for one in get_close_matches(name, known, n=1)) or "."
            raise InputError(f"{who} {name}, and the stack has no such entry{near}")
