# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What a cluster tells of itself, and of who is asking."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable

from .._client.api import discovery
from .._client.api.endpoint import Endpoint
from .._client.api.startup import IncompleteDiscovery
from .._client.net.api_errors import ApiError, Forbidden, NotServed
from .._client.net.client import Client
from .._objects.fields import Object, dig
from .._objects.kinds import well_known
from .._objects.resource import Resource

_CHECK = re.compile(r"^\[([-+])\](\S+)", re.MULTILINE)
_REFUSED_USER = re.compile(r'User "(.*?)" cannot ')
_USER_FIELDS = ("username", "uid", "groups", "extra")
# Any well-formed request will do. It is never stored, and its private key was never kept.
_SIGNING_REQUEST = b"""\
-----BEGIN CERTIFICATE REQUEST-----
MIHLMHMCAQAwETEPMA0GA1UEAwwGd2hvYW1pMFkwEwYHKoZIzj0CAQYIKoZIzj0D
AQcDQgAEE4skLhlsZ3gAfqFc/GUoTUCgMvu1MWrS6LMgft5EmBwkmpewLVnnyAtr
Ydl6bHwfZI95uom8E1W0A7fhXawtVKAAMAoGCCqGSM49BAMCA0gAMEUCIGh9TTCj
o79JLSv1lWSwKAL2czsa61th5tN0Tog7mdqDAiEAy4DtbVjPQ2NKN+vNJjLFoDIc
3W69blaQ7zHf3jX9btM=
-----END CERTIFICATE REQUEST-----
"""


def cluster_info(client: Client) -> Object:
    facts: Object = {"server": client.connection.server}
    for read, names in _PARTS.items():
        try:
            facts.update(zip(names, read(client)))
        except (Forbidden, IncompleteDiscovery) as error:
            client.warn(error.message)
            facts.update(dict.fromkeys(names))
    return facts


def _version(client: Client) -> tuple[Object, str | None]:
    version = client.get("/version", doing="read the server's version").value
    release = re.search(r"\d+\.\d+\.\d+", str(dig(version, "gitVersion")))
    return version, release[0] if release else None


def _apis(client: Client) -> tuple[Object, list[str]]:
    entries, broken = discovery.served(client)
    apis: Object = {}
    for entry in entries:
        resource = entry.resource
        facts = {"plural": resource.plural, "namespaced": resource.namespaced, "verbs": list(entry.verbs)}
        apis.setdefault(resource.api_version, {})[resource.kind] = facts
    return apis, broken


def _health(client: Client) -> tuple[bool, dict[str, bool]]:
    try:
        reply = client.get("/readyz", doing="read /readyz", query={"verbose": True}, accept="*/*")
        healthy, text = True, str(reply.value)
    except ApiError as error:
        healthy, text = False, error.body.decode(errors="replace")
        if not _CHECK.search(text):
            raise
    return healthy, {name: sign == "+" for sign, name in _CHECK.findall(text)}


def _caller(client: Client) -> tuple[Object]:
    """Before Kubernetes 1.28 no review tells this. But the server writes the caller into a certificate signing
    request, in a dry run too, and names the caller if it refuses one.
    """
    spec = {"request": base64.b64encode(_SIGNING_REQUEST).decode(), "usages": ["client auth"]}
    signing = ("CertificateSigningRequest", "certificatesigningrequests")
    ways: list[tuple[Resource, Object]] = [
        (well_known("SelfSubjectReview"), {}),
        (Resource("certificates.k8s.io/v1", *signing), {**spec, "signerName": "kubernetes.io/kube-apiserver-client"}),
        (Resource("certificates.k8s.io/v1beta1", *signing), spec),
    ]
    user: Object = {}
    for resource, fields in ways:
        body = {**resource.type_fields, **({"metadata": {"generateName": "whoami-"}, "spec": fields} if fields else {})}
        try:
            reply = Endpoint(client, resource).send("POST", None, body, dry_run=bool(fields), harmless=True).value
        except (Forbidden, NotServed) as error:
            if named := _REFUSED_USER.search(error.said):
                user = {"username": named[1]}
            continue
        found = dig(reply, "status", "userInfo") or reply["spec"]
        return ({field: found[field] for field in _USER_FIELDS if field in found},)
    return (user,)


# Each reader, and the names of the facts that it gives.
_PARTS: dict[Callable[[Client], tuple[object, ...]], tuple[str, ...]] = {
    _version: ("version", "kubernetes_version"),
    _apis: ("apis", "unavailable_apis"),
    _health: ("healthy", "health_checks"),
    _caller: ("user",),
}
