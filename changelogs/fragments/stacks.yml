major_changes:
  - k8s_stack - a new module that runs many charts and manifests side by side in the order of their needs, and removes those that have left its list.
