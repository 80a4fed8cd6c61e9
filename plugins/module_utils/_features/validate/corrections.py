# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the server does otherwise than its schemas say. A test holds these against a real one."""

from __future__ import annotations

import re
from typing import Any

from . import choices


def _table(text: str) -> dict[str, tuple[str, ...]]:
    """A row goes on in the lines that are indented."""
    rows = (" ".join(row.split()).partition(" ") for row in re.split(r"\n(?=\S)", text.strip()))
    return {name: tuple(filter(None, values.split(", "))) for name, dummy, values in rows}


ANY_VALUE: dict[str, dict[str, Any]] = {
    "Quantity": {"type": ["string", "number", "null"], "format": "quantity"},
    "IntOrString": {"type": ["string", "integer", "null"], "format": "int32"},
    "RawExtension": {"type": ["array", "boolean", "number", "object", "string", "null"]},
}
_CRD = "apiextensions-apiserver.pkg.apis.apiextensions.v1"
# Each stands for another structure, or for a value of this type.
OR_ANOTHER = {
    f"{_CRD}.JSONSchemaPropsOrArray": (f"{_CRD}.JSONSchemaProps", "array"),
    f"{_CRD}.JSONSchemaPropsOrBool": (f"{_CRD}.JSONSchemaProps", "boolean"),
}
_ENDS = {"required": ["restartPolicy"], "properties": {"restartPolicy": {"enum": ["Never", "OnFailure"]}}}
# What holds for a structure only within another.
ALSO = {
    "batch.v1.JobSpec": {"properties": {"template": {"properties": {"spec": _ENDS}}}},
    "core.v1.PersistentVolume": {
        "properties": {"spec": {"required": ["capacity"], "properties": {"capacity": {"type": "object"}}}}
    },
}
# A schema calls these required, and the server fills them in or does without.
OPTIONAL = _table(f"""
{_CRD}.CustomResourceDefinitionVersion served, storage
apps.v1.ControllerRevision revision
apps.v1.StatefulSetSpec serviceName
batch.v1.PodFailurePolicy rules
batch.v1.PodFailurePolicyOnPodConditionsPattern status
batch.v1.PodFailurePolicyRule onPodConditions
core.v1.HTTPHeader value
core.v1.ISCSIPersistentVolumeSource lun
core.v1.ISCSIVolumeSource lun
core.v1.LimitRangeSpec limits
core.v1.PreferredSchedulingTerm preference
core.v1.ScaleIOPersistentVolumeSource secretRef
core.v1.ScaleIOVolumeSource secretRef
core.v1.SleepAction seconds
core.v1.Sysctl value
core.v1.TypedLocalObjectReference kind
discovery.v1.EndpointSlice endpoints
discovery.v1.ForZone name
networking.v1.NetworkPolicySpec podSelector
rbac.v1.RoleRef apiGroup
resource.v1.DeviceCapacity value
resource.v1.DeviceClass spec
resource.v1.ResourceClaim spec
resource.v1.ResourceClaimTemplate spec
resource.v1.ResourceClaimTemplateSpec spec
resource.v1.ResourcePool generation
scheduling.v1.PriorityClass value
storage.v1.CSIDriver spec
storage.v1.CSINode spec
storage.v1.CSINodeSpec drivers
storage.v1.TokenRequest audience
""")
# And the reverse.
MORE_REQUIRED = _table(f"""
{_CRD}.CustomResourceDefinitionVersion schema
{_CRD}.CustomResourceValidation openAPIV3Schema
admissionregistration.v1.NamedRuleWithOperations apiGroups, apiVersions, operations, resources
admissionregistration.v1.ParamKind apiVersion, kind
admissionregistration.v1.ParamRef parameterNotFoundAction
admissionregistration.v1.RuleWithOperations apiGroups, apiVersions, operations, resources
admissionregistration.v1.ValidatingAdmissionPolicy spec
admissionregistration.v1.ValidatingAdmissionPolicyBinding spec
admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec policyName, validationActions
admissionregistration.v1.ValidatingAdmissionPolicySpec matchConstraints
apps.v1.ControllerRevision data
apps.v1.DaemonSet spec
apps.v1.Deployment spec
apps.v1.ReplicaSet spec
apps.v1.ReplicaSetSpec template
apps.v1.StatefulSet spec
autoscaling.v1.HorizontalPodAutoscaler spec
autoscaling.v2.HorizontalPodAutoscaler spec
batch.v1.CronJob spec
batch.v1.Job spec
batch.v1.JobTemplateSpec spec
core.v1.ConfigMapEnvSource name
core.v1.ConfigMapProjection name
core.v1.ConfigMapVolumeSource name
core.v1.Container image
core.v1.EphemeralVolumeSource volumeClaimTemplate
core.v1.ExecAction command
core.v1.PersistentVolume spec
core.v1.PersistentVolumeClaim spec
core.v1.PersistentVolumeClaimSpec accessModes, resources
core.v1.PersistentVolumeSpec accessModes
core.v1.Pod spec
core.v1.PodTemplate template
core.v1.PodTemplateSpec spec
core.v1.ReplicationController spec
core.v1.ReplicationControllerSpec template
core.v1.ScaleIOPersistentVolumeSource volumeName
core.v1.ScaleIOVolumeSource volumeName
core.v1.SecretEnvSource name
core.v1.SecretProjection name
core.v1.SecretVolumeSource secretName
core.v1.Service spec
core.v1.VolumeNodeAffinity required
core.v1.VolumeResourceRequirements requests
flowcontrol.v1.FlowSchema spec
kube-aggregator.pkg.apis.apiregistration.v1.APIService spec
networking.v1.IPAddress spec
networking.v1.IngressClass spec
networking.v1.IngressClassSpec controller
networking.v1.ServiceCIDR spec
networking.v1.ServiceCIDRSpec cidrs
resource.v1.DeviceClassConfiguration opaque
resource.v1.DeviceSelector cel
storage.v1.VolumeAttributesClass parameters
""")
_VERBS = "*, create, delete, deletecollection, get, list, patch, proxy, update, watch"
# Choices that a schema lacks or has wrong. With none, the server takes any value.
CHOICES = _table(choices.CHOICES) | _table(f"""
{_CRD}.CustomResourceConversion.strategy None, Webhook
{_CRD}.CustomResourceDefinitionSpec.scope Cluster, Namespaced
{_CRD}.JSONSchemaProps.type array, boolean, integer, number, object, string
{_CRD}.JSONSchemaProps.x-kubernetes-list-type atomic, map, set
admissionregistration.v1.MutatingWebhook.reinvocationPolicy IfNeeded, Never
admissionregistration.v1.NamedRuleWithOperations.scope *, Cluster, Namespaced
admissionregistration.v1.ParamRef.parameterNotFoundAction Allow, Deny
admissionregistration.v1.RuleWithOperations.scope *, Cluster, Namespaced
admissionregistration.v1.Validation.reason Forbidden, Invalid, RequestEntityTooLarge
apimachinery.pkg.apis.meta.v1.LabelSelectorRequirement.operator DoesNotExist, Exists, In, NotIn
apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy.whenDeleted Delete, Retain
apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy.whenScaled Delete, Retain
autoscaling.v2.HPAScalingPolicy.type Percent, Pods
autoscaling.v2.HPAScalingRules.selectPolicy Disabled, Max, Min
autoscaling.v2.MetricSpec.type ContainerResource, External, Object, Pods, Resource
autoscaling.v2.MetricTarget.type AverageValue, Utilization, Value
batch.v1.PodFailurePolicyOnPodConditionsPattern.status False, True, Unknown
core.v1.ContainerResizePolicy.resourceName cpu, memory
core.v1.ContainerResizePolicy.restartPolicy NotRequired, RestartContainer
core.v1.PodOS.name linux, windows
core.v1.ServiceSpec.trafficDistribution PreferClose, PreferSameNode, PreferSameZone
core.v1.VolumeMount.recursiveReadOnly Disabled, Enabled, IfPossible
flowcontrol.v1.FlowDistinguisherMethod.type ByNamespace, ByUser
flowcontrol.v1.LimitResponse.type Queue, Reject
flowcontrol.v1.NonResourcePolicyRule.verbs {_VERBS}
flowcontrol.v1.PriorityLevelConfigurationSpec.type Exempt, Limited
flowcontrol.v1.ResourcePolicyRule.verbs {_VERBS}
flowcontrol.v1.Subject.kind Group, ServiceAccount, User
networking.v1.IngressClassParametersReference.scope Cluster, Namespace
rbac.v1.RoleRef.apiGroup rbac.authorization.k8s.io
rbac.v1.RoleRef.kind ClusterRole, Role
rbac.v1.Subject.kind Group, ServiceAccount, User
resource.v1.DeviceSubRequest.allocationMode All, ExactCount
resource.v1.ExactDeviceRequest.allocationMode All, ExactCount
storage.v1.CSIDriverSpec.fsGroupPolicy File, None, ReadWriteOnceWithFSType
storage.v1.CSIDriverSpec.volumeLifecycleModes Ephemeral, Persistent
""")
