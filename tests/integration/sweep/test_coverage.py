"""No module is left out of the sweep or of the documentation."""

import json

import pytest

from generator import ROOT

from .cases import CONVERTED, ENDED, NEVER_RUN, ON_A_NODE, ON_CURRENT, ON_THEIR_OWN_RELEASE, THROUGH_FORERUNNERS

ON_DISK = {file.stem for file in (ROOT / "plugins/modules").glob("swagger_k8s_*.py")}


def test_every_module_runs_on_a_server_that_serves_it():
    swept = {case.module.name for case in ON_CURRENT + ON_THEIR_OWN_RELEASE if case.release in case.module.served_by}
    newer = {module.name for module in (*NEVER_RUN, *(case.module for case in THROUGH_FORERUNNERS))}
    assert swept | {ON_A_NODE} == ON_DISK - newer


def test_the_manual_counts_the_modules_that_have_never_met_their_server():
    text = " ".join((ROOT / "docs/support.md").read_text().split())
    assert f"{len(THROUGH_FORERUNNERS) + len(NEVER_RUN)} modules have never met their server" in text
    assert f"{len(THROUGH_FORERUNNERS)} of them" in text


def test_every_removed_resource_is_converted_unless_its_kind_has_ended():
    removed = {case.module.name for case in ON_THEIR_OWN_RELEASE if case.module.operation.resource}
    assert {case.module.name for case in CONVERTED + ENDED} == removed
    ended = {case.module.operation.resource.type_fields["kind"] for case in ENDED}
    assert ended == {"AuditSink", "DeploymentRollback", "PodPreset", "PodSecurityPolicy"}


@pytest.mark.slow
def test_ansible_doc_lists_every_module_with_its_summary(command):
    listed = json.loads(command("ansible-doc", "--list", "--json", "kubeapi.ops").stdout)
    assert all(listed[f"kubeapi.ops.{name}"].split()[0].istitle() for name in ON_DISK)


def test_ansible_doc_shows_the_options_of_the_kind_the_verb_and_the_connection(command):
    shown = command("ansible-doc", "kubeapi.ops.swagger_k8s_create_apps_v1beta2_namespaced_daemon_set")
    assert shown.rc == 0
    assert "WARNING" not in shown.output
    for text in ("spec", "if_exists", "kube_api", "check_mode", "apps/v1", "Create the DaemonSet web"):
        assert text in shown.stdout
