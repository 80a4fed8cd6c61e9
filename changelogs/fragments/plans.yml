major_changes:
  - A whole playbook can be planned with ``--check -e kubeapi_save_plan=FOLDER``, which writes a plan for a pull request and the roles that
    the playbook needs. With ``-e kubeapi_plan=FOLDER`` a run changes what that plan says, and nothing else.
minor_changes:
  - k8s_apply - ``rollback_on_failure`` takes back what a failed task has written.
  - The callback ``kubeapi.ops.summary`` prints the counts and the deletions at the end of any run.
breaking_changes:
  - Check mode no longer fails for a user who may read but not write. It works the change out itself, and warns. To test rights, use a
    SelfSubjectAccessReview, or ``dry_run=All``.
  - k8s_apply - a task with several writes, of which one changes or deletes what exists, tries them all as dry runs first. It reports every
    refusal at once, and has then written nothing. Set ``preflight=false`` where the other objects are to be written despite a refusal.
