---
major_changes:
  - The module ``k8s_generate`` writes a collection with a module for every operation of your own cluster or CRD files.
    Its modules work like the built-in ones, and document the fields of your schemas.
minor_changes:
  - Generated modules import the public ``module_utils/operation.py``, and extend the public doc fragments
    ``kubeapi.ops.operation.*``.
