minor_changes:
  - k8s_port_forward - a new module that forwards a local port to a pod, a workload or a Service for the rest of the run.
  - k8s_kubeconfig - a new module that writes or returns a kubeconfig for a service account.
  - k8s_scale, k8s_rollout, k8s_request - ``label_selector`` scales, restarts or patches every object that matches.
bugfixes:
  - k8s_exec, k8s_cp, pod connection - a credential that the server refuses when a stream is opened is renewed, as for any other request.
