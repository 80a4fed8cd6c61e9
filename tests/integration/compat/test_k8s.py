"""The module k8s: the same tasks through kubernetes.core and through us."""

import json

import pytest
import yaml

from tests.support import CASES, Unsafe, eventually, faults
from tests.support.connecting import gateway, serving

slow = pytest.mark.slow
MAPS = "/api/v1/namespaces/{ns}/configmaps"
SERVICES = "/api/v1/namespaces/{ns}/services"
DEPLOYMENTS = "/apis/apps/v1/namespaces/{ns}/deployments"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
HERE = {"namespace": "{{ ns }}"}
MAP = {**HERE, "kind": "cm", "name": "a"}
# A dry run gives a managedFields entry a new time only if a second has passed.
TIMED = ("diff.before.metadata", "diff.after.metadata")


def k8s(check=False, diff=False, **args):
    return {"kubernetes.core.k8s": {**HERE, **args}, "check_mode": check, "diff": diff}


def config_map(name, labels=None, **data):
    metadata = {"name": name, **({"labels": labels} if labels else {})}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def deployment(*containers, replicas=0, **pod):
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": list(containers), **pod}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}


def container(name="web", **env):
    return {"name": name, "image": "web:1", "env": [{"name": key, "value": value} for key, value in env.items()]}


def outcomes(pairs):
    return [(pair.ours["changed"], pair.ours.get("method")) for pair in pairs]


@pytest.fixture
def quiet(both_on, quiet_cluster):
    """No controller writes between the requests of a task, or between the two sides."""
    return both_on(quiet_cluster)


def define_kind(cluster, kind, group="compat.example.org", scope="Namespaced"):
    definition = yaml.safe_load((CASES / "crd-bag.yaml").read_text())
    plural = f"{kind.lower()}s"
    definition["metadata"]["name"] = f"{plural}.{group}"
    definition["spec"].update(group=group, scope=scope, names={"kind": kind, "plural": plural})
    cluster.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    eventually(lambda: plural in json.dumps(cluster.get(f"/apis/{group}/v1")))
    return f"/apis/{group}/v1/namespaces/{{ns}}/{plural}"


@pytest.mark.peer
def test_an_object_is_created_patched_and_deleted(both):
    pairs = both.tasks(
        [
            k8s(definition=config_map("a", one="1", two="2"), diff=True),
            k8s(**MAP, definition={"data": {"one": "1"}}, diff=True),
            k8s(**MAP, definition={"data": {"one": None, "three": "3"}}, diff=True),
            k8s(**MAP, state="absent", wait=True),
        ],
        ignore=TIMED,
    )
    assert outcomes(pairs) == [(True, "create"), (False, "update"), (True, "update"), (True, "delete")]
    assert pairs[2].ours["result"]["data"] == {"two": "2", "three": "3"}
    assert both.stored(f"{MAPS}/a").ours is None


@pytest.mark.peer
def test_each_collection_carries_on_with_the_objects_of_the_other(quiet):
    secret = {"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"word": "é"}}
    args = {**HERE, "definition": [deployment(container(A="1")), secret], "apply": True}
    quiet.run("k8s", args)
    theirs = {"peer": quiet.ours.namespace, "ours": quiet.peer.namespace}
    again = quiet.each(lambda side: side.within(theirs[side.name]).run("k8s", args))
    assert not again.peer["changed"] and not again.ours["changed"]


@pytest.mark.parametrize("apply", [False, True])
def test_an_unchanged_object_costs_one_request(quiet, apply):
    secret = {"kind": "Secret", "metadata": {"name": "s"}, "stringData": {"word": "x"}}
    service = {"kind": "Service", "metadata": {"name": "s"}, "spec": {"ports": [{"port": 80}]}}
    args = {**HERE, "definition": [deployment(container(A="1")), secret, service], "apply": apply}
    quiet.ours.run("k8s", args)
    with quiet.cluster.audit() as log:
        assert not quiet.ours.run("k8s", args)["changed"]
    assert [request.verb for request in log.requests if request.user_agent.startswith("OpenAPI")] == ["get"] * 3


def test_diffs_and_errors_mask_secrets_and_results_do_not(both):
    secret = {**HERE, "kind": "Secret", "name": "s", "apply": True}
    made = both.ours.run("k8s", {**secret, "definition": {"stringData": {"word": "first-word"}}}, diff=True)
    changed = both.ours.run("k8s", {**secret, "definition": {"stringData": {"word": "other-word"}}}, diff=True)
    refused = both.ours.fail("k8s", {**secret, "definition": {"stringData": {"word": "third-word"}, "type": 5}})
    broken = both.ours.fail("k8s", {**secret, "definition": "stringData: {word: [third-word}"})
    assert changed["result"]["data"] == {"word": "b3RoZXItd29yZA=="}
    assert changed["diff"]["before"]["data"] != changed["diff"]["after"]["data"]
    shown = json.dumps([made["diff"], changed["diff"], refused, broken])
    assert not any(text in shown for text in ("-word", "Zmlyc3Qt", "b3RoZXIt", "dGhpcmQt"))


@slow
def test_check_mode_writes_nothing(both):
    both.post(MAPS, config_map("a", one="1"))
    change = {"data": {"one": "2"}}
    with both.cluster.audit() as log:
        pairs = both.tasks(
            [
                k8s(definition=config_map("b"), wait=True, check=True),
                k8s(**MAP, definition=change, check=True, diff=True),
                k8s(**MAP, definition=change, apply=True, check=True),
                k8s(**MAP, definition=change, force=True, check=True),
                k8s(**MAP, state="absent", wait=True, check=True),
            ],
            ignore=TIMED,
        )
    assert outcomes(pairs) == [(True, method) for method in ("create", "update", "apply", "replace", "delete")]
    assert not [request for request in log.writes if request.user_agent.startswith("OpenAPI")]


@slow
def test_merge_types_and_force(quiet):
    pairs = quiet.tasks(
        [
            k8s(definition=deployment(container(A="1"))),
            k8s(definition=deployment(container(A="2")), diff=True),
            k8s(definition=deployment(container("side"))),
            k8s(definition=deployment(container("side")), merge_type="merge"),
            k8s(definition=deployment(container(), hostname="h"), force=True),
            k8s(definition=deployment(container(), hostname="h"), force=True),
        ],
        ignore=TIMED,
    )
    names = [[one["name"] for one in pair.ours["result"]["spec"]["template"]["spec"]["containers"]] for pair in pairs]
    assert names[2:5] == [["side", "web"], ["side"], ["web"]]
    assert outcomes(pairs)[4:] == [(True, "replace"), (False, "replace")]


@slow
def test_a_custom_resource_gets_a_json_merge(quiet):
    path = define_kind(quiet.cluster, "Sack")
    sack = {"kind": "Sack", "name": "a", **HERE}
    quiet.run("k8s", {**sack, "definition": {"spec": {"items": [1], "flag": 1}}})
    quiet.run("k8s", {**sack, "definition": {"spec": {"items": [2], "flag": True}}})
    assert quiet.stored(f"{path}/a").ours["spec"] == {"items": [2], "flag": True}
    quiet.fail("k8s", {**sack, "merge_type": ["strategic-merge"]}, prefix="Failed to patch object: ")


@slow
def test_a_kind_that_two_groups_have_is_not_guessed(quiet):
    paths = [define_kind(quiet.cluster, "Twin", f"{side}.example.org") for side in ("left", "right")]
    quiet.post(paths[0], {"apiVersion": "left.example.org/v1", "kind": "Twin", "metadata": {"name": "a"}})
    args = {**HERE, "kind": "Twin", "name": "a", "state": "absent"}
    refused = quiet.fail("k8s", args, prefix="Failed to find exact match for v1.Twin").ours
    assert "left.example.org/v1" in refused["explanation"] and "right.example.org/v1" in refused["explanation"]
    assert quiet.ours.get(f"{paths[0]}/a")


@pytest.mark.peer
@slow
def test_apply_removes_what_it_wrote_and_keeps_what_others_added(quiet):
    def definitions(env, ports, **data):
        service = {"kind": "Service", "metadata": {"name": "s"}, "spec": {"ports": ports}}
        return [
            deployment(container(**env), tolerations=[{"key": key} for key in env]),
            service,
            config_map("a", **data),
        ]

    def port(number):
        return {"name": f"p{number}", "port": number}

    quiet.run("k8s", {**HERE, "apply": True, "definition": definitions({"A": "1", "B": "2"}, [port(1)], a="1", b="2")})
    added = {"containers": [container(OTHER="x"), container("side")], "tolerations": [{"key": "other"}]}
    quiet.patch(f"{DEPLOYMENTS}/web", {"spec": {"template": {"spec": added}}}, "strategic")
    quiet.patch(f"{SERVICES}/s", {"spec": {"ports": [port(9)]}}, "strategic")
    quiet.patch(f"{MAPS}/a", {"data": {"other": "x", "a": "drifted"}})
    second = {**HERE, "apply": True, "force": True, "definition": definitions({"C": "3", "A": "1"}, [port(2)], a="1")}
    workload, service, settings = (item["result"] for item in quiet.run("k8s", second).ours["result"]["results"])
    web, side = workload["spec"]["template"]["spec"]["containers"]
    assert ([one["name"] for one in web["env"]], side["name"]) == (["C", "A", "OTHER"], "side")
    assert [one["port"] for one in service["spec"]["ports"]] == [2, 9]
    assert settings["data"] == {"a": "1", "other": "x"}
    assert not quiet.run("k8s", second).ours["changed"]


@slow
def test_apply_keeps_what_others_put_where_it_last_had_a_null(both):
    both.run("k8s", {**MAP, "apply": True, "definition": {"metadata": {"labels": None}}})
    both.patch(f"{MAPS}/a", {"metadata": {"labels": {"other": "x"}}})
    assert both.run("k8s", {**MAP, "apply": True}).ours["result"]["metadata"]["labels"] == {"other": "x"}


@slow
def test_a_whole_float_that_is_applied_again_makes_no_new_generation(quiet):
    define_kind(quiet.cluster, "Scoop")
    args = {**HERE, "kind": "Scoop", "name": "a", "apply": True, "definition": {"spec": {"share": 1.0}}}
    quiet.run("k8s", args)
    assert quiet.run("k8s", args).ours["result"]["metadata"]["generation"] == 1


@slow
def test_apply_replaces_a_list_that_it_never_wrote(quiet):
    quiet.run("k8s", {**HERE, "apply": True, "definition": deployment(container())})
    quiet.patch(f"{DEPLOYMENTS}/web", deployment(container(OTHER="x"), volumes=[{"name": "other"}]), "strategic")
    args = {**HERE, "apply": True, "definition": deployment(container(A="1"), volumes=[{"name": "own"}])}
    pod = quiet.run("k8s", args).ours["result"]["spec"]["template"]["spec"]
    assert [one["name"] for one in (*pod["containers"][0]["env"], *pod["volumes"])] == ["A", "own"]


@slow
def test_a_first_apply_replaces_lists(quiet):
    quiet.post(DEPLOYMENTS, deployment(container(), container("side")))
    result = quiet.run("k8s", {**HERE, "apply": True, "definition": deployment(container())}).ours["result"]
    assert len(result["spec"]["template"]["spec"]["containers"]) == 1
    assert json.loads(result["metadata"]["annotations"][LAST_APPLIED])["metadata"]["namespace"] == quiet.ours.namespace


@pytest.mark.peer
@slow
def test_server_side_apply(both):
    def by(manager, value, **more):
        return k8s(
            definition=config_map("a", one=value), apply=True, server_side_apply={"field_manager": manager, **more}
        )

    ignored = k8s(definition=config_map("a", one="3"), server_side_apply={"field_manager": "third"})
    pairs = both.tasks(
        [by("first", "1"), by("first", "1"), by("second", "2"), by("second", "2", force_conflicts=True), ignored]
    )
    assert outcomes(pairs) == [(True, "apply"), (False, "apply"), (False, None), (True, "apply"), (True, "update")]
    assert pairs[2].ours["msg"].startswith("Failed to apply object: ") and pairs[2].ours["reason"] == "Conflict"


@slow
def test_patched_changes_only_what_exists(both):
    both.post(MAPS, config_map("a"))
    args = {**HERE, "state": "patched", "definition": [config_map(name, one="1") for name in "ab"]}
    pair = both.run("k8s", args, ignore=["warnings"])
    for result in pair:
        (warning,) = result["result"]["results"][1]["warnings"]
        assert warning.startswith("resource 'kind=ConfigMap,name=b' was not found but will not be created")
    assert [item["changed"] for item in pair.ours["result"]["results"]] == [True, False]
    both.ours.run("k8s", {**HERE, "state": "patched", "apply": True, "definition": config_map("b")})
    assert both.stored(f"{MAPS}/b").ours is None


@slow
def test_the_forms_of_a_definition(both):
    text = (
        "---\n---\nkind: cm\nmetadata: {name: a}\ndata: {y: n, big: 1e3, at: 2020-01-01T00:00:00Z}\n---\n# Nothing.\n"
    )
    typed = {"kind": "ConfigMapList", "items": [{"metadata": {"name": "b"}}]}
    mixed = {"kind": "List", "apiVersion": "v1", "items": [config_map("c"), {"kind": "sa", "metadata": {"name": "d"}}]}
    one, several, none, winning = both.tasks(
        [
            k8s(definition=text),
            k8s(inline=[text, None, typed, mixed]),
            k8s(resource_definition="---\n"),
            k8s(kind="Secret", version="v2", name="other", definition=config_map("e")),
        ]
    )
    assert one.ours["result"]["data"] == {"y": "n", "big": "1e3", "at": "2020-01-01T00:00:00+00:00"}
    assert [item["result"]["metadata"]["name"] for item in several.ours["result"]["results"]] == list("abcd")
    assert none.ours["result"] == {"results": []}
    assert winning.ours["result"]["metadata"]["name"] == "e"


@slow
@pytest.mark.parametrize("shipped", [False, True])
def test_templates_and_files(both_on, cluster, tmp_path, shipped):
    both = both_on(cluster, shipped)
    (tmp_path / "a.j2").write_text(
        "kind: cm\nmetadata: {name: a}\ndata:\n{% if word %}\n  part: '{{ word }}'\n{% endif %}\n"
    )
    (tmp_path / "b.j2").write_text(
        "kind: cm\nmetadata: {name: b}\ndata:\n  <% if 1 %>\n  it: '[[ word ]] {{ x }}'\n  <% endif %>\n"
    )
    (tmp_path / "c.yml").write_text(
        "kind: cm\nmetadata: {name: c}\n---\nkind: cm\nmetadata: {name: d}\ndata: {it: '{{ x }}'}"
    )
    marks = {
        "variable_start_string": "[[",
        "variable_end_string": "]]",
        "block_start_string": "<%",
        "block_end_string": "%>",
    }
    other = {"path": f"{tmp_path}/b.j2", **marks, "lstrip_blocks": True, "newline_sequence": "\r\n"}
    tasks = [k8s(template=f"{tmp_path}/a.j2"), k8s(template=[f"{tmp_path}/a.j2", other]), k8s(src=f"{tmp_path}/c.yml")]
    both.tasks([{**task, "vars": {"word": "hello"}} for task in tasks])
    stored = [both.stored(f"{MAPS}/{name}").ours["data"] for name in "abd"]
    assert stored == [{"part": "hello"}, {"it": "hello {{ x }}"}, {"it": "{{ x }}"}]


@slow
def test_a_manifest_may_spell_an_emoji_as_json_does(both, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(config_map("a", title="up \N{ROCKET}")))
    both.run("k8s", {**HERE, "src": f"{tmp_path}/a.json"})
    assert both.stored(f"{MAPS}/a").ours["data"] == {"title": "up \N{ROCKET}"}


@slow
def test_src_may_be_a_url(both):
    with serving(gateway(lambda request, body: (200, {}, json.dumps(config_map("a", one="1")).encode()))) as server:
        both.run("k8s", {**HERE, "src": f"http://127.0.0.1:{server.port}/a.yml"})
    assert both.stored(f"{MAPS}/a").ours["data"] == {"one": "1"}


@slow
def test_label_selectors_filter_what_is_written_and_choose_what_is_deleted(both):
    maps = [
        config_map("a", {"tier": "web"}),
        config_map("b", {"tier": "db"}),
        config_map("c", {"tier": "web", "old": "y"}),
    ]
    written, deleted, nothing = both.tasks(
        [
            k8s(definition=[*maps, config_map("d")], label_selectors=["tier in (web, cache)", "tier!=db", "!gone"]),
            k8s(kind="cm", state="absent", label_selectors=["tier=web", "!old"], wait=True),
            k8s(kind="cm", state="absent"),
        ]
    )
    assert [item["changed"] for item in written.ours["result"]["results"]] == [True, False, True, False]
    assert [answer["details"]["name"] for answer in deleted.ours["result"]] == ["a"]
    assert not nothing.ours["changed"]
    assert "blank" in both.ours.fail("k8s", {**HERE, "kind": "cm", "state": "absent", "label_selectors": [""]})["msg"]
    assert both.stored(f"{MAPS}/c").ours


@slow
def test_delete_all(quiet):
    for name in "abc":
        quiet.post(MAPS, config_map(name, {"name": name}))
    everything = {"kind": "cm", "state": "absent", "all": True}
    pairs = quiet.tasks(
        [
            k8s(**everything, namespace="", check=True),
            k8s(**everything, name=""),
            k8s(**everything, label_selectors=["name=a"]),
            k8s(**everything),
        ]
    )
    assert outcomes(pairs) == [(False, None), (False, "delete"), (True, "delete"), (True, None)]
    assert quiet.ours.get(MAPS)["items"] == []


@slow
def test_delete_options_and_a_wait_that_a_finalizer_outlasts(quiet):
    quiet.post(MAPS, config_map("a"))
    absent = {**MAP, "state": "absent"}
    quiet.fail("k8s", {**absent, "delete_options": {"preconditions": {"uid": "x"}}}, prefix="Failed to delete object: ")
    options = {"propagationPolicy": "Orphan", "gracePeriodSeconds": 0}
    late = quiet.fail(
        "k8s",
        {**absent, "delete_options": options, "wait": True, "wait_timeout": 1, "wait_sleep": 1},
        prefix='"ConfigMap" "a": Timed out waiting on resource',
    )
    assert late.ours["changed"] and late.ours["result"]["metadata"]["finalizers"] == ["orphan"]


@slow
def test_hashed_and_generated_names(both):
    secret = {"kind": "Secret", "metadata": {"name": "s"}, "type": "Opaque", "data": {"b": "YQ==", "a": "Yg=="}}
    objects = [config_map("a", z="é<", a="1"), secret, {"kind": "ServiceAccount", "metadata": {"name": "plain"}}]
    made = both.run("k8s", {**HERE, "append_hash": True, "definition": objects}).ours["result"]["results"]
    names = [item["result"]["metadata"]["name"] for item in made]
    assert names[1:] == [both.value(f"{secret} | kubernetes.core.k8s_config_resource_name").ours, "plain"]
    assert both.run("k8s", {**HERE, "append_hash": True, "definition": secret, "state": "absent"}).ours["changed"]
    args = {**HERE, "kind": "ConfigMap", "generate_name": "g", "append_hash": True, "wait": True}
    assert both.run("k8s", args, ignore=["metadata.name"]).ours["result"]["metadata"]["name"].startswith("g-")


@slow
def test_hidden_fields_leave_the_result_and_the_diff(both):
    both.post(MAPS, config_map("a", {"example.org/tier": "web"}, one="1", two="1"))
    hiding = {
        **MAP,
        "hidden_fields": ["metadata.managedFields", "metadata.labels[example.org/tier]", "data.one", "no[3]"],
    }
    shown = both.run("k8s", {**hiding, "definition": {"data": {"one": "2", "two": "2"}}}, diff=True).ours
    assert shown["result"]["data"] == shown["diff"]["after"]["data"] == {"two": "2"}
    assert both.ours.run("k8s", {**hiding, "definition": {"data": {"one": "3"}}})["changed"]


@slow
def test_an_error_ends_the_task_unless_it_is_to_continue(both):
    objects = [{"kind": "Nope", "metadata": {"name": "a"}}, config_map("Not_Valid"), config_map("a")]
    pair = both.run(
        "k8s", {**HERE, "definition": objects, "continue_on_error": True}, ignore=["error.msg", "error.explanation"]
    )
    assert pair.ours["result"]["results"][1]["error"]["msg"].startswith("Failed to create object: ")
    stopped = both.ours.fail("k8s", {**HERE, "definition": [config_map("b"), objects[1], config_map("c")]})
    assert stopped["changed"] and both.ours.get(f"{MAPS}/b") and not both.ours.get(f"{MAPS}/c")


@pytest.mark.peer
@slow
@pytest.mark.parametrize(
    ("args", "prefix"),
    [
        ({"kind": "Nope", "state": "absent"}, "Failed to find exact match for v1.Nope by [kind, name, singularName, "),
        ({"namespace": ""}, "Failed to create object: Namespace is required for v1.ConfigMap"),
        ({"namespace": "no-{{ ns }}"}, "Failed to create object: "),
        ({"impersonate_user": "nobody"}, "Failed to retrieve requested object: "),
        ({"name": "", "apply": True}, "Failed to apply object: name is required to apply v1.ConfigMap"),
        ({"definition": Unsafe("a: [b")}, "Failed to load resource definition: "),
        ({"src": "missing.yml"}, "Could not find or access 'missing.yml'"),
        ({"template": {"trim_blocks": False}}, "Please specify path for template."),
        ({"apply": True, "merge_type": "merge"}, "parameters are mutually exclusive: merge_type|apply"),
        ({"context": "missing"}, "Could not create API client: "),
    ],
)
def test_failures_begin_alike(both, args, prefix):
    both.fail("k8s", {**MAP, **args}, prefix=prefix)


@pytest.mark.peer
@slow
def test_waits_end_when_the_status_says_so(quiet):
    quiet.post(DEPLOYMENTS, deployment(container(), replicas=1))
    web = {**HERE, "kind": "Deployment", "name": "web", "wait": True, "wait_sleep": 1}
    quiet.fail("k8s", {**web, "wait_timeout": 1}, prefix='"Deployment" "web": Timed out waiting on resource')
    counts = dict.fromkeys(
        ("observedGeneration", "replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1
    )
    paused = {"type": "Progressing", "status": "Unknown", "reason": "DeploymentPaused"}
    waiting = quiet.ours.start("k8s", {**web, "wait_sleep": 600, "definition": {"metadata": {"labels": {"a": "b"}}}})
    eventually(lambda: quiet.ours.get(f"{DEPLOYMENTS}/web")["metadata"].get("labels"))
    quiet.patch(f"{DEPLOYMENTS}/web/status", {"status": {**counts, "conditions": [paused]}})
    assert waiting.result()["result"]["status"]["availableReplicas"] == 1
    quiet.peer.run("k8s", {**web, "definition": {"metadata": {"labels": {"a": "b"}}}})
    quiet.run("k8s", web, ignore=["duration"])
    quiet.run("k8s", {**web, "wait_condition": paused}, ignore=["duration"])
    quiet.fail("k8s", {**web, "wait_timeout": 1, "wait_condition": {**paused, "reason": "Other"}})
    quiet.ours.run("k8s", {**web, "wait_timeout": 1, "wait_condition": {"type": "Progressing", "status": "Unknown"}})


@slow
def test_validate_asks_the_server(both):
    misspelt = {**HERE, "definition": {**config_map("a"), "dta": {}}}
    refused = both.ours.fail("k8s", {**misspelt, "validate": {"fail_on_error": True}, "continue_on_error": True})
    assert 'unknown field "dta"' in refused["msg"] and not both.ours.get(f"{MAPS}/a")
    assert both.ours.run("k8s", {**misspelt, "validate": {"fail_on_error": True, "strict": False}})["changed"]
    warned = both.ours.run("k8s", {**misspelt, "validate": {"fail_on_error": False}})
    assert "validation error" in str(warned["warnings"])


@slow
def test_a_custom_kind_may_end_in_list(quiet):
    path = define_kind(quiet.cluster, "AllowList")
    quiet.ours.run("k8s", {**HERE, "api_version": "compat.example.org/v1", "kind": "AllowList", "name": "a"})
    assert quiet.ours.get(f"{path}/a")


@slow
def test_apply_keeps_a_port_that_serves_two_protocols(both):
    ports = [{"name": name.lower(), "port": 53, "protocol": name} for name in ("TCP", "UDP")]
    args = {**HERE, "kind": "Service", "name": "dns", "apply": True, "definition": {"spec": {"ports": ports}}}
    assert [both.ours.run("k8s", args)["changed"] for dummy in range(2)] == [True, False]
    assert len(both.ours.get(f"{SERVICES}/dns")["spec"]["ports"]) == 2


@slow
def test_writes_whose_answer_is_lost_are_sent_again(both, faulty):
    through = {"host": faulty.connection["kube_api"], "ca_cert": faulty.connection["ca_file"], **MAP}
    for method in ("POST", "PATCH", "DELETE"):
        faulty.inject(faults.cut(), method, "/configmaps")
    for value in "12":
        assert both.ours.run("k8s", {**through, "definition": {"data": {"one": value}}})["changed"]
        assert both.ours.get(f"{MAPS}/a")["data"] == {"one": value}
    assert both.ours.run("k8s", {**through, "state": "absent"})["changed"]
    assert not both.ours.get(f"{MAPS}/a")


@slow
def test_a_project_that_may_not_be_read_is_asked_for(both_on, own_cluster):
    """CRDs stand in for OpenShift's API."""
    cluster, group = own_cluster(), "project.openshift.io"
    for kind in ("Project", "ProjectRequest"):
        define_kind(cluster, kind, group, "Cluster")
    user = cluster.user([{"apiGroups": [group], "resources": ["projectrequests"], "verbs": ["create"]}])
    args = {"kind": "Project", "name": "shop", "api_key": user["token"]}
    assert both_on(cluster).ours.run("k8s", args)["changed"]
    assert cluster.get(f"/apis/{group}/v1/projectrequests/shop")


@slow
def test_a_custom_kind_without_the_subresource_cannot_be_scaled(quiet):
    define_kind(quiet.cluster, "Herd")
    herd = {"kind": "Herd", "name": "a", **HERE}
    quiet.run("k8s", {**herd, "definition": {"spec": {"replicas": 1}}})
    said = "Cannot perform scale on resource of kind Herd"
    quiet.fail("k8s_scale", {**herd, "replicas": 2}, msg=said, ignore=["result", "duration"])
