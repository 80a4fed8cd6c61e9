# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells Kubernetes' own API groups and kinds from those that can be installed."""

from __future__ import annotations

from collections.abc import Iterable

# Listed, because projects have groups under k8s.io too, such as autoscaling.k8s.io and metrics.k8s.io.
_DOTTED_GROUPS = tuple(
    f"{name}.k8s.io"
    for name in (
        "admissionregistration",
        "apiextensions",
        "apiregistration",
        "auditregistration",
        "authentication",
        "authorization",
        "certificates",
        "coordination",
        "discovery",
        "events",
        "flowcontrol.apiserver",
        "internal.apiserver",
        "networking",
        "node",
        "rbac.authorization",
        "resource",
        "scheduling",
        "settings",
        "storage",
        "storagemigration",
    )
)
# Shorter names are two slips away from real custom kinds: CronTab from CronJob, Release from Lease.
_LONG_NAME = 10


def api_group(api_version: str) -> str:
    """That of the core kinds is empty."""
    return api_version.rpartition("/")[0]


def is_built_in_group(group: str) -> bool:
    """A CRD's group must hold a dot."""
    return "." not in group or group in _DOTTED_GROUPS


def can_be_installed(group: str) -> bool:
    """Whether a CRD or an APIService could bring kinds in it."""
    return "." in group and not any(_within(1, group, own) for own in _DOTTED_GROUPS)


def is_misspelling(word: str, names: Iterable[str]) -> bool:
    return any(_within(2 if len(name) >= _LONG_NAME else 1, word, name) for name in names)


def _within(slips: int, one: str, other: str) -> bool:
    """A slip is a letter that is added, dropped, replaced or swapped with the next."""
    if one == other or not slips or abs(len(one) - len(other)) > slips:
        return one == other
    start = next((index for index, (a, b) in enumerate(zip(one, other)) if a != b), min(len(one), len(other)))
    one, other = one[start:], other[start:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[:2][::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(slips - 1, *rest) for rest in rests)
