"""Another helm makes a whole revision after the task's last look at the release, while the task's own helm starts."""

import shlex
import sys

import pytest

from tests.support.helm import NAME, only_if, record_of
from tests.support.objects import claim, config_map, deployment, manifest

pytestmark = [pytest.mark.slow, pytest.mark.both_helms]

# Without a node, the Deployment never gets ready.
PARTS = {"data": claim("data"), "broken": deployment("broken")}
PRYING = """#!{python}
import json, os, sys, urllib.request

def code(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(url + "/api/v1/secrets").status
    except ConnectionError:
        return "closed"

if sys.argv[1] == "uninstall":
    with open(sys.argv[3]) as kubeconfig, open({codes!r}, "w") as codes:
        url = json.load(kubeconfig)["clusters"][0]["cluster"]["server"]
        print(*map(code, (url, url[:-1], url.rpartition("/")[0])), file=codes)
os.execv({helm!r}, sys.argv)
"""


@pytest.fixture
def overtaken(site):
    """Gives the task a helm that first lets a rival add a claim, the one time that it is to run this command."""
    site.chart(
        "app", config_map(NAME, maker="{{ .Values.maker }}"), *(only_if(name, obj) for name, obj in PARTS.items())
    )

    def at(command):
        rival = site.command("upgrade", "--install", NAME, site.charts / "app", "--set=maker=rival,data=true")
        rival, once = shlex.join([*rival, f"--kubeconfig={site.cluster.kubeconfig}"]), site.folder / "overtaken"
        script = site.folder / "late-helm"
        script.write_text(
            f'#!/bin/sh\ncase "$*" in *--dry-run*) ;; {command}*) mkdir {once} && {rival} ;; esac >/dev/null 2>&1\n'
            f'exec {site.binary} "$@"\n'
        )
        script.chmod(0o755)
        return {"helm_binary": str(script)}

    return at


def has_its_claim(site):
    claim = site.get("persistentvolumeclaims", "data")
    return claim and "deletionTimestamp" not in claim["metadata"]


@pytest.mark.parametrize("is_there", [False, True], ids=["install", "upgrade"])
def test_a_task_plans_anew_and_keeps_the_claim(site, overtaken, is_there):
    if is_there:
        site.run("app", values={"maker": "first"})
    result = site.run("app", values={"maker": "ours"}, **overtaken("upgrade"))
    assert has_its_claim(site) and site.data() == {"maker": "ours"}
    assert (result["action"], result["release"]["revision"]) == ("upgraded", 2 + is_there)
    assert "holds data" in str(result["warnings"])
    site.rests("app", values={"maker": "ours"})


def test_a_rollback_plans_anew_and_keeps_the_claim(site, overtaken):
    site.run("app", values={"maker": "first"})
    site.run("app", values={"maker": "second", "data": True})
    result = site.run(module="helm_rollback", revision=1, **overtaken("rollback"))
    assert has_its_claim(site) and site.data() == {"maker": "first"}
    assert result["release"]["revision"] == 4


@pytest.mark.parametrize("undo", ["uninstall", "rollback"])
def test_an_undo_leaves_the_rivals_revision(site, overtaken, undo):
    if undo == "rollback":
        site.run("app", values={"maker": "first"})
    values = {"maker": "ours", "broken": True}
    result = site.fail("app", values=values, rollback_on_failure=True, wait_timeout=1, **overtaken(undo))
    assert "It was not undone" in result["msg"]
    assert has_its_claim(site) and site.data() == {"maker": "rival"} and site.statuses()[-1] == "deployed"


def test_the_stored_charts_are_the_users_own(site):
    site.chart("app", manifest("v1", "ConfigMap", NAME, data={"{{ .Values.key }}": "x"}))
    site.run("app", values={"key": "good"})
    site.fail("app", values={"key": "not a key"})
    assert site.statuses() == ["deployed", "failed"]
    for record in map(record_of, site.records()):
        assert [one["name"] for one in record["chart"]["templates"]] == ["templates/0.yaml"]


def test_the_relay_serves_only_the_helm_that_has_its_password(site, tmp_path):
    site.run("plain")
    codes, script = tmp_path / "codes", tmp_path / "prying-helm"
    script.write_text(PRYING.format(python=sys.executable, codes=str(codes), helm=site.binary))
    script.chmod(0o755)
    site.run(state="absent", helm_binary=str(script))
    assert (codes.read_text().split(), site.statuses()) == (["200", "closed", "closed"], [])
