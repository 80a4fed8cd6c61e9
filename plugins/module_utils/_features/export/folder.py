# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""An export as files, in a folder that may hold other files too. Their names and first line are a stored format."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..._errors import InputError, os_errors
from ..._formats.documents import load_all
from ..._formats.text import decode, read_bytes
from ..._formats.yaml_writer import write_yaml
from ..._objects.fields import Object, dig
from ..._objects.groups import api_group
from ..._objects.resource import ObjectKey
from ..._objects.secret_data import is_secret
from ..._system.files import PRIVATE, FileEdit, FileWriter, clear_drafts, locked, make_folder, refuse_links

# Hidden, so that no restore reads it.
REMOVED = ".removed"

_MARK = "# Written by kubeapi.ops.k8s_export, which replaces or removes this file."
_SUFFIX = ".yaml"
# Capitals too, since some file systems do not tell them apart.
_UNSAFE = re.compile(rb"[^a-z0-9.-]")
_LONGEST_STEM = 200
# What release 1.1.0 left when it was interrupted.
_OLD_DRAFT = re.compile(r"\.kubeapi-[0-9a-f]{16}")
# A rule of the user's that keeps Secrets out of git, or encrypts them there, may not reach into another folder.
_GITIGNORE, _IGNORED = f"{REMOVED}/.gitignore", b"secret_*.yaml\n"


@dataclass(frozen=True)
class ExportEdit(FileEdit[Object]):
    """It has no `before` if the file cannot be read. With no `after` the file moves to REMOVED."""

    key: ObjectKey
    content: bytes = b""


def file_name(key: ObjectKey) -> str:
    """Any text may be the name of a Role, so no character that means something in a path gets through."""

    def escaped(text: str) -> str:
        return _UNSAFE.sub(lambda found: b"%%%02X" % found[0][0], text.encode()).decode()

    stem = f"{escaped(f'{key.kind.lower()}.{key.group}'.strip('.'))}_{escaped(key.name)}"
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[:_LONGEST_STEM]}_{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem + _SUFFIX


class ExportFolder:
    def __init__(self, path: str, namespace: str) -> None:
        self.path, self._namespace = path, namespace

    def path_of(self, key: ObjectKey) -> str:
        return os.path.join(self.path, file_name(key))

    @contextmanager
    def locked(self, *, create: bool) -> Iterator[None]:
        """Exports into one folder take turns, from their first look at it to their last write."""
        with os_errors(f"write to dest, the folder {self.path}"):
            if create:
                make_folder(Path(self.path))
            with locked(Path(self.path)):
                yield

    def writes(self, manifests: Mapping[ObjectKey, Object]) -> list[ExportEdit]:
        """It fails if one would land on a file that is not this export's."""
        with os_errors(f"read dest, the folder {self.path}"):
            return [edit for key, manifest in manifests.items() if (edit := self._write_for(key, manifest))]

    def others(self, manifests: Mapping[ObjectKey, Object]) -> list[ExportEdit]:
        """The removal of each file that an export wrote for another object. A copy under another name is not one."""
        with os_errors(f"read dest, the folder {self.path}"):
            found = []
            for name in sorted(
                {name for name in self._names() if name.endswith(_SUFFIX)} - set(map(file_name, manifests))
            ):
                path = os.path.join(self.path, name)
                with suppress(PermissionError):
                    held = _parsed(path, read_bytes(path)) if _is_marked(path) else None
                    if held and file_name(_key_of(held)) == name:
                        self._check_namespace(held)
                        found.append(ExportEdit(path, held, None, _key_of(held)))
            return found

    def count(self, manifests: Mapping[ObjectKey, Object]) -> int:
        """How many of these objects have a file already."""
        return len(set(self._names()).intersection(map(file_name, manifests)))

    def check_removals(self) -> None:
        refuse_links(Path(self.path), _GITIGNORE)
        path = os.path.join(self.path, REMOVED)
        if os.path.exists(path) and not os.path.isdir(path):
            raise InputError(f"dest: {path} is no folder, so stale files cannot move there: move it away.")

    def carry_out(self, edits: Sequence[ExportEdit]) -> Iterator[ExportEdit]:
        """Yields each edit once it is made."""
        with FileWriter(self.path) as writer:
            self._clear_drafts(writer)
            for edit in edits:
                name = os.path.basename(edit.path)
                if edit.after is None:
                    self._set_aside(writer, name, is_private=is_secret(edit.before or {}))
                else:
                    writer.write(name, edit.content, private=is_secret(edit.after))
                yield edit

    def _set_aside(self, writer: FileWriter, name: str, *, is_private: bool) -> None:
        """The latest file of a name is at the top of REMOVED, and earlier ones are in its folders 1, 2 and so on."""
        root, latest = Path(self.path), f"{REMOVED}/{name}"
        if is_private:
            os.chmod(root / name, PRIVATE)  # A checkout opens it to all, and no later export looks at it.
            if not os.path.lexists(root / _GITIGNORE):
                writer.write(_GITIGNORE, _IGNORED)
        if os.path.lexists(root / latest) and not _is_copy(root / latest, root / name):
            places = (f"{REMOVED}/{number}/{name}" for number in count(1))
            writer.move(latest, next(place for place in places if not os.path.lexists(root / place)))
        writer.move(name, latest)

    def _clear_drafts(self, writer: FileWriter) -> None:
        clear_drafts(self.path)
        for name in filter(_OLD_DRAFT.fullmatch, self._names()):
            path = os.path.join(self.path, name)
            with suppress(PermissionError):
                if _is_marked(path) or (os.path.isfile(path) and not os.lstat(path).st_size):
                    writer.remove(name)

    def _names(self) -> list[str]:
        with suppress(FileNotFoundError):
            return os.listdir(self.path)
        return []

    def _write_for(self, key: ObjectKey, manifest: Object) -> ExportEdit | None:
        path, content = self.path_of(key), f"{_MARK}\n{write_yaml(manifest)}".encode()
        if not os.path.lexists(path):
            return ExportEdit(path, None, manifest, key, content)
        if not _is_marked(path):
            raise InputError(f"dest: {path} is not a file that k8s_export wrote: move it away, or choose another dest.")
        old = read_bytes(path)
        is_same = old.replace(b"\r\n", b"\n") == content  # Git may have changed the line ends.
        if is_same and (not is_secret(manifest) or _mode(path) == PRIVATE):
            return None
        held = _parsed(path, old)
        if held:
            self._check_namespace(held)
        return ExportEdit(path, held, manifest, key, content)

    def _check_namespace(self, held: Object) -> None:
        if (other := _key_of(held).namespace) not in (None, self._namespace):
            raise InputError(f"dest: {self.path} holds an export of the namespace {other}: give each its own folder.")


def _mode(path: str) -> int:
    return stat.S_IMODE(os.lstat(path).st_mode)


def _is_marked(path: str) -> bool:
    """A link is never ours, so none is followed out of the folder."""
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return False
    with open(path, "rb") as file:
        start = file.read(4 * len(_MARK))
    # A restore reads what PowerShell saved as UTF-16, so such a file must be kept up to date too.
    return any(
        start.decode(encoding, "replace").partition("\n")[0].strip() == _MARK for encoding in ("utf-8-sig", "utf-16")
    )


def _is_copy(path: Path, original: Path) -> bool:
    return stat.S_ISREG(path.lstat().st_mode) and path.read_bytes() == original.read_bytes()


def _parsed(path: str, data: bytes) -> Object | None:
    """None after an edit or a merge that left no single object."""
    with suppress(InputError):
        documents = load_all(decode(data, path), path)
        if len(documents) == 1 and isinstance(dig(documents, 0, "metadata"), dict):
            return dict(documents[0])
    return None


def _key_of(held: Object) -> ObjectKey:
    group, metadata = api_group(str(held.get("apiVersion"))), held["metadata"]
    namespace = metadata.get("namespace")
    return ObjectKey(group, str(held.get("kind")), str(namespace) if namespace else None, str(metadata.get("name")))
