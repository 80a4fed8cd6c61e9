# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells Ansible that our modules end in `.py`. To find that out, it would list them all whenever it needs one."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ansible.plugins.loader import module_loader


def is_ours(module: str) -> bool:
    """A module that `k8s_generate` wrote is in the user's collection."""
    return module.startswith("kubeapi.ops.") or ".swagger_k8s_" in module


def name_the_extension() -> None:
    def find(fq_name: str, extension: str | None, *args: Any, **kwargs: Any) -> Any:
        if not extension and is_ours(fq_name):
            extension = ".py"
        return usual(fq_name, extension, *args, **kwargs)

    with suppress(AttributeError):
        usual, module_loader._find_fq_plugin = module_loader._find_fq_plugin, find
