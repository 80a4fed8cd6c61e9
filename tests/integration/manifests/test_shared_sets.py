"""A task that gives one prune set different objects, for hosts or in a loop, fails and deletes none of them."""

import json
import threading

import pytest

from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE
from tests.support import faults
from tests.support.objects import config_map, core, rule
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace

APPLY = "kubeapi.ops.k8s_apply"
ABC = ["a", "b", "c"]


def names(cluster, namespace):
    found = [item["metadata"]["name"] for item in cluster.get(core(namespace, "configmaps"))["items"]]
    return [name for name in found if name != "kube-root-ca.crt" and not name.startswith("applyset-")]


def refused(result):
    return ["gets different objects from" in item.get("msg", "") for item in result["results"]]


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


@pytest.fixture
def on_hosts(playbook, tmp_path, cluster):
    """Runs tasks on the hosts a, b and c, and gives the results of k8s_apply."""

    def run(tasks, *, each=None, **play):
        hosts = {
            name: {**LOCAL, "kubeapi_connection": cluster.connection, **(each or {}).get(name, {})} for name in ABC
        }
        inventory = Workspace(tmp_path).write("hosts.yml", {"all": {"hosts": hosts}})
        done = playbook([{"hosts": "all", "ignore_errors": True, "tasks": tasks, **play}], "-i", inventory)
        return sorted((result for result in done.results if result.task == APPLY), key=lambda result: result.host)

    return run


def by_host(args):
    return {APPLY: {**args, "definition": config_map("{{ inventory_hostname }}")}}


def refusals(results):
    return ["gets different objects from" in result.get("msg", "") for result in results]


def assert_nothing_applied_was_lost(results, cluster, namespace):
    applied = [entry["name"] for result in results for entry in result["objects"]]
    assert names(cluster, namespace) == applied and sum(refusals(results)) == len(results) - len(applied) >= 2


@pytest.mark.parametrize("play", [{}, {"serial": 1}, {"strategy": "free"}], ids=["at once", "in turn", "free"])
def test_hosts_that_give_one_set_different_objects_are_refused(on_hosts, cluster, namespace, args, play):
    assert_nothing_applied_was_lost(on_hosts([by_host(args)], **play), cluster, namespace)


@pytest.mark.slow
def test_the_set_is_known_by_its_cluster_whatever_the_way_to_it(
    on_hosts, cluster, namespace, args, faulty, other_python, tmp_path
):
    for name in ABC:
        (tmp_path / f"{name}.json").write_text(json.dumps(config_map(name)))
    tenant = cluster.user([rule("configmaps", "get", "list", "patch", "delete")], namespace)
    each = {
        "a": {"kubeapi_connection": faulty.connection, "ansible_python_interpreter": other_python},
        "b": {"kubeapi_connection": dict(tenant)},
    }
    source = {"src": f"{tmp_path}/{{{{ inventory_hostname }}}}.json", "remote_src": True}
    task = {APPLY: {"namespace": namespace, "prune": "shop", **source}, "async": 60, "poll": 1}
    assert_nothing_applied_was_lost(on_hosts([task], each=each, serial=1), cluster, namespace)


def test_the_first_host_hears_of_the_others_that_are_under_way(on_hosts, cluster, namespace, args, existing, faulty):
    arrived = threading.Barrier(3)
    faulty.inject(faults.before(lambda: arrived.wait(60)), "GET", "/namespaces/kube-system", times=3)
    results = on_hosts([by_host(args)], each=dict.fromkeys(ABC, {"kubeapi_connection": faulty.connection}))
    assert refusals(results) == [True] * 3 and names(cluster, namespace) == ABC


def test_a_host_does_not_remove_the_set_that_another_has_applied(on_hosts, cluster, namespace, args):
    state = "{{ 'present' if inventory_hostname == 'a' else 'absent' }}"
    assert refusals(on_hosts([by_host({**args, "state": state})], serial=1)) == [False, True, True]
    assert names(cluster, namespace) == ["a"]


def test_hosts_may_agree_or_have_their_own_sets_and_tasks_may_take_turns(on_hosts, cluster, namespace, args):
    agreed = [{APPLY: {**args, "definition": config_map(name)}} for name in ("first", "second")]
    results = on_hosts([*agreed, by_host({**args, "prune": "{{ inventory_hostname }}"})])
    assert [result["failed"] for result in results] == [False] * 9
    assert names(cluster, namespace) == [*ABC, "second"]


@pytest.mark.slow
def test_hosts_may_be_clusters(on_hosts, cluster, quiet_cluster, namespace, args):
    quiet_cluster.post("/api/v1/namespaces", {"metadata": {"name": namespace}})
    task = {**by_host(args), "when": "inventory_hostname != 'c'"}
    on_hosts([task], each={"b": {"kubeapi_connection": quiet_cluster.connection}})
    assert [names(one, namespace) for one in (cluster, quiet_cluster)] == [["a"], ["b"]]


CONTROLLERS = [None, *(pytest.param(one, marks=pytest.mark.slow) for one in (OLDEST_ANSIBLE, NEWEST_ANSIBLE))]


@pytest.mark.parametrize("controller", CONTROLLERS, ids=["current", "oldest", "newest"])
def test_a_looped_include_is_one_task_and_two_includes_are_two(command, cluster, args, tmp_path, controller):
    workspace, spaces = Workspace(tmp_path), [cluster.new_namespace() for _ in range(5)]
    task = {APPLY: {**args, "namespace": "{{ place }}"}}
    (tmp_path / "roles/tenant/tasks").mkdir(parents=True)
    workspace.write("roles/tenant/tasks/main.yml", [task])
    workspace.write("inner.yml", [{"block": [task]}])
    workspace.write("outer.yml", [{"ansible.builtin.include_tasks": "inner.yml"}])
    workspace.write(
        "one-line.yml", json.dumps([{APPLY: {**task[APPLY], "definition": config_map(one)}} for one in "xy"])
    )
    includes = [
        [{"ansible.builtin.include_tasks": "inner.yml", "loop": ABC}],
        [{"ansible.builtin.include_tasks": "outer.yml", "with_items": ABC}],
        [{"ansible.builtin.include_role": {"name": "tenant"}, "loop": ABC}],
        [{"ansible.builtin.include_tasks": "inner.yml", "loop": [name]} for name in ABC],
        [{"ansible.builtin.include_tasks": "one-line.yml", "loop": [1]}],
    ]
    tasks = [{"block": block, "vars": {"place": place}} for block, place in zip(includes, spaces, strict=True)]
    play = {"hosts": "localhost", "gather_facts": False, "ignore_errors": True, "tasks": tasks}
    file = workspace.write("site.yml", [{**play, "vars": {"kubeapi_connection": cluster.connection}}])
    done = command((controller.bin() if controller else ANSIBLE_BIN) / "ansible-playbook", file)
    assert refusals(done.results) == [False, True, True] * 3 + [False] * 5, done.output
    assert [names(cluster, place) for place in spaces] == [["a"], ["a"], ["a"], ["c"], ["y"]]


def test_a_loop_may_remove_a_set_and_then_install_it(ansible, cluster, namespace, existing, args):
    ansible.run(APPLY, {**args, "state": "{{ item }}"}, loop=["absent", "present"])
    assert names(cluster, namespace) == ["present"]


def test_hosts_that_come_to_one_task_by_their_own_includes_are_refused(on_hosts, cluster, namespace, args, tmp_path):
    workspace = Workspace(tmp_path)
    workspace.write("common.yml", [by_host(args)])
    for name in ABC:
        workspace.write(f"{name}.yml", [{"ansible.builtin.include_tasks": "common.yml"}])
    results = on_hosts([{"ansible.builtin.include_tasks": "{{ inventory_hostname }}.yml"}])
    assert_nothing_applied_was_lost(results, cluster, namespace)


def test_hosts_may_all_include_one_file_twice(on_hosts, cluster, namespace, args, tmp_path):
    Workspace(tmp_path).write("deploy.yml", [{APPLY: {**args, "definition": config_map("{{ edition }}")}}])
    steps = [{"ansible.builtin.include_tasks": "deploy.yml", "vars": {"edition": name}} for name in ("old", "new")]
    assert refusals(on_hosts(steps, serial=2)) == [False] * 6 and names(cluster, namespace) == ["new"]
