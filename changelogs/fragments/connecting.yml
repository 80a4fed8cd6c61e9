breaking_changes:
  - A variable whose name is one or two letters away from ``kubeapi_connection`` or ``kubeapi_save_plan``, or one letter away from
    ``kubeapi_plan``, fails the task. A misspelt ``kubeapi_connection`` used to send the task to the default cluster. Correct the name, or
    rename a variable of your own.
  - If ``kubeapi_connection`` or the environment names a server and its credentials, and a task names another server in ``kube_api``, that
    server gets the credentials only if the same ``ca_file`` verifies it. Otherwise give the task its own ``token`` or ``client_cert``.
  - secret and config_map lookups - before ansible-core 2.19, a value that looks like a list, a dict or a boolean now stays text, as it
    does on later releases. Add ``| from_json`` or ``| bool`` where a playbook needs the conversion.
security_fixes:
  - After a task of another collection has switched a credential plugin's account, the next task uses the new identity. It used to keep
    the old one for up to a minute.
  - secret lookup - on ansible-core 2.22 and later, the values are masked in Ansible's output.
bugfixes:
  - No task takes a kind to be absent while the API server is starting and lists only some of its kinds. A prune could delete a Namespace
    that held custom objects, an export could leave them out, and ``state=absent``, ``missing_ok``, a lookup's ``default``, check mode,
    k8s_config and k8s_generate could overlook them.
  - k8s_config - nothing is deleted while an API that may hold a user of the object does not answer.
  - A kept connection is not used after a task of another collection, which may have pointed the server's name at another server.
