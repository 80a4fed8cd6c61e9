# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The user's policy on credential plugins, which kubectl reads from its file of preferences."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping

from ..._errors import InputError
from ..._formats.text import read_text
from .kubeconfig import Place, Section


def check_plugin(command: str, environ: Mapping[str, str], place: Place) -> None:
    """A policy that cannot be read allows nothing."""
    named = environ.get("KUBERC")
    path = place.path(named or "~/.kube/kuberc")
    if named == "off" or environ.get("KUBECTL_KUBERC", "").lower() == "false" or not (named or os.path.lexists(path)):
        return
    from ..._formats.documents import load_all

    for document in filter(None, load_all(read_text(path), path)):
        if not isinstance(document, dict):
            raise InputError(f"{path} is no kuberc: it must be a mapping.")
        if not _allows(Section(path, place, document), command, environ):
            raise InputError(f"The credential plugin {command} was not run, because {path} does not allow it.")


def _allows(preferences: Section, command: str, environ: Mapping[str, str]) -> bool:
    policy = preferences.text("credentialPluginPolicy") or "AllowAll"
    names = [one.text("command") or one.text("name") for one in preferences.sections("credentialPluginAllowlist")]
    if policy not in ("AllowAll", "DenyAll", "Allowlist") or (policy == "Allowlist") != bool(names) or not all(names):
        raise InputError(
            f"{preferences.source}: credentialPluginPolicy must be AllowAll, DenyAll, or Allowlist with a "
            "credentialPluginAllowlist, of which each item has a command."
        )

    def found(name: str) -> str:
        return os.path.normpath(shutil.which(name, path=environ.get("PATH")) or name)

    return policy == "AllowAll" or found(command) in map(found, filter(None, names))
