# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the files, folders and literals that a ConfigMap or Secret is made from."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any, TypedDict

from ..._client.settings.tls import Certificate, check_certificate
from ..._errors import InputError, os_errors
from ..._formats.text import decode
from ..._task.files import Files
from .contents import gathered, read_env, registry_login

# Where a value comes from, its key and its bytes.
KeyValue = tuple[str, str, bytes]
KeyValues = Iterator[KeyValue]
# Each with the path of its file.
FromFiles = Iterator[tuple[str, KeyValue]]
_OTHER_SOURCES = ("files", "env_files", "tls_cert", "registry_server")


class ConfigValues(TypedDict):
    # In base64, by key.
    values: dict[str, str]
    # The keys that come from vaulted files.
    vaulted: list[str]
    warnings: list[str]


def read_values(params: Mapping[str, Any], files: Files) -> ConfigValues:
    if params["state"] == "absent":  # The files may be gone by now.
        return {"values": {}, "vaulted": [], "warnings": []}
    if params["keep"] is not None and not params["append_hash"]:
        raise InputError("keep goes only with append_hash, without which there are no earlier objects.")
    if params["kind"] != "Secret":
        for option in ("type", "tls_cert", "registry_server"):
            if params[option]:
                raise InputError(f"{option} goes only with kind Secret.")
    if params["literals"] is None and not any(params[name] for name in _OTHER_SOURCES):
        raise InputError(f"Give literals or one of {', '.join(_OTHER_SOURCES)}; for no keys at all, literals: {{}}.")
    warnings: list[str] = []
    by_file = [*_files(params, files, warnings.append), *_env_files(params, files, warnings.append)]
    from_files = (entry for path, entry in by_file)
    values = gathered(chain(from_files, _literals(params), _tls(params, files), _registry(params)))
    if not values and params["literals"] is None:  # Such as after a failed export. Every key would leave the object.
        raise InputError("env_files: they hold no NAME=value line; for no keys at all, add literals: {}.")
    vaulted = [key for path, (place, key, value) in by_file if files.is_vaulted(path)]
    return {"values": values, "vaulted": vaulted, "warnings": warnings}


def _files(params: Mapping[str, Any], files: Files, warn: Callable[[str], None]) -> FromFiles:
    for entry in params["files"] or ():
        key, equals, path = entry.partition("=")
        if not equals:
            key, path = os.path.basename(entry), entry
        if not path:
            raise InputError(f"files: {entry!r} names no file.")
        found = files.find("files", path)
        if not os.path.isdir(found):
            yield found, (found, key, _read(files, found))
        elif equals:
            raise InputError(f"files: {path} is a directory, whose files give their own keys: leave out {key}=.")
        else:
            for item in _regular_files(found, warn):
                yield item.path, (item.path, item.name, _read(files, item.path))


def _read(files: Files, path: str) -> bytes:
    content = files.read(path)
    if content.removeprefix(BOM_UTF8).lstrip().startswith(b"$ANSIBLE_VAULT;") and not files.is_vaulted(path):
        raise InputError(
            f"{path} is vaulted, and would be stored as ciphertext: leave remote_src out, "
            "and remove any byte order mark or space before $ANSIBLE_VAULT."
        )
    return content


def _regular_files(folder: str, warn: Callable[[str], None]) -> list[os.DirEntry[str]]:
    with os_errors(f"read {folder}", InputError), os.scandir(folder) as items:
        files = sorted((item for item in items if item.is_file()), key=lambda item: item.name)
    links = [item.name for item in files if item.is_symlink()]
    if len(links) == len(files):
        raise InputError(f"files: {folder} holds no regular file. Links count only if they are named one by one.")
    if links:
        warn(f"The links in {folder} were left out, as kubectl does: {', '.join(links)}. Name them one by one.")
    return [item for item in files if not item.is_symlink()]


def _env_files(params: Mapping[str, Any], files: Files, warn: Callable[[str], None]) -> FromFiles:
    for path in params["env_files"] or ():
        found = files.find("env_files", path)
        for place, key, value in read_env(decode(_read(files, found), found), found, files.environ, warn):
            yield found, (place, key, value.encode(errors="surrogateescape"))


def _literals(params: Mapping[str, Any]) -> KeyValues:
    for key, value in (params["literals"] or {}).items():
        # YAML may have respelt a number (0123 is 83), and in a Secret nobody would see that.
        is_count = type(value) is int and params["kind"] != "Secret"  # pylint: disable=unidiomatic-typecheck
        if not isinstance(value, str) and not is_count:
            raise InputError(f"literals.{key} must be a string: put the value in quotes, or pass it through to_json.")
        yield "literals", key, str(value).encode()


def _tls(params: Mapping[str, Any], files: Files) -> KeyValues:
    def pem(option: str) -> bytes:
        value: str = params[option]
        if "-----BEGIN" in value:
            return value.encode()
        found = files.locate(value)
        if found is None:  # The value is not quoted: it may be a key in another form.
            raise InputError(f"{option} is neither PEM text nor the path of a file.")
        return _read(files, found)

    if params["tls_cert"]:
        cert, key = pem("tls_cert"), pem("tls_key")
        check_certificate(Certificate(cert.decode(errors="replace"), key.decode(errors="replace")), "TLS")
        yield "tls_cert", "tls.crt", cert
        yield "tls_key", "tls.key", key


def _registry(params: Mapping[str, Any]) -> KeyValues:
    if params["registry_server"]:
        login = registry_login(*(params[f"registry_{part}"] for part in ("server", "username", "password", "email")))
        yield "registry_server", ".dockerconfigjson", login
