---
# ansible-playbook backup-and-restore.yml -e app_namespace=shop
# ansible-playbook backup-and-restore.yml -e app_namespace=shop -e restore_into=shop-copy --tags restore
- name: Back a namespace up, or restore it
  hosts: localhost
  gather_facts: false
  vars:
    folder: "{{ backups | default('backup') }}/{{ app_namespace }}"
  tasks:
    - name: Export the namespace
      kubeapi.ops.k8s_export:
        namespace: "{{ app_namespace }}"
        dest: "{{ folder }}"
        secrets: true  # their files are not encrypted, so keep them out of git
      register: exported
      no_log: true

    - name: Refuse to call a part a backup
      ansible.builtin.assert:
        that: not exported.unread_kinds
        fail_msg: "These could not be listed: {{ exported.unread_kinds | join(', ') }}"
        quiet: true

    - name: Restore the namespace
      kubeapi.ops.k8s_apply:
        src: "{{ folder }}"
        namespace: "{{ restore_into | default(app_namespace) }}"
        override_namespace: true
        create_namespace: true
        force_conflicts: true  # the backup wins over later edits
      tags: [never, restore]
