---
# ansible-playbook onboard-tenant.yml -e tenant=acme
- name: Give a tenant a namespace, and a kubeconfig that works only there
  hosts: localhost
  gather_facts: false
  vars:
    tenant_quota: {requests.cpu: "4", requests.memory: 8Gi, pods: "40"}
    tenant_kubeconfig: "{{ tenant }}.kubeconfig"
  tasks:
    - name: Make the namespace, its limits and its account
      kubeapi.ops.k8s_apply:
        namespace: "{{ tenant }}"
        definition:
          - apiVersion: v1
            kind: Namespace
            metadata:
              name: "{{ tenant }}"
              labels: {pod-security.kubernetes.io/enforce: baseline}
          - apiVersion: v1
            kind: ResourceQuota
            metadata: {name: tenant}
            spec: {hard: "{{ tenant_quota }}"}
          - apiVersion: v1
            kind: LimitRange  # the quota refuses a pod that requests nothing
            metadata: {name: tenant}
            spec:
              limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 128Mi}}]
          - apiVersion: networking.k8s.io/v1
            kind: NetworkPolicy
            metadata: {name: from-this-namespace}
            spec:
              podSelector: {}
              ingress: [{from: [{podSelector: {}}]}]
          - apiVersion: v1
            kind: ServiceAccount
            metadata: {name: deployer}
          - apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata: {name: deployer}
            # This role may change the NetworkPolicy, but not the quota or the limits.
            roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
            subjects: [{kind: ServiceAccount, name: deployer, namespace: "{{ tenant }}"}]

    - name: Write a kubeconfig for a week, and renew it when half of that has passed
      kubeapi.ops.k8s_kubeconfig:
        namespace: "{{ tenant }}"
        service_account: deployer
        duration: 604800
        dest: "{{ tenant_kubeconfig }}"
      register: access

    - name: Try it
      kubeapi.ops.k8s_info:
        kubeconfig: "{{ access.dest }}"
        context: "{{ access.context }}"
        kind: ResourceQuota
        namespace: "{{ tenant }}"
      register: tried
      until: tried is succeeded  # a new binding takes a moment
      retries: 5
      delay: 1
      when: not ansible_check_mode
