---
breaking_changes:
  - >-
    k8s_job - the values of the Secrets that the Job's pods use are masked in ``log`` and ``log_lines``. A playbook that takes
    such a value from the log must read the log with ``k8s_log`` and ``workload: job/NAME``.
  - >-
    k8s_job - a new definition replaces a Job that is suspended or has a ``parallelism`` of 0, where it waited for that Job
    to be resumed and to end. To keep a paused Job, give the new definition another ``name``.
  - >-
    k8s_port_forward - a forward to a Service no longer goes to a pod that is not ready, unless the Service has
    ``publishNotReadyAddresses``. To reach such a pod, name it with ``pod``, ``label_selector`` or its workload.
security_fixes:
  - >-
    A failed wait masks the values of the Secrets that its pods use, where the caller may read them, in ``pods[].log``, in
    termination messages and in events. That holds for every module that waits, for Helm's hooks and for ``k8s_job``, and also
    for each line of a value and for a value that the cut of a log splits.
  - >-
    k8s_cp, k8s_exec, k8s_log, k8s_port_forward - the pod's Secrets are masked in the termination message that an error quotes.
bugfixes:
  - >-
    k8s_job - a new definition no longer waits for a Job whose volume lacks its Secret or ConfigMap, whose main container
    cannot start after its init containers, or that turns out to be stuck during the wait.
  - >-
    k8s_job - ``rc`` and ``log`` come from an index that failed for good, or from the container that matched the
    ``podFailurePolicy``, and never from an index that succeeded later.
  - k8s_job - another tool's Job is not run again just because someone has suspended or resumed it.
  - k8s_job - after a timeout, ``result`` is the Job as the task last saw it.
  - >-
    k8s_port_forward - a forward to a Service goes to a pod that the Service would send that port's traffic to. It follows
    the endpoints of a Service without a selector, and passes over pods that lack a named target port.
  - k8s_port_forward - new connections follow a failover that changes a pod's labels, or a Service's selector or endpoints.
  - k8s_port_forward - a client that has ended its input gets an answer that takes more than a second to begin.
