# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The playbook's folder and vault secrets, which only Ansible's own loader knows."""

from __future__ import annotations

import multiprocessing

from ansible.parsing.dataloader import DataLoader


def worker_loader() -> DataLoader:
    """For a connection plugin, which is given none."""
    return getattr(multiprocessing.current_process(), "_loader", None) or DataLoader()


def decrypt(loader: DataLoader, data: bytes) -> bytes:
    """The public way would write the plain text to a file."""
    return bytes(loader._vault.decrypt(data))
