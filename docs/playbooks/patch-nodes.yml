---
# ansible-playbook -i production.kubeapi.yml patch-nodes.yml -e '{"patch_command": "apt-get -y upgrade"}'
- name: Patch the nodes, one at a time
  hosts: kubeapi_nodes
  serial: 1
  any_errors_fatal: true  # a node that fails stays cordoned, and no other is touched
  gather_facts: false
  vars:
    mark: example.org/cordoned-for-patching
  tasks:
    - name: Look at the node
      kubeapi.ops.swagger_k8s_read_core_v1_node:
        name: "{{ kubeapi_node }}"
      delegate_to: localhost
      register: before

    - name: Note that the cordon will be ours, for a second run after a failure
      kubeapi.ops.swagger_k8s_patch_core_v1_node:
        name: "{{ kubeapi_node }}"
        metadata: "{{ {'annotations': {mark: 'true'}} }}"
      delegate_to: localhost
      when: not before.result.spec.unschedulable | default(false)
      register: marked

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

    - name: Put it back in service, unless someone else had cordoned it
      when: marked is not skipped or mark in before.result.metadata.annotations | default({})
      delegate_to: localhost
      block:
        - name: Let it take pods again
          kubeapi.ops.k8s_drain:
            name: "{{ kubeapi_node }}"
            state: uncordon

        - name: Remove the note
          kubeapi.ops.swagger_k8s_patch_core_v1_node:
            name: "{{ kubeapi_node }}"
            metadata: "{{ {'annotations': {mark: none}} }}"
