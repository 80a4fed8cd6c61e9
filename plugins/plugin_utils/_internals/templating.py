# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Templates and conditions. ansible-core 2.19 has a new engine, and the one before it has no public interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ansible import template
from ansible.playbook.task import Task
from ansible.template import Templar

_IS_NEW = hasattr(template, "trust_as_template")


def all_hold(conditions: Iterable[Any], task: Task, templar: Templar) -> bool:
    if _IS_NEW:
        return all(templar.evaluate_conditional(condition) for condition in conditions)
    asking = task.copy(exclude_parent=True)
    asking.when = list(conditions)
    return bool(asking.evaluate_conditional(templar, templar.available_variables))


def render(templar: Templar, text: str, syntax: Mapping[str, Any]) -> Any:
    """As `template` renders a file."""
    settings = {"escape_backslashes": False, "overrides": dict(syntax)}
    if _IS_NEW:
        return templar.template(template.trust_as_template(text), **settings)
    return templar.do_template(text, convert_data=False, **settings)


def literal(value: Any) -> Any:
    """For the old engine every string is a template unless it is marked. For the new one none is."""
    if _IS_NEW:
        return value
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(value)


def as_text(value: str) -> str:
    """The old engine makes a list, a dict or a boolean of text that looks like one, unless it is marked."""
    if _IS_NEW:
        return value
    from ansible.utils.native_jinja import NativeJinjaText

    marked: str = NativeJinjaText(value)
    return marked
