---
bugfixes:
  - k8s_apply - a loop whose items give one ``prune`` set different objects fails before it changes anything. Each item
    used to delete the objects of the others.
  - With ``--diff``, a task that fails or is retried shows what it changed.
  - Diffs honour Ansible's ``max_diff_size``. For a larger object they have only the places that changed, or name the fields.
  - A text of countless tiny values or documents is refused with the limit that it passes, and no longer exhausts the memory.
  - Masking the errors of many Secrets takes linear time.
security_fixes:
  - A Secret's values are masked in errors, diffs and results also where they stand outside ``data`` and ``stringData``, as
    after a slip of indentation or spelling.
