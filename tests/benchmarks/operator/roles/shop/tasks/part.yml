---
- name: Name the part
  ansible.builtin.set_fact:
    shop_name: "shop-{{ part.key }}"

- name: Fill in the defaults
  ansible.builtin.set_fact:
    shop_spec: "{{ {'replicas': 1, 'size': 'small'} | combine(part.value) }}"

- name: Check the port
  ansible.builtin.assert:
    that: shop_spec.port > 1024
    quiet: true

- name: Check the size
  ansible.builtin.assert:
    that: shop_spec.size in shop_sizes
    quiet: true

- name: Choose the resources
  ansible.builtin.set_fact:
    shop_resources: "{{ shop_sizes[shop_spec.size] }}"

- name: Make the labels
  ansible.builtin.set_fact:
    shop_labels: {app: shop, part: "{{ part.key }}"}

- name: Add the user's labels
  ansible.builtin.set_fact:
    shop_labels: "{{ shop_labels | combine(shop_spec.labels) }}"
  when: shop_spec.labels is defined

- name: Look for the password
  kubernetes.core.k8s_info:
    kind: Secret
    namespace: "{{ home }}"
    name: "{{ shop_name }}"
  register: shop_secret

- name: Keep the password
  ansible.builtin.set_fact:
    shop_password: "{{ shop_secret.resources[0].data.password | b64decode }}"
  when: shop_secret.resources | length > 0

- name: Draw a password
  ansible.builtin.set_fact:
    shop_password: "{{ lookup('ansible.builtin.password', '/dev/null') }}"
  when: shop_secret.resources | length == 0

- name: Apply the Secret
  kubernetes.core.k8s:
    namespace: "{{ home }}"
    template: secret.yml.j2
    apply: true

- name: Work out the settings
  ansible.builtin.set_fact:
    shop_settings: {port: "{{ shop_spec.port }}", peers: "{{ shop_parts | list }}"}

- name: Hash the settings
  ansible.builtin.set_fact:
    shop_checksum: "{{ shop_settings | to_json | hash('sha256') }}"

- name: Apply the settings
  kubernetes.core.k8s:
    namespace: "{{ home }}"
    template: settings.yml.j2
    apply: true

- name: Choose the image
  ansible.builtin.set_fact:
    shop_image: "example.org/{{ part.key }}:{{ shop_spec.version | default('1') }}"

- name: Refuse a floating tag
  ansible.builtin.fail:
    msg: Give a version.
  when: shop_image.endswith(':latest')

- name: Choose the strategy
  ansible.builtin.set_fact:
    shop_strategy: "{{ 'Recreate' if shop_spec.replicas == 1 else 'RollingUpdate' }}"

- name: Apply the Deployment
  kubernetes.core.k8s:
    namespace: "{{ home }}"
    template: deployment.yml.j2
    apply: true

- name: Choose the Service's type
  ansible.builtin.set_fact:
    shop_service_type: "{{ shop_spec.type | default('ClusterIP') }}"

- name: Apply the Service
  kubernetes.core.k8s:
    namespace: "{{ home }}"
    template: service.yml.j2
    apply: true

- name: Read the Deployment
  kubernetes.core.k8s_info:
    api_version: apps/v1
    kind: Deployment
    namespace: "{{ home }}"
    name: "{{ shop_name }}"
  register: shop_deployment

- name: Check that it is there
  ansible.builtin.assert:
    that: shop_deployment.resources | length == 1
    quiet: true

- name: Note the part
  ansible.builtin.set_fact:
    shop_ready: "{{ shop_ready + [part.key] }}"

- name: Log the part
  ansible.builtin.debug:
    msg: "{{ shop_name }} is reconciled"
