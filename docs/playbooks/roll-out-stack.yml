---
# ansible-playbook roll-out-stack.yml -i staging,production,
# Each host stands for a cluster, here by the name of its context in the kubeconfig. Set its own values in host_vars.
- name: Roll the stack through staging and then production
  hosts: staging:production
  connection: local
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  vars:
    kubeapi_connection:
      context: "{{ inventory_hostname }}"
  tasks:
    - name: Bring the cluster to the stack
      kubeapi.ops.k8s_stack:
        name: store
        namespace: "{{ store_namespace | default('shop') }}"
        fail_fast: true
        defaults:
          create_namespace: true
          rollback_on_failure: true
        entries:
          - name: shop
            src: manifests/shop
          - name: till
            chart: charts/till
            needs: [shop]
            values:
              greeting: "{{ greeting | default('Good morning') }}"
