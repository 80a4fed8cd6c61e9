# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Asks the server which resources it has. An answer lasts for one task.

`lookup` and `find_kind` need not ask about the well-known kinds.
Any answer shows that a kind is there. A kind counts as absent only by an answer that is known to be whole.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Callable, TypeVar

from ..._errors import InputError, KubeError
from ..._objects.groups import api_group, can_be_installed, is_built_in_group, is_misspelling
from ..._objects.kinds import OLDEST, WELL_KNOWN, WellKnown
from ..._objects.resource import Resource, version_path
from ..._system.shared_memory import recall, remember
from ..net.api_errors import ApiError, NotFound, NotServed
from ..net.client import Client
from ..net.retry import Backoff
from .startup import (
    AGGREGATED,
    UNPROVEN,
    Groups,
    IncompleteDiscovery,
    all_groups,
    established,
    served_versions,
    versions_in,
)

# Among a client's documents, the groups that are known to be whole.
_WHOLE = "all groups"
_ASKING_FOR_WHOLE, _ASKING_FOR_RELEASE = threading.Lock(), threading.Lock()
_RETRIES_AFTER_404 = 4
# They are often broken, and store nothing.
_METRICS = "metrics.k8s.io/"
_VERSION = re.compile(r"^v\d+((alpha|beta)\d+)?(\.|$)")
# Any two or three letters are a slip away from some short name.
_TELLING_SHORT_NAME = 5

T = TypeVar("T")


class UnknownKind(InputError):
    """The server has no such kind."""

    # A CRD could still bring it.
    may_come = False
    # It has no objects under another version either, so a task may take it for a kind without objects.
    is_absent = False
    # That may be a mistake, as the name looks misspelt or an API did not answer.
    is_doubtful = False


@dataclass(frozen=True)
class ServedResource:
    resource: Resource
    # In lower case: kind, plural and singular.
    names: tuple[str, ...]
    short_names: tuple[str, ...]
    verbs: tuple[str, ...]
    singular: str
    categories: tuple[str, ...]


def resources_in(client: Client, api_version: str) -> list[ServedResource]:
    """The resources and subresources of one API version: none if it is not served."""
    path = version_path(api_version)
    listed = _document(client, path, partial(_version_document, client, api_version)).get("resources") or []
    kinds = {item["name"]: item["kind"] for item in listed}
    found = []
    for item in listed:
        plural, dummy, subresource = item["name"].partition("/")
        kind = kinds.get(plural, item["kind"])
        payload = None
        if item["kind"] != kind:
            own_version = "/".join(filter(None, (item.get("group"), item.get("version"))))
            payload = (own_version or api_version, item["kind"])
        resource = Resource(api_version, kind, plural, item["namespaced"], subresource, payload)
        found.append(_served(resource, item.get("singularName"), item))
    return found


def lookup(client: Client, api_version: str, kind: str, subresource: str = "") -> Resource | None:
    known = WELL_KNOWN.get((api_version, kind, subresource))
    return known.resource if known and _has(client, known) else _lookup(client, api_version, kind, subresource)


def kind_in_group(client: Client, group: str, kind: str) -> Resource | None:
    """In the version that the server prefers."""

    def among(versions: Iterable[str]) -> Resource | None:
        own = (version for version in versions if api_group(version) == group)
        return next(filter(None, (lookup(client, version, kind) for version in own)), None)

    if not group:
        return lookup(client, "v1", kind)
    return among(dict(versions_in(_groups(client)))) or among(api_versions(client))


def serves(client: Client, resource: Resource) -> bool:
    return _lookup(client, resource.api_version, resource.kind, resource.subresource) is not None


def api_versions(client: Client) -> list[str]:
    """Every API version, in the server's order of preference."""
    return ["v1", *(api_version for api_version, dummy in versions_in(_whole(client).document))]


def versions_of(client: Client, kind: str) -> list[str]:
    return [offer.resource.api_version for offer in served(client)[0] if offer.resource.kind == kind]


def deletable(client: Client, *, despite_metrics: bool = False) -> list[Resource]:
    """One version of each kind whose objects are stored. It fails if an API does not answer."""
    found: dict[tuple[str, str], Resource] = {}
    if not _whole(client, afresh=True).is_proven:
        raise IncompleteDiscovery(UNPROVEN)
    known, broken = served(client)
    if broken := [api_version for api_version in broken if not (despite_metrics and _METRICS in api_version)]:
        raise ApiError("discover every kind", f"{', '.join(broken)} did not answer", 503)
    for offer in known:
        if "list" in offer.verbs and "delete" in offer.verbs:
            found.setdefault((offer.resource.group, offer.resource.kind), offer.resource)
    return list(found.values())


def served(client: Client) -> tuple[list[ServedResource], list[str]]:
    """Every top-level resource, and the API versions that do not answer."""
    broken: list[str] = []
    _whole(client)
    return list(_all_resources(client, broken)), broken


def seen(client: Client) -> list[ServedResource]:
    """The top-level resources, in fewer requests than `served` takes. A server that is starting leaves some out."""
    return list(_all_resources(client, []))


def in_category(client: Client, category: str) -> list[Resource]:
    """One version of each kind that has joined it, as workloads and Services have joined `all`."""
    found: dict[tuple[str, str], Resource] = {}
    for offer in seen(client):
        if category in offer.categories:
            found.setdefault((offer.resource.group, offer.resource.kind), offer.resource)
    return list(found.values())


def despite_startup(client: Client, resource: Resource, request: Callable[[], T]) -> T:
    """For a request on a custom resource. It raises `NotServed` only if the server really lacks that."""

    def is_listed() -> bool:
        offers = (offer.resource for offer in resources_in(client, resource.api_version))
        return any(replace(one, kind=resource.kind, payload=resource.payload) == resource for one in offers)

    return _despite_404(client, resource.api_version, request, is_listed)


def find_kind(client: Client, name: str, api_version: str | None = None) -> Resource:
    """The resource that a user means by a kind, plural or short name, with or without `.group`."""
    word, dummy, group = name.lower().partition(".")
    if known := _well_known(client, word, group, api_version):
        return known
    fitting = _fitting(client, word, group, api_version)
    if not api_version and not fitting:
        _whole(client)
        fitting = _fitting(client, word, group, api_version)
    best = _best(fitting, word)
    if best is None:
        raise _unknown(client, name, api_version)
    chosen = best.resource
    rivals = {
        _qualified(offer.resource): None
        for offer in fitting
        if offer.resource.group != chosen.group
        # Where Kubernetes has a name in two groups, as for Events, both show the same objects.
        and not (is_built_in_group(offer.resource.group) and is_built_in_group(chosen.group))
        and (word in offer.names or name != chosen.kind)
    }
    if rivals:
        client.warn(
            f"The name {name!r} was taken for {_qualified(chosen)}, and also fits {', '.join(rivals)}: "
            "write the one that you mean in full."
        )
    return chosen


def subresource_of(client: Client, resource: Resource, subresource: str) -> Resource:
    found = lookup(client, resource.api_version, resource.kind, subresource)
    if found is None:
        others = [offer.resource for offer in resources_in(client, resource.api_version)]
        has = sorted(other.subresource for other in others if other.plural == resource.plural and other.subresource)
        raise InputError(f"{resource.kind} has no subresource {subresource!r}; it has {', '.join(has) or 'none'}.")
    return replace(found, plural=resource.plural)


def forget_failures(client: Client) -> None:
    """For a wait that goes on after the server was away."""
    for path, document in list(client.documents.items()):
        if isinstance(document, KubeError):
            client.documents.pop(path, None)


def _well_known(client: Client, word: str, group: str, api_version: str | None) -> Resource | None:
    for known in WELL_KNOWN.values():
        resource = known.resource
        # Without a version, a CRD's full name would come before a short name.
        is_called = word in known.names or (api_version and word in known.short_names)
        is_in_place = api_version in (None, resource.api_version) and _is_in_group(resource, group)
        if is_called and is_in_place and not resource.subresource and _has(client, known):
            return resource
    return None


def _has(client: Client, known: WellKnown) -> bool:
    return known.since == OLDEST or known.since <= _release(client)


def _release(client: Client) -> int:
    """The server's minor version, or 0. A run asks once: an upgrade meanwhile takes no well-known kind away."""
    connection = client.connection
    key = repr(("release", connection.server, connection.proxy and connection.proxy.url, connection.trust.authorities))
    with _ASKING_FOR_RELEASE:
        if known := recall(key.encode()):
            return int(known)
        version = {}
        with suppress(ApiError):
            version = _document(client, "/version", partial(_get, client, "/version"))
        minor = re.match("[0-9]+", str(version.get("emulationMinor") or version.get("minor")))  # Such as 28+.
        if minor:
            remember(key.encode(), minor[0].encode())
        return int(minor[0]) if minor else 0


def _lookup(client: Client, api_version: str, kind: str, subresource: str) -> Resource | None:
    for offer in resources_in(client, api_version):
        if (offer.resource.kind, offer.resource.subresource) == (kind, subresource):
            return offer.resource
    return None


def _is_in_group(resource: Resource, group: str) -> bool:
    return group in ("", resource.group, f"{resource.api_version.rpartition('/')[2]}.{resource.group}")


def _best(fitting: list[ServedResource], word: str) -> ServedResource | None:
    return next((offer for offer in fitting if word in offer.names), fitting[0] if fitting else None)


def _fitting(client: Client, word: str, group: str, api_version: str | None) -> list[ServedResource]:
    """In the server's order. Once a built-in kind fits, no request is made just to find its rivals."""
    fitting: list[ServedResource] = []

    def is_worth_a_request(other_group: str) -> bool:
        if group and other_group not in (group, _VERSION.sub("", group)):
            return False
        built_in = [offer for offer in fitting if is_built_in_group(offer.resource.group)]
        return not built_in or (word not in built_in[0].names and not is_built_in_group(other_group))

    offers = resources_in(client, api_version) if api_version else _all_resources(client, [], is_worth_a_request)
    for offer in offers:
        resource = offer.resource
        if _is_in_group(resource, group) and not resource.subresource and word in (*offer.names, *offer.short_names):
            fitting.append(offer)
            if word in offer.names and not resource.group:
                break
    return fitting


def _qualified(resource: Resource) -> str:
    return f"{resource.plural}.{resource.group}" if resource.group else f"{resource.plural} in v1"


def _unknown(client: Client, name: str, api_version: str | None) -> UnknownKind:
    word, dummy, suffix = name.lower().partition(".")
    group = api_group(api_version) if api_version else _VERSION.sub("", suffix) if suffix else None
    offers, broken = served(client)
    if group is not None:
        broken = [version for version in broken if not api_version and version.startswith(f"{group}/")]
        for version in broken:
            resources_in(client, version)  # Raises the server's own error.
    namesakes = [offer.resource for offer in offers if word in (*offer.names, *offer.short_names)]
    could_be_custom = not _looks_built_in(word, offers) if group is None else can_be_installed(group)
    is_elsewhere = any(
        other.group == group or (not could_be_custom and is_built_in_group(other.group)) for other in namesakes
    )
    near = _near(word, (offer for offer in offers if group in (None, offer.resource.group)))
    message = f"The server has no kind {name!r}" + (f" in {api_version}" if api_version else "")
    if broken:
        message += f" ({', '.join(broken)} did not answer, and may hold it)"
    if namesakes:
        advice = f"it has {namesakes[0].kind} in {', '.join(dict.fromkeys(one.api_version for one in namesakes))}."
    elif could_be_custom:
        advice = "is its CRD installed" + (f", or did you mean {near}?" if near else "?")
    elif near:
        advice = f"did you mean {near}?" + (" For a custom kind, give its group." if group is None else "")
    else:
        advice = "check the spelling, and that this release of Kubernetes has it."
    error = UnknownKind(f"{message}; {advice}", reason="NotFound")
    # With no kinds at all, what answers is not an API server.
    error.may_come = bool(offers) and could_be_custom
    error.is_absent = bool(offers) and not is_elsewhere
    error.is_doubtful = bool(broken) or (not could_be_custom and is_misspelling(word, _built_in_names(offers)))
    return error


def _near(word: str, offers: Iterable[ServedResource]) -> str:
    from difflib import get_close_matches

    kinds = {name: offer.resource.kind for offer in offers for name in offer.names}
    return " or ".join(dict.fromkeys(kinds[match] for match in get_close_matches(word, kinds)))


def _looks_built_in(word: str, offers: list[ServedResource]) -> bool:
    from ..._conversion.lineages import LINEAGES

    former = [name.lower() for lineage in LINEAGES for names in lineage.plurals.items() for name in names]
    return is_misspelling(word, [*_built_in_names(offers), *former])


def _built_in_names(offers: list[ServedResource]) -> Iterator[str]:
    for offer in offers:
        if is_built_in_group(offer.resource.group):
            yield from offer.names
            yield from (name for name in offer.short_names if len(name) >= _TELLING_SHORT_NAME)


def _all_resources(
    client: Client, broken: list[str], is_worth_a_request: Callable[[str], bool] = lambda group: True
) -> Iterator[ServedResource]:
    """The top-level resources, preferred ones first. An API that does not answer is put in `broken`."""
    yield from (offer for offer in resources_in(client, "v1") if not offer.resource.subresource)
    for api_version, version in versions_in(_groups(client)):
        if version.get("freshness") == "Stale":
            broken.append(api_version)
        elif "resources" in version:
            for item in version["resources"]:
                kind = (item.get("responseKind") or {}).get("kind")
                if kind:
                    resource = Resource(api_version, kind, item["resource"], item["scope"] == "Namespaced")
                    yield _served(resource, item.get("singularResource"), item)
        elif is_worth_a_request(api_group(api_version)):
            try:
                yield from (offer for offer in resources_in(client, api_version) if not offer.resource.subresource)
            except IncompleteDiscovery:
                raise
            except ApiError:
                broken.append(api_version)


def _served(resource: Resource, singular: str | None, item: dict[str, Any]) -> ServedResource:
    names = tuple(filter(None, (resource.kind.lower(), resource.plural, singular)))
    short_names, verbs, categories = (tuple(item.get(key) or ()) for key in ("shortNames", "verbs", "categories"))
    return ServedResource(resource, names, short_names, verbs, singular or names[0], categories)


def _groups(client: Client) -> dict[str, Any]:
    def ask() -> dict[str, Any]:
        document = _get(client, "/apis", AGGREGATED)
        # Right after an outage, the group that a name means in the first place may be among those left out.
        return _whole(client).document if client.outages.explain(NotServed("", "", 404)) else document

    whole = client.documents.get(_WHOLE)
    return whole.document if isinstance(whole, Groups) else _document(client, "/apis", ask)


def _whole(client: Client, *, afresh: bool = False) -> Groups:
    """From here on, the task goes by a list of groups that leaves none out."""
    with _ASKING_FOR_WHOLE:
        groups: Groups | IncompleteDiscovery | None = client.documents.get(_WHOLE)
        if isinstance(groups, IncompleteDiscovery):  # The task has waited for the server once.
            raise groups
        if groups is None or afresh:
            try:
                groups = all_groups(client)
            except IncompleteDiscovery as error:
                client.documents[_WHOLE] = error
                raise
            client.documents[_WHOLE] = groups
    if groups.document and not groups.is_proven:
        client.warn(
            f"A kind that the server does not list is taken to be absent, though {UNPROVEN}: allow one of them."
        )
    return groups


def _version_document(client: Client, api_version: str) -> dict[str, Any]:
    """A server tells all of a version or nothing, and has the built-in ones from its first moment."""
    ask = partial(_get, client, version_path(api_version))
    if is_built_in_group(api_group(api_version)):
        return ask()
    return _despite_404(client, api_version, ask, lambda: api_version in api_versions(client))


def _despite_404(client: Client, api_version: str, request: Callable[[], T], is_listed: Callable[[], bool]) -> T:
    backoff = Backoff(_RETRIES_AFTER_404)
    while True:
        try:
            return request()
        except NotServed as error:
            if not is_listed():
                raise
            refusal = error
        if not backoff.pause():
            break
        # The kind has gone since it was listed, or the server has been started anew.
        _whole(client, afresh=True)
        client.documents.pop(version_path(api_version), None)
    crds = established(client, lambda group: group == api_group(api_version))
    if any(api_version in served_versions(crd) for crd in crds or ()):
        raise IncompleteDiscovery(f"the server answers 404 in {api_version}, though a CRD defines that")
    raise refusal


def _get(client: Client, path: str, accept: str = "application/json") -> dict[str, Any]:
    try:
        document: dict[str, Any] = client.get(path, doing=f"discover {path}", accept=accept).value
    except NotFound as error:
        raise NotServed(error.doing, error.said, 404) from None
    return document


def _document(client: Client, path: str, ask: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    document = client.documents.get(path)
    if document is None:
        try:
            document = ask()
        except NotServed:
            document = {}
        except ApiError as error:
            document = error  # A broken API is asked once, not once for each of its objects.
        client.documents[path] = document
    if isinstance(document, KubeError):
        raise document
    return dict(document)
