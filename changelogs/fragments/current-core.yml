---
minor_changes:
  - The ``compat_*`` plugins serve playbooks for ``kubernetes.core`` 6.2 to 6.6, and an overlay without the real collection
    claims 6.6.0. ``compat_k8s_info`` takes ``metadata_only``, and ``compat_k8s_cp`` takes ``copy_timeout``.
  - compat_k8s_scale, compat_k8s_rollback - a failed precondition and a missing earlier revision are also warnings of the task.
    With ``continue_on_error``, ``compat_k8s_scale`` lists its failures in ``errors``.
  - compat_k8s_drain - check mode says how many pods it would have deleted, and only warns of a disruption budget. The module
    warns of mirror pods, and no longer of the pods that ``delete_options`` allow.
breaking_changes:
  - The ``msg`` of a failed ``compat_*`` task has the words of ``kubernetes.core``. A condition that looks for our own
    sentence must read ``explanation``.
  - With ``wait``, the ``compat_*`` modules wait until a Job has completed or failed, as ``kubernetes.core`` 6.6 does, unless the
    overlay claims an earlier version. Remove ``wait`` from a task that is only to start a Job.
bugfixes:
  - Under an overlay, ``k8s_json_patch``, ``k8s_rollback``, ``k8s_cluster_info`` and ``k8s_taint`` take the ``module_defaults`` of the
    group ``k8s``. They used to act on the default cluster. An existing overlay need not be made again.
  - compat_k8s - a ``template`` file without any Jinja, or an empty one, no longer crashes the task.
  - The ``compat_*`` modules name an unknown suboption, where they used to crash.
