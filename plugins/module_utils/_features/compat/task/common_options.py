# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Argument specs that several modules of kubernetes.core share. Their docs are in the fragment `_compat_options`."""

from __future__ import annotations

from ...._task.options import Options

NAMED: Options = {
    "api_version": {"type": "str", "default": "v1", "aliases": ["api", "version"]},
    "kind": {"type": "str"},
    "name": {"type": "str"},
    "namespace": {"type": "str"},
}
DEFINITION: Options = {
    "resource_definition": {"type": "raw", "aliases": ["definition", "inline"]},
    "src": {"type": "path"},
}
WAIT: Options = {
    "wait": {"type": "bool", "default": False},
    "wait_sleep": {"type": "int", "default": 5},
    "wait_timeout": {"type": "int", "default": 120},
    "wait_condition": {
        "type": "dict",
        "options": {
            "type": {"type": "str"},
            "status": {"type": "str", "default": "True", "choices": ["True", "False", "Unknown"]},
            "reason": {"type": "str"},
        },
    },
}
LABEL_SELECTORS: Options = {"label_selectors": {"type": "list", "elements": "str"}}
HIDDEN_FIELDS: Options = {"hidden_fields": {"type": "list", "elements": "str"}}
