---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: The first release. It has a module for each operation of the
        Kubernetes API, modules that apply, watch and operate objects of any kind,
        and inventory, connection, lookup and filter plugins.
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A command with input works through a gateway that speaks only ``v4.channel.k8s.io``.
        - A credential plugin may leave a child running.
        - A short name no longer wins over the kind, plural or singular of another
          API group, by which a task could delete an object of the wrong kind. A name
          that fits several groups gives a warning.
        - A task that reaches its ``timeout`` returns ``changed`` and ``objects``,
          and ``failed_when`` and ``until`` now apply to it.
        - A task whose timeout runs out before the server has answered at all fails
          with the reason ``Timeout``.
        - A task that follows ``k8s_apply`` of a CRD no longer misses the new kind on
          a busy server.
        - A text of countless tiny values or documents is refused with the limit that
          it passes, and no longer exhausts the memory.
        - A wait after adding an ephemeral container lasts until that container has
          started.
        - A wait in hundreds of namespaces no longer runs out of open files.
        - A wait no longer times out on a suspended Job, on a custom workload with
          no replicas, or on a claim that waits for its first pod.
        - A watch from ``resource_version`` 0 returns the newest version that it saw.
        - Diffs honour Ansible's ``max_diff_size``. For a larger object they have
          only the places that changed, or name the fields.
        - Masking the errors of many Secrets takes linear time.
        - On macOS no host name is resolved in Ansible's forked worker, where that
          can crash.
        - The ``v1alpha1`` of IPAddress and ServiceCIDR is said to be removed in 1.31,
          and that of VolumeAttachment in 1.23.
        - The task keyword ``timeout`` and Ctrl-C stop the requests in flight.
        - Waits, drains, locks, watches, followed logs and commands end within five
          seconds of their timeout when the network falls silent.
        - With ``--diff``, a task that fails or is retried shows what it changed.
        - k8s_apply - Helm's hooks for a delete, rollback or test are skipped.
        - k8s_apply - a CRD that needs its operator no longer holds the operator back.
        - k8s_apply - a ``src`` URL can be fetched through a SOCKS5 proxy.
        - k8s_apply - a loop whose items give one ``prune`` set different objects
          fails before it changes anything. Each item used to delete the objects of
          the others.
        - k8s_apply - a manifest of metadata alone no longer empties an object that
          ``kubectl apply`` made.
        - k8s_apply - a template can use ``ansible_managed``, ``template_path`` and
          the other variables of ``ansible.builtin.template``.
        - k8s_apply - after an undo by ``k8s_rollout``, the pod template becomes the
          manifest's again. The undo writes as the field manager ``kubeapi.ops-undo``.
        - k8s_apply - edits that server-side apply refuses now work, such as a change
          of strategy, a repeated variable, or a custom resource's move to another
          version.
        - k8s_apply - pruning keeps a CRD that serves no version and a Namespace with
          hand-made Endpoints, respects the sets of kubectl, and loses no kind when
          runs overlap. Of several hosts that apply a new object, one creates it.
        - k8s_exec, k8s_cp, pod connection - a credential that the server refuses
          when a stream is opened is renewed, as for any other request.
        - k8s_lock, k8s_drain, k8s_scale and k8s_log wait on while the API server
          restarts.
        - k8s_rollout - ``undo`` rolls back a DaemonSet or StatefulSet whose revisions
          an older server wrote.
        - k8s_wait - a misspelt built-in kind fails in check mode too.
        - k8s_wait - a wait for a Job's condition ``Failed`` succeeds, and a wait
          for the status of a Job or pod that has ended otherwise fails at once.
        - pod connection plugin - it works without the variable ``kubeapi_connection``.
        - pod connection plugin - temporary files go to ``/tmp`` when the container's
          user cannot write to a home.
        - A wait no longer calls a custom resource ready while a part of it lacks
          replicas, or while any condition or status field names a failure or work
          under way.
        - A delete, eviction or binding whose reply was lost reports ``changed`` when
          the next try fails.
      known_issues:
        - Security - with this release or 1.0.0 installed, do not run ``ansible-lint``
          where there is a kubeconfig. It really runs the generated modules, so a
          delete module deletes its object. Upgrade, or skip the rule with ``-x args``.
      major_changes:
        - Playbooks and roles written for ``kubernetes.core`` run unchanged on this
          collection. The module ``compat_overlay`` switches them over, and back.
        - The module ``k8s_generate`` writes a collection with a module for every
          operation of your own cluster or CRD files. Its modules work like the built-in
          ones, and document the fields of your schemas.
        - The modules ``helm_release``, ``helm_rollback``, ``helm_info`` and ``helm_template``
          work with Helm 3.19 and 4. A repeat makes no revision, check mode shows
          every object, drift is mended, and the CRDs of a chart are upgraded.
      minor_changes:
        - A 401 for the ``id-token`` of an ``auth-provider`` says that the token is
          not refreshed.
        - A failed wait returns ``pods``, with the state of each container and the
          last ``log_lines`` lines of its log.
        - A kind in the wrong API version, a selector on a delete or read, and ``kind``
          or ``name`` on ``k8s_apply`` give an error that names the right version,
          verb or module.
        - A wait judges a custom resource by the conventions that operators follow,
          and by exact rules for widely used kinds. One whose status does not tell
          is taken as ready after five seconds, with a warning.
        - A module that is shipped to a host starts faster, because its files are
          compiled once and not twice.
        - An apply that replaces a value, and a scale, send no dry run first. A merge
          patch whose values the object has sends nothing.
        - In a pod, a kubeconfig context that names neither a cluster nor a user gets
          the pod's service account.
        - In a pod, a kubeconfig context with no namespace gets the pod's, as with
          kubectl, in place of ``default``. ``k8s_apply`` with ``state=absent``, ``prune``
          or ``recreate`` keeps to ``default`` and warns, and the delete modules still
          require ``namespace``.
        - In check mode, an object, namespace, pod, node or custom kind that an earlier
          task would have made is a warning in every module, and the result has its
          usual keys. A read of a missing object then no longer fails, but keeps ``reason``
          and ``status_code``.
        - Local tasks discover a server's kinds once a run, and notice when an answer
          has become stale.
        - Local tasks share their connections for the length of a run. The environment
          variable ``KUBEAPI_KEEP_CONNECTIONS=false`` turns that off.
        - The filter ``kubeapi.ops.readiness`` tells whether an object is ready, without
          a cluster.
        - The modules ``compat_k8s``, ``compat_k8s_info`` and ``compat_k8s_service``,
          the lookups ``compat_k8s`` and ``compat_kustomize`` and the filter ``compat_k8s_config_resource_name``
          take the options of their namesakes in ``kubernetes.core`` 6.2.0, and give
          their results.
        - VolumeAttributesClass in ``storage.k8s.io/v1alpha1`` is converted to ``storage.k8s.io/v1``.
        - k8s_apply - ``ignore_fields`` leaves fields to others once the object exists.
          Aggregated ``rules`` and an injected ``caBundle`` need no option.
        - k8s_apply - ``override_namespace`` puts every namespaced object into ``namespace``,
          and moves the subjects of bindings along.
        - k8s_apply - ``ready_when`` says, by kind, which condition or field to wait
          for.
        - k8s_apply - ``src`` and ``template`` take globs, and ``template`` takes
          folders and the delimiter and block options of ``ansible.builtin.template``.
        - k8s_apply - ``take_over`` makes the fields of kubectl, Helm, ``kubernetes.core``
          or any named manager the task's own. Without it, a warning names each field
          that stays although the manifest lacks it.
        - k8s_apply - a Kustomization or a Jinja template in ``src`` gives an error
          that names the option for it.
        - k8s_apply - an OpenShift Project goes with the namespaces, by a ProjectRequest
          where the user may not create it.
        - k8s_apply - new options ``recreate_kinds``, ``create_namespace`` and ``return_objects``.
          Every failure has ``objects``.
        - k8s_apply - the annotation ``kubeapi.ops/wave`` puts objects into waves,
          each of which is ready before the next begins.
        - 'k8s_apply - the annotations ``kubeapi.ops/prune: "false"`` and ``helm.sh/resource-policy:
          keep`` protect an object from pruning and from the removal of its set.'
        - k8s_config - ``state=absent`` deletes what the task made, and ``keep`` limits
          the earlier objects with a hash in their name. An object that a pod or a
          workload's template names is never deleted.
        - k8s_exec - from ansible-core 2.23, which deprecates the key, check mode
          no longer returns ``skipped``.
        - k8s_info, k8s_request - ``missing_ok`` takes a kind that the server lacks
          for one without objects.
        - k8s_log - ``all_pods`` reads every pod of a workload or selector, and ``previous``
          chooses a pod that has restarted.
        - k8s_scale, k8s_rollout, k8s_request - ``label_selector`` scales, restarts
          or patches every object that matches.
        - k8s_wait - ``field`` takes JSONPath, with braces, wildcards and filters.
        - objects, secret and config_map lookups - ``default`` stands for a missing
          object, key or kind.
      release_summary: This release is for clusters that are already in use. It takes
        over objects from kubectl and Helm, runs playbooks written for ``kubernetes.core``
        unchanged, and adds Helm releases, Jobs, port forwards, backups, and modules
        for your own CRDs. What 1.0.0 stored in a cluster needs no migration. Three
        corrections change what a playbook does. In a pod, a kubeconfig context with
        no namespace writes to the pod's namespace. A loop whose items give one ``prune``
        set different objects fails. In check mode, reading a missing object no longer
        fails.
      security_fixes:
        - A Secret's values are masked in errors, diffs and results also where they
          stand outside ``data`` and ``stringData``, as after a slip of indentation
          or spelling.
    fragments:
      - 1.1.0.yml
      - check-mode-and-kinds.yml
      - compat-k8s.yml
      - compat-overlay.yml
      - config-sources-lookups.yml
      - connections.yml
      - deadlines.yml
      - forward-access-many.yml
      - generate.yml
      - helm.yml
      - jobs-waves-backups.yml
      - lived-in-clusters.yml
      - loops-diffs-limits.yml
      - readiness-beside-ready.yml
      - round-trips.yml
      - waiting.yml
    modules:
      - description: Stand in for kubernetes.core.k8s
        name: compat_k8s
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_cluster\_info
        name: compat_k8s_cluster_info
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_cp
        name: compat_k8s_cp
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_drain
        name: compat_k8s_drain
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_exec
        name: compat_k8s_exec
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_info
        name: compat_k8s_info
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_json\_patch
        name: compat_k8s_json_patch
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_log
        name: compat_k8s_log
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_rollback
        name: compat_k8s_rollback
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_scale
        name: compat_k8s_scale
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_service
        name: compat_k8s_service
        namespace: ''
      - description: Stand in for kubernetes.core.k8s\_taint
        name: compat_k8s_taint
        namespace: ''
      - description: Run kubernetes.core playbooks on this collection
        name: compat_overlay
        namespace: ''
      - description: Read Helm releases, their values and their history
        name: helm_info
        namespace: ''
      - description: Install, upgrade or uninstall a Helm release
        name: helm_release
        namespace: ''
      - description: Roll a Helm release back to a revision
        name: helm_rollback
        namespace: ''
      - description: Render a Helm chart, without a cluster
        name: helm_template
        namespace: ''
      - description: Export a namespace as manifests
        name: k8s_export
        namespace: ''
      - description: Generate modules for your own CRDs and APIs
        name: k8s_generate
        namespace: ''
      - description: Run a Job, and return its exit code and log
        name: k8s_job
        namespace: ''
      - description: Make a kubeconfig for a service account
        name: k8s_kubeconfig
        namespace: ''
      - description: Forward a local port to a pod
        name: k8s_port_forward
        namespace: ''
    plugins:
      connection:
        - description: Run tasks inside a pod, with the variables of kubernetes.core.kubectl
          name: compat_kubectl
          namespace: null
      filter:
        - description: The name that append\_hash gives a ConfigMap or Secret
          name: compat_k8s_config_resource_name
          namespace: null
        - description: Tell whether a Kubernetes object is ready
          name: readiness
          namespace: null
      lookup:
        - description: Read objects, with the options of the lookup kubernetes.core.k8s
          name: compat_k8s
          namespace: null
        - description: Build a kustomization, with the options of the lookup kubernetes.core.kustomize
          name: compat_kustomize
          namespace: null
    release_date: '2026-12-29'
