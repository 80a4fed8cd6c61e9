---
# ansible-playbook debug-crashing-pod.yml -e app_namespace=shop -e pod=web-0 -e "debug_command='ls /etc/shop'"
# For an image without a shell, add -e debug_image=busybox. The command then runs in an ephemeral container of the pod itself.
- name: Find out why a container crashes
  hosts: localhost
  gather_facts: false
  vars:
    debug_command: id; ls -l  # Its output is printed, and that of env would hold the values of Secrets.
    original: "{{ found.resources[0] }}"
    statuses: "{{ original.status.initContainerStatuses | default([]) + original.status.containerStatuses | default([]) }}"
    restarted: "{{ statuses | selectattr('restartCount') | sort(attribute='restartCount') | sort(attribute='ready', reverse=true) }}"
    exited: "{{ statuses | selectattr('state.terminated', 'defined') | selectattr('state.terminated.exitCode') | list }}"
    crashing: "{{ (restarted + exited) | last }}"
    init: "{{ original.spec.initContainers | default([]) }}"
    container: "{{ (init + original.spec.containers) | selectattr('name', '==', crashing.name) | first }}"
    debug_name: debug-{{ original.spec.ephemeralContainers | default([]) | length }}
    idle:  # The image must have sleep and sh.
      command: [sleep, "3600"]
      args: []
      ports: []  # The original holds its host ports.
      lifecycle: null  # Hooks and probes expect the program to run.
      livenessProbe: null
      readinessProbe: null
      startupProbe: null
      restartPolicy: null
  tasks:
    - name: Read the pod
      kubeapi.ops.k8s_info:
        kind: Pod
        namespace: "{{ app_namespace }}"
        name: "{{ pod }}"
      register: found

    - name: Make sure that it has crashed
      ansible.builtin.assert:
        that: found.resources | length > 0 and (restarted + exited) | length > 0
        fail_msg: There is no pod {{ app_namespace }}/{{ pod }} with a container that failed or was restarted.
        quiet: true

    - name: Read the log of the run that crashed
      kubeapi.ops.k8s_log:
        namespace: "{{ app_namespace }}"
        name: "{{ pod }}"
        container: "{{ crashing.name }}"
        previous: "{{ 'terminated' not in crashing.state }}"
        tail_lines: 50
      register: crash

    - name: Read the warnings about the pod
      kubeapi.ops.k8s_info:
        kind: Event
        api_version: v1
        namespace: "{{ app_namespace }}"
        field_selector: involvedObject.uid={{ original.metadata.uid }},type=Warning
      register: events

    - name: Show what is known
      ansible.builtin.debug:
        msg:
          container: "{{ crashing.name }}"
          restarts: "{{ crashing.restartCount }}"
          ended: "{{ crashing.state.terminated | default(crashing.lastState.terminated) }}"
          log: "{{ crash.log_lines }}"
          warnings: "{{ events.resources | map(attribute='message') }}"

    # It shares the pod's network and the container's volumes. Once it has ended, it stays in the pod's spec.
    - name: Look around in an ephemeral container
      when: debug_image is defined
      block:
        - name: Add the container, and wait until it runs
          kubeapi.ops.swagger_k8s_patch_core_v1_namespaced_pod_ephemeralcontainers:
            namespace: "{{ app_namespace }}"
            name: "{{ pod }}"
            spec:
              ephemeralContainers:
                - name: "{{ debug_name }}"
                  image: "{{ debug_image }}"
                  command: [sleep, "600"]
                  volumeMounts: "{{ container.volumeMounts | default([]) | rejectattr('subPath', 'defined') | rejectattr('subPathExpr', 'defined') | list }}"
                  securityContext: "{{ container.securityContext | default({}) }}"
            wait: true

        - name: Run the command there
          kubeapi.ops.k8s_exec:
            namespace: "{{ app_namespace }}"
            pod: "{{ pod }}"
            container: "{{ debug_name }}"
            command: "{{ debug_command }}"
            shell: true
            timeout: 300
          register: looked

        - name: Show what it printed
          ansible.builtin.debug:
            msg: "{{ looked.stdout_lines }}"

    # The copy runs the pod's init containers again, and mounts the same volumes.
    - name: Look around in a copy of the pod
      when: debug_image is not defined
      block:
        - name: Start the copy, without labels, so that no Service or controller takes it
          kubeapi.ops.k8s_request:
            verb: create
            kind: Pod
            namespace: "{{ app_namespace }}"
            name: "{{ pod }}-debug"
            spec: "{{ original.spec | combine(changes) }}"
            if_exists: fail
          vars:
            changes:
              containers: ["{{ container | combine(idle) }}"]
              initContainers: "{{ init[: init.index(container)] if container in init else init }}"
              ephemeralContainers: []
              readinessGates: []
              activeDeadlineSeconds: 3600  # in case this run is killed
          register: copy

        - name: Wait for it
          kubeapi.ops.k8s_wait:
            kind: Pod
            namespace: "{{ app_namespace }}"
            name: "{{ pod }}-debug"

        - name: Run the command
          kubeapi.ops.k8s_exec:
            namespace: "{{ app_namespace }}"
            pod: "{{ pod }}-debug"
            command: "{{ debug_command }}"
            shell: true
            timeout: 300
          register: looked

        - name: Show its output
          ansible.builtin.debug:
            msg: "{{ looked.stdout_lines }}"
      always:
        - name: Delete the copy
          kubeapi.ops.k8s_request:
            verb: delete
            kind: Pod
            namespace: "{{ app_namespace }}"
            name: "{{ pod }}-debug"
            grace_period_seconds: 1
            wait: true
          when: copy is succeeded  # and never a pod that had that name before
