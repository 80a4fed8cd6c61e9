breaking_changes:
  - helm_release - a mend or an upgrade keeps a value that someone else has put in a Secret while the chart's own value for that key
    is unchanged, and a mend does not make a deleted claim, volume or snapshot anew. To have them reset, set ``allow_data_loss``.
  - helm_release - ``drift`` also lists the fields that people have added, and is no longer empty when the release is upgraded.
    A playbook that expects it to be empty should name such fields in ``ignore_fields``, or test ``action``.
bugfixes:
  - helm_release - a CRD of a chart's ``crds/`` folder is replaced only by a newer one, and never so that a stored object loses a field
    or becomes invalid.
  - helm_release - a task that reports no change writes nothing to CRDs.
  - helm_release - a mend no longer writes the objects of a revision that was upgraded or uninstalled while the task ran.
  - helm_release, helm_rollback - a key that leaves a Secret's ``stringData`` leaves the Secret.
  - helm_release - an upgrade or a mend succeeds where a default, or another manager's member of a union, is in the way of the chart's field.
