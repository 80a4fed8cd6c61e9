"""The requests that an API server received, from its own audit log."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from sandbox.access import USER_AGENT

from .waiting import eventually

WRITING_VERBS = {"create", "update", "patch", "delete", "deletecollection"}
OWN_AGENTS = (USER_AGENT, "kubectl/")


@dataclass(frozen=True)
class Request:
    verb: str  # as in RBAC: get, list, watch, create, update, patch, delete, deletecollection
    path: str
    query: dict
    code: int | None
    dry_run: bool
    user: str = field(repr=False)
    user_agent: str = field(repr=False)
    resource: str | None = field(repr=False)  # None for discovery and other paths without a resource
    subresource: str | None = field(repr=False)
    namespace: str | None = field(repr=False)
    name: str | None = field(repr=False)
    event: dict = field(repr=False)

    @classmethod
    def of(cls, event):
        url, target = urlsplit(event["requestURI"]), event.get("objectRef", {})
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        return cls(
            verb=event["verb"],
            path=url.path,
            query=query,
            code=event.get("responseStatus", {}).get("code"),
            # A delete that has a body takes its options from there alone.
            dry_run=bool(event.get("requestObject", query).get("dryRun")),
            user=event["user"].get("username", ""),
            user_agent=event.get("userAgent", ""),
            event=event,
            **{key: target.get(key) for key in ("resource", "subresource", "namespace", "name")},
        )


class AuditLog:
    """After its `with` block, holds the `requests` that arrived during it, in order."""

    def __init__(self, path):
        self._path = path

    def __enter__(self):
        self._start = self._path.stat().st_size
        return self

    def __exit__(self, kind, *exception):
        if kind is None:
            # The server logs a request's arrival before it handles it, but its outcome only after the reply.
            arrived = list(self._latest_events())
            eventually(lambda: self._collect(arrived))

    @property
    def writes(self):
        """The requests that tried to store or delete something, whether or not the server agreed."""
        return [
            request
            for request in self.requests
            if request.verb in WRITING_VERBS
            and not request.dry_run
            and not (request.resource or "").endswith("reviews")
        ]

    def _collect(self, arrived):
        events = self._latest_events()
        self.requests = [Request.of(events[key]) for key in arrived]
        return all(request.event["stage"] != "RequestReceived" for request in self.requests)

    def _latest_events(self):
        with self._path.open("rb") as log:
            log.seek(self._start)
            lines = [line for line in log if line.startswith(b'{"kind":"Event"') and line.endswith(b"\n")]
        latest = {}
        for event in map(json.loads, lines):
            # A request that is refused with 401 has no entry for its arrival.
            is_new = event["stage"] == "RequestReceived" or not event["user"]
            if (is_new or event["auditID"] in latest) and not event.get("userAgent", "").startswith(OWN_AGENTS):
                latest[event["auditID"]] = event
        return latest
