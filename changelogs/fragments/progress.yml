major_changes:
  - Waits show the real obstacle as it changes. ``progress``, or the variable ``kubeapi_progress``, adds warning events and the logs of new pods,
    Jobs and hooks. ``fail_fast`` gives up on a new pod that keeps failing to pull, to start or to be admitted.
  - k8s_describe - a new module that tells why an object or a namespace is not well.
minor_changes:
  - k8s_info - ``output=table`` returns the lines of ``kubectl get``, ``kind`` takes several kinds, and events come in order of time.
  - k8s_log - ``all_pods`` and ``all_containers`` go with ``follow`` and ``until``, and new pods join as they start.
  - Options that count seconds also take a time such as ``10m``.
  - Progress lines and warnings begin with the host, if the play has several.
breaking_changes:
  - A wait fails at once if a new pod can never start, as with an invalid image name. If another task or program is to mend the object
    meanwhile, wait after that.
  - A custom resource without a status is no longer taken as ready if its CRD prints a column from the status, or if another object of its kind
    has one. Where no operator is to see it yet, give its kind ``state=present`` in ``ready_when``.
  - k8s_log - a followed log is shown as it comes, with the pod's Secrets masked. Set ``progress=none`` to show nothing.
  - k8s_job - ``log`` holds at most the last 10 MiB. Read a longer log with ``k8s_log``.
