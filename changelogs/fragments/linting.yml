---
security_fixes:
  - >-
    Do not run ``ansible-lint`` on a machine that has a kubeconfig while release 1.0.0 or 1.1.0 is installed, and mind that
    editors and commit hooks run it unasked. Its rule ``args`` really ran the ``swagger_k8s_*`` modules and those of
    generated collections, whatever ``when``, ``hosts`` and ``check_mode`` said, so a delete module deleted its object.
    A task that names its own server and token was run too, so until you have upgraded, skip that rule with ``-x args``.
    A module now acts only when Ansible runs it for a task. Generated collections get this without being generated again.
  - >-
    The lookups and the inventory plugin no longer reach a cluster or start a program under ``ansible-lint``,
    ``--syntax-check``, ``--list-tasks`` or ``--list-tags``. They find nothing there.
bugfixes:
  - The rule ``args`` of ``ansible-lint`` reports a misspelt option or a wrong choice of every module.
