# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the server fills in and leaves out, for when it cannot be asked. A field is known here by its name alone."""

from __future__ import annotations

from typing import Any

from .compare import equal

_VALUES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("externalTrafficPolicy", "internalTrafficPolicy"), ("Cluster",)),
    **dict.fromkeys(("replicas", "successThreshold", "timeoutSeconds", "weight"), (1,)),
    **dict.fromkeys(("periodSeconds", "revisionHistoryLimit"), (10,)),
    **dict.fromkeys(("whenDeleted", "whenScaled"), ("Retain",)),
    "allocateLoadBalancerNodePorts": (True,),
    "defaultMode": (420,),
    "divisor": ("0",),
    "dnsPolicy": ("ClusterFirst",),
    "expirationSeconds": (3600,),
    "failureThreshold": (3,),
    "imagePullPolicy": ("IfNotPresent",),
    "ipFamilyPolicy": ("SingleStack",),
    "maxSurge": ("25%", 0),
    "maxUnavailable": ("25%", 1),
    "partition": (0,),
    "podManagementPolicy": ("OrderedReady",),
    "progressDeadlineSeconds": (600,),
    "protocol": ("TCP",),
    "restartPolicy": ("Always",),
    "schedulerName": ("default-scheduler",),
    "scheme": ("HTTP",),
    "scope": ("*",),
    "sessionAffinity": ("None",),
    "terminationGracePeriodSeconds": (30,),
    "terminationMessagePath": ("/dev/termination-log",),
    "terminationMessagePolicy": ("File",),
    "type": ("ClusterIP", "Opaque", "RollingUpdate"),
    "volumeMode": ("Filesystem",),
}
# It works these out, or allocates them.
_DERIVED = (
    *("apiGroup", "apiVersion", "clusterIP", "clusterIPs", "creationTimestamp", "group", "ipFamilies", "kind"),
    *("nodePort", "serviceAccount", "status"),
)
_GROUPS = (
    "persistentVolumeClaimRetentionPolicy",
    "resources",
    "rollingUpdate",
    "securityContext",
    "strategy",
    "updateStrategy",
)
# Elsewhere a zero is a value, as in `runAsUser: 0`.
_WITHOUT_ZERO = (
    *("globalDefault", "hostIPC", "hostNetwork", "hostPID", "hostPort", "initialDelaySeconds", "minReadySeconds"),
    *("nodePort", "paused", "publishNotReadyAddresses", "readOnly", "stdin", "stdinOnce", "tty", "unschedulable"),
)


def is_default(name: str, value: Any) -> bool:
    if name in _GROUPS and isinstance(value, dict):
        return all(is_default(*pair) for pair in value.items())
    return name in _DERIVED or any(equal(value, one) for one in _VALUES.get(name, ()))


def is_left_out(name: str, value: Any) -> bool:
    """Of a built-in kind."""
    return value in (None, "", []) or (not value and name in (*_WITHOUT_ZERO, "annotations", "labels", "nodeSelector"))
