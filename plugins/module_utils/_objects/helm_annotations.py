# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The annotations by which Helm knows its objects."""

from __future__ import annotations

HOOK = "helm.sh/hook"
RESOURCE_POLICY = "helm.sh/resource-policy"
# Helm adopts an object only into the release that these name.
RELEASE_NAME = "meta.helm.sh/release-name"
RELEASE_NAMESPACE = "meta.helm.sh/release-namespace"
