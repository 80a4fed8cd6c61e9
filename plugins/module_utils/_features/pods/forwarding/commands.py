# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a task can ask of the run's listeners."""

from __future__ import annotations

from dataclasses import dataclass

from ...._client.settings.connection import RestConfig
from ..choose import Choice
from .listener import Listener, listen
from .route import Route


@dataclass(frozen=True)
class Forward:
    """What a task learns of a listener."""

    local_port: int | None
    route: Route
    is_changed: bool
    trouble: str | None = None


@dataclass(frozen=True)
class Match:
    """Some listeners. What is None may be anything."""

    server: str | None = None
    choice: Choice | None = None
    port: str | None = None
    local_port: int | None = None
    namespace: str | None = None

    def fits(self, listener: Listener) -> bool:
        route = listener.route
        actual = Match(listener.server, route.choice, route.port, listener.port, route.choice.namespace)
        return all(value in (None, getattr(actual, name)) for name, value in vars(self).items())


@dataclass(frozen=True)
class StartCommand:
    connection: RestConfig
    route: Route
    local_port: int | None
    lifetime: float | None
    dry_run: bool

    def carry_out(self, listeners: list[Listener]) -> list[Forward]:
        match = Match(self.connection.server, self.route.choice, self.route.port, self.local_port)
        for listener in filter(match.fits, listeners):
            told = _told(listener, is_changed=False)
            if not self.dry_run:
                listener.renew(self.connection, self.route, self.lifetime)
            return [told]
        if self.dry_run:
            listen(self.local_port).close()
            return [Forward(self.local_port, self.route, is_changed=True)]
        listeners.append(Listener(self.local_port, self.connection, self.route, self.lifetime))
        return [_told(listeners[-1], is_changed=True)]


@dataclass(frozen=True)
class StopCommand:
    match: Match
    dry_run: bool

    def carry_out(self, listeners: list[Listener]) -> list[Forward]:
        found = list(filter(self.match.fits, listeners))
        for listener in () if self.dry_run else found:
            listener.stop()
        return [_told(listener, is_changed=True) for listener in found]


def _told(listener: Listener, *, is_changed: bool) -> Forward:
    return Forward(listener.port, listener.route, is_changed, listener.trouble)
