---
minor_changes:
  - k8s_job - the new module runs a Job or a CronJob's template to its end, and returns its exit code and log.
  - k8s_export - the new module gives the objects of a namespace as manifests, and keeps them in a folder.
  - k8s_apply - the annotation ``kubeapi.ops/wave`` puts objects into waves, each of which is ready before the next begins.
  - k8s_apply - ``override_namespace`` puts every namespaced object into ``namespace``, and moves the subjects of bindings along.
