# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Argument specs that several modules share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._formats.names import snake_case
from .._waiting.progress import LEVELS

Options = dict[str, dict[str, Any]]


class FieldOption(dict[str, Any]):
    """The spec of an option that stands for a field of an object. Its name may be anything, and means nothing to us."""


# No defaults here: a default would hide `kubeapi_connection` and the environment.
CONNECTION: Options = {
    "kube_api": {"type": "str", "aliases": ["host"]},
    "token": {"type": "str", "aliases": ["api_key"], "no_log": True},
    "ca_file": {"type": "str", "aliases": ["ca_cert"]},
    "client_cert": {"type": "str"},
    "client_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool"},
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "proxy": {"type": "str"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
    "request_timeout": {"type": "float"},
    "retries": {"type": "int"},
}

NAME: Options = {"name": {"type": "str"}}
NAMESPACE: Options = {"namespace": {"type": "str"}}
API_VERSION: Options = {"api_version": {"type": "str", "aliases": ["apiVersion"]}}
KIND: Options = {"kind": {"type": "str", "required": True}, **API_VERSION}
SELECTORS: Options = {"label_selector": {"type": "str"}, "field_selector": {"type": "str"}}
REMOTE_SRC: Options = {"remote_src": {"type": "bool", "default": False}}
BODY: Options = {"body": {"type": "raw"}, **REMOTE_SRC}
WAIT_TIMEOUT: Options = {"wait_timeout": {"type": "int", "default": 120}}
LOG_LINES: Options = {"log_lines": {"type": "int", "default": 20}}
WAIT: Options = {"wait": {"type": "bool", "default": False}, **WAIT_TIMEOUT, **LOG_LINES}
PROGRESS: Options = {"progress": {"type": "str", "choices": list(LEVELS)}}
# Generated modules lack these, since a custom resource may have fields of their names.
LIVE_WAIT: Options = {**PROGRESS, "fail_fast": {"type": "bool", "default": False}}
CONVERT: Options = {"convert": {"type": "bool", "default": True}}
MANAGED_FIELDS: Options = {"managed_fields": {"type": "bool", "default": False}}
MISSING_OK: Options = {"missing_ok": {"type": "bool", "default": False}}
IF_EXISTS: Options = {"if_exists": {"type": "str", "choices": ["compare", "ignore", "fail"], "default": "compare"}}
PATCH_TYPE: Options = {"patch_type": {"type": "str", "choices": ["strategic", "merge", "json", "apply"]}}
PRECONDITIONS: Options = {"preconditions": {"type": "dict"}}
# As in ansible.builtin.template. No defaults here: an entry of `template` takes what it leaves out from the task.
TEMPLATE_SYNTAX: Options = {
    **{
        f"{part}_{end}_string": {"type": "str"} for part in ("variable", "block", "comment") for end in ("start", "end")
    },
    "trim_blocks": {"type": "bool"},
    "lstrip_blocks": {"type": "bool"},
}

# The API's query parameters, by their names on the wire.
QUERY: Options = {
    "allowWatchBookmarks": {"type": "bool"},
    "container": {"type": "str"},
    "continue": {"type": "str"},
    "dryRun": {"type": "str", "choices": ["All"]},
    "exact": {"type": "bool"},
    "export": {"type": "bool"},
    "fieldManager": {"type": "str"},
    "fieldSelector": {"type": "str"},
    "fieldValidation": {"type": "str", "choices": ["Strict", "Warn", "Ignore"], "default": "Strict"},
    "follow": {"type": "bool"},
    "force": {"type": "bool"},
    "gracePeriodSeconds": {"type": "int"},
    "ignoreStoreReadErrorWithClusterBreakingPotential": {"type": "bool"},
    "insecureSkipTLSVerifyBackend": {"type": "bool"},
    "labelSelector": {"type": "str"},
    "limit": {"type": "int"},
    "limitBytes": {"type": "int"},
    "orphanDependents": {"type": "bool"},
    "pretty": {"type": "bool"},
    "previous": {"type": "bool"},
    "propagationPolicy": {"type": "str", "choices": ["Background", "Foreground", "Orphan"]},
    "resourceVersion": {"type": "str"},
    "resourceVersionMatch": {"type": "str", "choices": ["Exact", "NotOlderThan"]},
    "sendInitialEvents": {"type": "bool"},
    "sinceSeconds": {"type": "int"},
    "stream": {"type": "str", "choices": ["All", "Stdout", "Stderr"]},
    "tailLines": {"type": "int"},
    "timeoutSeconds": {"type": "int"},
    "timestamps": {"type": "bool"},
    "watch": {"type": "bool"},
}


def selectors(params: Mapping[str, Any]) -> dict[str, str]:
    """The task's selectors, as a query."""
    return {wire: params[snake_case(wire)] for wire in ("labelSelector", "fieldSelector") if params[snake_case(wire)]}


def query_options(*wire_names: str) -> Options:
    return {snake_case(name): QUERY[name] for name in wire_names}
