"""Objects of removed API versions, chosen to touch every field and default that a later version changed."""

import base64
import copy

USER_REQUEST = base64.b64encode(b"""-----BEGIN CERTIFICATE REQUEST-----
MIHJMHECAQAwDzENMAsGA1UEAwwEamFuZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
A0IABAUrSLAOJQE0cP0rqhydKf0byP0W5iTBzd0jAjixsrTwVw3buW6QMV6ro07C
i8mY0v22qKCzcWf/zeKfjA/z6eSgADAKBggqhkjOPQQDAgNIADBFAiAkwmEk67Fb
F2EzEsHA6hInqdto87pTCJlc9A6d9xsdQAIhAO49E/+DBEU1gDmAcgh78Vxre8IZ
i0KkhNKFY2UjA00K
-----END CERTIFICATE REQUEST-----
""").decode()
NODE_REQUEST = base64.b64encode(b"""-----BEGIN CERTIFICATE REQUEST-----
MIHrMIGSAgEAMDAxFTATBgNVBAoMDHN5c3RlbTpub2RlczEXMBUGA1UEAwwOc3lz
dGVtOm5vZGU6bjEwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQI1bOEbe827mKI
NTlC0/c1XmOxlISVHeVEn0dGJ1Ilzvd9V1U8vGKVbkJorRkcCuHFoLi4G+kgcssA
mFqDztfXoAAwCgYIKoZIzj0EAwIDSAAwRQIgab7b+IFr7BTaLYbB0wWWQE6K3jLj
xLXoIqNNfHV6wSQCIQDgxjanEGJpWTELmz6SaNuINxsf3kgHa8v+SViWWLMFAQ==
-----END CERTIFICATE REQUEST-----
""").decode()

EXTENSIONS = "extensions/v1beta1"
RBAC = "rbac.authorization.k8s.io"
FLOWCONTROL = "flowcontrol.apiserver.k8s.io"
LABELS = {"app": "web"}
CONTAINERS = [{"name": "main", "image": "example.org/web:1"}]
TEMPLATE = {"metadata": {"labels": LABELS}, "spec": {"containers": CONTAINERS}}
SELECTOR = {"matchLabels": LABELS}
WEBHOOK = {"name": "a.example.org", "clientConfig": {"url": "https://127.0.0.1:1/"}, "sideEffects": "None"}
TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
METRICS = [
    {"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}},
    {"type": "Pods", "pods": {"metricName": "rate", "selector": SELECTOR, "targetAverageValue": "5"}},
    {"type": "Object", "object": {"target": TARGET, "metricName": "hits", "selector": SELECTOR, "targetValue": "7"}},
    {"type": "Object", "object": {"target": TARGET, "metricName": "hits", "targetValue": "1", "averageValue": "3"}},
    {"type": "External", "external": {"metricName": "queue", "metricSelector": SELECTOR, "targetValue": "9"}},
    {"type": "External", "external": {"metricName": "queue", "targetAverageValue": "2"}},
    # Last, which is where 1.17 moves it.
    {"type": "Resource", "resource": {"name": "cpu", "targetAverageUtilization": 60}},
]
INGRESS = {
    "backend": {"serviceName": "web", "servicePort": 80},
    "rules": [{"host": "example.org", "http": {"paths": [{"backend": {"serviceName": "api", "servicePort": "http"}}]}}],
}
CRON_JOB = {
    "schedule": "0 0 1 1 *",
    "jobTemplate": {"spec": {"template": {"spec": {"containers": CONTAINERS, "restartPolicy": "Never"}}}},
}
BINDING = {"roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "no-such-role"}}
SUBJECTS = [
    {"kind": "User", "name": "*"},
    {"kind": "User", "name": "jane", "apiVersion": f"{RBAC}/v1alpha1"},
    {"kind": "Group", "name": "staff"},
    {"kind": "ServiceAccount", "name": "bot", "namespace": "default", "apiVersion": "v1"},
]
ATTACHMENT = {"attacher": "example.org", "nodeName": "n1", "source": {"persistentVolumeName": "v"}}
COLUMN = {"name": "Size", "type": "integer", "JSONPath": ".spec.size"}
# Legal in v1beta1, and not structural in any of the ways that can be mended.
LOOSE_SCHEMA = {
    "properties": {
        "kind": {},
        "metadata": {"properties": {"name": {"pattern": "^[a-z]"}}},
        "spec": {
            "oneOf": [{"required": ["size"]}, {"properties": {"auto": {"enum": [True]}}, "required": ["auto"]}],
            "properties": {
                "size": {"type": "integer", "minimum": 1},
                "port": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
                "anything": {"type": "array"},
                "free": {"type": "object", "additionalProperties": True},
                "parts": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"}}}},
                "byName": {"type": "object", "additionalProperties": {"type": "object"}},
                "properties": {"type": "object", "properties": {"metadata": {"type": "object"}}},
            },
        },
    }
}


def old(api_version, kind, name="sample", **fields):
    return copy.deepcopy({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields})


def definition(group="conversion.example.org", **spec):
    spec = {"group": group, "names": {"plural": "gadgets", "kind": "Gadget"}, **spec}
    return old("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", f"gadgets.{group}", spec=spec)


def signing_request(request=USER_REQUEST, **spec):
    return old("certificates.k8s.io/v1beta1", "CertificateSigningRequest", spec={"request": request, **spec})


def priority_level(version, **limited):
    spec = {"type": "Limited", "limited": {"limitResponse": {"type": "Reject"}, **limited}}
    return old(f"{FLOWCONTROL}/{version}", "PriorityLevelConfiguration", spec=spec)


def endpoint_slice(**topology):
    endpoints = [{"addresses": ["10.0.0.1"], "topology": topology}]
    return old("discovery.k8s.io/v1beta1", "EndpointSlice", addressType="IPv4", endpoints=endpoints)


def autoscaler(version, **spec):
    spec = {"scaleTargetRef": TARGET, "maxReplicas": 3, **spec}
    return old(f"autoscaling/{version}", "HorizontalPodAutoscaler", spec=spec)


# 1.17 serves all of these.
SAMPLES = {
    "deployment": old(EXTENSIONS, "Deployment", spec={"template": TEMPLATE}),
    "deployment-recreate": old(EXTENSIONS, "Deployment", spec={"template": TEMPLATE, "strategy": {"type": "Recreate"}}),
    "deployment-surge": old(
        EXTENSIONS, "Deployment", spec={"template": TEMPLATE, "strategy": {"rollingUpdate": {"maxSurge": 4}}}
    ),
    "deployment-beta1": old("apps/v1beta1", "Deployment", spec={"template": TEMPLATE}),
    "deployment-beta2": old("apps/v1beta2", "Deployment", spec={"template": TEMPLATE, "selector": SELECTOR}),
    "daemonset": old(EXTENSIONS, "DaemonSet", spec={"template": TEMPLATE}),
    "daemonset-rolling": old(
        EXTENSIONS,
        "DaemonSet",
        spec={"template": TEMPLATE, "templateGeneration": 4, "updateStrategy": {"type": "RollingUpdate"}},
    ),
    "daemonset-beta2": old("apps/v1beta2", "DaemonSet", spec={"template": TEMPLATE, "selector": SELECTOR}),
    "replicaset": old(EXTENSIONS, "ReplicaSet", spec={"template": TEMPLATE}),
    "statefulset": old("apps/v1beta1", "StatefulSet", spec={"template": TEMPLATE, "serviceName": "web"}),
    "statefulset-beta2": old(
        "apps/v1beta2", "StatefulSet", spec={"template": TEMPLATE, "selector": SELECTOR, "serviceName": "web"}
    ),
    "revision": old("apps/v1beta1", "ControllerRevision", revision=1, data={"a": "b"}),
    "ingress": old(EXTENSIONS, "Ingress", spec=INGRESS),
    "ingress-networking": old("networking.k8s.io/v1beta1", "Ingress", spec=INGRESS),
    "networkpolicy": old(EXTENSIONS, "NetworkPolicy", spec={"podSelector": {}, "egress": [{"ports": [{"port": 53}]}]}),
    "mutating": old("admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration", webhooks=[WEBHOOK]),
    "validating": old(
        "admissionregistration.k8s.io/v1beta1",
        "ValidatingWebhookConfiguration",
        webhooks=[{**WEBHOOK, "failurePolicy": "Fail", "timeoutSeconds": 3}],
    ),
    "autoscaler": autoscaler("v2beta1", metrics=METRICS),
    "autoscaler-beta2": autoscaler("v2beta2"),
    "cronjob-beta": old("batch/v1beta1", "CronJob", spec=CRON_JOB),
    "cronjob-alpha": old("batch/v2alpha1", "CronJob", spec=CRON_JOB),
    "budget": old("policy/v1beta1", "PodDisruptionBudget", spec={"minAvailable": 1, "selector": SELECTOR}),
    "budget-empty": old("policy/v1beta1", "PodDisruptionBudget", spec={"minAvailable": 1, "selector": {}}),
    "binding-alpha": old(f"{RBAC}/v1alpha1", "RoleBinding", subjects=SUBJECTS, **BINDING),
    "binding-beta": old(f"{RBAC}/v1beta1", "ClusterRoleBinding", subjects=[SUBJECTS[2]], **BINDING),
    "role": old(f"{RBAC}/v1alpha1", "Role", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]),
    "runtimeclass": old(
        "node.k8s.io/v1alpha1", "RuntimeClass", spec={"runtimeHandler": "runc", "scheduling": {"nodeSelector": LABELS}}
    ),
    "priorityclass": old("scheduling.k8s.io/v1alpha1", "PriorityClass", value=5),
    "storageclass": old("storage.k8s.io/v1beta1", "StorageClass", provisioner="example.org/disk"),
    "csidriver": old("storage.k8s.io/v1beta1", "CSIDriver", spec={}),
    "attachment": old("storage.k8s.io/v1alpha1", "VolumeAttachment", spec=ATTACHMENT),
    "lease": old("coordination.k8s.io/v1beta1", "Lease", spec={"holderIdentity": "me"}),
    "csr": signing_request(usages=["client auth"]),
    "endpointslice": endpoint_slice(**{"kubernetes.io/hostname": "n1", "topology.kubernetes.io/zone": "z"}),
    "prioritylevel": priority_level("v1alpha1", assuredConcurrencyShares=7),
    "event": old(
        "events.k8s.io/v1beta1",
        "Event",
        eventTime="2030-01-01T00:00:00.000000Z",
        regarding={"kind": "Pod", "name": "web", "namespace": "default"},
        reportingController="example.org/test",
        reportingInstance="one",
        action="Test",
        reason="Tested",
    ),
    "crd-bare": definition(version="v1"),
    "crd-loose": definition(version="v1", validation={"openAPIV3Schema": LOOSE_SCHEMA}),
    "crd-reserved-group": definition("conversion.k8s.io", version="v1"),
    "crd-pruning": definition(
        versions=[{"name": "v1", "served": True, "storage": True}, {"name": "v2", "served": True, "storage": False}],
        preserveUnknownFields=False,
        validation={"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object"}}}},
        subresources={"status": {}},
        additionalPrinterColumns=[COLUMN],
        conversion={"strategy": "Webhook", "webhookClientConfig": {"url": "https://127.0.0.1:1/"}},
    ),
}


def holds(whole, part):
    """Whether every value of `part` is in `whole`."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(holds, whole, part))
    return whole == part
