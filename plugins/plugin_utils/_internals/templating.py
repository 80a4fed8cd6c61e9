# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Templates and conditions. ansible-core 2.19 has a new engine, and the one before it has no public interface."""

from __future__ import annotations

import os
import pwd
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from ansible import constants, template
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


def file_variables(path: str) -> dict[str, Any]:
    """Those that `template` defines for a file. Ansible's function for this is to be deprecated."""
    status = os.stat(path)
    modified, owner = datetime.fromtimestamp(status.st_mtime), str(status.st_uid)
    with suppress(KeyError):
        owner = pwd.getpwuid(status.st_uid).pw_name
    managed = "Ansible managed"
    if "DEFAULT_MANAGED_STR" in constants.config.get_configuration_definitions():  # The setting is to be removed.
        managed = constants.config.get_config_value("DEFAULT_MANAGED_STR")
    # The setting may hold a template, and a file's name must not become part of that.
    managed = managed.format(host="{{ template_host }}", uid="{{ template_uid }}", file="{{ template_path }}")
    managed = modified.strftime(managed)
    return {
        "ansible_managed": template.trust_as_template(managed) if _IS_NEW else managed,
        "template_destpath": None,
        "template_fullpath": path,
        "template_host": os.uname().nodename,
        "template_mtime": modified,
        "template_path": path,
        "template_run_date": datetime.now(),
        "template_uid": owner,
    }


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
