---
# ansible-playbook -i production.kubeapi.yml patch-nodes.yml -e '{"patch_command": "apt-get -y upgrade"}'
- name: Patch the nodes, one at a time
  hosts: kubeapi_nodes
  serial: 1
  any_errors_fatal: true  # a node that fails stays cordoned, and no other is touched
  gather_facts: false
  tasks:
    - name: Move the pods away
      kubeapi.ops.k8s_drain:
        name: "{{ kubeapi_node }}"
        ignore_daemonsets: true
        delete_emptydir_data: true
        wait_timeout: 900
      delegate_to: localhost

    - name: Patch
      ansible.builtin.command: "{{ patch_command }}"
      changed_when: true

    - name: Wait until the node is ready
      kubeapi.ops.k8s_wait:
        kind: Node
        name: "{{ kubeapi_node }}"
        wait_timeout: 600
      delegate_to: localhost

    - name: Let it take pods again, unless it was cordoned before
      kubeapi.ops.k8s_drain:
        name: "{{ kubeapi_node }}"
        state: uncordon
      delegate_to: localhost
      when: not kubeapi_unschedulable
