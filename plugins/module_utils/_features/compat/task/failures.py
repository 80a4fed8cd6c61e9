# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Failures as kubernetes.core tells them: its fixed beginning, which playbooks test for, and then our explanation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...._client.net.api_errors import ApiError
from ...._errors import KubeError

# Python has renamed some of the phrases that the server sends.
_PHRASES = {
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    409: "Conflict",
    410: "Gone",
    413: "Request Entity Too Large",
    415: "Unsupported Media Type",
    422: "Unprocessable Entity",
    429: "Too Many Requests",
    500: "Internal Server Error",
    503: "Service Unavailable",
    504: "Gateway Timeout",
}


@contextmanager
def failing(beginning: str) -> Iterator[None]:
    """Put `beginning` before the message of an error, unless it has one already. The error keeps its class."""
    try:
        yield
    except KubeError as error:
        if not getattr(error, "has_beginning", False):
            begin(error, beginning)
        raise


def begin(error: KubeError, beginning: str) -> KubeError:
    error.message = f"{beginning}: {error.message}"
    vars(error)["has_beginning"] = True
    if isinstance(error, ApiError):
        # Playbooks look for the reason in the server's JSON, such as AlreadyExists.
        error.message += f' ("reason":"{error.reason}","code":{error.status_code})'
        error.fields = {"reason": _PHRASES.get(error.status_code, error.reason)}
    return error
