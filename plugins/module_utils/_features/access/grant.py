# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Brings a service account's entries in a kubeconfig file up to date."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._objects.fields import Object
from .entries import Access, held_access
from .file import PRIVATE, KubeconfigFile, Stored
from .tokens import Account
from .yaml_editor import edited


@dataclass(frozen=True)
class Update:
    before: Stored
    config: Object
    access: Access

    @property
    def is_needed(self) -> bool:
        return self.config != self.before.config or self.before.mode != PRIVATE


def with_token(account: Account, wanted: Access, file: KubeconfigFile, *, dry_run: bool) -> Access:
    held = held_access(file.read().config, wanted.name)
    keeps = held.duration == wanted.duration and account.can_keep(held.token)
    return replace(wanted, token=held.token if keeps else account.issue(wanted.duration, dry_run=dry_run))


def store(access: Access, file: KubeconfigFile, *, make_current: bool | None, dry_run: bool) -> Update:
    def planned() -> tuple[Update, str]:
        before = file.read()
        update = Update(before, access.written_into(before.config, make_current=make_current), access)
        return update, before.text if update.config == before.config else edited(before.text, file.path, update.config)

    update = planned()[0]
    if dry_run or not update.is_needed:
        return update
    with file.locked():
        update, text = planned()  # Another host's task may have written its own entries since.
        if update.is_needed:
            file.write(text)
    return update
