---
# One small valid object of each kind, from which every module's example is made.
#
# The key is `Kind`, or `Kind VERSION` or `Kind GROUP/VERSION` where a version has a shape of its own. The samples of
# one kind say the same thing in every version: the sweep checks conversion against that.
#
#   name     the object's name; none for a kind that is never stored
#   create   its fields
#   change   the patch example; merged over `create`, the replace example
#   others   the fields to send to the subresource of that name

_shared:
  - &web {app: web}
  - &selector {matchLabels: *web}
  - &pod {containers: [{name: main, image: "example.org/web:1"}]}
  - &template {metadata: {labels: *web}, spec: *pod}
  - &new_image {spec: {containers: [{name: main, image: "example.org/web:2"}]}}
  - &annotate {metadata: {annotations: {example.org/owner: platform-team}}}
  - &scale {spec: {replicas: 5}}
  - &reviewed {type: Reviewed, status: "True", reason: Accepted, message: Fit for use, lastTransitionTime: "2025-01-06T09:00:00Z"}
  - &reviewed_status {status: {conditions: [*reviewed]}}
  - &load_balancer {status: {loadBalancer: {ingress: [{ip: 192.0.2.10}]}}}
  - &job {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.org/report:1"}]}}}
  - &widget_rules [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]
  - &read_pods {apiGroups: [""], resources: [pods], verbs: [get, list]}
  - &alice {apiGroup: rbac.authorization.k8s.io, kind: User, name: alice}
  - &bob {apiGroup: rbac.authorization.k8s.io, kind: User, name: bob}
  - &list_pods {namespace: shop, verb: list, resource: pods}
  - &gpu_request {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.org}}]}}

# Core

Binding:
  name: web
  create: &binding {target: {kind: Node, name: worker-1}}
ComponentStatus:
  name: etcd-0
ConfigMap:
  name: web-settings
  create: {data: {log_level: info}}
  change: {data: {log_level: debug}}
Endpoints:
  name: database
  create: {subsets: [{addresses: [{ip: 192.0.2.20}], ports: [{port: 5432}]}]}
  change: {subsets: [{addresses: [{ip: 192.0.2.21}], ports: [{port: 5432}]}]}
Event:
  name: web-deployed
  create:
    involvedObject: &deployment {kind: Deployment, namespace: shop, name: web}
    type: Normal
    reason: Deployed
    message: Version 1 is live
    count: 1
  change: {count: 2}
LimitRange:
  name: container-defaults
  create: {spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}}
  change: {spec: {limits: [{type: Container, defaultRequest: {cpu: 200m}}]}}
Namespace:
  name: staging
  create: {}
  change: *annotate
  status: {status: {phase: Active, conditions: [*reviewed]}}
  finalize: {spec: {finalizers: []}}
Node:
  name: worker-1
  create: {spec: {taints: [{key: example.org/dedicated, value: web, effect: NoSchedule}]}}
  change: {spec: {unschedulable: true}}
  status: {status: {capacity: {example.org/dongle: "4"}}}
PersistentVolume:
  name: web-data
  create:
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], nfs: {server: files.example.org, path: /web}}
  change: {spec: {capacity: {storage: 2Gi}}}
  status: {status: {phase: Available}}
PersistentVolumeClaim:
  name: web-data
  create: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  change: *annotate
  status: {status: {phase: Bound, capacity: {storage: 1Gi}}}
Pod:
  name: web
  create: {spec: {containers: [{name: main, image: "example.org/web:1", resources: {requests: {cpu: 100m}}}]}}
  change: {spec: {containers: [{name: main, image: "example.org/web:2", resources: {requests: {cpu: 100m}}}]}}
  status: {status: {phase: Pending, conditions: [{type: example.org/registered, status: "True"}]}}
  resize: {spec: {containers: [{name: main, resources: {requests: {cpu: 200m}}}]}}
  ephemeralcontainers: {spec: {ephemeralContainers: [{name: debug, image: "example.org/tools:1"}]}}
  binding: *binding
  eviction: {deleteOptions: {gracePeriodSeconds: 10}}
PodTemplate:
  name: web
  create: {template: *template}
  change: {template: *new_image}
ReplicationController:
  name: web
  create: {spec: {replicas: 2, selector: *web, template: *template}}
  change: {spec: {template: *new_image}}
  status: &replicas_status {status: {replicas: 2, readyReplicas: 1}}
  scale: *scale
ResourceQuota:
  name: load-balancers
  create: {spec: {hard: {services.loadbalancers: "2"}}}
  change: {spec: {hard: {services.loadbalancers: "4"}}}
  status: {status: {hard: {services.loadbalancers: "2"}, used: {services.loadbalancers: "1"}}}
Secret:
  name: database
  create: {stringData: {password: "{{ vault_password }}"}}
  change: {stringData: {password: "{{ vault_new_password }}"}}
Service:
  name: web
  create: {spec: {type: LoadBalancer, selector: *web, ports: [{port: 80, targetPort: 8080}]}}
  change: {spec: {sessionAffinity: ClientIP}}
  status: *load_balancer
ServiceAccount:
  name: web
  create: {automountServiceAccountToken: false}
  change: {imagePullSecrets: [{name: registry}]}
  token: {spec: {audiences: [vault.example.org], expirationSeconds: 600}}

# Workloads

ControllerRevision:
  name: web-1
  create: {revision: 1, data: {image: "example.org/web:1"}}
  change: {revision: 2}
CronJob:
  name: report
  create: {spec: {schedule: 0 3 * * *, jobTemplate: {spec: *job}}}
  change: {spec: {suspend: true}}
  status: {status: {lastScheduleTime: "2025-01-06T03:00:00Z"}}
DaemonSet:
  name: web
  create: {spec: {selector: *selector, template: *template}}
  change: {spec: {template: *new_image}}
  status: {status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 1, numberMisscheduled: 0}}
Deployment: &replicated
  name: web
  create: {spec: {replicas: 2, selector: *selector, template: *template}}
  change: {spec: {template: *new_image}}
  status: *replicas_status
  scale: *scale
  rollback: {rollbackTo: {revision: 1}}
HorizontalPodAutoscaler: &autoscaler
  name: web
  create:
    spec:
      scaleTargetRef: &scale_target {apiVersion: apps/v1, kind: Deployment, name: web}
      maxReplicas: 5
      metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
  change: {spec: {maxReplicas: 10}}
  status: {status: {currentReplicas: 2, desiredReplicas: 3}}
HorizontalPodAutoscaler v1:
  <<: *autoscaler
  create: {spec: {scaleTargetRef: *scale_target, maxReplicas: 5, targetCPUUtilizationPercentage: 70}}
HorizontalPodAutoscaler v2beta1:
  <<: *autoscaler
  create:
    spec:
      scaleTargetRef: *scale_target
      maxReplicas: 5
      metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 70}}]
Job:
  name: report
  create: {spec: *job}
  change: {spec: {activeDeadlineSeconds: 600}}
  status: {status: {active: 1, startTime: "2025-01-06T03:00:00Z"}}
PodDisruptionBudget:
  name: web
  create: {spec: {minAvailable: 1, selector: *selector}}
  change: {spec: {minAvailable: 2}}
  status: {status: {expectedPods: 2, currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1}}
PodPreset:
  name: time-zone
  create: {spec: {selector: *selector, env: [{name: TZ, value: UTC}]}}
  change: *annotate
PodSecurityPolicy:
  name: unprivileged
  create:
    spec:
      runAsUser: {rule: MustRunAsNonRoot}
      seLinux: {rule: RunAsAny}
      fsGroup: {rule: RunAsAny}
      supplementalGroups: {rule: RunAsAny}
  change: {spec: {readOnlyRootFilesystem: true}}
PriorityClass:
  name: customer-facing
  create: {value: 1000, description: Serves customers}
  change: {description: Serves customers and partners}
ReplicaSet: *replicated
RuntimeClass: &runtime_class
  name: sandboxed
  create: {handler: runsc}
  change: *annotate
RuntimeClass v1alpha1:
  <<: *runtime_class
  create: {spec: {runtimeHandler: runsc}}
StatefulSet:
  <<: *replicated
  create: {spec: {serviceName: web, replicas: 2, selector: *selector, template: *template}}

# Networking

EndpointSlice:
  name: database-1
  create: {addressType: IPv4, endpoints: [{addresses: [192.0.2.20]}], ports: [{port: 5432}]}
  change: {endpoints: [{addresses: [192.0.2.21]}]}
IPAddress:
  name: 192.0.2.30
  create: {spec: {parentRef: {group: example.org, resource: gateways, namespace: shop, name: web}}}
  change: *annotate
Ingress:
  name: web
  create:
    spec:
      rules:
        - host: shop.example.org
          http: {paths: [{path: /, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}]}
  change: {spec: {defaultBackend: {service: {name: not-found, port: {name: http}}}}}
  status: *load_balancer
Ingress v1beta1:
  name: web
  create:
    spec: {rules: [{host: shop.example.org, http: {paths: [{path: /, backend: {serviceName: web, servicePort: 80}}]}}]}
  change: {spec: {backend: {serviceName: not-found, servicePort: http}}}
  status: *load_balancer
IngressClass:
  name: public
  create: {spec: {controller: example.org/ingress}}
  change: {spec: {parameters: {apiGroup: example.org, kind: IngressSettings, name: public}}}
NetworkPolicy:
  name: web
  create: {spec: {podSelector: *selector, ingress: [{ports: [{port: 8080}]}]}}
  change: {spec: {ingress: [{ports: [{port: 8443}]}]}}
ServiceCIDR:
  name: more-services
  create: {spec: {cidrs: [10.112.0.0/24]}}
  change: *annotate
  status: *reviewed_status

# Storage and devices

CSIDriver:
  name: disk.example.org
  create: {spec: {attachRequired: true, podInfoOnMount: false}}
  change: *annotate
CSINode:
  name: worker-1
  create: {spec: {drivers: [{name: disk.example.org, nodeID: i-0001}]}}
  change: *annotate
CSIStorageCapacity:
  name: fast-zone-a
  create: {storageClassName: fast, capacity: 100Gi, nodeTopology: {matchLabels: {topology.kubernetes.io/zone: a}}}
  change: {capacity: 80Gi}
DeviceClass:
  name: gpu.example.org
  create: {spec: {selectors: [{cel: {expression: device.driver == "gpu.example.org"}}]}}
  change: *annotate
ResourceClaim:
  name: gpu
  create: {spec: *gpu_request}
  change: *annotate
  status:
    status: {allocation: {devices: {results: [{request: gpu, driver: gpu.example.org, pool: worker-1, device: gpu-0}]}}}
ResourceClaimTemplate:
  name: gpu
  create: {spec: {spec: *gpu_request}}
  change: *annotate
ResourceSlice:
  name: worker-1-gpus
  create:
    spec:
      driver: gpu.example.org
      nodeName: worker-1
      pool: {name: worker-1, generation: 1, resourceSliceCount: 1}
      devices: [{name: gpu-0}]
  change: {spec: {pool: {generation: 2}, devices: [{name: gpu-0}, {name: gpu-1}]}}
StorageClass:
  name: fast
  create: {provisioner: disk.example.org, parameters: {type: ssd}}
  change: {allowVolumeExpansion: true}
VolumeAttachment:
  name: web-data-worker-1
  create: {spec: {attacher: disk.example.org, nodeName: worker-1, source: {persistentVolumeName: web-data}}}
  change: *annotate
  status: {status: {attached: true}}
VolumeAttributesClass:
  name: gold
  create: {driverName: disk.example.org, parameters: {iops: "5000"}}
  change: *annotate

# Identity and access

CertificateSigningRequest: &signing_request
  name: alice
  create:
    spec: {request: "{{ csr_base64 }}", signerName: kubernetes.io/kube-apiserver-client, usages: [client auth]}
  change: *annotate
  status: {status: {certificate: "{{ certificate_base64 }}"}}
  approval: {status: {conditions: [{type: Approved, status: "True", reason: KnownUser}]}}
CertificateSigningRequest v1beta1:
  <<: *signing_request
  approval: {status: {conditions: [{type: Approved, reason: KnownUser}]}}
ClusterRole: &role
  name: pod-reader
  create: {rules: [*read_pods]}
  change: {rules: [*read_pods, {apiGroups: [""], resources: [pods/log], verbs: [get]}]}
ClusterRoleBinding: &role_binding
  name: pod-readers
  create:
    roleRef: &cluster_role {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pod-reader}
    subjects: [*alice]
  change: {subjects: [*alice, *bob]}
ClusterRoleBinding v1alpha1: &alpha_role_binding
  name: pod-readers
  create: {roleRef: *cluster_role, subjects: [{kind: User, name: alice}]}
  change: {subjects: [{kind: User, name: alice}, {kind: User, name: bob}]}
LocalSubjectAccessReview:
  create: {spec: {user: alice, groups: [developers], resourceAttributes: *list_pods}}
LocalSubjectAccessReview v1beta1:
  create: {spec: {user: alice, group: [developers], resourceAttributes: *list_pods}}
Role: *role
RoleBinding: *role_binding
RoleBinding v1alpha1: *alpha_role_binding
SelfSubjectAccessReview:
  create: {spec: {resourceAttributes: *list_pods}}
SelfSubjectReview:
  create: {}
SelfSubjectRulesReview:
  create: {spec: {namespace: shop}}
SubjectAccessReview:
  create: {spec: {user: alice, groups: [developers], resourceAttributes: *list_pods}}
SubjectAccessReview v1beta1:
  create: {spec: {user: alice, group: [developers], resourceAttributes: *list_pods}}
TokenReview:
  create: {spec: {token: "{{ token_to_check }}"}}

# The API server itself

APIService:
  name: v1.metrics.example.org
  create:
    spec:
      group: metrics.example.org
      version: v1
      service: {namespace: shop, name: metrics}
      groupPriorityMinimum: 100
      versionPriority: 10
  change: {spec: {versionPriority: 20}}
  status: *reviewed_status
AuditSink:
  name: archive
  create:
    spec:
      policy: {level: Metadata, stages: [Panic]}
      webhook: {clientConfig: {service: {namespace: shop, name: audit-archive}}}
  change: {spec: {policy: {level: Request}}}
CustomResourceDefinition: &definition
  name: widgets.example.org
  create:
    spec:
      group: example.org
      scope: Namespaced
      names: &names {kind: Widget, plural: widgets}
      versions:
        - name: v1
          served: true
          storage: true
          schema: &schema
            openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}
  change: {spec: {names: {shortNames: [wd]}}}
  status:
    status:
      acceptedNames: *names
      storedVersions: [v1]
      # Even a patch replaces the whole list, and the server does not put its own conditions back.
      conditions: [{type: NamesAccepted, status: "True"}, {type: Established, status: "True"}, *reviewed]
CustomResourceDefinition v1beta1:
  <<: *definition
  create: {spec: {group: example.org, version: v1, scope: Namespaced, names: *names, validation: *schema}}
Event events.k8s.io/v1: &event
  name: web-deployed
  create:
    regarding: *deployment
    type: Normal
    action: Deploy
    reason: Deployed
    note: Version 1 is live
    eventTime: "2025-01-06T09:00:00.000000Z"
    reportingController: example.org/deployer
    reportingInstance: deployer-1
  change: {series: {count: 2, lastObservedTime: "2025-01-06T09:05:00.000000Z"}}
Event events.k8s.io/v1beta1: *event
FlowSchema:
  name: reports
  create:
    spec:
      priorityLevelConfiguration: {name: workload-low}
      rules:
        - subjects: [{kind: Group, group: {name: reporters}}]
          resourceRules: [{apiGroups: [""], resources: [pods], verbs: [list], namespaces: [shop]}]
  change: {spec: {matchingPrecedence: 500}}
  status: {status: {conditions: [{type: Dangling, status: "False"}, *reviewed]}}
Lease:
  name: release
  create: {spec: {holderIdentity: build-41, leaseDurationSeconds: 60}}
  change: {spec: {holderIdentity: build-42}}
MutatingAdmissionPolicy:
  name: widget-size
  create:
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]}
      reinvocationPolicy: Never
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{size: 1}}"}}]
  change: {spec: {failurePolicy: Ignore}}
MutatingAdmissionPolicyBinding:
  name: widget-size
  create: {spec: {policyName: widget-size}}
  change: {spec: {matchResources: {objectSelector: *selector}}}
MutatingWebhookConfiguration: &webhooks
  name: widgets
  create:
    webhooks:
      - &webhook
        name: widgets.example.org
        clientConfig: {service: {namespace: shop, name: widget-hook}}
        rules: *widget_rules
        sideEffects: None
        admissionReviewVersions: [v1]
  change: {webhooks: [{<<: *webhook, timeoutSeconds: 5}]}
PriorityLevelConfiguration:
  name: reports
  create: {spec: {type: Limited, limited: {nominalConcurrencyShares: 5, limitResponse: {type: Reject}}}}
  change: {spec: {limited: {nominalConcurrencyShares: 10}}}
  status: *reviewed_status
ValidatingAdmissionPolicy:
  name: widget-size
  create: {spec: {matchConstraints: {resourceRules: *widget_rules}, validations: [{expression: object.spec.size <= 10}]}}
  change: {spec: {validations: [{expression: object.spec.size <= 20}]}}
  status: *reviewed_status
ValidatingAdmissionPolicyBinding:
  name: widget-size
  create: {spec: {policyName: widget-size, validationActions: [Warn]}}
  change: {spec: {validationActions: [Deny]}}
ValidatingWebhookConfiguration: *webhooks
ClusterTrustBundle:
  name: shop-roots
  create: {spec: {trustBundle: "{{ ca_certificates }}"}}
  change: *annotate
DeviceTaintRule:
  name: broken-gpu
  create: {spec: {deviceSelector: {driver: gpu.example.org, device: gpu-3}, taint: {key: example.org/broken, effect: NoSchedule}}}
  change: {spec: {taint: {value: overheating}}}
  status: *reviewed_status
PodCertificateRequest:
  name: web-identity
  create:
    spec:
      signerName: example.org/pod-identity
      podName: web
      podUID: "{{ pod_uid }}"
      serviceAccountName: web
      serviceAccountUID: "{{ service_account_uid }}"
      nodeName: worker-1
      nodeUID: "{{ node_uid }}"
      stubPKCS10Request: "{{ request_base64 }}"
  change: *annotate
  status: {status: {conditions: [{type: Denied, status: "True", reason: NotAllowed, message: Unknown pod, lastTransitionTime: "2025-01-06T09:00:00Z"}]}}
StorageVersionMigration:
  name: secrets
  create: {spec: {resource: {group: "", resource: secrets}}}
  change: *annotate
  status: {status: {resourceVersion: "1"}}
