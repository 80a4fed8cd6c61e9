breaking_changes:
  - >-
    helm_release, helm_template - ``dependency_update`` gives what ``helm dependency build`` gives. A lock file that Helm finds out
    of date is passed over with a warning, an archive in ``charts/`` that is no dependency any more is left out, and a packed chart
    is taken as it is. Run ``helm dependency update`` in the chart, and commit its lock file.
  - >-
    helm_release, helm_template - with ``dependency_update``, a dependency at an absolute ``file://`` path must be on the host
    that runs the task too. Make the path relative. If dependencies come from several registries, ``repo_plain_http`` and
    ``repo_validate_certs=false`` are refused, as Helm would apply them to all. Use ``repo_ca_file``.
  - >-
    helm_release, helm_template, k8s_apply, k8s_job - values and manifests that SOPS has encrypted are refused, where their
    ciphertext used to reach the cluster. Decrypt them with the lookup ``community.sops.sops``. A ``SopsSecret`` is still applied.
  - >-
    helm_release, helm_template, k8s_apply, k8s_job - a ``.j2`` file with Jinja in it is refused in ``values_files`` and ``src``,
    where it used to go unrendered. Move it to ``values_templates`` or ``template``, or rename it if its braces are meant as they are.
security_fixes:
  - >-
    helm_release, helm_template - a chart and all its packed subcharts share one limit of 100 MiB. A small archive could fill the
    memory of the controller or the host.
bugfixes:
  - >-
    helm_release, helm_template - ``dependency_update`` no longer installs the old version from a stale lock file, or drops one of two
    aliases of a chart. It knows ``requirements.yaml``, and the names and logins that ``helm repo add`` has recorded.
  - helm_release, helm_template - a range on ``REPOSITORY/NAME`` is resolved on every run, and not from Helm's cached index.
  - helm_release, helm_template - an archive that is served with ``Content-Encoding`` set to ``gzip`` is read.
  - helm_release, helm_template, k8s_apply - the login for a URL follows a redirect to the same server.
  - helm_release, helm_template - ``.helmignore`` is read by Helm's own rules, with escapes and character classes.
minor_changes:
  - helm_release, helm_template - ``values_templates`` takes Jinja templates of values.
  - helm_release, helm_template - ``repo_client_cert`` and ``repo_client_key`` give a client certificate to a repository or a registry.
  - helm_release, helm_template - the tasks of a run fetch a repository's index once between them.
