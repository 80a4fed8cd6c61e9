---
major_changes:
  - The modules ``helm_release``, ``helm_rollback``, ``helm_info`` and ``helm_template`` work with Helm 3.19 and 4.
    A repeat makes no revision, check mode shows every object, drift is mended, and the CRDs of a chart are upgraded.
