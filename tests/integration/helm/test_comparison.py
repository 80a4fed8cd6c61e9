"""What a render is compared by: not what is random, nor what the chart reads back from its own objects."""

import pytest

from sandbox.versions import HELM_3, HELM_4
from tests.support import eventually
from tests.support.connecting import script
from tests.support.helm import NAME
from tests.support.objects import config_map, core

pytestmark = pytest.mark.slow

# As many public charts do, it refuses an upgrade that does not find the password.
KEPT = """\
{{- $own := .Release.Name | lookup "v1" "Secret" .Release.Namespace -}}
{{- if and .Release.IsUpgrade (not $own) }}{{ fail "no password" }}{{ end }}
{{- $word := dig "data" "word" (randAlphaNum 12 | b64enc) $own | b64dec }}
{{- $source := (lookup "v1" "ConfigMap" .Release.Namespace "source").data | default dict }}
apiVersion: v1
kind: Secret
metadata: {name: shop}
data:
  word: {{ $word | b64enc }}
  url: {{ printf "db://me:%s@%s/shop" $word ($source.host | default "here") | b64enc }}
"""
CHECKSUM = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  sum: {{ include (print .Template.BasePath "/0.yaml") . | sha256sum | quote }}
"""
CLAIM = """\
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
  {{- range (lookup "v1" "PersistentVolumeClaim" .Release.Namespace "").items }}
  volumeName: {{ .spec.volumeName }}
  {{- end }}
"""
SETTINGS = """\
apiVersion: v1
kind: Secret
metadata: {name: "settings-{{ .Release.Revision }}"}
data:
  conf: {{ printf "cookie=%s level=%s made=%s" (randAscii 12) .Values.level now | b64enc }}
"""
HASHED = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  sum: {{ print .Values.level (lookup "v1" "ConfigMap" .Release.Namespace "source").data (randAlpha 9) | sha256sum }}
"""


def rests_in_silence(site, chart, **args):
    assert not site.rests(chart, **args).get("warnings")


def test_a_kept_password_with_a_checksum_rests_until_another_object_changes(site):
    site.run(site.chart("kept", KEPT, CHECKSUM))
    word = site.data("secrets")["word"]
    rests_in_silence(site, "kept")
    site.cluster.post(core(site.namespace, "configmaps"), config_map("source", host="there"))
    assert site.run("kept")["action"] == "upgraded"
    assert site.data("secrets")["url"] == f"db://me:{word}@there/shop"
    site.kubectl("patch", "configmap", "source", '--patch={"data": {"host": "yonder"}}')
    assert site.run("kept")["action"] == "upgraded"
    rests_in_silence(site, "kept")


def test_what_is_read_back_is_no_input_of_a_release_that_was_made_by_hand(site4):
    site4.cli("install", NAME, site4.chart("kept", KEPT, CHECKSUM, CLAIM), version=HELM_3)
    site4.kubectl("patch", "pvc", NAME, '--patch={"spec": {"volumeName": "bound"}}')
    rests_in_silence(site4, "kept")


@pytest.mark.both_helms
def test_what_the_other_helm_renders_otherwise_does_not_count(site):
    site.write("blank/values.yaml", "agent: {name: one, limit: null}")
    text = "data:\n  id: a{{ toYaml .Values.agent | sha256sum }}\n  conf: |+\n    last\n\n"
    site.chart("blank", f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: shop}}\n{text}", config_map("next"))
    site.cli("install", NAME, "blank", version=HELM_3 if site.version == HELM_4 else HELM_4)
    rests_in_silence(site, "blank")


def test_a_chart_that_refuses_every_upgrade_rests(site4):
    site4.cli("install", NAME, site4.chart("once", KEPT.replace("(not $own)", "true"), CHECKSUM))
    rests_in_silence(site4, "once")
    assert "no password" in site4.fail("once", values={"new": 1})["msg"]


def test_a_lookup_in_a_value_is_read_back_too(site4):
    site4.chart("evaluating", "{{ tpl .Values.secret . }}", CHECKSUM)
    site4.run("evaluating", values_files=[site4.write("secret.yaml", {"secret": KEPT})])
    rests_in_silence(site4, "evaluating", values_files=[str(site4.charts / "secret.yaml")])


def test_a_default_of_a_subchart_counts_beside_random_parts(site4):
    site4.chart("top/charts/sub", SETTINGS)
    site4.write("top/charts/sub/Chart.yaml", {"apiVersion": "v2", "name": "sub", "version": "1.0.0"})
    site4.write("top/charts/sub/values.yaml", "level: info")
    site4.cli("install", NAME, site4.chart("top"))
    rests_in_silence(site4, "top")
    site4.write("top/charts/sub/values.yaml", "level: debug")
    assert site4.run("top")["action"] == "upgraded"
    assert " level=debug " in site4.data("secrets", "settings-2")["conf"]


def test_a_post_renderer_counts_beside_random_parts(site4, tmp_path):
    chart = site4.chart("drawn", config_map(NAME, conf="level=info cookie={{ randAlpha 9 }}"))
    program = script(tmp_path / "post", 'sed "s/info/$1/"')
    site4.run(chart, post_renderer=program, post_renderer_args=["warn"])
    site4.run(chart, post_renderer=program, post_renderer_args=["debug"])
    assert site4.data()["conf"].startswith("level=debug ")


def test_a_hash_hides_no_default_and_is_warned_of_where_it_may_hide_a_lookup(site4):
    site4.write("hashed/values.yaml", "level: info")
    site4.cli("install", NAME, site4.chart("hashed", HASHED))
    rests_in_silence(site4, "hashed")
    site4.write("hashed/values.yaml", "level: debug")
    assert site4.run("hashed")["action"] == "upgraded"

    def source_is_newer():
        site4.kubectl("delete", "configmap", "source", "--ignore-not-found")
        source = site4.cluster.post(core(site4.namespace, "configmaps"), config_map("source", a="b"))
        return source["metadata"]["creationTimestamp"] > site4.records()[-1]["metadata"]["creationTimestamp"]

    eventually(source_is_newer)
    assert "a change to ConfigMap source" in site4.rests("hashed")["warnings"][0]


def test_a_hash_in_a_subchart_that_is_not_stored_is_warned_of(site4):
    site4.chart("top/charts/sub", HASHED)
    site4.write("top/charts/sub/Chart.yaml", {"apiVersion": "v2", "name": "sub", "version": "1.0.0"})
    site4.cli("install", NAME, site4.chart("top"))
    assert "an edit to the subchart sub" in site4.rests("top")["warnings"][0]


def test_only_the_new_manifest_needs_its_kinds(site):
    site.cli("install", NAME, "crds")
    site.kubectl("delete", "crd", f"tills.{site.group}")
    unknown = {"apiVersion": f"{site.group}/v1", "kind": "Shelf", "metadata": {"name": NAME}}
    assert 'kind "Shelf"' in site.fail(site.chart("unknown", unknown))["msg"]
    assert site.statuses() == ["deployed"]
    assert site.quietly("plain", check=True)["action"] == "upgraded"
