# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The annotations by which kubectl and Helm know their objects."""

from __future__ import annotations

from .fields import Object, dig

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# They begin so, and name the owner where an operator may not set a reference to it.
OPERATOR_ANNOTATIONS = "operator-sdk/primary-resource"
RESOURCE_POLICY = "helm.sh/resource-policy"
# Helm adopts an object only into the release that these name.
RELEASE_NAME = "meta.helm.sh/release-name"
RELEASE_NAMESPACE = "meta.helm.sh/release-namespace"


def hook_events(obj: Object | None) -> list[str]:
    """Empty for an object that is no hook of Helm's."""
    events = dig(obj, "metadata", "annotations", "helm.sh/hook")
    return [event.strip().lower() for event in events.split(",")] if isinstance(events, str) else []


def is_kept(obj: Object | None) -> bool:
    """Whether Helm leaves it when it goes from a release."""
    return str(dig(obj, "metadata", "annotations", RESOURCE_POLICY)).strip().lower() == "keep"
