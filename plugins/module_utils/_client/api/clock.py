# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The API server's clock, which is the one that all its clients can agree on."""

from __future__ import annotations

import time
from email.utils import mktime_tz, parsedate_tz

from ..net.client import Client


class ServerClock:
    """Never ahead of the server, and behind it by at most a second and the time that one reply takes."""

    def __init__(self, client: Client) -> None:
        date = parsedate_tz(client.get("/version", doing="read the server's clock").date)
        if date is None:
            client.warn("The server's replies carry no Date header, so this machine's clock stands in for its own.")
        self._offset = (mktime_tz(date) if date else time.time()) - time.monotonic()

    def now(self) -> float:
        return time.monotonic() + self._offset
