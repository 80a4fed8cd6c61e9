# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the documentation says about each option."""

from __future__ import annotations

from collections.abc import Mapping
from string import Template

from .modules import GeneratedModule

# The key is an option's name, or `name VERB` or `name KIND` where it means something else there.
# In a text, $kind and $api_version are those of the body, and $owner is the kind that the path names.
_TEXTS = {
    # The object
    "name": "The name of the $owner. It can come from the body's C(metadata) instead.",
    "name read": "The name of the $owner.",
    "name Binding": "The name of the Pod. It can come from the body's C(metadata) instead.",
    "namespace": "The namespace of the $owner. Defaults to the one in C(metadata), then to the kubeconfig context's.",
    "namespace read": "The namespace of the $owner. Defaults to that of the kubeconfig's context.",
    "namespace list": "The namespace to list. Defaults to that of the kubeconfig's context.",
    "namespace delete_collection": "The namespace to delete from. Defaults to that of the kubeconfig's context.",
    "body": "The whole object, as a dictionary, as JSON or YAML text, or as the path of such a file. The options that "
    "are named after its fields are merged over it.",
    "body patch": "The patch, as a dictionary, a list of JSON patch operations, JSON or YAML text, or the path of such "
    "a file. The options that are named after the object's fields are merged over it.",
    "body delete": "A DeleteOptions object, as a dictionary, as JSON or YAML text, or as the path of such a file.",
    "body delete_collection": "A DeleteOptions object, as a dictionary, JSON or YAML text, or the path of such a file.",
    "remote_src": "Read the file that O(body) names on the host that runs the task. Otherwise it is found on the "
    "controller as M(ansible.builtin.copy) finds its source, and may be encrypted with Ansible Vault.",
    # How to do it
    "convert": "If the server no longer has this API version, do the same in the version that succeeded it. With "
    "V(false) the task fails there.",
    "dry_run": "V(All) puts this one task in check mode.",
    "field_manager": "The name that the server records as the owner of the fields written, of at most 128 printable "
    "bytes. Defaults to V(kubeapi.ops).",
    "field_manager patch": "The name that the server records as the owner of the fields written, of at most 128 "
    "printable bytes. Defaults to V(kubeapi.ops-patch).",
    "field_validation": "What an unknown or repeated field in the body causes. V(Strict) fails the task, V(Warn) drops "
    "the field with a warning, and V(Ignore) drops it silently. Servers too old to check always drop it.",
    "force": "With O(patch_type=apply), take over fields that another manager owns instead of failing.",
    "if_exists": "What to do when the name is taken. V(compare) succeeds only if the object has every value asked for, "
    "V(ignore) always succeeds and V(fail) never does. The object is not altered. Reviews and actions take no notice.",
    "log_lines": "How many lines of each container's log a failed O(wait) returns in C(pods). V(0) reads no logs.",
    "managed_fields": "Keep C(metadata.managedFields) in the result.",
    "patch_type": "How the patch is read. V(strategic) merges lists such as containers by key, V(merge) replaces "
    "lists whole, V(json) is a list of operations, and V(apply) is server-side apply. The default is V(json) for a "
    "list, and otherwise V(strategic), or V(merge) for a kind without it.",
    "pretty": "Ask the server to indent its reply. The result is the same either way.",
    "wait": "Return only when the object is ready, such as a workload that has rolled out.",
    "wait delete": "Return only when the object is gone.",
    "wait delete_collection": "Return only when the objects are gone.",
    "wait_timeout": "How many seconds O(wait) may take before the task fails. It also takes a time such as V(10m).",
    # Deleting
    "grace_period_seconds": "How long a pod gets to shut down, in place of its own setting. V(0) removes it at once.",
    "ignore_store_read_error_with_cluster_breaking_potential": "Remove an object the server cannot decode, without "
    "running its finalizers. A last resort, which the server must have switched on.",
    "orphan_dependents": "The older way to ask for O(propagation_policy=Orphan). Give at most one of the two.",
    "preconditions": "Delete only if the object still has this C(uid) or C(resourceVersion).",
    "propagation_policy": "Whether the objects it owns are deleted after it (V(Background), the default), before it "
    "(V(Foreground)) or not at all (V(Orphan)).",
    # Choosing and watching
    "allow_watch_bookmarks": "With O(watch), also return the events that only mark a resource version.",
    "allow_watch_bookmarks delete_collection": "Has no effect.",
    "continue": "Go on after the page that returned this value in C(result.metadata.continue).",
    "field_selector": "Only the objects whose fields match, such as V(metadata.name!=web).",
    "label_selector": "Only the objects whose labels match, such as V(app=web,tier!=cache).",
    "limit": "Return one page of at most this many objects. See O(continue) for the next.",
    "limit delete_collection": "Delete at most this many objects.",
    "resource_version": "The point in the cluster's history to read from. The default is the present.",
    "resource_version_match": "Whether O(resource_version) is meant exactly, or as the oldest that will do.",
    "send_initial_events": "With O(watch), begin with one event for each object that already exists.",
    "send_initial_events delete_collection": "Listed by the API, but meant for watches: leave it out.",
    "timeout_seconds": "How long the server may spend on the request, and so how long O(watch) collects events.",
    "timeout_seconds delete_collection": "How long the server may spend on the request.",
    "watch": "Return the events that happen within O(timeout_seconds) instead of the objects.",
    "watch delete_collection": "Has no effect.",
    "exact": "With O(export), keep the fields that belong to this cluster. Only old servers know it.",
    "export": "Leave out the fields that a user cannot set. Only old servers know it.",
    # Logs
    "container": "Whose log to read. Needed when the pod has several containers.",
    "follow": "Keep reading until the container ends.",
    "insecure_skip_tls_verify_backend": "Let the API server fetch the log without verifying the kubelet's certificate.",
    "limit_bytes": "Stop after about this many bytes.",
    "previous": "Read the log of the container's run before its last restart.",
    "since_seconds": "Only the lines of the last so many seconds. It also takes a time such as V(10m).",
    "stream": "Which output to read, on servers that keep them apart.",
    "tail_lines": "Only so many lines from the end.",
    "timestamps": "Begin each line with the time it was written.",
    # Fields of most kinds
    "apiversion": "Filled in as V($api_version). Another value is an error.",
    "kind": "Filled in as V($kind). Another value is an error.",
    "metadata": "The C(metadata) of the $kind, such as C(name), C(labels) and C(annotations).",
    "spec": "The C(spec) of the $kind, which says what is wanted.",
    "spec Scale": "The wanted number of pods, as C(replicas).",
    "status": "The C(status) of the $kind, which says what was observed. Most kinds have a subresource for it.",
}

_IGNORED = "Has no effect. Accepted for the sake of the Puppet task."
_REFUSED = "A parameter of the Puppet task that is refused, because it would not narrow the delete."


def describe(module: GeneratedModule, option: str) -> str:
    operation = module.operation
    if option in operation.ignored:
        if (operation.verb, option) == ("delete", "metadata"):
            return "Another way to give the object's C(name) and C(namespace)."
        return _REFUSED if operation.verb == "delete_collection" else _IGNORED
    return worded(_TEXTS, module, option)


def worded(texts: Mapping[str, str], module: GeneratedModule, option: str) -> str:
    """Empty if `texts` has none for the option."""
    resource = module.operation.resource
    if resource is None:  # Such an operation has only ignored options.
        return ""
    api_version, kind = resource.type_fields.values()
    for key in (f"{option} {module.operation.verb}", f"{option} {module.built_in_kind}", option):
        if key in texts:
            return Template(texts[key]).substitute(api_version=api_version, kind=kind, owner=resource.kind)
    return ""
