# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Changes how a shell plugin makes a task's folder. A connection has no say in that."""

from __future__ import annotations

from ansible.plugins.shell import ShellBase

_DEFAULT_REMOTE_TMP = "~/.ansible/tmp"


def fall_back_on_tmp(shell: ShellBase) -> None:
    """A container's user often has no home, or one that is read-only."""
    usual = shell.mkdtemp

    def mkdtemp(basefile: str | None = None, system: bool = False, mode: int = 0o700, tmpdir: str | None = None) -> str:
        if system or shell.get_option("remote_tmp") != _DEFAULT_REMOTE_TMP:
            return str(usual(basefile, system, mode, tmpdir))
        # Not `tmpdir`, which is below the home of remote_user: commands run as the container's user.
        at_home, in_tmp = (usual(basefile, False, mode, folder) for folder in (_DEFAULT_REMOTE_TMP, "/tmp"))
        return f"{at_home} 2>/dev/null || {in_tmp}"

    shell.mkdtemp = mkdtemp
