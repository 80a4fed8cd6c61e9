---
breaking_changes:
  - >-
    k8s_apply - ``prune`` keeps claims, volumes and volume snapshots, and the objects that would take one along. It also keeps a
    custom resource if the user may not list the claims of its namespace. Set ``allow_data_loss`` on a task that is meant to delete
    them, or grant that right.
  - >-
    k8s_apply - a task that gives one prune set different objects for several hosts, or in a looped include, fails. Before, each
    time deleted the objects of the last. Give all objects to one task with ``run_once``, or name a set for each. To move an
    object to its new set, remove its label ``applyset.kubernetes.io/part-of`` first.
  - >-
    k8s_apply and k8s_config - any value of the annotation ``kubeapi.ops/prune`` protects an object, unless it plainly means yes.
    Remove the annotation from an object that may be deleted.
  - >-
    k8s_apply - with ``prune``, input that holds only skipped Helm hooks is an error, as empty input is. Use ``state=absent`` to
    remove a set.
minor_changes:
  - k8s_apply - a warning names each object that another tool made and that joins a prune set.
bugfixes:
  - >-
    k8s_apply - an object that is protected or moved to another set during a prune stays, and so does a Namespace that is filled
    meanwhile.
  - k8s_apply - ``recreate`` does not delete a volume snapshot, or an object that owns a claim.
  - >-
    A task no longer goes on writing after ``ansible-playbook`` was killed, on the controller or on another host, and leaves no
    process behind.
