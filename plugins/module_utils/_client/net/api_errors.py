# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The server's refusals and the network's failures, each as a sentence with a way out."""

from __future__ import annotations

import json
import re
from typing import Any, Callable

from ..._errors import KubeError

# A failed patch quotes the whole patched object, with the values that a Secret has stored.
_QUOTED_OBJECT = re.compile(r'Invalid value: (?:"\{|"map\[|\{"|map\[).*[}\]]"?: ', re.DOTALL)
_PASSING_500 = re.compile(
    r"etcdserver: (leader changed|no leader|request timed out|too many requests)|code = Unavailable"
    r"|^(Internal error occurred: )?(context (deadline exceeded|canceled)|resource quota evaluation timed out)"
)
_TOO_LARGE = re.compile(r"request is too large|code = ResourceExhausted")
_IMMUTABLE = re.compile(
    r"immutable|may not (be )?change|cannot (be )?(change|update)|can not be (changed|updated)"
    r"|updates to .* are forbidden|may not be updated|may not add or remove containers",
    re.IGNORECASE,
)
_MERGE_FAILURE = re.compile(
    r"failed to (create typed|prune fields|merge config|compare objects|create manager|convert)"
)
# The manifest itself has an unknown field or a wrong type. An old server would drop such a field from a patch.
_BAD_PATCH = re.compile(r"typed patch object.*(not declared in schema|: expected )")
_ALLOCATED = re.compile(r'([\w.:]+)"?: provided (?:port|IP) is already allocated')
_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    409: "Conflict",
    410: "Expired",
    413: "RequestEntityTooLarge",
    415: "UnsupportedMediaType",
    422: "Invalid",
    429: "TooManyRequests",
    500: "InternalError",
    503: "ServiceUnavailable",
    504: "Timeout",
}
_ADVICE = {
    401: "the server did not accept the credentials, so check that token or client_cert is for this cluster "
    "and has not expired",
    403: "grant that right with a Role or ClusterRole, or use other credentials",
}


class ApiError(KubeError):
    """The server answered, and said no."""

    def __init__(self, doing: str, said: str, status_code: int, reason: str = "", **status: Any) -> None:
        self.doing, self.said, self.status_code = doing, said, status_code
        self.reason = reason or _REASONS.get(status_code, "Unknown")
        self.causes: list[dict[str, Any]] = status.get("causes") or []
        # Whether the same request may succeed later, and after how many seconds the server wants it.
        self.passing: bool = status.get("passing", False)
        self.retry_after: float | None = status.get("retry_after")
        self.body: bytes = status.get("body", b"")
        self.advice = ""
        super().__init__(f"Cannot {doing}: {said}.", status_code=status_code, reason=self.reason, causes=self.causes)

    def advise(self, advice: str) -> ApiError:
        self.advice, self.message = advice, f"Cannot {self.doing}: {self.said}; {advice}."
        return self


class Forbidden(ApiError):
    """The caller lacks a right, or admission refused."""


class NotFound(ApiError):
    """The object is not there."""


class NoNamespace(NotFound):
    """What is not there is a namespace."""


class NotServed(ApiError):
    """The path is not there, which says nothing about any object."""


class AlreadyExists(ApiError):
    """An object has that name."""


class Conflict(ApiError):
    """The object changed since it was read."""


class FieldConflict(ApiError):
    """Another manager owns a field that an apply would change."""


class Unreachable(KubeError):
    """No answer came. `sent` tells whether the server may have got the request."""

    def __init__(self, message: str, *, sent: bool, passing: bool, **fields: Any) -> None:
        super().__init__(message, **fields)
        self.sent, self.passing = sent, passing
        self.retry_after: float | None = None


class UnconfirmedWrite(KubeError):
    """A write got no clear answer: it may have been stored. Only its verb knows how to find out."""

    def __init__(self, cause: ApiError | Unreachable) -> None:
        message = f"{cause.message} The server may have made the change: check before you run the task again."
        super().__init__(message, **cause.fields, changed=True)
        self.cause = cause

    def settle(self, was_stored: Callable[[], bool]) -> None:
        """With no retry left, look: return if the write was stored, and else raise what is known."""
        try:
            stored = was_stored()
        except KubeError:
            raise self from None
        if not stored:
            raise self.cause from None


# The server gives these refusals no reason or cause of their own, so only its wording tells them apart.


def is_stale_write(error: ApiError) -> bool:
    """As opposed to a conflict over a quota's usage."""
    return isinstance(error, Conflict) and "has been modified" in error.said


def is_other_uid(error: ApiError) -> bool:
    return "UID" in error.said


def is_dry_run_unsupported(error: ApiError) -> bool:
    """A webhook that has side effects, or that refuses every dry run."""
    return bool(re.search("admission webhook .*dry[- _]?run", error.said, re.IGNORECASE))


def is_denied(error: KubeError, verb: str = r"\w+") -> bool:
    """Whether the caller lacks the right to this verb, as opposed to admission refusing one object."""
    return isinstance(error, Forbidden) and bool(re.search(f" cannot {verb} resource ", error.said))


def is_eviction_version_unknown(error: ApiError) -> bool:
    return 'no kind "Eviction" is registered' in error.said


def is_bound_to(error: ApiError, node: str) -> bool:
    return f'already assigned to node "{node}"' in error.said


def already_allocated(error: ApiError) -> str | None:
    """The node port or cluster IP that a Service was refused."""
    found = _ALLOCATED.search(error.said)
    return found[1] if found else None


def is_about_immutable_fields(error: ApiError) -> bool:
    return error.status_code == 422 and any(_IMMUTABLE.search(cause.get("message", "")) for cause in error.causes)


def is_incomplete(error: ApiError) -> bool:
    return any(cause.get("reason") == "FieldValueRequired" for cause in error.causes)


def is_malformed(error: ApiError) -> bool:
    """The object would be refused in any namespace, by whatever policy."""
    if error.status_code == 422:
        return any(cause.get("reason", "").startswith("FieldValue") and cause.get("field") for cause in error.causes)
    return "cannot be handled as" in error.said or bool(_BAD_PATCH.search(error.said)) or is_duplicate_key(error)


def is_unknown_field(error: ApiError) -> bool:
    return error.status_code == 500 and "not declared in schema" in error.said


def is_duplicate_key(error: ApiError) -> bool:
    return error.status_code == 500 and "duplicate entries for key" in error.said


def is_field_of_other_version(error: ApiError) -> bool:
    """The object has a field that the version of one of its managers lacks."""
    return is_unknown_field(error) and not _BAD_PATCH.search(error.said)


def may_be_apply_only(error: ApiError) -> bool:
    """Whether an ordinary patch to the same effect might be accepted where this apply was refused."""
    if error.status_code == 422:
        return not is_about_immutable_fields(error)
    is_about_merging = error.status_code == 500 and _MERGE_FAILURE.search(error.said)
    return (bool(is_about_merging) and not _BAD_PATCH.search(error.said)) or is_field_of_other_version(error)


def missing_names(error: ApiError) -> set[str]:
    """If admission misses an object, such as a ServiceAccount or a class: words among which its name is."""
    return set(re.findall(r"[\w.:-]+", error.said)) if re.search("not found|was found", error.said) else set()


def admission_misses_an_object(error: Forbidden) -> bool:
    """As opposed to a missing right, whose message may name a Role that was not found."""
    return bool(missing_names(error)) and " cannot " not in error.said


def refusal(doing: str, code: int, data: bytes, retry_after: str | None = None) -> ApiError:
    """The error for a reply that is no success."""
    status = _status(data)
    details = status.get("details") or {}
    said = _tidy(str(status.get("message") or "")) or _foreign(code, data)
    reason = str(status.get("reason") or "")
    causes = [{**cause, "message": _tidy(cause.get("message", ""))} for cause in details.get("causes") or []]
    delay = float(retry_after) if retry_after and retry_after.isdecimal() else None
    if code == 429:
        passing = not any(cause.get("reason") == "DisruptionBudget" for cause in causes)
    elif code == 403:
        passing = "status unknown for quota" in said  # A new quota, until its controller has counted.
    else:
        passing = code in (502, 503, 504) or (
            code >= 500 and bool(delay is not None or not status or "Timeout" in reason or _PASSING_500.search(said))
        )
    kind = _kind(code, reason, details, causes)
    error = kind(doing, said, code, reason, causes=causes, passing=passing, retry_after=delay, body=data)
    if code == 413 or _TOO_LARGE.search(said):
        return error.advise("the object is larger than the server stores, so split it")
    if code == 401 or (code == 403 and " cannot " in said):
        anonymous = "system:anonymous" in said
        return error.advise("no credentials were sent, so set token or client_cert" if anonymous else _ADVICE[code])
    return error


def _kind(code: int, reason: str, details: dict[str, Any], causes: list[Any]) -> type[ApiError]:
    if code == 404:
        if not details.get("name"):
            return NotServed
        return NoNamespace if details.get("kind") == "namespaces" else NotFound
    if code == 409:
        if any(cause.get("reason") == "FieldManagerConflict" for cause in causes):
            return FieldConflict
        return AlreadyExists if reason == "AlreadyExists" else Conflict
    return Forbidden if code == 403 else ApiError


def _status(data: bytes) -> dict[str, Any]:
    """The Status in a reply. A timeout's comes without `kind`, and labelled as text."""
    try:
        status = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return status if isinstance(status, dict) and status.get("status") == "Failure" else {}


def without_quoted_objects(message: str) -> str:
    return _QUOTED_OBJECT.sub("Invalid value: ", message)


def _tidy(message: str) -> str:
    return " ".join(without_quoted_objects(message).split()).removeprefix('"" ').rstrip(".")


def _foreign(code: int, data: bytes) -> str:
    """Words for a reply that is not the API server's own, such as a load balancer's page."""
    if 300 <= code < 400:
        return f"the server answered with a redirect ({code}), which is never followed: set kube_api to the API server"
    text = data[:4096].decode("utf-8", "replace").strip()
    if text.startswith("<"):
        title = re.search(r"<title>([^<]*)", text, re.IGNORECASE)
        page = f" ({_tidy(title[1])[:100]})" if title else ""
        return f"a proxy or load balancer answered {code} with an HTML page{page}, in place of the API server"
    return f"the server answered {code}" + (f" ({_tidy(text)[:200]})" if text else "")
