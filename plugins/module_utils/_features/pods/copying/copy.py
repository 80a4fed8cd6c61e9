# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Copies what differs, to a container or from one."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import dropwhile
from typing import Callable, TypeVar

from ...._client.api.container import Container
from ...._errors import InputError, NotThere
from . import upload
from .local import Local, local_errors
from .remote import Remote, pod_path
from .trees import ROOT, CopyPlan, Entry, Tree, plan, shown

_VAULT = b"$ANSIBLE_VAULT;"
_End = TypeVar("_End", Local, Remote)


@dataclass
class Copy:
    """One copy. `paths` lists what it changed, or in a dry run would change, also after a failure."""

    container: Container
    remote_path: str
    # For every file, in place of its own.
    mode: int | None = None
    dry_run: bool = False
    paths: list[str] = field(default_factory=list)

    def to_pod(self, local_path: str, decrypted: Mapping[str, bytes] | None) -> None:
        """`decrypted` holds the plain text of vaulted files by key. With None, they go as they are."""
        source = Local(local_path.rstrip("/") or "/.", decrypted or {})
        wanted = self._wanted(source, source.top(), "local_path")
        if decrypted is not None:
            _refuse_vaulted(source, wanted)
        remote, present = _destination(self._remote("to"), self.remote_path, local_path, wanted)
        self._upload(source, wanted, remote, present)

    def content_to_pod(self, content: bytes) -> None:
        remote = self._remote("to")
        if self.remote_path.endswith("/"):
            raise InputError("With content, remote_path must name a file, and so not end with a slash.")
        present = remote.look([ROOT])
        old = remote.top() if ROOT in present and present[ROOT].kind == "link" else present.get(ROOT)
        kept = old.mode if old and old.kind == "file" else 0o644
        wanted = {ROOT: Entry("file", kept if self.mode is None else self.mode, len(content))}
        self._upload(Local("content", {ROOT: content}), wanted, remote, present)

    def from_pod(self, local_path: str) -> None:
        source = self._remote("from")
        top = source.top()
        if top and top.kind == "directory":
            source = replace(source, root=f"{source.root}/.")
        wanted = self._wanted(source, top, f"remote_path in {self.container}")
        for key, entry in list(wanted.items()):
            if entry.kind == "link" and not _stays_inside(key, entry.target):
                self._skip(source.root + key, "a link that leads out of the directory")
                del wanted[key]
            elif self.mode is None:  # A container must not plant a setuid program here.
                wanted[key] = replace(entry, mode=entry.mode & 0o1777)
        local, present = _destination(Local(local_path.rstrip("/") or "/."), local_path, self.remote_path, wanted)
        steps = plan(source, wanted, local, present)
        self._do(steps, local.root, partial(local.carry_out, steps, partial(source.fetch, list(steps.files))))

    def _remote(self, direction: str) -> Remote:
        doing = f"copy {direction} {self.remote_path!r} in {self.container}"
        return Remote(self.container, pod_path(self.remote_path), doing)

    def _wanted(self, source: Local | Remote, top: Entry | None, option: str) -> Tree:
        if top is None or top.kind == "special file":
            # Check mode skips the command that would have written it in the container.
            error = NotThere if top is None and isinstance(source, Remote) else InputError
            raise error(f"{option}: there is no file or directory {shown(source.root)!r}.")
        wanted = {}
        for key, entry in {ROOT: top, **(source.below() if top.kind == "directory" else {})}.items():
            if entry.kind == "special file":
                self._skip(source.root + key, "a socket, pipe or device")
            else:
                wanted[key] = (
                    replace(entry, mode=self.mode) if entry.kind == "file" and self.mode is not None else entry
                )
        return wanted

    def _upload(self, source: Local, wanted: Tree, remote: Remote, present: Tree) -> None:
        steps = plan(source, wanted, remote, present)
        self._do(steps, remote.root, partial(upload.carry_out, source, remote, steps, present))

    def _do(self, steps: CopyPlan, root: str, carry_out: Callable[[Callable[[], None]], None]) -> None:
        def changing() -> None:
            self.paths = self.paths or [shown(root + key) for key in steps.keys]

        if steps.keys:
            if not self.dry_run:
                carry_out(changing)
            changing()

    def _skip(self, path: str, what: str) -> None:
        self.container.client.warn(f"{shown(path)!r} is {what}, and was not copied.")


def _destination(end: _End, given: str, source: str, wanted: Tree) -> tuple[_End, Tree]:
    """Where the source's root goes, and what is there now. The first copy must not alter the answer."""
    name = posixpath.basename(source)
    top = end.top()
    if wanted[ROOT].kind == "file":
        goes_inside = given.endswith("/") or (top is not None and top.kind == "directory")
    else:
        goes_inside = given.endswith("/") and name not in ("", ".", "..")
    if goes_inside:
        end = replace(end, root=f"{end.root}/{name}")
        top = end.top() if wanted[ROOT].kind == "directory" else None
    if top and top.kind == "directory":
        end = replace(end, root=f"{end.root}/.")  # The root alone may be a link to a directory.
    return end, end.look(wanted)


def _stays_inside(key: str, target: str) -> bool:
    """A `..` after a name could follow another link, so only leading ones can be counted."""
    parts = target.split("/")
    rest = list(dropwhile(lambda part: part in (".", ".."), parts))
    return parts[0] != "" and ".." not in rest and parts.count("..") < key.count("/")


def _refuse_vaulted(source: Local, wanted: Tree) -> None:
    for key, entry in wanted.items():
        if entry.kind == "file" and key not in source.held:
            path = source.root + key
            with local_errors("read", path), open(path, "rb") as file:
                if file.read(len(_VAULT)) == _VAULT:
                    raise InputError(
                        f"{shown(path)!r} is vaulted, and only the controller can decrypt it: "
                        "delegate the task to localhost, or set decrypt to false to copy it as it is."
                    )
