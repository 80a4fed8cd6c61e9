---
# ansible-playbook rotate-secret.yml -e app_namespace=shop -e app=web -e @vaulted-password.yml
- name: Rotate a password, and restart what reads it
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Store the password
      kubeapi.ops.k8s_config:
        kind: Secret
        namespace: "{{ app_namespace }}"
        name: "{{ app }}-db"
        literals:
          password: "{{ db_password }}"
        force_conflicts: true  # whoever set the old one
      notify: Restart the pods
  handlers:
    - name: Restart the pods
      kubeapi.ops.k8s_rollout:
        action: restart
        namespace: "{{ app_namespace }}"
        name: "{{ app }}"
        wait: true
