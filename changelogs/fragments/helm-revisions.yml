---
breaking_changes:
  - >-
    helm_release and helm_rollback - an upgrade, a rollback or an undo keeps claims, volumes and volume snapshots that leave the
    release, and the objects that would take one along. It fails if a hook would replace one. Set ``allow_data_loss`` on a task
    that is meant to delete them. A Namespace or a CRD that leaves the chart stays while it holds anything else, so delete it with ``k8s_request``.
  - >-
    helm_release and helm_rollback - ``action`` is ``failed`` where a task has changed something and then failed, and no longer names
    what it had tried. Test ``release.status`` or ``release.revision`` in a ``rescue`` that read it.
  - >-
    helm_release and helm_rollback - while a task waits, its revision is pending, so another task on that release fails with
    ``reason`` ``Conflict``. Put ``k8s_lock`` around tasks that may overlap, or give them ``until``.
minor_changes:
  - helm_release - the option ``labels`` labels the release, and the result ``because`` says why it was or was not upgraded.
  - helm_info - a release has ``labels``.
bugfixes:
  - >-
    helm_release - ``rollback_on_failure`` undoes only the task's own revision, and only while it is the latest. The loser of a race
    used to uninstall or roll back the winner's release.
  - helm_release - an undo deletes no object that was there before the task, and gives an adopted one its values back.
  - >-
    helm_release and helm_rollback - a revision is deployed only once it is ready. A wait that is cancelled no longer leaves a broken
    revision deployed, and failed waits no longer push the last good one out of the history.
  - helm_release - a task begins again if someone upgrades or uninstalls the release before it writes.
  - helm_release and helm_rollback - a revision is marked as failed at once if the task's ``helm`` dies, or a hook of its rollback fails.
  - helm_release and helm_rollback - a pod of a StatefulSet no longer keeps the bad image of a failed revision.
  - helm_release - a release can be upgraded and removed after the server has lost a kind or an API version that it names.
  - helm_release - ``create_namespace`` works with a chart that holds its own Namespace.
  - "helm_release - an upgrade keeps an object with ``helm.sh/resource-policy: Keep``, as check mode said."
  - A release's record that inflates to more than 100 MiB is refused by name.
