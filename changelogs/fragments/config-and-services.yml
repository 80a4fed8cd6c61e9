---
breaking_changes:
  - k8s_config - before ``keep`` or ``state=absent`` deletes an object, the task also searches every custom kind and, for a
    Secret, PersistentVolumes and StorageClasses. If it may not list a namespaced kind that could name the object, the object stays, with
    a warning that names the kind. Grant ``list`` on those kinds, or delete the object with ``k8s_request``.
  - k8s_config - in ``result`` and in diffs, a ConfigMap shows only the values of the keys that the task gives from literals
    or unencrypted files. Read any other value with ``k8s_info`` or the ``config_map`` lookup.
  - k8s_config - with ``remote_src``, a vaulted file is an error, where its ciphertext used to be stored. Keep the file on
    the controller, and leave ``remote_src`` out.
  - "k8s_config - ``env_files`` that give no key, with no other source, are an error, where they used to empty the object.
    Add ``literals: {}`` if that is meant."
security_fixes:
  - k8s_config - the values of vaulted files no longer show in the results, diffs and errors of a ConfigMap.
bugfixes:
  - k8s_config - an object is no longer deleted while a PersistentVolume, a StorageClass, an annotation or a custom resource
    of any kind names it. A name with a hash also counts in a container's arguments.
  - When a Service's node port, ``healthCheckNodePort`` or cluster IP is already allocated, the error names the Service that
    holds it and the way out. Check mode foresees a cluster IP that is taken.
  - Of several hosts that create one Service with a fixed node port or cluster IP at once, the losers no longer fail.
  - k8s_apply - ``recreate`` no longer deletes a Service whose replacement asks for the port or address of another Service.
minor_changes:
  - Safe defaults now come before old behaviour. A release may break a playbook where users gain, and then the changelog
    gives the upgrade step. What a release stored still opens in every later one.
