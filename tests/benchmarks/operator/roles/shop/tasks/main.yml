---
- name: Reconcile each part
  ansible.builtin.include_tasks: part.yml
  loop: "{{ shop_parts | dict2items }}"
  loop_control:
    loop_var: part
