# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that the Helm modules share."""

from __future__ import annotations


class ModuleDocFragment:
    PROGRAM = r"""
requirements:
  - The program C(helm), 3.19 or newer, on the host that runs the task.
options:
  helm_binary:
    description: The program C(helm), by its name on the C(PATH) or by its path.
    type: str
    default: helm
    aliases: [binary_path]
"""
    CHART = r"""
options:
  chart:
    description:
      - A chart's folder or archive, the URL of an archive, an C(oci://) reference, or a name in O(repo_url).
      - A folder or archive is found as M(ansible.builtin.copy) finds files, and its files may be vaulted.
      - C(REPOSITORY/NAME) names a chart in a repository that C(helm repo add) has recorded on the host.
      - A folder's C(.helmignore) is read as Helm reads it. A chart and all its subcharts may unpack to 100 MiB.
    type: str
    aliases: [chart_ref]
  version:
    description:
      - The chart's version in a repository or registry, or a range such as V(~1.4). A range is resolved on every run.
      - Defaults to the newest that is no prerelease.
      - A run fetches a repository's index once on each machine, so its tasks agree on what a range means. A task with
        O(remote_src) or C(async) fetches its own.
    type: str
    aliases: [chart_version]
  values:
    description:
      - The chart's values. They override those of O(values_files) and O(values_templates), and a null removes a default
        of the chart.
      - A string stays that string, even V(y) or V(010). Helm reads every number as a float and prints 1000000 as
        C(1e+06), so give such a number as a string. An integer that Helm would round is refused.
      - Values that SOPS has encrypted are refused, since the ciphertext would become the password. Decrypt them with
        the lookup C(community.sops.sops).
    type: dict
    aliases: [release_values]
  values_files:
    description:
      - Files of values, of which a later one overrides an earlier one.
      - They are found as M(ansible.builtin.copy) finds files, and may be vaulted.
      - They are not templated, so a C(.j2) file with Jinja in it is refused. So is a file that SOPS has encrypted.
    type: list
    elements: raw
  values_templates:
    description:
      - Jinja templates of values, found and rendered on the controller as the option C(template) of M(kubeapi.ops.k8s_apply) is.
      - They override O(values_files), and a later one overrides an earlier one.
      - An entry may be a dict with C(path) and Jinja's settings, such as C(variable_start_string), for values that hold Helm's own braces.
    type: list
    elements: raw
    version_added: 1.2.0
  remote_src:
    description: Read O(chart), O(values_files) and the files of the C(repo_) options on the host that runs the task, not on the controller.
    type: bool
    default: false
  repo_url:
    description:
      - The chart repository, or the C(oci://) path, that holds O(chart).
      - Beside a folder with O(dependency_update), it names the repository that the other C(repo_) options are for.
    type: str
    aliases: [chart_repo_url]
  repo_username:
    description:
      - The user for the repository, the registry or the URL. The login is not stored.
      - A login for a URL follows a redirect only to the same server.
    type: str
  repo_password:
    description: The password of O(repo_username).
    type: str
  repo_ca_file:
    description: The authority that signed the certificate of the repository, the registry or the URL, as a path or as PEM text.
    type: str
  repo_client_cert:
    description: The client certificate to show to the repository, the registry or the URL, as a path or as PEM text.
    type: str
    version_added: 1.2.0
  repo_client_key:
    description: The key of O(repo_client_cert), as a path or as PEM text. It may be vaulted, and must have no passphrase.
    type: str
    version_added: 1.2.0
  repo_validate_certs:
    description: Whether to verify the certificate of the repository, the registry or the URL.
    type: bool
    default: true
  repo_plain_http:
    description: Reach an OCI registry without TLS.
    type: bool
    default: false
  repo_pass_credentials:
    description: Also send the login to other hosts that the repository's index points to.
    type: bool
    default: false
  dependency_update:
    description:
      - Fetch the dependencies of a chart's folder, as C(helm dependency build) does.
      - If its lock file does not match its dependencies, the task warns and does as C(helm dependency update) does.
      - The folder is not changed.
      - The C(repo_) options count only for dependencies at or below O(repo_url). The others use the logins that C(helm)
        has recorded on the host. Keep the path of a C(file://) dependency relative.
    type: bool
    default: false
  post_renderer:
    description:
      - A program that reads the rendered manifest and prints the one to use, with Helm 3 and with Helm 4.
      - It runs on the host that runs the task, and may run several times.
    type: str
  post_renderer_args:
    description: The arguments of O(post_renderer).
    type: list
    elements: raw
  skip_crds:
    description: Leave out the CRDs in the chart's C(crds/) folders.
    type: bool
    default: false
  skip_schema_validation:
    description: Do not check the values against the chart's C(values.schema.json).
    type: bool
    default: false
"""
    RELEASE = r"""
options:
  name:
    description: The release's name.
    type: str
    required: true
    aliases: [release_name]
  namespace:
    description: The release's namespace. Defaults to the kubeconfig context's, then to V(default).
    type: str
    aliases: [release_namespace]
  wait:
    description: Return only when every object is ready, or after an uninstall gone. An unchanged release is waited for too.
    type: bool
    default: false
  wait_timeout:
    description: How many seconds the hooks and O(wait) may take together. It also takes a time such as V(10m).
    type: int
    default: 300
  ready_when:
    description:
      - What O(wait) waits for, by kind, in place of the rules, as in M(kubeapi.ops.k8s_apply).
      - If the chart has a hook that runs afterwards, Helm first waits by its own rules, which this cannot loosen.
    type: dict
  log_lines:
    description: How many lines of each container's log a failed hook or wait returns. V(0) reads no logs.
    type: int
    default: 20
  recover_after:
    description:
      - After how many seconds a release that is still C(pending-install), C(pending-upgrade), C(pending-rollback) or
        C(uninstalling) is taken for dead. Its revision is then marked as failed, and the task goes on.
      - A younger one fails the task. Keep this above the longest time that any C(helm) may take on the release.
      - It also takes a time such as V(10m).
    type: int
    default: 900
  allow_data_loss:
    description:
      - Let an upgrade, a rollback or an undo delete claims, volumes and volume snapshots, and what would take one along.
      - Let a mend or an upgrade overwrite a value of a Secret that another manager has changed, and a mend make a deleted claim anew.
      - Without it these are left as they are, with a warning.
    type: bool
    default: false
    version_added: 1.2.0
  disable_hooks:
    description: Run none of the chart's hooks.
    type: bool
    default: false
    aliases: [disable_hook]
  history_max:
    description: How many revisions to keep. V(0) keeps all. Defaults to Helm's own setting, which is 10.
    type: int
  return_objects:
    description: Give each entry of the result's C(objects) its live object.
    type: bool
    default: false
"""
