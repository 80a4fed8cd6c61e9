# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps the values of the Secrets that pods use out of what is quoted from those pods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from .._client.net.api_errors import Forbidden, NotFound
from .._client.net.client import Client
from .._errors import InputError, KubeError
from .._objects.fields import Object, dig
from .._objects.kinds import SECRETS
from .._objects.known_values import MASK, is_common
from .._objects.masking import secret_values
from .._objects.printed_values import PrintedValues
from .._objects.readiness.conditions import explain
from .._objects.readiness.pods import container_names, status_of
from .._objects.references import referenced_names
from .._objects.selectors import narrowed
from .._system.parallel import parallel_map


class PodSecrets:
    """They are read once there is something to mask.

    They do not join the task's own, which are masked in our words too: a value such as 1 would garble every count.
    """

    def __init__(
        self, client: Client, pods: Sequence[Object], unread: Callable[[KubeError], None] = lambda error: None
    ) -> None:
        """`unread` is told of what the server refuses to give of these pods."""
        self._client, self._pods, self.unread = client, pods, unread
        self._values: set[str] = set()

    def read(self, earlier: PodSecrets | None) -> PodSecrets:
        """Now, and with the values that an earlier look has found."""
        self._values = earlier._values if earlier else self._values
        self.mask(MASK)
        return self

    def mask(self, text: str) -> str | None:
        """None if a Secret is missing that the caller may be allowed to read."""
        if not text:
            return text
        return self._known.mask(text) if self._known else None

    def note_quotes(self, objects: Iterable[Object]) -> None:
        """Have the task mask these objects' messages wherever it quotes them, also where a quote is cut short."""
        for holder, key in (place for obj in objects for place in _messages(_said_in(obj))):
            masked = {**holder, key: self.mask(holder[key]) or MASK}
            for text, shown in zip(_quotes(holder, key), _quotes(masked, key)):
                if not is_common(text):
                    self._client.secrets.note_quote(text, shown)

    @cached_property
    def _known(self) -> PrintedValues | None:
        names = {
            (pod["metadata"]["namespace"], name)
            for pod in self._pods
            for name in referenced_names(pod["spec"], "secret")
        }
        try:
            found = parallel_map(lambda key: self._read(*key), sorted(names))
        except KubeError as error:
            self._client.warn(f"What the pods printed is left out, since it may hold a Secret. {error.message}")
            return None
        self._values.update(value for secrets in found for secret in secrets for value in secret_values(secret))
        return PrintedValues([*self._values, *self._client.secrets.values()])

    def _read(self, namespace: str, name: str) -> list[Object]:
        """Either of the rights to get and to list gives the values. Any text may pass for a name in a volume."""
        doing = f"read {SECRETS.describe(namespace, name)}"
        try:
            with suppress(Forbidden):
                return [self._client.get(SECRETS.path(namespace, name), doing=doing).value]
            listed = self._client.get(SECRETS.path(namespace, None), doing=doing, query=narrowed({}, name))
            return list(listed.value.get("items") or ())
        except Forbidden as error:
            self.unread(error)
        except (NotFound, InputError):
            pass
        return []


def messages_of(objects: Iterable[Object]) -> set[str]:
    return {holder[key] for obj in objects for holder, key in _messages(_said_in(obj))}


def _quotes(holder: Object, key: str) -> tuple[str, ...]:
    """A message as it stands, and as our sentences have it: cut short, with or without its reason."""
    return holder[key], explain({"message": holder[key]}), explain(holder)


def _said_in(obj: Object) -> Any:
    """The part that may repeat a program's output. An event does so for a probe or a hook."""
    if obj["apiVersion"] != "v1":
        return obj.get("status")
    if obj["kind"] == "Pod":
        return [status_of(obj, name) for name in container_names(obj)]
    return {"reason": dig(obj, "reason"), "message": dig(obj, "message")}


def _messages(value: Any) -> Iterator[tuple[Object, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _messages(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if item and isinstance(item, str) and any(word in key.lower() for word in ("message", "error")):
                yield value, key
            yield from _messages(item)
