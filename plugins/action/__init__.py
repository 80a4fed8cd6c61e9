# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Ansible imports this package before it forks, so what is imported here is not imported again for each task."""

from __future__ import annotations

from ..plugin_utils import _bytecode, _preload  # noqa: F401  pylint: disable=unused-import
