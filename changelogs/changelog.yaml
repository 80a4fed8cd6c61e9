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
        - A delete, eviction or binding whose reply was lost reports ``changed`` when
          the next try fails.
        - A short name no longer wins over the kind, plural or singular of another
          API group, by which a task could delete an object of the wrong kind. A name
          that fits several groups gives a warning.
        - A task that follows ``k8s_apply`` of a CRD no longer misses the new kind
          on a busy server.
        - A task that reaches its ``timeout`` returns ``changed`` and ``objects``,
          and ``failed_when`` and ``until`` now apply to it.
        - A task whose timeout runs out before the server has answered at all fails
          with the reason ``Timeout``.
        - A text of countless tiny values or documents is refused with the limit that
          it passes, and no longer exhausts the memory.
        - A wait after adding an ephemeral container lasts until that container has
          started.
        - A wait in hundreds of namespaces no longer runs out of open files.
        - A wait no longer calls a custom resource ready while a part of it lacks
          replicas, or while any condition or status field names a failure or work
          under way.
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
        - A module that is shipped to a host starts faster, because its files are
          compiled once and not twice.
        - A wait judges a custom resource by the conventions that operators follow,
          and by exact rules for widely used kinds. One whose status does not tell
          is taken as ready after five seconds, with a warning.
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
  1.2.0:
    changes:
      breaking_changes:
        - A credential plugin that kuberc's ``credentialPluginPolicy`` does not allow
          is refused, as by kubectl. Add it to the allow list, or set ``KUBERC=off``
          for the run.
        - A custom resource without a status is no longer taken as ready if its CRD
          prints a column from the status, or if another object of its kind has one.
          Where no operator is to see it yet, give its kind ``state=present`` in ``ready_when``.
        - A variable whose name is one or two letters away from ``kubeapi_connection``
          or ``kubeapi_save_plan``, or one letter away from ``kubeapi_plan``, fails
          the task. A misspelt ``kubeapi_connection`` used to send the task to the
          default cluster. Correct the name, or rename a variable of your own.
        - A wait fails at once if a new pod can never start, as with an invalid image
          name. If another task or program is to mend the object meanwhile, wait after
          that.
        - Check mode no longer fails for a user who may read but not write. It works
          the change out itself, and warns. To test rights, use a SelfSubjectAccessReview,
          or ``dry_run=All``.
        - If ``kubeapi_connection`` or the environment names a server and its credentials,
          and a task names another server in ``kube_api``, that server gets the credentials
          only if the same ``ca_file`` verifies it. Otherwise give the task its own
          ``token`` or ``client_cert``.
        - The ``msg`` of a failed ``compat_*`` task has the words of ``kubernetes.core``.
          A condition that looks for our own sentence must read ``explanation``.
        - With ``wait``, the ``compat_*`` modules wait until a Job has completed or
          failed, as ``kubernetes.core`` 6.6 does, unless the overlay claims an earlier
          version. Remove ``wait`` from a task that is only to start a Job.
        - helm_release - ``drift`` also lists the fields that people have added, and
          is no longer empty when the release is upgraded. A playbook that expects
          it to be empty should name such fields in ``ignore_fields``, or test ``action``.
        - helm_release - a mend or an upgrade keeps a value that someone else has
          put in a Secret while the chart's own value for that key is unchanged, and
          a mend does not make a deleted claim, volume or snapshot anew. To have them
          reset, set ``allow_data_loss``.
        - helm_release and helm_rollback - ``action`` is ``failed`` where a task has
          changed something and then failed, and no longer names what it had tried.
          Test ``release.status`` or ``release.revision`` in a ``rescue`` that read
          it.
        - helm_release and helm_rollback - an upgrade, a rollback or an undo keeps
          claims, volumes and volume snapshots that leave the release, and the objects
          that would take one along. It fails if a hook would replace one. Set ``allow_data_loss``
          on a task that is meant to delete them. A Namespace or a CRD that leaves
          the chart stays while it holds anything else, so delete it with ``k8s_request``.
        - helm_release and helm_rollback - while a task waits, its revision is pending,
          so another task on that release fails with ``reason`` ``Conflict``. Put
          ``k8s_lock`` around tasks that may overlap, or give them ``until``.
        - helm_release, helm_template - ``dependency_update`` gives what ``helm dependency
          build`` gives. A lock file that Helm finds out of date is passed over with
          a warning, an archive in ``charts/`` that is no dependency any more is left
          out, and a packed chart is taken as it is. Run ``helm dependency update``
          in the chart, and commit its lock file.
        - helm_release, helm_template - with ``dependency_update``, a dependency at
          an absolute ``file://`` path must be on the host that runs the task too.
          Make the path relative. If dependencies come from several registries, ``repo_plain_http``
          and ``repo_validate_certs=false`` are refused, as Helm would apply them
          to all. Use ``repo_ca_file``.
        - helm_release, helm_template, k8s_apply, k8s_job - a ``.j2`` file with Jinja
          in it is refused in ``values_files`` and ``src``, where it used to go unrendered.
          Move it to ``values_templates`` or ``template``, or rename it if its braces
          are meant as they are.
        - helm_release, helm_template, k8s_apply, k8s_job - values and manifests that
          SOPS has encrypted are refused, where their ciphertext used to reach the
          cluster. Decrypt them with the lookup ``community.sops.sops``. A ``SopsSecret``
          is still applied.
        - k8s_apply - ``prune`` keeps claims, volumes and volume snapshots, and the
          objects that would take one along. It also keeps a custom resource if the
          user may not list the claims of its namespace. Set ``allow_data_loss`` on
          a task that is meant to delete them, or grant that right.
        - k8s_apply - a task that gives one prune set different objects for several
          hosts, or in a looped include, fails. Before, each time deleted the objects
          of the last. Give all objects to one task with ``run_once``, or name a set
          for each. To move an object to its new set, remove its label ``applyset.kubernetes.io/part-of``
          first.
        - k8s_apply - a task with several writes, of which one changes or deletes
          what exists, tries them all as dry runs first. It reports every refusal
          at once, and has then written nothing. Set ``preflight=false`` where the
          other objects are to be written despite a refusal.
        - k8s_apply - with ``override_namespace``, a ClusterRoleBinding whose subjects
          move is named ``NAME:NAMESPACE``. Under its own name it took the rights
          from the old namespace. After the next run, apply the original manifests
          again to give those rights back. If there is no original, delete the binding
          of the old name, as ``prune`` does by itself.
        - k8s_apply - with ``prune``, input that holds only skipped Helm hooks is
          an error, as empty input is. Use ``state=absent`` to remove a set.
        - k8s_apply and k8s_config - any value of the annotation ``kubeapi.ops/prune``
          protects an object, unless it plainly means yes. Remove the annotation from
          an object that may be deleted.
        - 'k8s_config - ``env_files`` that give no key, with no other source, are
          an error, where they used to empty the object. Add ``literals: {}`` if that
          is meant.'
        - k8s_config - before ``keep`` or ``state=absent`` deletes an object, the
          task also searches every custom kind and, for a Secret, PersistentVolumes
          and StorageClasses. If it may not list a namespaced kind that could name
          the object, the object stays, with a warning that names the kind. Grant
          ``list`` on those kinds, or delete the object with ``k8s_request``.
        - k8s_config - in ``result`` and in diffs, a ConfigMap shows only the values
          of the keys that the task gives from literals or unencrypted files. Read
          any other value with ``k8s_info`` or the ``config_map`` lookup.
        - k8s_config - with ``remote_src``, a vaulted file is an error, where its
          ciphertext used to be stored. Keep the file on the controller, and leave
          ``remote_src`` out.
        - k8s_export - Jobs and pods that have ended are left out, since a restore
          ran them again. Their files move to ``.removed/`` in ``dest``. To read such
          objects, use ``k8s_info``.
        - 'k8s_export - the task fails, and changes no file, if more than half of
          the objects in ``dest`` have been deleted from the namespace. That includes
          an export that comes out empty, which used to warn. If the objects are meant
          to be gone, run the task once with ``allow_mass_removal: true``.'
        - k8s_generate, compat_overlay - the task fails if a folder between ``dest``
          and its files is a link. ``dest`` itself may still be one. Put a folder
          in the link's place, or give the folder that really holds ``ansible_collections``
          as ``dest``.
        - k8s_job - ``log`` holds at most the last 10 MiB. Read a longer log with
          ``k8s_log``.
        - k8s_job - a new definition replaces a Job that is suspended or has a ``parallelism``
          of 0, where it waited for that Job to be resumed and to end. To keep a paused
          Job, give the new definition another ``name``.
        - 'k8s_job - the values of the Secrets that the Job''s pods use are masked
          in ``log`` and ``log_lines``. A playbook that takes such a value from the
          log must read the log with ``k8s_log`` and ``workload: job/NAME``.'
        - k8s_log - a followed log is shown as it comes, with the pod's Secrets masked.
          Set ``progress=none`` to show nothing.
        - k8s_port_forward - a forward to a Service no longer goes to a pod that is
          not ready, unless the Service has ``publishNotReadyAddresses``. To reach
          such a pod, name it with ``pod``, ``label_selector`` or its workload.
        - secret and config_map lookups - before ansible-core 2.19, a value that looks
          like a list, a dict or a boolean now stays text, as it does on later releases.
          Add ``| from_json`` or ``| bool`` where a playbook needs the conversion.
      bugfixes:
        - A command in a pod and a forwarded connection are no longer cut off after
          four hours of silence, or after the shorter time that a container runtime
          is set to.
        - A converted HorizontalPodAutoscaler whose target is in ``extensions`` now
          scales it.
        - A kept connection is not used after a task of another collection, which
          may have pointed the server's name at another server.
        - A replace keeps the ``timeAdded`` of a device's taint that stays the same,
          so a repeat is no change.
        - A list whose server gives the same page again fails, and no longer runs
          for ever.
        - A release's record that inflates to more than 100 MiB is refused by name.
        - A shipped module no longer crashes now and then on Python 3.9 with an import
          error, when it works on several objects at once.
        - A task no longer goes on writing after ``ansible-playbook`` was killed,
          on the controller or on another host, and leaves no process behind.
        - An object that the server cannot read fails with ``reason`` ``Invalid``,
          and the message names the nested field and the nearest real name.
        - No task takes a kind to be absent while the API server is starting and lists
          only some of its kinds. A prune could delete a Namespace that held custom
          objects, an export could leave them out, and ``state=absent``, ``missing_ok``,
          a lookup's ``default``, check mode, k8s_config and k8s_generate could overlook
          them.
        - Of several hosts that create one Service with a fixed node port or cluster
          IP at once, the losers no longer fail.
        - On a busy machine, a task that was writing many objects could miss a Ctrl-C,
          and keep ansible-playbook from ending.
        - Templates no longer use ``generate_ansible_template_vars``, which ansible-core
          2.22 marks for deprecation.
        - The ``compat_*`` modules name an unknown suboption, where they used to crash.
        - The documented build steps for the overlay in an execution environment had
          no effect under AWX, which sets the collections path of every job, so tasks
          ran the real ``kubernetes.core``. Build the image again with the steps in
          ``docs/support.md``, which now also add the program ``helm``.
        - The modules run on other hosts under Mitogen's strategies, where they failed
          on a relative import. That holds under the overlay too, and for generated
          collections without their being generated again.
        - The rule ``args`` of ``ansible-lint`` reports a misspelt option or a wrong
          choice of every module.
        - Under an overlay, ``k8s_json_patch``, ``k8s_rollback``, ``k8s_cluster_info``
          and ``k8s_taint`` take the ``module_defaults`` of the group ``k8s``. They
          used to act on the default cluster. An existing overlay need not be made
          again.
        - When a Service's node port, ``healthCheckNodePort`` or cluster IP is already
          allocated, the error names the Service that holds it and the way out. Check
          mode foresees a cluster IP that is taken.
        - compat_k8s - a ``template`` file without any Jinja, or an empty one, no
          longer crashes the task.
        - compat_overlay - a draft that an interrupted run left no longer blocks the
          next run.
        - helm_release - ``create_namespace`` works with a chart that holds its own
          Namespace.
        - helm_release - ``rollback_on_failure`` undoes only the task's own revision,
          and only while it is the latest. The loser of a race used to uninstall or
          roll back the winner's release.
        - helm_release - a CRD of a chart's ``crds/`` folder is replaced only by a
          newer one, and never so that a stored object loses a field or becomes invalid.
        - helm_release - a change is deployed also when the same string holds a random
          part, in base64 too, or when the object's name holds the revision. Where
          a hash of something random could hide a change, the task warns.
        - helm_release - a mend no longer writes the objects of a revision that was
          upgraded or uninstalled while the task ran.
        - helm_release - a release can be upgraded and removed after the server has
          lost a kind or an API version that it names.
        - helm_release - a repeat no longer upgrades a chart that reads its own objects
          back with ``lookup``, such as one that keeps a generated password and puts
          its checksum on its pods, or one that repeats the volume of a bound claim.
        - helm_release and helm_rollback - a task begins again if someone upgrades
          or uninstalls the release before it writes, also while its ``helm`` is starting.
          It used to delete the objects of the other's revision, claims among them.
        - helm_release - a task that reports no change writes nothing to CRDs.
        - helm_release - an undo deletes no object that was there before the task,
          and gives an adopted one its values back.
        - 'helm_release - an upgrade keeps an object with ``helm.sh/resource-policy:
          Keep``, as check mode said.'
        - helm_release - an upgrade or a mend succeeds where a default, or another
          manager's member of a union, is in the way of the chart's field.
        - helm_release - the first task on a release that the other major version
          of Helm made is no longer an upgrade for null defaults or trailing blank
          lines, and a repeat no longer fails or warns on a chart that refuses upgrades.
        - helm_release and helm_rollback - a pod of a StatefulSet no longer keeps
          the bad image of a failed revision.
        - helm_release and helm_rollback - a revision is deployed only once it is
          ready. A wait that is cancelled no longer leaves a broken revision deployed,
          and failed waits no longer push the last good one out of the history.
        - helm_release and helm_rollback - a revision is marked as failed at once
          if the task's ``helm`` dies, or a hook of its rollback fails.
        - helm_release, helm_rollback - a key that leaves a Secret's ``stringData``
          leaves the Secret.
        - helm_release, helm_template - ``.helmignore`` is read by Helm's own rules,
          with escapes and character classes.
        - helm_release, helm_template - ``dependency_update`` no longer installs the
          old version from a stale lock file, or drops one of two aliases of a chart.
          It knows ``requirements.yaml``, and the names and logins that ``helm repo
          add`` has recorded.
        - helm_release, helm_template - a range on ``REPOSITORY/NAME`` is resolved
          on every run, and not from Helm's cached index.
        - helm_release, helm_template - an archive that is served with ``Content-Encoding``
          set to ``gzip`` is read.
        - helm_release, helm_template, k8s_apply - the login for a URL follows a redirect
          to the same server.
        - k8s_apply - ``recreate`` does not delete a volume snapshot, or an object
          that owns a claim.
        - k8s_apply - ``recreate`` no longer deletes a Service whose replacement asks
          for the port or address of another Service.
        - k8s_apply - an object that is protected or moved to another set during a
          prune stays, and so does a Namespace that is filled meanwhile.
        - k8s_config - an object is no longer deleted while a PersistentVolume, a
          StorageClass, an annotation or a custom resource of any kind names it. A
          name with a hash also counts in a container's arguments.
        - k8s_config - ``state=absent`` waits for the pods of a workload that has
          just been deleted, where it used to leave the object to the next run.
        - k8s_config - nothing is deleted while an API that may hold a user of the
          object does not answer.
        - k8s_export - an object that a tool such as Argo CD wrote is exported even
          if an owner was added to it later.
        - k8s_export - line ends that git changed are no change, and a file that was
          saved as UTF-16 is kept up to date.
        - k8s_export - on k3s, MicroK8s and other clusters whose controllers write
          under another name, claims no longer keep the volume that the cluster found
          for them, and the claims of a StatefulSet are left out.
        - k8s_export - the file of a deleted object moves to ``.removed/`` in ``dest``,
          which no restore reads. It used to be deleted.
        - k8s_export, k8s_generate, compat_overlay - tasks that share a ``dest`` take
          turns, and files and folders are synced to disk.
        - k8s_job - ``rc`` and ``log`` come from an index that failed for good, or
          from the container that matched the ``podFailurePolicy``, and never from
          an index that succeeded later.
        - k8s_job - a new definition no longer waits for a Job whose volume lacks
          its Secret or ConfigMap, whose main container cannot start after its init
          containers, or that turns out to be stuck during the wait.
        - k8s_job - after a timeout, ``result`` is the Job as the task last saw it.
        - k8s_job - another tool's Job is not run again just because someone has suspended
          or resumed it.
        - k8s_kubeconfig - a task that is killed no longer leaves the lock file that
          stops kubectl.
        - k8s_port_forward - a client that has ended its input gets an answer that
          takes more than a second to begin.
        - k8s_port_forward - a forward to a Service goes to a pod that the Service
          would send that port's traffic to. It follows the endpoints of a Service
          without a selector, and passes over pods that lack a named target port.
        - k8s_port_forward - a port on which nothing listens could be reported as
          a dropped stream, which also failed check mode.
        - k8s_port_forward - new connections follow a failover that changes a pod's
          labels, or a Service's selector or endpoints.
      major_changes:
        - A whole playbook can be planned with ``--check -e kubeapi_save_plan=FOLDER``,
          which writes a plan for a pull request and the roles that the playbook needs.
          With ``-e kubeapi_plan=FOLDER`` a run changes what that plan says, and nothing
          else.
        - Tasks run inside an Ansible operator, also under the overlay, and what they
          create gets its owner.
        - Waits show the real obstacle as it changes. ``progress``, or the variable
          ``kubeapi_progress``, adds warning events and the logs of new pods, Jobs
          and hooks. ``fail_fast`` gives up on a new pod that keeps failing to pull,
          to start or to be admitted.
        - k8s_describe - a new module that tells why an object or a namespace is not
          well.
        - k8s_stack - a new module that runs many charts and manifests side by side
          in the order of their needs, and removes those that have left its list.
        - k8s_validate - a new module that checks manifests with no cluster, and finds
          what in a cluster still uses a removed API version.
      minor_changes:
        - A run starts sooner, because the collection's code is compiled once and
          kept. The group ``kubeapi.ops.all`` no longer costs each play a second.
        - After any module has written a CRD, the task waits until the server lists
          its kind, so the next task can use it. Only k8s_apply and helm_release did.
        - An expired token of a kubeconfig's OIDC ``auth-provider`` is refreshed,
          and the new tokens are saved in that file.
        - Options that count seconds also take a time such as ``10m``.
        - Progress lines and warnings begin with the host, if the play has several.
        - Safe defaults now come before old behaviour. A release may break a playbook
          where users gain, and then the changelog gives the upgrade step. What a
          release stored still opens in every later one.
        - The ``compat_*`` plugins serve playbooks for ``kubernetes.core`` 6.2 to
          6.6, and an overlay without the real collection claims 6.6.0. ``compat_k8s_info``
          takes ``metadata_only``, and ``compat_k8s_cp`` takes ``copy_timeout``.
        - The ``swagger_k8s_*`` modules document two levels of nested fields.
        - The callback ``kubeapi.ops.summary`` prints the counts and the deletions
          at the end of any run.
        - The kind or plural of a stable built-in kind means that kind, without a
          warning about a CRD that has the same name.
        - The manual has a guide for newcomers and a page on what is ever deleted.
          Options and their edge cases are now in ``ansible-doc``.
        - The spellings of a manifest, such as ``apiVersion``, ``stringData`` and
          ``roleRef``, are aliases of the options.
        - The stable built-in kinds need no discovery, in a shipped module too. The
          tasks of a run no longer share what they have discovered, so a custom kind
          costs each task one request.
        - There are modules for the kinds that became stable in Kubernetes 1.36 and
          1.37, such as MutatingAdmissionPolicy.
        - What a credential plugin prints while it waits, such as a device code, is
          shown at once.
        - '``proxy: ssh://user@host`` runs a task on the controller, and sends only
          its connection through that host.'
        - compat_k8s_drain - check mode says how many pods it would have deleted,
          and only warns of a disruption budget. The module warns of mirror pods,
          and no longer of the pods that ``delete_options`` allow.
        - compat_k8s_scale, compat_k8s_rollback - a failed precondition and a missing
          earlier revision are also warnings of the task. With ``continue_on_error``,
          ``compat_k8s_scale`` lists its failures in ``errors``.
        - helm_info - a release has ``labels``.
        - helm_release - the option ``labels`` labels the release, and the result
          ``because`` says why it was or was not upgraded.
        - helm_release, helm_template - ``repo_client_cert`` and ``repo_client_key``
          give a client certificate to a repository or a registry.
        - helm_release, helm_template - ``values_templates`` takes Jinja templates
          of values.
        - helm_release, helm_template - the tasks of a run fetch a repository's index
          once between them.
        - k8s_apply - ``kustomize`` takes ``enable_helm`` and ``load_restrictor``.
        - k8s_apply - ``rollback_on_failure`` takes back what a failed task has written.
        - k8s_apply - a warning names each object that another tool made and that
          joins a prune set.
        - k8s_export - add the option ``allow_mass_removal``.
        - k8s_info - ``output=table`` returns the lines of ``kubectl get``, ``kind``
          takes several kinds, and events come in order of time.
        - k8s_log - ``all_pods`` and ``all_containers`` go with ``follow`` and ``until``,
          and new pods join as they start.
        - k8s_request - fields such as ``data``, ``rules`` and ``subjects`` are options,
          as ``spec`` is.
      release_summary: This release is for runs that nobody watches. A playbook can
        be planned, reviewed and held to its plan, manifests are checked without a
        cluster, waits fail early, and one task keeps a whole stack. Several defaults
        have become safer, so read the upgrade steps below first. What 1.0.0 and 1.1.0
        stored needs no migration.
      security_fixes:
        - A failed wait masks the values of the Secrets that its pods use, where the
          caller may read them, in ``pods[].log``, in termination messages and in
          events. That holds for every module that waits, for Helm's hooks and for
          ``k8s_job``, and also for each line of a value and for a value that the
          cut of a log splits.
        - After a task of another collection has switched a credential plugin's account,
          the next task uses the new identity. It used to keep the old one for up
          to a minute.
        - Do not run ``ansible-lint`` on a machine that has a kubeconfig while release
          1.0.0 or 1.1.0 is installed, and mind that editors and commit hooks run
          it unasked. Its rule ``args`` really ran the ``swagger_k8s_*`` modules and
          those of generated collections, whatever ``when``, ``hosts`` and ``check_mode``
          said, so a delete module deleted its object. A task that names its own server
          and token was run too, so until you have upgraded, skip that rule with ``-x
          args``. A module now acts only when Ansible runs it for a task. Generated
          collections get this without being generated again.
        - The lookups and the inventory plugin no longer reach a cluster or start
          a program under ``ansible-lint``, ``--syntax-check``, ``--list-tasks`` or
          ``--list-tags``. They find nothing there.
        - helm_release, helm_template - a chart and all its packed subcharts share
          one limit of 100 MiB. A small archive could fill the memory of the controller
          or the host.
        - k8s_config - the values of vaulted files no longer show in the results,
          diffs and errors of a ConfigMap.
        - k8s_cp, k8s_exec, k8s_log, k8s_port_forward - the pod's Secrets are masked
          in the termination message that an error quotes.
        - k8s_cp, pod connection, Helm modules - a task that is cancelled or killed
          leaves no staging or scratch folder.
        - k8s_export, k8s_kubeconfig - a task that is cancelled or killed leaves no
          hidden draft with a Secret or a token. An export also removes the drafts
          that release 1.1.0 left in its folder.
        - secret lookup - on ansible-core 2.22 and later, the values are masked in
          Ansible's output.
    fragments:
      - 1.2.0.yml
      - config-and-services.yml
      - connecting.yml
      - ctrl-c.yml
      - current-core.yml
      - discovery.yml
      - files-and-exports.yml
      - helm-changed.yml
      - helm-drift.yml
      - helm-revisions.yml
      - helm-sources.yml
      - linting.yml
      - manual.yml
      - mitogen.yml
      - operators-and-logins.yml
      - plans.yml
      - pods-and-jobs.yml
      - port-forward.yml
      - progress.yml
      - pruning.yml
      - scale-target.yml
      - stacks.yml
      - validating.yml
    modules:
      - description: Tell why an object or a namespace is not well
        name: k8s_describe
        namespace: ''
      - description: Run many charts and manifests in order
        name: k8s_stack
        namespace: ''
      - description: Check manifests for mistakes, with no cluster
        name: k8s_validate
        namespace: ''
      - description: Create a MutatingAdmissionPolicy (admissionregistration.k8s.io/v1)
        name: swagger_k8s_create_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: Create a MutatingAdmissionPolicyBinding (admissionregistration.k8s.io/v1)
        name: swagger_k8s_create_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: Create a ClusterTrustBundle (certificates.k8s.io/v1)
        name: swagger_k8s_create_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: Create a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_create_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: Create a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_create_resource_v1_device_taint_rule
        namespace: ''
      - description: Create a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_create_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Delete MutatingAdmissionPolicy objects in bulk (admissionregistration.k8s.io/v1)
        name: swagger_k8s_delete_admissionregistration_v1_collection_mutating_admission_policy
        namespace: ''
      - description: Delete MutatingAdmissionPolicyBinding objects in bulk (admissionregistration.k8s.io/v1)
        name: swagger_k8s_delete_admissionregistration_v1_collection_mutating_admission_policy_binding
        namespace: ''
      - description: Delete a MutatingAdmissionPolicy (admissionregistration.k8s.io/v1)
        name: swagger_k8s_delete_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: Delete a MutatingAdmissionPolicyBinding (admissionregistration.k8s.io/v1)
        name: swagger_k8s_delete_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: Delete a ClusterTrustBundle (certificates.k8s.io/v1)
        name: swagger_k8s_delete_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: Delete ClusterTrustBundle objects in bulk (certificates.k8s.io/v1)
        name: swagger_k8s_delete_certificates_v1_collection_cluster_trust_bundle
        namespace: ''
      - description: Delete PodCertificateRequest objects in bulk (certificates.k8s.io/v1)
        name: swagger_k8s_delete_certificates_v1_collection_namespaced_pod_certificate_request
        namespace: ''
      - description: Delete a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_delete_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: Delete DeviceTaintRule objects in bulk (resource.k8s.io/v1)
        name: swagger_k8s_delete_resource_v1_collection_device_taint_rule
        namespace: ''
      - description: Delete a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_delete_resource_v1_device_taint_rule
        namespace: ''
      - description: Delete StorageVersionMigration objects in bulk (storagemigration.k8s.io/v1)
        name: swagger_k8s_delete_storagemigration_v1_collection_storage_version_migration
        namespace: ''
      - description: Delete a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_delete_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Get the versions of the API group storagemigration.k8s.io
        name: swagger_k8s_get_storagemigration_api_group
        namespace: ''
      - description: Get the resources of the API version storagemigration.k8s.io/v1
        name: swagger_k8s_get_storagemigration_v1_api_resources
        namespace: ''
      - description: List MutatingAdmissionPolicy objects (admissionregistration.k8s.io/v1)
        name: swagger_k8s_list_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: List MutatingAdmissionPolicyBinding objects (admissionregistration.k8s.io/v1)
        name: swagger_k8s_list_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: List ClusterTrustBundle objects (certificates.k8s.io/v1)
        name: swagger_k8s_list_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: List PodCertificateRequest objects (certificates.k8s.io/v1)
        name: swagger_k8s_list_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: List PodCertificateRequest objects in all namespaces (certificates.k8s.io/v1)
        name: swagger_k8s_list_certificates_v1_pod_certificate_request_for_all_namespaces
        namespace: ''
      - description: List DeviceTaintRule objects (resource.k8s.io/v1)
        name: swagger_k8s_list_resource_v1_device_taint_rule
        namespace: ''
      - description: List StorageVersionMigration objects (storagemigration.k8s.io/v1)
        name: swagger_k8s_list_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Patch a MutatingAdmissionPolicy (admissionregistration.k8s.io/v1)
        name: swagger_k8s_patch_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: Patch a MutatingAdmissionPolicyBinding (admissionregistration.k8s.io/v1)
        name: swagger_k8s_patch_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: Patch a ClusterTrustBundle (certificates.k8s.io/v1)
        name: swagger_k8s_patch_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: Patch a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_patch_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: Patch the status of a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_patch_certificates_v1_namespaced_pod_certificate_request_status
        namespace: ''
      - description: Patch a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_patch_resource_v1_device_taint_rule
        namespace: ''
      - description: Patch the status of a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_patch_resource_v1_device_taint_rule_status
        namespace: ''
      - description: Patch a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_patch_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Patch the status of a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_patch_storagemigration_v1_storage_version_migration_status
        namespace: ''
      - description: Read a MutatingAdmissionPolicy (admissionregistration.k8s.io/v1)
        name: swagger_k8s_read_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: Read a MutatingAdmissionPolicyBinding (admissionregistration.k8s.io/v1)
        name: swagger_k8s_read_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: Read a ClusterTrustBundle (certificates.k8s.io/v1)
        name: swagger_k8s_read_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: Read a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_read_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: Read the status of a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_read_certificates_v1_namespaced_pod_certificate_request_status
        namespace: ''
      - description: Read a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_read_resource_v1_device_taint_rule
        namespace: ''
      - description: Read the status of a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_read_resource_v1_device_taint_rule_status
        namespace: ''
      - description: Read a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_read_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Read the status of a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_read_storagemigration_v1_storage_version_migration_status
        namespace: ''
      - description: Replace a MutatingAdmissionPolicy (admissionregistration.k8s.io/v1)
        name: swagger_k8s_replace_admissionregistration_v1_mutating_admission_policy
        namespace: ''
      - description: Replace a MutatingAdmissionPolicyBinding (admissionregistration.k8s.io/v1)
        name: swagger_k8s_replace_admissionregistration_v1_mutating_admission_policy_binding
        namespace: ''
      - description: Replace a ClusterTrustBundle (certificates.k8s.io/v1)
        name: swagger_k8s_replace_certificates_v1_cluster_trust_bundle
        namespace: ''
      - description: Replace a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_replace_certificates_v1_namespaced_pod_certificate_request
        namespace: ''
      - description: Replace the status of a PodCertificateRequest (certificates.k8s.io/v1)
        name: swagger_k8s_replace_certificates_v1_namespaced_pod_certificate_request_status
        namespace: ''
      - description: Replace a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_replace_resource_v1_device_taint_rule
        namespace: ''
      - description: Replace the status of a DeviceTaintRule (resource.k8s.io/v1)
        name: swagger_k8s_replace_resource_v1_device_taint_rule_status
        namespace: ''
      - description: Replace a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_replace_storagemigration_v1_storage_version_migration
        namespace: ''
      - description: Replace the status of a StorageVersionMigration (storagemigration.k8s.io/v1)
        name: swagger_k8s_replace_storagemigration_v1_storage_version_migration_status
        namespace: ''
    plugins:
      callback:
        - description: Count what a run has changed in each cluster, and name what
            it has deleted
          name: summary
          namespace: null
    release_date: '2027-01-01'
