"""When a task is an upgrade, and when it is nothing."""

import base64
import hashlib
import json
import os

import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support import Unsafe
from tests.support.connecting import script
from tests.support.helm import NAME, Site
from tests.support.objects import actions, config_map, core

slow = pytest.mark.slow

KINDS = ("ConfigMap", "Secret", "Service", "Deployment")


@pytest.mark.both_helms
def test_an_install_is_an_ordinary_release_and_a_repeat_is_ok(site, each_way):
    site.driver = each_way
    result = site.converges("plain")
    assert actions(result) == {f"{kind}/shop": "created" for kind in KINDS}
    assert (result["action"], result["release"]["revision"], site.statuses()) == ("installed", 1, ["deployed"])
    assert site.cli("get", "manifest", NAME).strip() == site.cli("template", NAME, "plain").strip()
    assert actions(site.rests("plain")) == {f"{kind}/shop": "unchanged" for kind in KINDS}


def test_a_repeat_does_not_start_helm(site4, tmp_path):
    site4.run("plain")
    site4.rests("plain", helm_binary=script(tmp_path / "broken", "exit 1"))


@slow
def test_the_stored_digests_keep_their_format(site4):
    site4.write("fixed/Chart.yaml", "{apiVersion: v2, name: fixed, version: 1.0.0}")
    site4.write("fixed/Chart.lock", "{}")
    site4.write("fixed/templates/NOTES.txt", "{{ .Capabilities.KubeVersion }}")
    site4.run("fixed")
    files = b"Chart.yaml\x0045\x00{apiVersion: v2, name: fixed, version: 1.0.0}"
    files += b"templates/NOTES.txt\x0031\x00{{ .Capabilities.KubeVersion }}"
    assert site4.records()[0]["metadata"]["annotations"] == {
        "kubeapi.ops/chart-digest": hashlib.sha256(files).hexdigest(),
        "kubeapi.ops/cluster-digest": hashlib.sha256(site4.cluster.get("/version")["gitVersion"].encode()).hexdigest(),
    }


@pytest.mark.both_helms
def test_an_edited_template_is_an_upgrade(site):
    site.run("plain")
    site.edit("plain/templates/all.yaml", "fixed: one", "fixed: two")
    result = site.converges("plain")
    assert (result["release"]["revision"], site.data()["fixed"]) == (2, "two")
    assert [name for name, action in actions(result).items() if action != "unchanged"] == ["ConfigMap/shop"]


@slow
def test_an_edited_subchart_is_an_upgrade(site):
    site.run("parent")
    site.edit("parent/charts/child/templates/all.yaml", "fixed: one", "fixed: two")
    site.converges("parent")
    assert site.data(name="shop-child") == {"fixed": "two"}


@slow
@pytest.mark.both_helms
def test_an_object_that_leaves_the_chart_is_deleted(site):
    site.run(site.chart("two", config_map("a"), config_map("b")))
    (site.charts / "two/templates/1.yaml").unlink()
    assert actions(site.converges("two")) == {"ConfigMap/a": "unchanged", "ConfigMap/b": "deleted"}
    assert site.get("configmaps", "b") is None


@slow
def test_an_object_that_becomes_a_hook_stays(site):
    site.run(site.chart("moving", config_map("a"), config_map("b")))
    hook = config_map("b")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "post-upgrade"}
    site.converges(site.chart("moving", config_map("a"), hook))
    assert site.get("configmaps", "b")["metadata"]["annotations"] == {"helm.sh/hook": "post-upgrade"}


@slow
def test_drawn_passwords_and_certificates_stay(site):
    site.run("random")
    drawn = site.data("secrets")
    site.rests("random")
    assert site.data("secrets") == drawn


@slow
def test_a_chart_that_prints_its_revision_rests(site):
    site.run("revision")
    site.rests("revision")
    assert site.data() == {"revision": "1", "install": "true"}


@slow
@pytest.mark.both_helms
def test_what_a_chart_looks_up_is_followed(site):
    site.run("lookup")
    password = site.data("secrets")
    site.rests("lookup")
    site.cluster.post(core(site.namespace, "configmaps"), config_map("source", value="found"))
    site.converges("lookup")
    assert site.data() == {"copied": "found", "tills": "false"}
    site.run("crds", name="tills")
    site.converges("lookup")
    assert (site.data()["tills"], site.data("secrets")) == ("true", password)


@slow
def test_a_new_api_is_an_upgrade_only_for_a_chart_that_names_it(site4, tmp_path):
    has = f'{{{{ .Capabilities.APIVersions.Has "{site4.group}/v1/Till" | quote }}}}'
    site4.run(
        site4.chart("asks", f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: shop}}, data: {{a: {has} }}}}")
    )
    site4.write("other/crds/a.yaml", (site4.charts / "crds/crds/till.yaml").read_text().replace("test-", "other-"))
    site4.run(site4.chart("other"), name="other")
    site4.rests("asks", helm_binary=script(tmp_path / "broken", "exit 1"))
    site4.run("crds", name="tills")
    site4.converges("asks")
    assert site4.data() == {"a": "true"}


DRAWN = """\
{{- $source := lookup "v1" "ConfigMap" .Release.Namespace "source" }}
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  copied: {{ dig "data" "value" "none" $source | quote }}
  drawn: {{ randAlpha 9 | quote }}
  second: {{ now | unixEpoch | quote }}
  revision: {{ .Release.Revision | quote }}
  install: {{ .Release.IsInstall | quote }}
---
{apiVersion: v1, kind: Secret, metadata: {name: "job-{{ .Release.Revision }}-{{ randAlpha 5 | lower }}"}}
"""


@slow
def test_a_lookup_is_followed_beside_values_that_differ_in_every_render(site):
    site.run(site.chart("drawn", DRAWN))
    site.rests("drawn")
    site.cluster.post(core(site.namespace, "configmaps"), config_map("source", value="found"))
    assert site.run("drawn")["action"] == "upgraded"
    site.rests("drawn")
    assert (site.data()["copied"], site.data()["revision"]) == ("found", "2")


@slow
def test_a_date_in_a_chart_is_no_reason_to_upgrade_on_the_next_day(site4):
    site4.chart("dated", DRAWN.replace("now | unixEpoch", 'now | date "2006-01-02"'))
    site4.run("dated", keywords={"environment": {"TZ": "Etc/GMT+12"}})
    site4.rests("dated", keywords={"environment": {"TZ": "Etc/GMT-14"}})


@slow
@pytest.mark.parametrize("chart", ["plain", "random", "revision", "lookup", "hooks", "parent", "crds"])
@pytest.mark.parametrize(("maker", "ours"), [(HELM_3, HELM_4), (HELM_4, HELM_3)])
def test_a_release_that_the_other_helm_made_by_hand_is_ok(chart, maker, ours, ansible, cluster, namespace, tmp_path):
    site = Site(ours, ansible, cluster, namespace, tmp_path)
    site.cli("install", NAME, chart, "--set=count=3", version=maker)
    result = site.run(chart, values={"count": 3})
    assert (result["changed"], site.statuses()) == (False, ["deployed"])
    assert site.run(chart, values={"count": 4})["action"] == "upgraded"
    site.cli("upgrade", NAME, chart, version=maker)


@slow
def test_a_plain_release_that_was_made_by_hand_needs_no_dry_run(site):
    site.cli("install", NAME, "plain")
    with site.cluster.audit() as log:
        site.rests("plain")
    assert not [request for request in log.requests if request.user_agent.lower().startswith("helm")]


@slow
def test_an_edited_subchart_shows_in_a_release_that_was_made_by_hand(site):
    site.cli("install", NAME, "parent")
    site.edit("parent/charts/child/templates/all.yaml", "fixed: one", "fixed: two")
    site.converges("parent")


@slow
def test_an_upgrade_by_hand_does_not_pass_for_ours(site):
    site.run("parent")
    site.edit("parent/charts/child/templates/all.yaml", "fixed: one", "fixed: two")
    site.cli("upgrade", NAME, "parent")
    site.edit("parent/charts/child/templates/all.yaml", "fixed: two", "fixed: one")
    site.converges("parent")
    assert site.data(name="shop-child") == {"fixed": "one"}


def test_values_merge_and_leave_the_release_with_the_task(site):
    files = [site.write("a.yaml", "db: {host: one, user: lost}"), site.write("b.yaml", "db: {user: two}")]
    site.converges("plain", values_files=files, values={"message": "inline"})
    assert (json.loads(site.data()["db"]), site.data()["message"]) == ({"host": "one", "user": "two"}, "inline")
    site.rests("plain", values={"message": "inline", "db": {"user": "two", "host": "one"}})
    site.converges("plain", values_files=files, values={"message": "inline", "port": 81})
    site.converges("plain")
    assert (site.values(), site.data()["message"]) == ({}, "hello")


@slow
def test_reuse_values_keeps_the_old_ones(site):
    site.cli("install", NAME, "plain", "--set=message=old,db.host=old")
    site.rests("plain", reuse_values=True)
    site.converges("plain", reuse_values=True, values={"db": {"user": "new"}})
    assert site.values() == {"message": "old", "db": {"host": "old", "user": "new"}}


@slow
def test_strings_arrive_exactly(site, each_way):
    site.driver = each_way
    texts = ["y", "n", "on", "010", "0o17", "1e3", "1.10", "a,b=c", "\U0001f600", "a\x85b", "\x7f", "end\n\n", "\\t\t"]
    values = {"texts": [*texts, Unsafe("{{ x }}")], "y": "key", "a.b": 1, "dropped": None, "nested": {"dropped": None}}
    site.run("values", values=values)
    arrived = json.loads(base64.b64decode(site.data()["json"]))
    assert arrived == {"texts": [*texts, "{{ x }}"], "y": "key", "a.b": 1, "nested": {"kept": 1}, "list": [1, 2]}
    site.rests("values", values=values)


@slow
@pytest.mark.both_helms
def test_a_values_file_is_read_as_helm_reads_it(site):
    path = site.write("odd.yaml", "a: n\nb: 1e3\nc: 1:30\nd: 0o17\ne: 2001-01-01\n---\nsecond: 2\n")
    site.cli("install", "oracle", "values", "--values", path)
    site.run("values", values_files=[path])
    assert site.data() == site.data(name="oracle")
    site.rests("values", values_files=[path])


@slow
def test_a_number_that_helm_would_round_is_refused(site4):
    assert "round ids[0]" in site4.fail("values", values={"ids": [2**53 + 1]})["msg"]


@slow
@pytest.mark.both_helms
def test_a_post_renderer_counts_when_it_comes_changes_and_goes(site, each_way, tmp_path):
    site.driver = each_way
    site.run("plain")
    program = script(tmp_path / "post render", 'sed "s/fixed: one/fixed: $1/"')
    for word in ("$HOME", "three"):
        site.converges("plain", post_renderer=program, post_renderer_args=[word])
        assert site.data()["fixed"] == word
    site.converges("plain")
    assert site.data()["fixed"] == "one"


@slow
@pytest.mark.parametrize(("text", "said"), [("echo oh >&2; exit 3", "the code 3: oh"), ("true", "printed nothing")])
def test_a_post_renderer_that_fails_deletes_nothing(site, tmp_path, text, said):
    site.run("plain")
    result = site.fail("plain", post_renderer=script(tmp_path / "post", text))
    assert said in result["msg"] and not result["changed"]
    assert site.statuses() == ["deployed"] and site.get("configmaps")


@slow
def test_ignored_files_and_times_do_not_count(site4):
    site4.write("random/.helmignore", "# notes\n*.swp\n.git/\n")
    site4.run("random")
    for name in ("a.swp", ".git/HEAD", "templates/.all.yaml.swx"):
        site4.write(f"random/{name}", "{{ broken")
    os.utime(site4.charts / "random/Chart.yaml", (1, 1))
    site4.rests("random")


@slow
@pytest.mark.both_helms
def test_what_helm_3_lets_through_does_not_fail_the_drift_check(site):
    site.converges("sloppy")
    for fault in ("duplicate", "unknown") if site.version == HELM_3 else ():
        site.run("sloppy", values={fault: True}, check=True)
        site.run("sloppy", values={fault: True})
        site.rests("sloppy", values={fault: True})
        site.kubectl("set", "image", "deployment/shop", "app=example.invalid/app:2")
        assert site.converges("sloppy", values={fault: True})["action"] == "mended"
        assert site.get("deployments")["spec"]["template"]["spec"]["containers"][0]["image"].endswith(":1")
