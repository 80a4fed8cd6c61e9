"""helm_info and helm_template, beside helm itself."""

import json

import pytest
import yaml

from tests.support.helm import NAME
from tests.support.objects import core, manifest

slow = pytest.mark.slow


@pytest.mark.both_helms
def test_info_tells_what_helm_tells(site):
    site.write("plain/templates/NOTES.txt", "Log in with {{ .Values.password }}")
    site.cli("install", NAME, "plain", "--set=message=one")
    site.cli("upgrade", NAME, "plain", "--set=db.host=two")
    site.cli("install", "other", "revision")
    result = site.driver.run("helm_info", {"namespace": site.namespace}, environment={"PATH": "/nowhere"})
    other, shop = result["releases"]
    assert (other["name"], shop["values"], shop["notes"]) == ("other", site.values(), "Log in with ********")
    told = json.loads(site.cli("history", NAME, "--output=json"))
    keys = ("revision", "status", "updated", "description")
    assert [[one[key] for key in keys] for one in shop["history"]] == [[one[key] for key in keys] for one in told]
    assert (shop["revision"], shop["chart"], shop["chart_version"]) == (2, "plain", "0.1.0")


@slow
def test_info_finds_one_release_or_none(site4, each_way):
    site4.cli("install", site4.namespace, "revision")
    everywhere = each_way.run("helm_info", {"name": site4.namespace, "all_namespaces": True})
    assert everywhere["release"]["namespace"] == site4.namespace
    nowhere = each_way.run("helm_info", {"name": site4.namespace})
    assert (nowhere["release"], nowhere["releases"]) == (None, [])


@slow
def test_a_broken_record_is_named(site4):
    labels = {"owner": "helm", "name": NAME, "version": "1", "status": "deployed"}
    site4.cluster.post(core(site4.namespace, "secrets"), manifest("v1", "Secret", "broken", labels=labels))
    assert "broken" in site4.driver.run("helm_info", {"namespace": site4.namespace})["warnings"][0]
    assert "broken" in site4.fail("plain")["msg"]


@pytest.mark.both_helms
def test_template_gives_helms_objects_without_a_cluster(site):
    site.driver = site.driver.on(None)
    result = site.run("plain", module="helm_template", values={"message": "y"})
    expected = yaml.safe_load_all(site.cli("template", NAME, "plain", "--set-string=message=y"))
    assert result["resources"] == [
        {**one, "metadata": {**one["metadata"], "namespace": site.namespace}} for one in expected
    ]
    assert not result["changed"]


@slow
def test_templated_objects_can_be_applied(site, each_way):
    site.driver = each_way
    resources = [one for chart in ("crds", "hooks") for one in site.run(chart, module="helm_template")["resources"]]
    assert not each_way.run("k8s_apply", {"definition": resources})["warnings"]
    assert site.cluster.get(site.till) and site.get("secrets", "shop-hook") and len(resources) == 5
    bare = site.run("crds", module="helm_template", skip_crds=True)["resources"]
    assert [one["kind"] for one in bare] == ["Till"]


@pytest.mark.both_helms
@slow
def test_template_tells_the_chart_of_a_cluster(site):
    text = '{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Capabilities.KubeVersion }}"}}'
    site.write("lookup/templates/version.yaml", text)
    resources = site.run("lookup", module="helm_template", kube_version="1.30.2", api_versions=[f"{site.group}/v1"])[
        "resources"
    ]
    assert (resources[1]["data"]["tills"], resources[2]["metadata"]["name"]) == ("true", "v1.30.2")
