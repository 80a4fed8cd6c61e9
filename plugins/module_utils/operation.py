# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""All that a generated module imports. Collections that `k8s_generate` wrote rely on it: see docs/support.md."""

from __future__ import annotations

from ._features.operation.operation import Operation
from ._objects.resource import Resource
from ._task.shipped import run_module

__all__ = ["Operation", "Resource", "run_module"]
