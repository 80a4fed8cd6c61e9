---
breaking_changes:
  - >-
    k8s_export - the task fails, and changes no file, if more than half of the objects in ``dest`` have been deleted from
    the namespace. That includes an export that comes out empty, which used to warn. If the objects are meant to be gone,
    run the task once with ``allow_mass_removal: true``.
  - >-
    k8s_export - Jobs and pods that have ended are left out, since a restore ran them again. Their files move to
    ``.removed/`` in ``dest``. To read such objects, use ``k8s_info``.
  - >-
    k8s_apply - with ``override_namespace``, a ClusterRoleBinding whose subjects move is named ``NAME:NAMESPACE``. Under its
    own name it took the rights from the old namespace. After the next run, apply the original manifests again to give those
    rights back. If there is no original, delete the binding of the old name, as ``prune`` does by itself.
  - >-
    k8s_generate, compat_overlay - the task fails if a folder between ``dest`` and its files is a link. ``dest`` itself may
    still be one. Put a folder in the link's place, or give the folder that really holds ``ansible_collections`` as ``dest``.
security_fixes:
  - >-
    k8s_export, k8s_kubeconfig - a task that is cancelled or killed leaves no hidden draft with a Secret or a token. An export
    also removes the drafts that release 1.1.0 left in its folder.
  - >-
    k8s_cp, pod connection, Helm modules - a task that is cancelled or killed leaves no staging or scratch folder.
bugfixes:
  - k8s_export - the file of a deleted object moves to ``.removed/`` in ``dest``, which no restore reads. It used to be deleted.
  - >-
    k8s_export - on k3s, MicroK8s and other clusters whose controllers write under another name, claims no longer keep the
    volume that the cluster found for them, and the claims of a StatefulSet are left out.
  - k8s_export - an object that a tool such as Argo CD wrote is exported even if an owner was added to it later.
  - k8s_export - line ends that git changed are no change, and a file that was saved as UTF-16 is kept up to date.
  - k8s_export, k8s_generate, compat_overlay - tasks that share a ``dest`` take turns, and files and folders are synced to disk.
  - k8s_kubeconfig - a task that is killed no longer leaves the lock file that stops kubectl.
  - compat_overlay - a draft that an interrupted run left no longer blocks the next run.
minor_changes:
  - k8s_export - add the option ``allow_mass_removal``.
