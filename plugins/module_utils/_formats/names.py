# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""How the API's names are spelt in the names of modules and options."""

from __future__ import annotations

import re

_WORD_BOUNDARY = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def snake_case(name: str) -> str:
    """`insecureSkipTLSVerifyBackend` as `insecure_skip_tls_verify_backend`."""
    return _WORD_BOUNDARY.sub("_", name).lower()
