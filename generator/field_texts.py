"""What the documentation says about the fields of the built-in kinds."""

from __future__ import annotations

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.option_texts import describe, worded

from . import GeneratorError
from .modules import BuiltIn

# The key is an option's name, or `name KIND` where it means something else there.
_TEXTS = {
    # Tokens
    "spec TokenRequest": "The token's C(audiences) and C(expirationSeconds), and a C(boundObjectRef) to end it with.",
    "spec TokenReview": "The C(token) to check, and the C(audiences) it must be meant for.",
    # Configuration and accounts
    "automountserviceaccounttoken": "Whether pods that run as this account get its token as a file.",
    "binarydata": "The entries that are not text, each encoded in base64.",
    "data ConfigMap": "The entries, as text by key.",
    "data ControllerRevision": "The state that this revision records.",
    "data Secret": "The entries, each encoded in base64. O(stringdata) takes them as they are.",
    "imagepullsecrets": "The Secrets, each as a C(name), that this account's pods pull images with.",
    "immutable": "Forbid all later changes to the entries.",
    "secrets": "References to the Secrets that this account's pods may mount.",
    "stringdata": "Entries as plain text, which the server encodes into O(data).",
    "type Secret": "What the Secret is for, such as V(Opaque) or V(kubernetes.io/tls).",
    # Events
    "action": "What the reporter did or tried to do.",
    "count": "How many times it has happened.",
    "deprecatedcount": "The C(count) of an Event that was written through the core API.",
    "deprecatedfirsttimestamp": "The C(firstTimestamp) of an Event that was written through the core API.",
    "deprecatedlasttimestamp": "The C(lastTimestamp) of an Event that was written through the core API.",
    "deprecatedsource": "The C(source) of an Event that was written through the core API.",
    "eventtime": "When it was first seen, with six decimals, such as V(2025-01-06T09:00:00.000000Z).",
    "firsttimestamp": "When it first happened, such as V(2025-01-06T09:00:00Z).",
    "involvedobject": "The C(kind), C(namespace) and C(name) of the object that it happened to.",
    "lasttimestamp": "When it last happened, such as V(2025-01-06T09:00:00Z).",
    "message": "What happened, for people to read.",
    "note": "What happened, for people to read.",
    "reason": "Why it happened, as one word for programs to match, such as V(BackOff).",
    "regarding": "The C(kind), C(namespace) and C(name) of the object that it happened to.",
    "related": "A reference to a second object that took part.",
    "reportingcomponent": "The controller that reports it, such as V(example.org/deployer).",
    "reportingcontroller": "The controller that reports it, such as V(example.org/deployer).",
    "reportinginstance": "Which copy of the controller reports it.",
    "series": "The C(count) and C(lastObservedTime) of something that keeps happening.",
    "source": "The C(component) and C(host) that report it.",
    "type Event": "V(Normal) or V(Warning).",
    # Workloads
    "deleteoptions": "How to delete the pod, such as its C(gracePeriodSeconds).",
    "description": "A note on when to choose this class.",
    "globaldefault": "Give this priority to the pods that name no class.",
    "handler": "The name of the container runtime's configuration to run pods with.",
    "overhead": "The resources, under C(podFixed), that the runtime itself uses for each pod.",
    "preemptionpolicy": "V(PreemptLowerPriority) lets these pods displace others, and V(Never) makes them wait.",
    "revision": "The number of this revision.",
    "rollbackto": "The C(revision) to return to. V(0) means the one before the current.",
    "scheduling": "The C(nodeSelector) and C(tolerations) that lead pods to nodes with this runtime.",
    "target": "The node to run the pod on, as its C(kind) and C(name).",
    "template": "The C(metadata) and C(spec) of the pods to make.",
    "updatedannotations": "Annotations to put on the Deployment with the rollback.",
    "value": "The priority. Pods with a higher one are scheduled first.",
    # Networking
    "addresstype": "V(IPv4), V(IPv6) or V(FQDN), for all the addresses in the slice.",
    "endpoints": "The backends, each with its C(addresses) and C(conditions).",
    "ports": "The ports that every backend in the slice listens on.",
    "subsets": "Groups of C(addresses), each with the C(ports) they listen on.",
    # Storage
    "allowedtopologies": "The zones or other node labels that volumes may be made in.",
    "allowvolumeexpansion": "Whether a claim of this class may grow later.",
    "capacity": "How much room is left for new volumes, such as V(100Gi).",
    "drivername": "The CSI driver that understands O(parameters).",
    "maximumvolumesize": "The largest single volume that can be made, such as V(20Gi).",
    "mountoptions": "The options that volumes of this class are mounted with.",
    "nodetopology": "A label selector for the nodes that can reach this storage.",
    "parameters": "Settings for the storage driver, as text by key.",
    "provisioner": "The driver that makes the volumes.",
    "reclaimpolicy": "V(Delete) or V(Retain) a volume when its claim is deleted.",
    "storageclassname": "The StorageClass that this capacity is for.",
    "volumebindingmode": "V(Immediate) makes a volume with its claim, and V(WaitForFirstConsumer) with its first pod.",
    # Access and admission
    "aggregationrule": "Selectors of other ClusterRoles, whose rules a controller then copies into this one.",
    "roleref": "The role to grant, as its C(apiGroup), C(kind) and C(name). It cannot be changed later.",
    "rules": "What the role allows, each as C(verbs) on C(resources) of C(apiGroups).",
    "subjects": "The users, groups and service accounts that get the role.",
    "webhooks": "The webhooks, each with a C(name), a C(clientConfig) to call and C(rules) for when.",
}


def field_texts(module: BuiltIn) -> dict[str, str]:
    options = module.operation.field_options.values()
    texts = {option: worded(_TEXTS, module, option) or describe(module, option) for option in options}
    if new := [option for option, text in texts.items() if not text]:
        raise GeneratorError(f"{module.name} has the new option {new[0]}: describe it in generator/field_texts.py.")
    return texts
