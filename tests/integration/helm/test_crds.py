"""The CRDs in a chart's crds/ folders."""

import shutil

import pytest

from tests.support import eventually, faults
from tests.support.helm import NAME
from tests.support.objects import actions, config_map, manifest

slow = pytest.mark.slow


def fields(site):
    schema = site.cluster.get(site.crd)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return set(schema["properties"]["spec"]["properties"])


@slow
def test_check_mode_shows_a_crd_and_its_object_before_either_exists(site):
    result = site.quietly("crds", check=True, diff=True)
    assert [one["after_header"].split()[0] for one in result["diff"]] == ["Release", "CustomResourceDefinition", "Till"]
    assert site.cluster.get(site.crd) is None and not result["warnings"]
    site.converges("crds")


@slow
@pytest.mark.both_helms
def test_an_edited_custom_resource_is_mended_by_a_repeat_and_by_an_upgrade(site):
    site.run("crds")
    for values in ({}, {"any": "thing"}):
        site.cluster.patch(site.till, {"spec": {"size": 5}})
        assert actions(site.converges("crds", values=values))["Till/shop"] == "configured"
        assert site.cluster.get(site.till)["spec"] == {"size": 1}


@pytest.mark.both_helms
def test_a_crd_is_upgraded_before_its_objects_and_never_deleted(site):
    site.cli("install", NAME, "crds")
    site.converges("crds-next")
    assert site.cluster.get(site.till)["spec"] == {"size": 1, "colour": "red"}
    site.run(state="absent")
    assert site.cluster.get(site.till) is None and fields(site) == {"size", "colour"}


@slow
@pytest.mark.parametrize("skip_crds", [False, True])
def test_a_crd_that_moves_from_the_templates_to_crds_keeps_its_objects(site, skip_crds):
    old, new = (next((site.charts / chart / "crds").iterdir()).read_text() for chart in ("crds", "crds-next"))
    site.cli("install", NAME, site.chart("moving", old))
    site.kubectl("wait", "--for=condition=Established", f"crd/tills.{site.group}")
    till = site.cluster.post(site.till.removesuffix(f"/{NAME}"), manifest(f"{site.group}/v1", "Till", NAME))
    site.chart("moving", config_map("a"), version="0.2.0")
    site.write("moving/crds/tills.yaml", new)
    site.converges("moving", skip_crds=skip_crds)
    site.run(state="absent")
    assert site.cluster.get(site.till) == till
    assert fields(site) == ({"size"} if skip_crds else {"size", "colour"})


@slow
def test_only_a_newer_chart_takes_a_field_from_a_crd_and_only_if_no_object_has_it(site4):
    site = site4
    site.run("crds-next")
    assert "may be an older one" in site.run("crds", name="older")["warnings"][0]
    site.edit("crds/Chart.yaml", "0.1.0", "0.1.1")
    assert "may be an older one" in site.run("crds", name="older")["warnings"][0]
    site.edit("crds/Chart.yaml", "0.1.1", "0.3.0")
    assert "would lose spec.colour" in site.run("crds", name="older")["warnings"][0]
    assert site.cluster.get(site.till)["spec"]["colour"] == "red"
    site.cluster.patch(site.till, {"spec": {"colour": None}})
    site.edit("crds/Chart.yaml", "0.3.0", "0.3.1")
    site.converges("crds", name="older")
    assert fields(site) == {"size"}


@slow
def test_a_first_install_of_a_newer_chart_widens_a_crd_unless_an_object_would_be_invalid(site4):
    site4.cli("install", NAME, "crds")
    (crd,) = (f"crds-next/crds/{path.name}" for path in (site4.charts / "crds-next/crds").iterdir())
    site4.edit(crd, "size: {type: integer}", "size: {type: integer, minimum: 2}")
    foreseen = site4.quietly("crds-next", name="newer", check=True, fails=True)
    assert "would not meet the minimum of spec.size" in foreseen["warnings"][0]
    site4.edit(crd, "minimum: 2", "minimum: 1")
    site4.converges("crds-next", name="newer")
    assert fields(site4) == {"size", "colour"}


@slow
@pytest.mark.both_helms
def test_an_ok_task_writes_nothing_to_the_crds_that_helm_made(site):
    site.cli("install", NAME, "crds")
    assert not site.rests("crds")["warnings"]


@slow
def test_a_deleted_crd_comes_back_with_its_object(site):
    site.run("crds")
    site.cluster.delete(site.crd)
    eventually(lambda: site.cluster.get(site.crd) is None and site.cluster.get(f"/apis/{site.group}/v1") is None)
    assert site.converges("crds")["action"] == "mended"
    assert site.cluster.get(site.till)


@slow
def test_an_object_comes_back_though_discovery_lags_behind_its_crd(site4, faulty):
    site4.run("crds")
    site4.cluster.delete(site4.crd)
    eventually(lambda: not site4.cluster.get(site4.crd) and not site4.cluster.get(f"/apis/{site4.group}/v1"))
    faulty.inject(faults.not_listed_yet(site4.cluster, site4.crd), "GET", f"/apis/{site4.group}/v1$", times=3)
    assert site4.driver.on(faulty).run("helm_release", site4.args("crds"))["action"] == "mended"
    assert site4.cluster.get(site4.till)


@slow
def test_the_crds_of_a_subchart_come_only_with_it(site):
    shutil.copytree(site.charts / "crds", site.charts / "parent/charts/crds")
    site.edit("parent/Chart.yaml", "dependencies:", "dependencies:\n  - {name: crds, version: 0.1.0, condition: tills}")
    site.run("parent", values={"tills": False})
    assert site.cluster.get(site.crd) is None
    site.converges("parent", values={"tills": True})
    assert site.cluster.get(site.till)


@slow
def test_skip_crds_leaves_them_out(site4):
    assert "no matches for kind" in site4.fail("crds", skip_crds=True)["msg"]
    assert site4.cluster.get(site4.crd) is None


@slow
def test_a_first_install_goes_by_the_other_releases_of_its_chart(site4):
    site4.edit("crds/Chart.yaml", "0.1.0", "0.3.0")
    site4.cli("install", NAME, "crds")
    (site4.charts / "crds-next/templates/all.yaml").unlink()
    assert "may be an older one" in site4.run("crds-next", name="older")["warnings"][0]
    assert fields(site4) == {"size"}
