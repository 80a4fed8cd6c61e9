---
- name: A Helm chart
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install or upgrade the till
      kubeapi.ops.helm_release:
        name: till
        namespace: shop
        chart: charts/till
        values:
          greeting: "{{ greeting | default('Hello') }}"
