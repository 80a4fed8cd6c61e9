minor_changes:
  - After any module has written a CRD, the task waits until the server lists its kind, so the next task can use it. Only k8s_apply and helm_release did.
  - The stable built-in kinds need no discovery, in a shipped module too. The tasks of a run no longer share what they have discovered,
    so a custom kind costs each task one request.
  - The kind or plural of a stable built-in kind means that kind, without a warning about a CRD that has the same name.
