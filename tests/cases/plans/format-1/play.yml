---
- name: The playbook whose plan is kept beside it, for version 2 over version 1
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Take the lock
      kubeapi.ops.k8s_lock: {name: turn, holder: me, namespace: "{{ place }}"}

    - name: Apply the shop
      kubeapi.ops.k8s_apply:
        namespace: "{{ place }}"
        prune: shop
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: "only-in-{{ version }}"}, data: {a: b}}
          - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "made-up-{{ version }}"}}
          - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, name: "v{{ version }}"}]}}
