---
# ansible-playbook migrate-under-lock.yml -e '{"app_namespace": "shop", "app": "web", "migration": ["app", "migrate"]}'
- name: Migrate, while no other pipeline does
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Name this run  # a fact, because a variable would draw a new name at each use
      ansible.builtin.set_fact:
        run_id: "migration-{{ (2**62) | random }}"

    - name: Migrate under the lock
      block:
        - name: Take the lock
          kubeapi.ops.k8s_lock:
            namespace: "{{ app_namespace }}"
            name: "{{ app }}-migration"
            holder: "{{ run_id }}"
            duration: 900
            wait_timeout: 1800

        - name: Migrate
          kubeapi.ops.k8s_exec:
            namespace: "{{ app_namespace }}"
            workload: deployment/{{ app }}
            command: "{{ migration }}"
            timeout: "{{ migration_timeout | default(600) }}"  # less than the lock's duration
          register: migrated
      always:
        - name: Release the lock
          kubeapi.ops.k8s_lock:
            namespace: "{{ app_namespace }}"
            name: "{{ app }}-migration"
            holder: "{{ run_id }}"
            state: released
          # After a timeout or a dropped stream the migration may still run, so the lock is left to expire.
          when: not (migrated.rc | default(0) == -1 and migrated is changed)
