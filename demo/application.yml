---
- name: A whole application in one task
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Apply the shop, and prune what it no longer has
      kubeapi.ops.k8s_apply:
        src: manifests/shop-{{ version | default('v1') }}.yaml
        namespace: shop
        prune: shop
      register: shop

    - name: Show what became of each object
      ansible.builtin.debug:
        msg: "{{ dict(shop.objects | map(attribute='kind') | zip(shop.objects | map(attribute='action'))) }}"
