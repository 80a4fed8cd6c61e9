# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Builds a ConfigMap or Secret from keys and bytes, as `kubectl create` does."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from ..._client.net.api_errors import ApiError, is_about_immutable_fields
from ..._client.net.client import Client
from ..._errors import InputError
from ..._objects.fields import Object
from ..._objects.kinds import well_known
from ..._objects.masking import masked
from ..._verbs.apply import apply_object
from ..._verbs.change import Change
from ..._verbs.coercion import coercing
from ..._verbs.request import Request

_KEY = re.compile(r"(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}")
_GO_ESCAPES = re.compile("[<>&\u2028\u2029]")
# kubectl keeps vowels, and digits that look like them, out of a hash.
_HASH_LETTERS = str.maketrans("013ae", "ghkmt")
_FIELDS = ("data", "binaryData")
_ENV_NAME = re.compile(r"[-._a-zA-Z][-._a-zA-Z0-9]*")
_LINE_END = re.compile(r"\r*\n|\r")
# What a shell or dotenv would leave out of a value.
_SURPRISES = {
    "its quotes": re.compile(r"""^(["']).*\1$"""),
    "the # and what follows it": re.compile(r"\s#"),
    "the spaces around it": re.compile(r"^\s|\s$"),
}


def gathered(entries: Iterable[tuple[str, str, bytes]]) -> dict[str, str]:
    """The values in base64 by key, from each one's source, key and bytes."""
    values: dict[str, str] = {}
    sources: dict[str, str] = {}
    for source, key, value in entries:
        if not _KEY.fullmatch(key):
            raise InputError(
                f"{source}: {key!r} is no valid key, which takes up to 253 letters, digits, '-', '_' and '.'."
            )
        if key in sources:
            raise InputError(f"The key {key} comes from both {sources[key]} and {source}: give it once.")
        values[key], sources[key] = base64.b64encode(value).decode(), source
    return values


def registry_login(server: str, username: str, password: str, email: str | None) -> bytes:
    auth = base64.b64encode(f"{username}:{password}".encode()).decode()
    login = {"username": username, "password": password, "email": email, "auth": auth}
    return _go_json({"auths": {server: _filled(login)}}, sort_keys=False)


@dataclass(frozen=True)
class Config:
    kind: str
    # In base64, by key.
    values: Mapping[str, str]
    secret_type: str | None
    labels: Object | None
    annotations: Object | None
    immutable: bool

    def manifest(self) -> Object:
        is_secret = self.kind == "Secret"
        fields = {
            **well_known(self.kind).type_fields,
            "metadata": _filled({"labels": self.labels, "annotations": self.annotations}),
            "immutable": self.immutable,
            **({"type": self.secret_type, "data": self.values} if is_secret else _config_map_fields(self.values)),
        }
        return _filled(fields)


def hashed_name(name: str, obj: Object) -> str:
    """The name that `kubectl create --append-hash` gives."""
    content = {"kind": obj["kind"], "name": name, "data": obj.get("data") or {}}
    if obj["kind"] == "Secret":
        content["type"] = obj.get("type") or ""
    content.update({field: obj[field] for field in ("binaryData", "immutable") if obj.get(field)})
    return f"{name}-{hashlib.sha256(_go_json(content, sort_keys=True)).hexdigest()[:10].translate(_HASH_LETTERS)}"


def looks_hashed(name: str, candidate: str) -> bool:
    return bool(re.fullmatch(f"{re.escape(name)}-[2456789bcdfghkmt]{{10}}", candidate))


def has_its_hash(name: str, live: Object) -> bool:
    """Whether its content gives its name. The server fills in the type Opaque, which the hash may be without."""
    forms = [live, {**live, "type": None}] if live.get("type") == "Opaque" else [live]
    return any(hashed_name(name, form) == live["metadata"]["name"] for form in forms)


def apply_config(client: Client, request: Request) -> Change:
    try:
        return coercing(client, request, apply_object)
    except ApiError as error:
        if is_about_immutable_fields(error):
            error.advise("delete it first, or set append_hash so that new content gets a new name")
        raise


def _config_map_fields(values: Mapping[str, str]) -> Object:
    fields: Object = {"data": {}, "binaryData": {}}
    for key, value in values.items():
        try:
            fields["data"][key] = base64.b64decode(value).decode()
        except UnicodeDecodeError:
            fields["binaryData"][key] = value
    return fields


def _filled(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value}


def _go_json(value: Object, *, sort_keys: bool) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)
    return _GO_ESCAPES.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def concealed(change: Change, open_keys: Collection[str] = ()) -> Change:
    """Keeps the values of vaulted files out of what is shown of a ConfigMap.

    The object does not tell where a value came from. So only the keys that the task gives in the open show theirs.
    """
    if change.request.resource.kind != "ConfigMap":
        return change

    def as_secret(obj: Object) -> Object:
        values = {key: value for field in _FIELDS for key, value in (obj.get(field) or {}).items()}
        hidden = {key: value for key, value in values.items() if key not in open_keys}
        return {"kind": "Secret", "metadata": obj.get("metadata"), "data": hidden}

    def shown(obj: Object, other: Object | None = None, mark: str = "") -> Object:
        secret = masked(as_secret(obj), other and as_secret(other), mark)
        if not secret["data"]:
            return obj
        fields = {
            field: {key: secret["data"].get(key, value) for key, value in obj[field].items()}
            for field in _FIELDS
            if obj.get(field)
        }
        return {**obj, **fields, "metadata": secret["metadata"]}  # An annotation may hold a copy.

    before, after = change.before, change.after
    return replace(
        change,
        before=before and shown(before, after, "old value"),
        after=after and shown(after, before, "new value"),
        reply=shown(change.reply),
    )


def read_env(
    text: str, source: str, environ: Mapping[str, str], warn: Callable[[str], None]
) -> Iterator[tuple[str, str, str]]:
    """The place, name and value of each NAME=value line. No message quotes a line, which may be a piece of a secret."""
    for number, line in enumerate(_LINE_END.split(text), 1):
        entry, place = line.lstrip(), f"{source}, line {number}"
        if not entry or entry.startswith("#"):
            continue
        name, equals, value = entry.partition("=")
        if not _ENV_NAME.fullmatch(name):
            raise InputError(f"{place}: this is not NAME=value, with no export before the name and no space after it.")
        # kubectl stores an empty value, and so makes a key of the second line of a wrapped password.
        if not equals and name not in environ:
            raise InputError(f"{place}: this has no '=', and is not the name of an environment variable that is set.")
        if kept := [what for what, pattern in _SURPRISES.items() if pattern.search(value)]:
            warn(f"{place}: as with kubectl, the value keeps {' and '.join(kept)}.")
        yield place, name, value if equals else environ[name]
