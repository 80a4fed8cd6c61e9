---
- name: Reconcile a shop
  hosts: localhost
  gather_facts: false
  roles: [shop]
