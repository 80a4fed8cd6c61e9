# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that set the Jinja syntax of a module's templates."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  variable_start_string:
    description: What begins an expression in O(template). Defaults to C({{).
    type: str
    version_added: 1.1.0
  variable_end_string:
    description: What ends an expression in O(template). Defaults to C(}}).
    type: str
    version_added: 1.1.0
  block_start_string:
    description: What begins a statement in O(template). Defaults to C({%).
    type: str
    version_added: 1.1.0
  block_end_string:
    description: What ends a statement in O(template). Defaults to C(%}).
    type: str
    version_added: 1.1.0
  comment_start_string:
    description: What begins a comment in O(template). Defaults to C({#).
    type: str
    version_added: 1.1.0
  comment_end_string:
    description: What ends a comment in O(template). Defaults to C(#}).
    type: str
    version_added: 1.1.0
  trim_blocks:
    description: Drop the first line break after a statement in O(template). Defaults to V(true).
    type: bool
    version_added: 1.1.0
  lstrip_blocks:
    description: Drop the spaces and tabs before a statement that begins a line of O(template). Defaults to V(false).
    type: bool
    version_added: 1.1.0
"""
