---
# The connection comes from KUBE_API, KUBE_TOKEN and KUBE_CA_FILE.
- name: One module for each operation of the Kubernetes API
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Create a DaemonSet
      kubeapi.ops.swagger_k8s_create_apps_v1_namespaced_daemon_set:
        namespace: default
        metadata: {name: collector}
        spec:
          selector: {matchLabels: {app: collector}}
          template:
            metadata: {labels: {app: collector}}
            spec: {containers: [{name: main, image: "example.org/collector:2"}]}

    # Kubernetes 1.22 removed the API versions of the next two tasks. They are converted.
    - name: Create a Lease, in Puppet's notation
      kubeapi.ops.swagger_k8s_create_coordination_v1beta1_namespaced_lease:
        namespace: default
        metadata: "{ 'name' => 'build'; 'labels' => { 'team' => 'shop' } }"
        spec: {holderIdentity: runner-a}

    - name: Create a CustomResourceDefinition
      kubeapi.ops.swagger_k8s_create_apiextensions_v1beta1_custom_resource_definition:
        metadata: {name: kettles.example.org}
        spec: {group: example.org, version: v1, names: {kind: Kettle, plural: kettles}}
        wait: true
