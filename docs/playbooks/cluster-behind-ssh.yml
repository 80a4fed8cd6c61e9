---
# The tasks run on the controller, and only their connection goes through each host's SSH server.
- name: Work on clusters that only their own hosts can reach
  hosts: k3s
  gather_facts: false
  vars:
    kubeapi_connection:
      kubeconfig: "{{ admin_config.content | b64decode }}"
      proxy: ssh://{{ hostvars[inventory_hostname].ansible_host | default(inventory_hostname) }}
  tasks:
    - name: Read the cluster's kubeconfig, whose server is 127.0.0.1
      ansible.builtin.slurp:
        src: "{{ kubeconfig_path | default('/etc/rancher/k3s/k3s.yaml') }}"
      register: admin_config
      no_log: true

    - name: Apply the shop
      kubeapi.ops.k8s_apply:
        src: manifests/shop
        namespace: shop
      delegate_to: localhost
