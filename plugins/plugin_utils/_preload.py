# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What nearly every task needs."""

from __future__ import annotations

# pylint: disable=unused-import
import encodings.idna  # noqa: F401

from ..module_utils._client import tls
from ..module_utils._task import operation, shipped  # noqa: F401
from . import _dispatch  # noqa: F401

tls.warm_up()
