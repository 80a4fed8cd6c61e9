# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a run from a program that only reads a playbook, for which no plugin may reach a cluster or start a program."""

from __future__ import annotations

from functools import wraps
from typing import Any, Callable

from ansible import context

_Lookup = Callable[..., list[Any]]


def only_lists_tasks() -> bool:
    """ansible-playbook reads the inventory for these flags too. ansible-lint passes the first."""
    flags = context.CLIARGS
    return any(map(flags.get, ("syntax", "listtasks", "listtags"))) and not flags.get("listhosts")


def is_a_run() -> bool:
    """A linter imports plugins and evaluates templates with no command line of Ansible's."""
    return bool(context.CLIARGS) and not only_lists_tasks()


def only_in_a_run(lookup: _Lookup) -> _Lookup:
    """Makes a lookup find nothing elsewhere."""

    @wraps(lookup)
    def run(*args: Any, **kwargs: Any) -> list[Any]:
        return lookup(*args, **kwargs) if is_a_run() else []

    return run
