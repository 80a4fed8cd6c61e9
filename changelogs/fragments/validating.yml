---
major_changes:
  - k8s_validate - a new module that checks manifests with no cluster, and finds what in a cluster still uses a removed API version.
minor_changes:
  - There are modules for the kinds that became stable in Kubernetes 1.36 and 1.37, such as MutatingAdmissionPolicy.
  - The spellings of a manifest, such as ``apiVersion``, ``stringData`` and ``roleRef``, are aliases of the options.
  - The ``swagger_k8s_*`` modules document two levels of nested fields.
  - k8s_request - fields such as ``data``, ``rules`` and ``subjects`` are options, as ``spec`` is.
  - k8s_apply - ``kustomize`` takes ``enable_helm`` and ``load_restrictor``.
bugfixes:
  - An object that the server cannot read fails with ``reason`` ``Invalid``, and the message names the nested field and the nearest real name.
