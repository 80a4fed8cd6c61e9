"""When the entries of a stack start, and what a failure does to the others."""

import json

import pytest

from tests.support import eventually
from tests.support.objects import config_map, core, definition, manifest
from tests.support.stacks import Platform, outcomes

PASSWORD = "correct-horse-1"


def test_a_stack_is_foreseen_installed_and_left_alone(each_way, cluster, namespace, tmp_path):
    platform = Platform(each_way, cluster, namespace, tmp_path)
    entries = platform.release("a", values={"colour": "red"}), platform.manifests("b", "a")
    foreseen = platform.unwritten(*entries, check=True, diff=True)
    result = platform.stack(*entries, diff=True)
    assert outcomes(foreseen) == outcomes(result) == {"a": "installed", "b": "applied"}
    assert [diff["after_header"] for diff in result["diff"]][1:] == [
        f"{one}: ConfigMap {namespace}/{one}" for one in "ab"
    ]
    assert platform.names() == platform.recorded() == {"a", "b"} and platform.data("configmaps", "a") == {
        "colour": "red"
    }
    assert json.loads(platform.cli("status", "a", "--output=json"))["info"]["status"] == "deployed"
    repeat = platform.unwritten(*entries)
    assert not repeat["changed"] and not repeat["warnings"] and set(outcomes(repeat).values()) == {"unchanged"}
    cluster.delete(core(namespace, "configmaps", "a"))
    assert outcomes(platform.stack(*entries)) == {"a": "mended", "b": "unchanged"}


def test_an_entry_starts_when_its_own_needs_are_ready(platform):
    slow, quick = platform.release("slow", gated=True), platform.manifests("quick", gated=True)
    run = platform.start(platform.manifests("last", "slow", "next"), platform.release("next", "quick"), slow, quick)
    eventually(lambda: platform.names() == {"slow", "quick"})
    platform.open("quick")
    eventually(lambda: platform.names() == {"slow", "quick", "next"})
    platform.open("slow")
    result = run.result()
    entries = {entry["name"]: entry for entry in result["entries"]}
    assert entries["last"]["started"] >= entries["slow"]["started"] + entries["slow"]["seconds"] - 0.02
    assert "last" in platform.names() and "slow: installed (" in result.output


def test_no_more_than_parallel_are_under_way(platform):
    run = platform.start(*(platform.manifests(name, gated=True, wait=True) for name in "abc"), parallel=2)
    eventually(lambda: platform.names() == {"a", "b"})
    platform.open("b")
    for name in "ca":
        platform.open(name)
    _, b, c = run.result()["entries"]
    assert c["started"] >= b["started"] + b["seconds"] - 0.02


def test_a_failure_skips_only_what_needs_it_and_shows_no_value(platform):
    platform.stack(platform.manifests("old"))
    platform.chart("broken", '{{ fail (print "bad password " .Values.password) }}')
    broken = platform.release("broken", chart="broken", values={"password": PASSWORD})
    entries = broken, platform.manifests("after", "broken"), platform.release("later", "after")
    run = platform.start(*entries, platform.release("busy", gated=True), platform.manifests("next", "busy"), fails=True)
    platform.open("busy")
    result = run.result()
    assert outcomes(result) == {
        "broken": "failed",
        "after": "skipped",
        "later": "skipped",
        "busy": "installed",
        "next": "applied",
        "old": "skipped",
    }
    assert result["changed"] and platform.names() == {"old", "busy", "next"}
    assert result["msg"].startswith("1 of 6 entries failed. broken: ") and result["msg"].endswith(
        "Skipped: after, later. Not removed: old."
    )
    assert PASSWORD not in json.dumps(result) + result.output


def test_only_runs_some_with_what_they_need_and_removes_nothing(platform):
    platform.stack(platform.manifests("old"))
    entries = platform.manifests("a"), platform.manifests("b", "a"), platform.release("c", "b", chart="gone.tgz")
    entries[2].update(chart="gone", repo_url="http://127.0.0.1:1")
    assert outcomes(platform.stack(*entries, only="b")) == {"a": "applied", "b": "applied"}
    assert platform.names() == platform.recorded() == {"old", "a", "b"}


def test_the_tasks_timeout_starts_no_more_entries(platform):
    args = platform.stack_args(platform.manifests("a", gated=True), platform.manifests("b", "a"))
    result = platform.driver.fail("k8s_stack", args, timeout=8)
    assert result["reason"] == "Timeout" and outcomes(result) == {"a": "failed", "b": "skipped"}
    lease = platform.cluster.get(f"/apis/coordination.k8s.io/v1/namespaces/{platform.namespace}/leases/stack-base")
    assert "holderIdentity" not in lease["spec"]


@pytest.mark.parametrize(
    ("second", "args", "said"),
    [
        ({"name": "a"}, {}, "Two entries are named a"),
        ({"name": "B"}, {}, "Entry number 2 needs a name"),
        ({"needs": ["aa"]}, {}, "The entry b needs aa, and the stack has no such entry; did you mean a?"),
        ({"needs": "b"}, {}, "in a circle, so none could start: b needs b"),
        ({"need": ["a"]}, {}, "In the entry b: Unsupported parameters: need; did you mean needs?"),
        ({"wait_timout": 3}, {}, "did you mean wait_timeout?"),
        ({"host": "https://127.0.0.1:1"}, {}, "kube_api has no place here"),
        ({"src": "missing.yaml"}, {}, "In the entry b: src: there is no"),
        ({"definition": []}, {}, "In the entry b: The input holds no object"),
        ({"definition": "kind: [\n"}, {}, "In the entry b: definition"),
        ({"definition": manifest("v1", "Configmap", "b")}, {}, "the server has no Configmap"),
        ({"definition": config_map("a")}, {}, "ConfigMap a is in the entries a and b"),
        ({"ready_when": {"Pod": {}}}, {}, "In the entry b: In ready_when"),
        ({"definition": None, "chart": "gone", "repo_url": "http://127.0.0.1:1"}, {}, "In the entry b: Cannot fetch"),
        ({}, {"defaults": {"craete_namespace": True}}, "In defaults: Unsupported parameters"),
        ({}, {"defaults": {"state": "absent"}}, "state has no place here"),
        ({}, {"only": ["c"]}, "only names c"),
        ({}, {"only": []}, "only is empty"),
        ({}, {"only": ["a"], "state": "absent"}, "only removes nothing"),
        ({}, {"name": "a.b"}, "name must be"),
        ({}, {"namespace": "missing"}, "Create the stack's namespace first"),
    ],
)
def test_a_mistake_is_refused_before_any_write(platform, second, args, said):
    result = platform.stack(platform.manifests("a"), {**platform.manifests("b"), **second}, fails=True, **args)
    assert said in result["msg"] and not result["changed"] and not platform.names() and not platform.recorded()


def test_check_mode_knows_what_the_needed_entries_bring(platform):
    group, other = platform.group, f"{platform.namespace}-new"
    crd = definition(group)
    crd["spec"]["scope"] = "Cluster"
    platform.write("operator/crds/till.yaml", crd)
    operator = platform.release("operator", chart=platform.chart("operator", config_map("operator")))
    places = platform.manifests("places", objects=[manifest("v1", "Namespace", other)])
    till = manifest(f"{group}/v1", "Till", "{{ .Release.Name }}")
    platform.chart(
        "user", f'{{{{ if .Capabilities.APIVersions.Has "{group}/v1" }}}}\n{json.dumps(till)}\n{{{{ end }}}}'
    )
    by_chart = platform.release("chart", "operator", "places", chart="user", namespace=other)
    plain = platform.manifests(
        "plain", "chart", objects=[manifest(f"{group}/v1", "Till", "plain"), config_map("a", other)]
    )

    def objects(result):
        return {(one["kind"], one["namespace"], one["name"]) for entry in result["entries"] for one in entry["objects"]}

    foreseen = platform.unwritten(operator, places, by_chart, plain, check=True)
    assert not foreseen["warnings"] and ("Till", None, "chart") in objects(foreseen)
    careless = {**plain, "needs": ["places"]}
    said = f"plain: It uses Till.{group}, whose CRD the entry operator brings: add operator to its needs."
    assert said in platform.unwritten(operator, places, careless, check=True, fails=True)["msg"]
    assert objects(platform.stack(operator, places, by_chart, plain)) == objects(foreseen)
    assert said in platform.unwritten(operator, places, by_chart, careless, check=True, fails=True)["msg"]
    platform.cluster.delete(platform.crd)


def test_a_plan_names_the_entries_and_holds_the_stack_to_them(platform, playbook, tmp_path):
    def run(*entries, flags):
        args = {
            **platform.cluster.connection,
            **platform.stack_args(*entries, namespace=f"{platform.namespace}-new", defaults={"create_namespace": True}),
        }
        return playbook([{"tasks": [{"name": "Base", "kubeapi.ops.k8s_stack": args}]}], *flags)

    save, enforce = ("--check", "-e", "kubeapi_save_plan=plan"), ("-e", "kubeapi_plan=plan")
    a, b, c = platform.release("a", values={"colour": "red"}), platform.manifests("b", "a"), platform.release("c")
    assert run(a, b, c, flags=save).rc == 0
    assert "by `Base, entry b`" in (tmp_path / "plan/plan.md").read_text()
    assert "leases" in (tmp_path / "plan/rbac.yaml").read_text()
    assert run(a, b, c, flags=enforce).rc == 0
    assert run(a, flags=save).rc == 0
    assert json.loads((tmp_path / "plan/plan.json").read_text())["counts"] == {"create": 0, "change": 0, "delete": 2}
    refused = run({**a, "values": {"colour": "blue"}}, flags=enforce).result
    assert (refused["reason"], refused["changed"]) == ("PlanViolated", False)
    assert outcomes(run(a, flags=enforce).result) == {"a": "unchanged", "c": "removed", "b": "removed"}


def test_an_unchanged_entry_that_is_ready_is_not_watched(platform, faulty):
    entries = platform.release("a", gated=True), platform.manifests("b", "a", gated=True, wait=True)
    run = platform.start(*entries)
    for name in "ab":
        platform.open(name)
    run.result()
    platform.driver.on(faulty).run("k8s_stack", platform.stack_args(*entries))
    assert not [seen for seen in faulty.seen if "watch" in seen.query]
    platform.cluster.patch(core(platform.namespace, "configmaps", "a"), {"metadata": {"labels": {"ready": None}}})
    assert outcomes(platform.stack(*entries, defaults={"wait_timeout": 1}, fails=True)) == {
        "a": "failed",
        "b": "skipped",
    }
