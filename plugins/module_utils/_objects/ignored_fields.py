# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Rewrites a manifest so that applying it neither resets nor drops the fields that are left to others."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Callable

from .field_path import FieldPath, Key, Step, field_path
from .fields import Object, dig
from .managed_fields import Owner, Owners
from .pairing import ABSENT, Pair, is_atomic, pairs, rebuilt

_CA_BUNDLES = {
    "APIService": field_path("spec.caBundle"),
    "CustomResourceDefinition": field_path("spec.conversion.webhook.clientConfig.caBundle"),
    "MutatingWebhookConfiguration": field_path("webhooks[*].clientConfig.caBundle"),
    "ValidatingWebhookConfiguration": field_path("webhooks[*].clientConfig.caBundle"),
}
_ASKS_FOR_INJECTION = ("cert-manager.io/inject-", "service.beta.openshift.io/inject-cabundle")


def with_ignored(manifest: Object, live: Object, owners: Owners, ours: Collection[Owner], path: FieldPath) -> Object:
    """What we own there is repeated as it is now, since leaving it out would remove it. The rest is left out."""

    def kept(pair: Pair, in_atomic: bool) -> Any:
        is_ours = any(owner in ours for owner in pair.owners)
        if pair.live is ABSENT or pair.live is None:
            # The server stores no zero. Repeating ours spares a write that would only give it up.
            return pair.asked if is_ours and not pair.asked else ABSENT
        return pair.live if in_atomic else _our_part(pair, ours)

    return _Rewriter(kept).along(path, manifest, live, owners)


def without_injected(manifest: Object, live: Object, owners: Owners, ours: Collection[Owner]) -> Object:
    """Less what only holds the place of a value that a controller has put in since."""
    if manifest["kind"] == "ClusterRole" and manifest.get("aggregationRule"):
        return with_ignored(manifest, live, owners, ours, field_path("rules"))
    return _with_bundles(
        manifest, live, owners, lambda pair: ABSENT if _holds_a_place(manifest, pair, ours) else pair.asked
    )


def with_injected(
    manifest: Object, live: Object, owners: Owners, ours: Collection[Owner], injectors: Collection[str]
) -> Object:
    """With the controller's values in those places, for a tool that would remove what the manifest no longer has."""
    if manifest["kind"] == "ClusterRole" and manifest.get("aggregationRule") and "rules" in manifest:
        return {**manifest, "rules": live.get("rules")}

    def kept(pair: Pair) -> Any:
        # Once the tool has repeated a controller's value, it shares the field, and its manifest holds a certificate.
        is_theirs = any(owner.manager in injectors for owner in pair.owners) or _holds_a_place(manifest, pair, ours)
        return pair.live if is_theirs and ABSENT not in (pair.asked, pair.live) else pair.asked

    return _with_bundles(manifest, live, owners, kept)


def _with_bundles(manifest: Object, live: Object, owners: Owners, bundle: Callable[[Pair], Any]) -> Object:
    if manifest["kind"] not in _CA_BUNDLES:
        return manifest
    return _Rewriter(lambda pair, in_atomic: bundle(pair)).along(_CA_BUNDLES[manifest["kind"]], manifest, live, owners)


def _holds_a_place(manifest: Object, pair: Pair, ours: Collection[Owner]) -> bool:
    is_injected = any(key.startswith(_ASKS_FOR_INJECTION) for key in dig(manifest, "metadata", "annotations") or ())
    is_theirs = pair.live not in (ABSENT, pair.asked) and not any(owner in ours for owner in pair.owners)
    return is_theirs and (is_injected or not _is_certificate(pair.asked))


def has_injected_bundle(manifest: Object) -> bool:
    """Whether a controller may have given an object of this kind its caBundle."""
    return manifest["kind"] in _CA_BUNDLES


@dataclass(frozen=True)
class _Rewriter:
    # Gives the value to apply at the end of a path. It is told whether that lies inside an atomic value.
    decide: Callable[[Pair, bool], Any]

    def along(self, path: FieldPath, manifest: Object, live: Object, owners: Owners) -> Object:
        rewritten: Object = self._value(path.steps, Pair("", live, manifest, owners), False)
        return rewritten

    def _value(self, steps: Sequence[Step], pair: Pair, in_atomic: bool) -> Any:
        if not steps:
            return self.decide(pair, in_atomic)
        shape = type(pair.live if pair.asked in (ABSENT, None) else pair.asked)
        if shape not in (dict, list):
            return pair.asked
        live, asked = (value if isinstance(value, shape) else shape() for value in (pair.live, pair.asked))
        parts = pairs(live, asked, pair.owners) or list(_unkeyed(live, asked))
        chosen, in_atomic = _chosen(steps[0], parts, asked), in_atomic or is_atomic(pair.live, pair.owners)

        def value(part: Pair) -> Any:
            # An item that comes or goes takes its fields along.
            comes_or_goes = part.is_item and len(steps) > 1 and ABSENT in (part.live, part.asked)
            return self._value(steps[1:], part, in_atomic) if part.key in chosen and not comes_or_goes else part.asked

        return rebuilt(asked, ((part.key, value(part)) for part in parts)) or (ABSENT if asked else pair.asked)


def _chosen(step: Step, parts: list[Pair], like: Any) -> set[str]:
    if isinstance(step, Key):
        return {f"f:{step.name}"}
    values = [(part.key, part.live if part.asked is ABSENT else part.asked) for part in parts]
    found = {id(value) for value in step(rebuilt(like, values))}
    return {key for key, value in values if id(value) in found}


def _unkeyed(live: Any, asked: Any) -> Iterator[Pair]:
    """The parts of an atomic value. Its items are paired by their names, or else by their places."""
    by_name = pairs(live, asked, {})
    by_place = enumerate(zip_longest(live, asked, fillvalue=ABSENT))
    yield from by_name or (Pair(f"i:{index}", *values, {}) for index, values in by_place)


def _our_part(pair: Pair, ours: Collection[Owner]) -> Any:
    owned = [fields for owner, fields in pair.owners.items() if owner in ours]
    inside = pairs(pair.live, ABSENT, pair.owners)
    if not owned or inside is None:
        return pair.live if owned else ABSENT
    return rebuilt(pair.live, ((part.key, _our_part(part, ours)) for part in inside))


def _is_certificate(bundle: Any) -> bool:
    with suppress(ValueError):
        return isinstance(bundle, str) and b"-----BEGIN" in base64.b64decode(bundle)
    return False
