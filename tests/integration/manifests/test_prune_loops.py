"""A loop whose items name one prune set fails before its first item deletes the objects of the others."""

import json

import pytest

from tests.support.objects import config_map, core

APPLY = "kubeapi.ops.k8s_apply"
ABC = ["a", "b", "c"]


def names(cluster, namespace):
    found = [item["metadata"]["name"] for item in cluster.get(core(namespace, "configmaps"))["items"]]
    return [name for name in found if name != "kube-root-ca.crt" and not name.startswith("applyset-")]


def refused(result):
    return ["give all objects to one task" in item.get("msg", "") for item in result["results"]]


@pytest.fixture
def args(namespace):
    return {"namespace": namespace, "prune": "shop", "definition": config_map("{{ item }}")}


@pytest.fixture
def existing(apply):
    apply(*map(config_map, ABC), prune="shop")


@pytest.mark.parametrize("check", [False, True])
def test_every_item_fails_and_the_set_stays_whole(each_way, cluster, namespace, existing, args, check):
    result = each_way.fail(APPLY, args, loop=ABC, check=check)
    assert refused(result) == [True] * 3 and not result["changed"] and names(cluster, namespace) == ABC


def test_every_way_to_write_the_loop_is_foreseen(ansible, cluster, namespace, existing, args, tmp_path):
    for name in ABC:
        (tmp_path / f"{name}.json").write_text(json.dumps(config_map(name)))
    unpruned = {key: value for key, value in args.items() if key != "prune"}
    tasks = [
        {APPLY: {"namespace": namespace, "prune": "shop", "src": "{{ item }}"}, "with_fileglob": f"{tmp_path}/*.json"},
        {APPLY: args, "with_items": "{{ letters }}", "vars": {"letters": ABC}},
        {APPLY: {**args, "definition": config_map("{{ one }}")}, "loop": ABC, "loop_control": {"loop_var": "one"}},
        {APPLY: {**args, "prune": "{{ sets[item] }}"}, "loop": ABC, "vars": {"sets": dict.fromkeys(ABC, "shop")}},
        {APPLY: unpruned, "loop": ABC, "module_defaults": {APPLY: {"prune": "shop"}}},
        {
            APPLY: {"prune": "shop", "definition": args["definition"]},
            "loop": ABC,
            "module_defaults": {"group/kubeapi.ops.k8s": {"namespace": namespace}},
        },
        {APPLY: "{{ given }}", "loop": ABC, "vars": {"given": args}},
        {APPLY: {**args, "retries": "{{ n }}"}, "loop": ABC, "loop_control": {"index_var": "n"}},
        {APPLY: args, "loop": ABC, "register": "so_far", "when": "item == 'a' or so_far.failed"},
        {APPLY: args, "loop": ABC, "delegate_to": "localhost"},
    ]
    assert [refused(result) for result in ansible.tasks(tasks)] == [[True] * 3] * len(tasks)
    assert names(cluster, namespace) == ABC


def test_a_namespace_that_is_named_once_and_implied_once_is_the_same(ansible, cluster, namespace, existing, args):
    config = json.loads(cluster.kubectl("config", "view", "--flatten", "--raw", "-o", "json"))
    config["contexts"][0]["context"]["namespace"] = namespace
    args = {**args, "kubeconfig": config, "namespace": f"{{{{ '{namespace}' if item == 'a' else omit }}}}"}
    assert refused(ansible.on(None).fail(APPLY, args, loop=["a", "b"])) == [True, True]
    assert names(cluster, namespace) == ABC


def test_a_set_that_could_not_be_foreseen_is_refused_when_it_is_met_again(ansible, cluster, namespace, args):
    args = {**args, "prune": "{{ 'shop' if item == 'a' or earlier is defined else item }}"}
    result = ansible.fail(APPLY, args, loop=["a", "b"], register="earlier")
    assert refused(result) == [False, True] and names(cluster, namespace) == ["a"]


@pytest.mark.slow
def test_items_may_name_other_sets_or_namespaces(each_way, cluster, namespace, args):
    each_way.run(APPLY, {**args, "prune": "{{ item }}"}, loop=["a", "b"])
    other = cluster.new_namespace()
    spread = {"prune": "shop", "definition": config_map("c")}
    each_way.run(APPLY, spread, loop=[namespace, other], module_defaults={APPLY: {"namespace": "{{ item }}"}})
    assert names(cluster, namespace) == ABC and names(cluster, other) == ["c"]


@pytest.mark.slow
def test_items_may_name_other_clusters(ansible, cluster, quiet_cluster, namespace):
    quiet_cluster.post("/api/v1/namespaces", {"metadata": {"name": namespace}})
    both, args = (cluster, quiet_cluster), {"namespace": namespace, "prune": "shop"}
    by_variable = {"vars": {"kubeapi_connection": "{{ item }}"}, "loop": [one.connection for one in both]}
    by_environment = {"environment": {"KUBECONFIG": "{{ item }}"}, "loop": [one.kubeconfig for one in both]}
    for name, keywords in (("a", by_variable), ("b", by_environment)):
        ansible.on(None).run(APPLY, {**args, "definition": config_map(name)}, **keywords)
        assert [names(one, namespace) for one in both] == [[name], [name]]


def test_a_loop_in_which_one_item_runs_prunes(ansible, cluster, namespace, existing, args):
    ansible.run(APPLY, args, loop=["a"])
    assert names(cluster, namespace) == ["a"]
    ansible.run(APPLY, args, loop=ABC, when="item == 'b'")
    assert names(cluster, namespace) == ["b"]
    ansible.task(
        {"block": [{APPLY: args, "loop": ABC, "loop_control": {"extended": True}}], "when": "ansible_loop.last"}
    )
    assert names(cluster, namespace) == ["c"]


def test_an_item_may_be_retried_and_a_loop_may_delete_a_set(ansible, cluster, namespace, existing, args):
    retried = ansible.run(APPLY, args, loop=["a"], register="attempt", until="attempt is not changed", delay=0)
    assert retried["results"][0]["attempts"] == 2 and names(cluster, namespace) == ["a"]
    ansible.run(APPLY, {**args, "state": "absent"}, loop=ABC)
    assert names(cluster, namespace) == []


@pytest.mark.parametrize("way", ["ansible", pytest.param("shipped", marks=pytest.mark.slow)])
def test_items_may_give_one_set_the_same_objects(request, way, cluster, namespace, existing, args, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(config_map("a")))
    (tmp_path / "a.j2").write_text(json.dumps(config_map("a", by="{{ item }}")))
    sources = [
        {"definition": config_map("a")},
        {"src": f"{tmp_path}/a.json"},
        {"src": f"{tmp_path}/a.json", "remote_src": True},
        {"template": f"{tmp_path}/a.j2"},
    ]
    for source in sources:
        request.getfixturevalue(way).run(APPLY, {"namespace": namespace, "prune": "shop", **source}, loop=["x", "y"])
        assert names(cluster, namespace) == ["a"]
    assert cluster.get(core(namespace, "configmaps", "a"))["data"] == {"by": "y"}


def test_the_same_arguments_do_not_make_the_same_objects(ansible, cluster, namespace, existing, args, tmp_path):
    (tmp_path / "each.j2").write_text(json.dumps(config_map("{{ item }}")))
    for name in ABC:
        (tmp_path / f"{name}.json").write_text(json.dumps(config_map(name)))
    for source in ({"template": f"{tmp_path}/each.j2"}, {"src": f"{tmp_path}/{{{{ item }}}}.json", "remote_src": True}):
        result = ansible.fail(APPLY, {"namespace": namespace, "prune": "shop", **source}, loop=["a", "a", "b"])
        assert refused(result) == [True] * 3 and names(cluster, namespace) == ABC
