# Valid objects that hold every structure with a required field or with choices. A test spoils them one field at a time.
apiVersion: v1
kind: Pod
metadata:
  name: containers
  labels: {app: web}
  annotations: {note: first}
  finalizers: [example.org/held]
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: 0b7e4d52-8f65-4c0e-9d0e-0d9c7a3f1a11}]
spec:
  restartPolicy: Never
  dnsPolicy: ClusterFirst
  os: {name: linux}
  hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]
  dnsConfig: {options: [{name: ndots, value: "2"}]}
  readinessGates: [{conditionType: example.org/ready}]
  schedulingGates: [{name: example.org/gate}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  imagePullSecrets: [{name: registry}]
  tolerations: [{key: spot, operator: Equal, value: "yes", effect: NoSchedule}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeAffinityPolicy: Honor, nodeTaintsPolicy: Ignore}
  securityContext:
    fsGroupChangePolicy: Always
    supplementalGroupsPolicy: Merge
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
    sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: ssd, operator: In, values: ["yes"]}]}}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          podAffinityTerm: {topologyKey: zone, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}
  initContainers: [{name: proxy, image: proxy, restartPolicy: Always}]
  containers:
    - name: web
      image: web
      imagePullPolicy: Always
      terminationMessagePolicy: File
      command: [serve]
      ports: [{containerPort: 80, protocol: TCP}]
      resources: {limits: {cpu: 500m, memory: 1Gi}, claims: [{name: gpu}]}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      securityContext: {procMount: Default, runAsUser: 1000, runAsNonRoot: true}
      envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: passwords}}]
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {configMapKeyRef: {name: settings, key: b}}}
        - {name: C, valueFrom: {secretKeyRef: {name: passwords, key: c}}}
        - {name: D, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
      livenessProbe: {httpGet: {port: 80, scheme: HTTP, httpHeaders: [{name: Host, value: web}]}}
      readinessProbe: {tcpSocket: {port: http}}
      startupProbe: {grpc: {port: 90}}
      lifecycle: {preStop: {sleep: {seconds: 1}}, postStart: {exec: {command: [warm]}}}
      volumeMounts: [{name: scratch, mountPath: /tmp, mountPropagation: None, recursiveReadOnly: Disabled}]
      volumeDevices: [{name: disk, devicePath: /dev/disk}]
  volumes:
    - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
---
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  serviceAccountName: default
  containers: [{name: web, image: web}]
  volumes:
    - {name: a, configMap: {name: settings, items: [{key: a, path: a}]}}
    - {name: b, secret: {secretName: passwords}}
    - {name: c, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
    - {name: d, projected: {sources: [{serviceAccountToken: {path: token}}, {secret: {name: passwords}}]}}
    - {name: e, hostPath: {path: /data, type: Directory}}
    - {name: f, nfs: {server: files, path: /data}}
    - {name: g, csi: {driver: disks.example.org}}
    - {name: h, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
    - {name: i, awsElasticBlockStore: {volumeID: one}}
    - {name: j, azureDisk: {diskName: one, diskURI: "https://disks.example.org/one", cachingMode: None, kind: Shared}}
    - {name: k, azureFile: {secretName: one, shareName: one}}
    - {name: l, cephfs: {monitors: [one]}}
    - {name: m, cinder: {volumeID: one}}
    - {name: "n", flexVolume: {driver: one}}
    - {name: o, gcePersistentDisk: {pdName: one}}
    - {name: p, gitRepo: {repository: one}}
    - {name: q, glusterfs: {endpoints: one, path: one}}
    - {name: r, iscsi: {targetPortal: one, iqn: "iqn.2030-01.org.example:one", lun: 1}}
    - {name: s, photonPersistentDisk: {pdID: one}}
    - {name: t, portworxVolume: {volumeID: one}}
    - {name: u, quobyte: {registry: "one:1", volume: one}}
    - {name: v, rbd: {monitors: [one], image: one}}
    - {name: w, scaleIO: {gateway: one, system: one, volumeName: one, secretRef: {name: one}}}
    - {name: x, vsphereVolume: {volumePath: one}}
---
apiVersion: v1
kind: List
items:
  - &volume
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk}
    spec:
      <<: &disk {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}
      volumeMode: Block
      persistentVolumeReclaimPolicy: Retain
      csi: {driver: disks.example.org, volumeHandle: one}
  - {<<: *volume, spec: {<<: *disk, azureFile: {secretName: one, shareName: one}}}
  - {<<: *volume, spec: {<<: *disk, cephfs: {monitors: [one]}}}
  - {<<: *volume, spec: {<<: *disk, cinder: {volumeID: one}}}
  - {<<: *volume, spec: {<<: *disk, flexVolume: {driver: one}}}
  - {<<: *volume, spec: {<<: *disk, glusterfs: {endpoints: one, path: one}}}
  - {<<: *volume, spec: {<<: *disk, iscsi: {targetPortal: one, iqn: "iqn.2030-01.org.example:one", lun: 1}}}
  - {<<: *volume, spec: {<<: *disk, rbd: {monitors: [one], image: one}}}
  - {<<: *volume, spec: {<<: *disk, scaleIO: {gateway: one, system: one, volumeName: one, secretRef: {name: one}}}}
  - <<: *volume
    spec: {<<: *disk, local: {path: /data}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: disk}
    spec:
      accessModes: [ReadWriteOnce]
      volumeMode: Filesystem
      resources: {requests: {storage: 1Gi}}
      dataSource: {kind: PersistentVolumeClaim, name: first}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: copy}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSourceRef: {apiGroup: example.org, kind: Backup, name: first}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, immutable: true, data: {a: b}, binaryData: {c: ZA==}}
  - {apiVersion: v1, kind: Secret, metadata: {name: passwords}, type: Opaque, data: {a: Yg==}, stringData: {c: d}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: [{name: token}], automountServiceAccountToken: false}
  - {apiVersion: v1, kind: Namespace, metadata: {name: elsewhere}, spec: {finalizers: [kubernetes]}, status: {phase: Active}}
  - {apiVersion: v1, kind: Node, metadata: {name: worker}, spec: {taints: [{key: spot, effect: NoSchedule}]}}
  - {apiVersion: v1, kind: Endpoints, metadata: {name: db}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 1, protocol: TCP}]}]}
  - {apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container, max: {cpu: 2}}]}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: quota}
    spec: {hard: {pods: 5}, scopes: [BestEffort], scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
  - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      type: NodePort
      selector: {app: web}
      ports: [{port: 80, targetPort: http, protocol: TCP}]
      sessionAffinity: ClientIP
      externalTrafficPolicy: Local
      internalTrafficPolicy: Cluster
      trafficDistribution: PreferClose
      ipFamilies: [IPv4]
      ipFamilyPolicy: SingleStack
---
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      <<: &workload
        selector: {matchLabels: {app: web}}
        template: &template {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
      replicas: 2
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
    status: {conditions: [{type: Available, status: "True"}]}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: {<<: *workload, updateStrategy: {type: OnDelete}}}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: *workload}
  - {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: 1, data: {any: thing}}
  - {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {template: *template}}
  - {apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: *template}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      <<: *workload
      serviceName: db
      podManagementPolicy: Parallel
      updateStrategy: {type: OnDelete}
      persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Delete}
      volumeClaimTemplates:
        - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: import}
    spec:
      template: &once {spec: {restartPolicy: Never, containers: [{name: work, image: work}]}}
      completionMode: Indexed
      completions: 2
      podReplacementPolicy: Failed
      successPolicy: {rules: [{succeededCount: 1}]}
      podFailurePolicy:
        rules:
          - {action: FailJob, onExitCodes: {operator: In, values: [1]}}
          - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 3 * * *", concurrencyPolicy: Forbid, jobTemplate: {spec: {template: *once}}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow}}
  - {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3, scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: web}}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec:
      maxReplicas: 3
      scaleTargetRef: *target
      behavior: {scaleUp: {selectPolicy: Max, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
        - {type: ContainerResource, containerResource: {name: cpu, container: web, target: &average {type: AverageValue, averageValue: 500m}}}
        - {type: Pods, pods: {metric: {name: load}, target: *average}}
        - {type: External, external: {metric: {name: load}, target: *average}}
        - {type: Object, object: {describedObject: *target, metric: {name: load}, target: *average}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web}
    spec:
      tls: [{hosts: [shop.example.org], secretName: shop}]
      rules: [{host: shop.example.org, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: example.org/edge, parameters: {kind: Edge, name: edge, scope: Cluster}}}
  - {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.7}, spec: {parentRef: {resource: services, name: web}}}
  - {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: more}, spec: {cidrs: [192.0.2.0/24]}}
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: web}
    spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 80, protocol: TCP}]}]}
  - apiVersion: discovery.k8s.io/v1
    kind: EndpointSlice
    metadata: {name: db}
    addressType: IPv4
    ports: [{port: 1, protocol: TCP}]
    endpoints: [{addresses: [192.0.2.1], hints: {forZones: [{name: a}], forNodes: [{name: worker}]}}]
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: &rules [{apiGroups: [""], resources: [pods], verbs: [get]}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}, rules: *rules}
  - &binding
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: reader}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
    subjects: [{kind: User, name: alice}]
  - {<<: *binding, kind: ClusterRoleBinding}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10, preemptionPolicy: Never}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 100m}}}
  - {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}, spec: {leaseDurationSeconds: 5, renewTime: "2030-01-31T12:00:00.000000Z"}}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: fast}
    provisioner: disks.example.org
    reclaimPolicy: Retain
    volumeBindingMode: Immediate
    allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disks.example.org}, spec: {fsGroupPolicy: File, volumeLifecycleModes: [Persistent], tokenRequests: [{audience: disks}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: worker}, spec: {drivers: [{name: disks.example.org, nodeID: worker}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: fast}, storageClassName: fast, capacity: 1Ti}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: disk}, spec: {attacher: disks.example.org, nodeName: worker, source: {persistentVolumeName: disk}}}
  - {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: fast}, driverName: disks.example.org, parameters: {iops: "100"}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: widgets}
    webhooks:
      - &webhook
        name: widgets.example.org
        clientConfig: {service: {namespace: shop, name: widgets}}
        sideEffects: None
        admissionReviewVersions: [v1]
        failurePolicy: Ignore
        matchPolicy: Exact
        matchConditions: [{name: always, expression: "true"}]
        rules: &widgets [{apiGroups: [example.org], apiVersions: [v1], operations: [CREATE], resources: [widgets], scope: Cluster}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: widgets}, webhooks: [{<<: *webhook, reinvocationPolicy: Never}]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: widgets}
    spec:
      failurePolicy: Fail
      paramKind: {apiVersion: v1, kind: ConfigMap}
      matchConstraints: {matchPolicy: Exact, resourceRules: *widgets}
      variables: [{name: size, expression: "1"}]
      validations: [{expression: "true", reason: Invalid}]
      auditAnnotations: [{key: size, valueExpression: "'one'"}]
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: widgets}
    spec: {policyName: widgets, validationActions: [Warn], paramRef: {name: sizes, parameterNotFoundAction: Allow}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.org}
    spec:
      group: example.org
      scope: Namespaced
      names: {plural: gadgets, kind: Gadget}
      conversion: {strategy: None}
      versions:
        - name: v1
          served: true
          storage: true
          additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .size}]
          selectableFields: [{jsonPath: .size}]
          subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
          schema:
            openAPIV3Schema:
              type: object
              properties:
                size: {type: integer, default: 1, enum: [1, 2], x-kubernetes-validations: [{rule: self > 0, reason: FieldValueInvalid}]}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                more: {type: object, additionalProperties: {type: string}}
  - apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.example.org}
    spec: {group: example.org, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: shop}
    spec:
      priorityLevelConfiguration: {name: shop}
      distinguisherMethod: {type: ByUser}
      rules:
        - subjects:
            - {kind: User, user: {name: alice}}
            - {kind: Group, group: {name: shop}}
            - {kind: ServiceAccount, serviceAccount: {namespace: shop, name: web}}
          resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods], clusterScope: true}]
          nonResourceRules: [{verbs: [get], nonResourceURLs: [/healthz]}]
  - {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: shop}, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
  - apiVersion: resource.k8s.io/v1
    kind: DeviceClass
    metadata: {name: gpu}
    spec: {selectors: [{cel: {expression: "true"}}], config: [{opaque: {driver: gpu.example.org, parameters: {any: thing}}}]}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu}
    spec: &claim
      devices:
        requests:
          - {name: one, exactly: {deviceClassName: gpu, allocationMode: All}}
          - {name: other, firstAvailable: [{name: small, deviceClassName: gpu, allocationMode: All}]}
  - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: *claim}}
  - apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: gpus}
    spec: {driver: gpu.example.org, allNodes: true, pool: {name: all, generation: 1, resourceSliceCount: 1}, devices: [{name: first, capacity: {memory: {value: 1Gi}}}]}
