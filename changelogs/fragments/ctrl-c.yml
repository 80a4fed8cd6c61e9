bugfixes:
  - On a busy machine, a task that was writing many objects could miss a Ctrl-C, and keep ansible-playbook from ending.
