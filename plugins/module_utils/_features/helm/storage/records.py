# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Releases as Helm stores them: one Secret for each revision."""

from __future__ import annotations

import base64
import gzip
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ...._client.api.endpoint import METADATA_ONLY, Endpoint
from ...._client.net.api_errors import Conflict, NotFound
from ...._client.net.client import Client
from ...._errors import InputError, KubeError
from ...._formats.documents import load_objects
from ...._formats.limits import inflate
from ...._formats.values import encode
from ...._objects.fields import Object, dig
from ...._objects.kinds import SECRETS
from ...._objects.resource import ObjectKey
from .guard import unguarded
from .rendering import Rendering

# Whatever we write for a release, we write as Helm does. Under another name, Helm 4's next upgrade would conflict.
HELM_MANAGER = "helm"
DEPLOYED, FAILED, SUPERSEDED, UNINSTALLED = "deployed", "failed", "superseded", "uninstalled"

# On a revision's Secret from when helm makes it until the task has settled it. See docs/support.md.
ATTEMPT = "kubeapi.ops/attempt"
BY_STACK = "-stack"
# On the Secrets of a release that belongs to a stack: its name and its namespace.
STACK_LABELS = ("kubeapi.ops/stack", "kubeapi.ops/stack-namespace")
HELMS_LABELS = ("name", "owner", "status", "version", "createdAt", "modifiedAt")
_TYPE = "helm.sh/release.v1"
_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_LONGEST_NAME = 53


@dataclass(frozen=True)
class Release:
    """One revision. That of a dry run has no Secret."""

    record: Object
    secret_metadata: Object = field(default_factory=dict)

    @property
    def revision(self) -> int:
        return int(self.record["version"])

    @property
    def info(self) -> Object:
        return self.record.get("info") or {}

    @property
    def status(self) -> str:
        return str(self.info.get("status"))

    @property
    def is_in_progress(self) -> bool:
        return self.status.startswith("pending-") or self.status == "uninstalling"

    @property
    def was_deployed(self) -> bool:
        """A failed or uninstalled revision is also called superseded, once another has followed it."""
        has_failed = " failed" in self.info.get("description", "")
        is_good = self.status == DEPLOYED or (self.status == SUPERSEDED and not has_failed and not self.was_uninstalled)
        return is_good and not self.is_unproven

    @property
    def is_unproven(self) -> bool:
        """Whether a task was to wait for it, and has not seen it ready. Later revisions inherit the label."""
        return self.attempt.startswith(f"{self.revision}-wait-")

    @property
    def is_by_a_stack(self) -> bool:
        return self.attempt.startswith(f"{self.revision}-") and self.attempt.endswith(BY_STACK)

    @property
    def attempt(self) -> str:
        return str(dig(self.secret_metadata, "labels", ATTEMPT) or "")

    @property
    def labels(self) -> dict[str, str]:
        """Those that people have given it."""
        labels = self.secret_metadata.get("labels") or {}
        return {name: value for name, value in labels.items() if name not in (*HELMS_LABELS, ATTEMPT)}

    @property
    def was_uninstalled(self) -> bool:
        return self.status == UNINSTALLED or self.info.get("description") == "Uninstallation complete"

    @property
    def began(self) -> float:
        """When helm began what it last did. The Secret is not touched while helm waits."""
        stamp = self.info.get("deleted") if self.status == "uninstalling" else self.info.get("last_deployed")
        stamp = re.sub(r"\.[0-9]+", "", stamp or self.secret_metadata["creationTimestamp"])
        return datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S%z").timestamp()

    @property
    def chart(self) -> Object:
        """What its Chart.yaml says."""
        return dig(self.record, "chart", "metadata") or {}

    @property
    def templates(self) -> dict[str, bytes]:
        """Those of subcharts are not stored."""
        stored = dig(self.record, "chart", "templates") or ()
        return {one["name"]: base64.b64decode(one.get("data") or "") for one in stored}

    @property
    def values(self) -> Object:
        return self.record.get("config") or {}

    @property
    def manifest(self) -> str:
        return str(self.record.get("manifest") or "")

    @property
    def is_server_side(self) -> bool:
        return self.record.get("apply_method") == "ssa"

    @property
    def annotations(self) -> Mapping[str, str]:
        return self.secret_metadata.get("annotations") or {}

    @cached_property
    def rendering(self) -> Rendering:
        source = f"The manifest of revision {self.revision}"
        hooks = [obj for hook in self.record.get("hooks") or () for obj in load_objects(hook["manifest"], source)]
        return Rendering(load_objects(self.manifest, source), hooks)

    @property
    def unfinished_hooks(self) -> list[Object]:
        hooks = (hook for hook in self.record.get("hooks") or () if dig(hook, "last_run", "phase") == "Failed")
        return [obj for hook in hooks for obj in load_objects(hook["manifest"], "A hook")]


class ReleaseChanged(KubeError):
    """The task planned from revisions that are no longer the release's. It may begin again."""


class History:
    """The revisions of one release. Each is fetched when it is first needed, as it may take a megabyte."""

    def __init__(self, client: Client, namespace: str, name: str) -> None:
        self.namespace, self.name = namespace, name
        self._endpoint = Endpoint(client, SECRETS, namespace)
        self.refresh()

    def refresh(self) -> None:
        dummy, secrets = self._endpoint.list({"labelSelector": _selector(self.name)}, accept=METADATA_ONLY)
        self._index = {int(one["metadata"]["labels"]["version"]): one["metadata"] for one in secrets}
        self._fetched: dict[int, Release] = {}

    def confirm(self) -> None:
        """Before a write that was planned from these revisions. Raises if anyone has written one since."""
        planned, fetched = self.state, self._fetched
        self.refresh()
        if self.state != planned:
            raise self.overtaken()
        self._fetched = fetched

    @property
    def subject(self) -> str:
        return f"the release {self.namespace}/{self.name}"

    @property
    def revisions(self) -> list[int]:
        return sorted(self._index)

    def name_of(self, revision: int) -> str:
        """That of its Secret."""
        return f"sh.helm.release.v1.{self.name}.v{revision}"

    @property
    def keys(self) -> set[ObjectKey]:
        """Those of its Secrets."""
        return {SECRETS.key(self.namespace, self.name_of(revision)) for revision in self._index}

    def get(self, revision: int) -> Release:
        if revision not in self._fetched:
            secret = self._endpoint.find(self._index[revision]["name"])
            if secret is None:
                raise self.overtaken()
            self._fetched[revision] = _decoded(secret)
        return self._fetched[revision]

    @property
    def latest(self) -> Release | None:
        return self.get(max(self._index)) if self._index else None

    @property
    def current(self) -> Release | None:
        """The latest, unless it was uninstalled."""
        return self.latest if self.latest and self.latest.status != UNINSTALLED else None

    @property
    def base(self) -> Release | None:
        """The one that helm upgrades from."""
        deployed = [one for one in self.revisions if self._index[one]["labels"].get("status") == DEPLOYED]
        return self.get(deployed[-1]) if deployed else self.current

    @property
    def stack(self) -> tuple[str, ...] | None:
        """The values of `STACK_LABELS`. A rollback brings back the labels of a revision from before it joined."""
        labelled = (self._index[one]["labels"] for one in reversed(self.revisions))
        found = (tuple(map(labels.get, STACK_LABELS)) for labels in labelled)
        return next(filter(all, found), None)

    @property
    def next_revision(self) -> int:
        return max(self._index, default=0) + 1

    @property
    def state(self) -> list[str]:
        """It differs once anyone has written a revision."""
        return sorted(metadata["resourceVersion"] for metadata in self._index.values())

    @property
    def last_good(self) -> Release | None:
        return next((one for one in self.since_last_good() if one.was_deployed), None)

    def since_last_good(self) -> list[Release]:
        """The revisions whose objects may be in the cluster, oldest first."""
        found: list[Release] = []
        for release in map(self.get, reversed(self.revisions)):
            if release.was_uninstalled:
                break
            found.insert(0, release)
            if release.was_deployed:
                break
        return found

    def mark_failed(self, release: Release, why: str) -> None:
        info = {**release.info, "status": FAILED, "description": f'Release "{self.name}" failed: {why}'}
        self.rewrite(release, {ATTEMPT: None}, info=info)

    def rewrite(
        self,
        release: Release,
        labels: Mapping[str, str | None] | None = None,
        annotations: Mapping[str, str | None] | None = None,
        **fields: object,
    ) -> None:
        """It fails if anyone has written the revision since it was read. It needs no right that helm does not."""
        record, metadata = {**release.record, **fields}, dict(release.secret_metadata)
        edits = {"labels": {**(labels or {}), "status": record["info"]["status"]}, "annotations": annotations or {}}
        for part, edit in edits.items():
            merged = {**(metadata.get(part) or {}), **edit}
            metadata[part] = {name: value for name, value in merged.items() if value is not None}
        packed = base64.b64encode(base64.b64encode(gzip.compress(encode(record)))).decode()
        secret = {**SECRETS.type_fields, "type": _TYPE, "metadata": metadata, "data": {"release": packed}}
        try:
            reply = self._endpoint.send("PUT", metadata["name"], secret, {"fieldManager": HELM_MANAGER}, harmless=True)
        except (Conflict, NotFound):
            raise self.overtaken() from None
        stored = Release(record, reply.value["metadata"])
        self._fetched[stored.revision], self._index[stored.revision] = stored, stored.secret_metadata

    def overtaken(self) -> ReleaseChanged:
        return ReleaseChanged(f"Another run or helm has changed {self.subject} meanwhile.", reason="Conflict")


def histories(client: Client, namespace: str | None, name: str | None) -> list[list[Release]]:
    """Every revision of each release, oldest first."""
    dummy, secrets = Endpoint(client, SECRETS, namespace).list({"labelSelector": _selector(name)})
    found: dict[tuple[str, str], list[Release]] = {}
    for secret in secrets:
        try:
            release = _decoded(secret)
        except KubeError as error:  # One broken record must not hide all the others.
            client.warn(error.message)
        else:
            found.setdefault((secret["metadata"]["namespace"], release.record["name"]), []).append(release)
    return [sorted(found[key], key=lambda release: release.revision) for key in sorted(found)]


def checked_name(name: str) -> str:
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        raise InputError(
            f"name {name!r} is no name for a release: use up to {_LONGEST_NAME} lower-case letters, digits, "
            "dashes and dots, with a letter or digit at both ends."
        )
    return name


def _selector(name: str | None) -> str:
    return "owner=helm,name,version" + (f",name={checked_name(name)}" if name else "")


def _decoded(secret: Object) -> Release:
    subject = SECRETS.describe(secret["metadata"]["namespace"], secret["metadata"]["name"])
    try:
        packed = base64.b64decode(base64.b64decode(secret["data"]["release"]))
        record = json.loads(inflate(packed, f"The release in {subject}"))
        if isinstance(record["name"], str) and isinstance(record["version"], int):
            return Release(unguarded(record), secret["metadata"])
    except (KeyError, TypeError, ValueError, OSError, EOFError, RecursionError, zlib.error):
        pass
    raise KubeError(f"{subject} is labelled as a Helm release, but holds none that can be read.")
