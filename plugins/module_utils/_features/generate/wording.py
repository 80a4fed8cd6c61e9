# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the documentation says about an operation as a whole."""

from __future__ import annotations

from .modules import GeneratedModule

_SUMMARIES = {
    "create": "Create {one}",
    "replace": "Replace {one}",
    "patch": "Patch {one}",
    "delete": "Delete {one}",
    "read": "Read {one}",
    "list": "List {kind} objects",
    "delete_collection": "Delete {kind} objects in bulk",
}
_PARTS = {"ephemeralcontainers": "ephemeral containers", "finalize": "finalizers", "resize": "container resources"}

_BEHAVIOUR = {
    "create": "An object that is already there with every value asked for is left alone. One that differs fails the "
    "task, which names the fields; see O(if_exists).",
    "replace": "The task gives the whole object: a field that it leaves out is removed or reset, except for what the "
    "server and its controllers own. No C(resourceVersion) is needed, but one that is given must still be current.",
    "patch": "Changes the fields that the task gives and keeps the others. Reports a change only if the content moved.",
    "delete": "An object that is already gone is not a change. Dependents are deleted in the background by default.",
    "delete_collection": "Deletes every object that the selectors match, and B(all of them) if there is no selector. "
    "It is not a change when nothing matches.",
    "read": "Fails with the reason C(NotFound) if the object does not exist.",
    "list": "Returns all pages, unless O(limit) asks for one or O(watch) for events.",
    "get": "Takes only the connection options, and changes nothing.",
}
_REPLACE_PART = "Changes this part alone: labels, annotations and the rest stay as they are. A repeat is not a change."
_POST = "Each run sends the request, and reports a change."
_REVIEW = (
    "The server answers in C(result.status) and stores nothing: the task never changes, and runs in check mode too."
)

# The creates that are actions or questions, by the kind of their body.
_ACTIONS = {
    "Binding": ("Assign {pod} to a node", "Does what a scheduler does. A pod can be assigned only once."),
    "Eviction": ("Evict {pod}", "Deletes the pod if its disruption budgets allow it. An absent pod is not a change."),
    "DeploymentRollback": ("Roll back {one}", "Asks the controller to return to the pod template of an old revision."),
    "TokenRequest": ("Request a token for {one}", "Each run issues a new token, in C(result.status.token)."),
    "TokenReview": ("Ask whom a token belongs to", _REVIEW),
    "SelfSubjectReview": ("Ask who the caller is", _REVIEW),
    "SelfSubjectRulesReview": ("Ask what the caller may do in a namespace", _REVIEW),
    "SelfSubjectAccessReview": ("Ask whether the caller may do something", _REVIEW),
    "SubjectAccessReview": ("Ask whether a user may do something", _REVIEW),
    "LocalSubjectAccessReview": ("Ask whether a user may do something in a namespace", _REVIEW),
}
_SERVER_PATHS = {
    "/api/": "Get the versions of the core API group",
    "/apis/": "Get the API groups that the server has",
    "/version/": "Get the server's Kubernetes version",
    "/.well-known/openid-configuration/": "Get the OpenID configuration of the service account issuer",
    "/openid/v1/jwks/": "Get the public keys that verify service account tokens",
}


def summary(module: GeneratedModule, name: str | None = None) -> str:
    """What the module does, to any object or to the one called `name`."""
    operation, resource = module.operation, module.operation.resource
    if resource is None:
        return _path_summary(module)
    one = f"the {resource.kind} {name}" if name else a(resource.kind)
    if action := _action(module):
        return action[0].format(one=one, pod=f"the Pod {name}" if name else "a Pod")
    if resource.subresource:
        one = f"the {_PARTS.get(resource.subresource, resource.subresource)} of {one}"
    scope = " in all namespaces" if operation.all_namespaces else ""
    return _SUMMARIES[operation.verb].format(one=one, kind=resource.kind) + scope


def behaviour(module: GeneratedModule) -> str:
    operation = module.operation
    if action := _action(module):
        return action[1]
    if operation.verb == "replace" and operation.resource and operation.resource.subresource:
        return _REPLACE_PART
    return _BEHAVIOUR[operation.verb]


def a(kind: str) -> str:
    """Capitals in a row are spoken one by one, as in "an HTTPRoute"."""
    vowel_sounds = "AEFHILMNORSX" if kind[1:3].isupper() else "AEIO"
    return f"an {kind}" if kind[0] in vowel_sounds else f"a {kind}"


def _action(module: GeneratedModule) -> tuple[str, str] | None:
    verb, resource = module.operation.verb, module.operation.resource
    if verb != "create" or resource is None:
        return None
    other = (f"Post to the {resource.subresource} of {{one}}", _POST) if resource.subresource else None
    return _ACTIONS.get(module.built_in_kind, other)


def _path_summary(module: GeneratedModule) -> str:
    if module.path in _SERVER_PATHS:
        return _SERVER_PATHS[module.path]
    if module.api_group is None:
        return f"Get {module.path}"
    subject = module.path.strip("/").partition("/")[2]
    if subject == module.api_group:
        return f"Get the versions of the API group {subject}"
    return f"Get the resources of the API version {subject}"
