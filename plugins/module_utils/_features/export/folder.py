# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""An export as files, in a folder that may hold other files too. Their names and first line are a stored format."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ..._errors import InputError, KubeError
from ..._formats.documents import load_all
from ..._formats.text import decode, read_bytes
from ..._formats.yaml_writer import write_yaml
from ..._objects.fields import Object, dig
from ..._objects.resource import ObjectKey
from ..._objects.secret_data import is_secret

_MARK = "# Written by kubeapi.ops.k8s_export, which replaces or removes this file."
_SUFFIX = ".yaml"
# Capitals too, since some file systems do not tell them apart.
_UNSAFE = re.compile(rb"[^a-z0-9.-]")
_LONGEST_STEM = 200
_PRIVATE = 0o600


@dataclass(frozen=True)
class Edit:
    key: ObjectKey
    path: str
    # What the file holds, if that can be read, and what it is to hold. With no `after` it is removed.
    before: Object | None
    after: Object | None
    content: bytes = b""


def file_name(key: ObjectKey) -> str:
    """Any text may be the name of a Role, so no character that means something in a path gets through."""

    def escaped(text: str) -> str:
        return _UNSAFE.sub(lambda found: b"%%%02X" % found[0][0], text.encode()).decode()

    stem = f"{escaped(f'{key.kind.lower()}.{key.group}'.strip('.'))}_{escaped(key.name)}"
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[:_LONGEST_STEM]}_{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem + _SUFFIX


class Folder:
    def __init__(self, path: str, namespace: str) -> None:
        self.path, self._namespace = path, namespace

    def path_of(self, key: ObjectKey) -> str:
        return os.path.join(self.path, file_name(key))

    def writes(self, manifests: Mapping[ObjectKey, Object]) -> list[Edit]:
        """It fails if one would land on a file that is not this export's."""
        with self._errors("read"):
            return [edit for key, manifest in manifests.items() if (edit := self._write_for(key, manifest))]

    def others(self, manifests: Mapping[ObjectKey, Object]) -> list[Edit]:
        """The removal of each file that an export wrote for another object. A copy under another name is not one."""
        names: set[str] = set()
        with self._errors("read"):
            with suppress(FileNotFoundError):
                names = {name for name in os.listdir(self.path) if name.endswith(_SUFFIX)}
            found = []
            for name in sorted(names - set(map(file_name, manifests))):
                path = os.path.join(self.path, name)
                with suppress(PermissionError):
                    held = _parsed(path, read_bytes(path)) if _is_marked(path) else None
                    if held and file_name(_key_of(held)) == name:
                        self._check_namespace(held)
                        found.append(Edit(_key_of(held), path, held, None))
            return found

    def carry_out(self, edit: Edit) -> None:
        """A file appears whole or not at all, and that of a Secret is never open to others."""
        with self._errors("write to"):
            if edit.after is None:
                os.remove(edit.path)
                return
            os.makedirs(self.path, exist_ok=True)
            is_private = is_secret(edit.after)
            draft = os.path.join(self.path, f".kubeapi-{os.urandom(8).hex()}")
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _PRIVATE if is_private else 0o666)
            try:
                with open(descriptor, "wb") as file:
                    with suppress(FileNotFoundError):
                        os.fchmod(descriptor, _PRIVATE if is_private else _mode(edit.path))
                    file.write(edit.content)
                os.replace(draft, edit.path)
            finally:
                with suppress(FileNotFoundError):
                    os.remove(draft)

    def _write_for(self, key: ObjectKey, manifest: Object) -> Edit | None:
        path, content = self.path_of(key), f"{_MARK}\n{write_yaml(manifest)}".encode()
        if not os.path.lexists(path):
            return Edit(key, path, None, manifest, content)
        if not _is_marked(path):
            raise InputError(f"dest: {path} is not a file that k8s_export wrote: move it away, or choose another dest.")
        old = read_bytes(path)
        if old == content and (not is_secret(manifest) or _mode(path) == _PRIVATE):
            return None
        held = _parsed(path, old)
        if held:
            self._check_namespace(held)
        return Edit(key, path, held, manifest, content)

    def _check_namespace(self, held: Object) -> None:
        if (other := _key_of(held).namespace) not in (None, self._namespace):
            raise InputError(f"dest: {self.path} holds an export of the namespace {other}: give each its own folder.")

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise KubeError(f"Cannot {verb} dest, the folder {self.path}: {error.strerror}.") from None


def _mode(path: str) -> int:
    return stat.S_IMODE(os.lstat(path).st_mode)


def _is_marked(path: str) -> bool:
    """A link is never ours, so none is followed out of the folder."""
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return False
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.readline(2 * len(_MARK)).strip() == _MARK


def _parsed(path: str, data: bytes) -> Object | None:
    """None after an edit or a merge that left no single object."""
    with suppress(InputError):
        documents = load_all(decode(data, path), path)
        if len(documents) == 1 and isinstance(dig(documents, 0, "metadata"), dict):
            return dict(documents[0])
    return None


def _key_of(held: Object) -> ObjectKey:
    group, metadata = str(held.get("apiVersion")).rpartition("/")[0], held["metadata"]
    namespace = metadata.get("namespace")
    return ObjectKey(group, str(held.get("kind")), str(namespace) if namespace else None, str(metadata.get("name")))
