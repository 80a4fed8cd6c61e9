---
# ansible-playbook ship.yml -e app_namespace=shop -e app=store -e image=registry.example.org/store:2
# The templates are yours: the Job in one, and in the other a Deployment and a Service that are both named after `app`.
- name: Ship a release, with a migration and a smoke test
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/kubeapi.ops.k8s:
      namespace: "{{ app_namespace }}"
  tasks:
    - name: Migrate  # once for each image, and again after a failure
      kubeapi.ops.k8s_job:
        template: release/migration.yaml.j2

    - name: Note what runs now
      kubeapi.ops.k8s_info:
        kind: Deployment
        name: "{{ app }}"
      register: before

    - name: Roll out and test
      block:
        - name: Roll out
          kubeapi.ops.k8s_apply:
            template: release/app.yaml.j2
            prune: "{{ app }}"
            wait: true

        - name: Reach the Service
          kubeapi.ops.k8s_port_forward:
            workload: service/{{ app }}
            port: 80
          register: forward

        - name: Run the smoke test
          ansible.builtin.uri:
            url: http://127.0.0.1:{{ forward.local_port }}/healthz
            use_proxy: false
      rescue:
        - name: Go back to the pods that ran before  # the migration stays, so it must suit them too
          kubeapi.ops.k8s_rollout:
            action: undo
            name: "{{ app }}"
            revision: "{{ before.resources[0].metadata.annotations['deployment.kubernetes.io/revision'] }}"
            wait: true
          when: before.resources | length > 0

        - name: Fail the release
          ansible.builtin.fail:
            msg: "{{ image }} was not shipped: {{ ansible_failed_result.msg }}"
