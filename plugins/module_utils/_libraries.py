# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The one guard around third-party imports, so that a missing library is a message and not a traceback."""

from __future__ import annotations

__all__ = ["MISSING", "requests", "urllib3", "yaml"]

MISSING: list[str] = []

try:
    import requests
    import urllib3
except ImportError:
    requests = urllib3 = None  # type: ignore[assignment]
    MISSING.append("requests")

try:
    import yaml
except ImportError:
    yaml = None  # type: ignore[assignment]
    MISSING.append("PyYAML")
