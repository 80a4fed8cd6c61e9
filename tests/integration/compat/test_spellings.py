"""Under an overlay, every spelling of a task reaches us with its `module_defaults`, on every release of Ansible."""

import itertools
import os
import shutil

import pytest
import yaml

from devtools.checkout import COLLECTIONS
from devtools.environments import NEWEST_ANSIBLE, OLDEST_ANSIBLE, peer_bin
from sandbox.programs import program
from tests.support import CASES
from tests.support.commands import Commands
from tests.support.objects import config_map, core
from tests.support.peer import peer_collection
from tests.support.workspace import ANSIBLE_BIN, Workspace

RELEASES = {"usual": lambda: ANSIBLE_BIN, "oldest": OLDEST_ANSIBLE.bin, "newest": NEWEST_ANSIBLE.bin}
GROUPS = ["group/k8s", "group/kubernetes.core.k8s", "group/community.kubernetes.k8s"]
PREFIXES = ["", "kubernetes.core.", "community.kubernetes."]
# How a task may name a module: a prefix, and the keyword `collections`.
SPELLINGS = [
    *((prefix, []) for prefix in (*PREFIXES, "ansible.builtin.", "ansible.legacy.")),
    ("", ["kubernetes.core"]),
    ("", ["community.kubernetes"]),
]
every_release = pytest.mark.parametrize("release", RELEASES)


class Site:
    """A playbook's folder. Its default kubeconfig is missing, so a task that loses its defaults fails."""

    def __init__(self, folder, cluster, release):
        self.folder, self.cluster, self.namespace = folder, cluster, cluster.new_namespace()
        self.installed = folder / "installed"
        self.defaults = {"kubeconfig": str(cluster.kubeconfig), "namespace": self.namespace}
        env = {
            "ANSIBLE_COLLECTIONS_PATH": f"{self.installed}{os.pathsep}{COLLECTIONS}",
            "K8S_AUTH_KUBECONFIG": folder / "missing",
            "TMPDIR": folder,
        }
        self.commands = Commands(Workspace(folder, bin=RELEASES[release](), env=env))

    def install(self, *collections):
        for name in collections:
            link = self.installed.joinpath("ansible_collections", *name.split("."))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(peer_collection(name))

    def switch(self, state="present"):
        run = self.commands.adhoc("compat_overlay", f"dest=collections state={state}")
        assert run.rc == 0, run.output
        return run.result

    def play(self, *plays):
        run = self.commands.playbook(list(plays))
        assert run.rc == 0, run.output[-4000:]
        return run

    def write(self, name, data):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(yaml.safe_dump(data))

    def stored(self):
        items = self.cluster.get(core(self.namespace, "configmaps"))["items"]
        return {item["metadata"]["name"] for item in items} - {"kube-root-ca.crt"}


@pytest.fixture
def site(tmp_path, cluster, release):
    return Site(tmp_path, cluster, release)


def write_and_read(prefix, collections, name):
    """`template` is there because only an action can render it."""
    scope = {"collections": collections} if collections else {}
    return [
        {f"{prefix}k8s": {"template": "map.yml"}, "vars": {"map_name": name}, **scope},
        {f"{prefix}k8s_info": {"kind": "ConfigMap", "name": name}, **scope},
    ]


def check_spellings(site, keys, spellings):
    site.write("templates/map.yml", config_map("{{ map_name }}"))
    plays, names = [], (f"map-{number}" for number in itertools.count())
    for key in keys:
        defaults = dict.fromkeys([key] if key in GROUPS else [f"{key}k8s", f"{key}k8s_info"], site.defaults)
        tasks = [task for spelling in spellings for task in write_and_read(*spelling, next(names))]
        plays.append({"name": key, "module_defaults": defaults, "tasks": tasks})
    run = site.play(*plays)

    expected = [f"map-{number}" for number in range(len(keys) * len(spellings))]
    assert site.stored() == set(expected)
    assert [[each["metadata"]["name"] for each in read["resources"]] for read in run.results[1::2]] == [
        [name] for name in expected
    ]
    # A shipped module would have needed this folder.
    assert not (site.folder / "remote").exists()
    assert "DEPRECATION" not in run.output


@pytest.mark.parametrize("release", ["usual"])
def test_a_folder_named_collections_switches_the_playbooks_beside_it(site):
    site.install("kubernetes.core")
    assert f"Playbooks in {site.folder} need no setting" in site.switch()["msg"]
    check_spellings(site, ["group/k8s"], SPELLINGS[:3])


@pytest.mark.slow
@every_release
@pytest.mark.parametrize("real", [["kubernetes.core"], []], ids=["installed", "absent"])
def test_every_key_of_module_defaults_reaches_every_spelling(site, real):
    site.install(*real)
    site.switch()
    check_spellings(site, [*GROUPS, *PREFIXES], SPELLINGS)


@pytest.mark.slow
@every_release
def test_defaults_reach_roles_handlers_loops_and_the_other_modules_but_never_leak(site):
    site.install("kubernetes.core")
    site.switch()
    site.write("roles/old/meta/main.yml", {"collections": ["kubernetes.core"]})
    site.write("roles/old/tasks/main.yml", [{"k8s": {"definition": config_map("role")}, "notify": "more"}])
    site.write("roles/old/handlers/main.yml", [{"name": "more", "k8s": {"definition": config_map("handler")}}])
    others = {
        "k8s_scale": {"kind": "Deployment", "name": "none", "replicas": 1},
        "k8s_service": {"name": "none", "state": "absent"},
        "k8s_log": {"name": "none"},
        "k8s_exec": {"pod": "none", "command": "true"},
        "k8s_cp": {"pod": "none", "remote_path": "/none", "content": "none"},
        "k8s_drain": {"name": site.namespace, "state": "cordon"},
    }
    tasks = [
        {"ansible.builtin.include_role": {"name": "old"}},
        {"action": "{{ 'kubernetes.core.k8s' }}", "args": {"definition": config_map("{{ item }}")}, "loop": ["loop"]},
        {"k8s_facts": {"kind": "ConfigMap", "name": "loop"}, "register": "old", "failed_when": "not old.resources"},
    ]
    defaults = {
        "group/k8s": {"kubeconfig": site.defaults["kubeconfig"]},
        "kubernetes.core.k8s": {"namespace": site.namespace, "state": "present"},  # k8s_info would refuse `state`
        **{f"kubernetes.core.{name}": {"namespace": site.namespace} for name in {"k8s_info", *others} - {"k8s_drain"}},
    }
    site.play({"module_defaults": defaults, "tasks": tasks})
    assert site.stored() == {"role", "handler", "loop"}

    tasks = [{f"kubernetes.core.{name}": args, "ignore_errors": True} for name, args in others.items()]
    with site.cluster.audit() as log:
        site.play({"module_defaults": defaults, "tasks": tasks})
    asked = {request.resource for request in log.requests if site.namespace in request.path}
    assert asked >= {"deployments", "services", "pods", "nodes"}


def use_stored_overlay(site):
    shutil.copytree(CASES / "overlays/format-1", site.folder / "collections/ansible_collections")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "make"),
    [("usual", Site.switch), *((release, use_stored_overlay) for release in RELEASES)],
)
def test_the_modules_that_joined_the_group_later_act_on_its_cluster(site, make):
    make(site)
    site.cluster.post(core(site.namespace, "configmaps"), config_map("a"))
    patch = {"kind": "ConfigMap", "name": "a", "patch": [{"op": "add", "path": "/data", "value": {"by": "group"}}]}
    taint = {"name": site.namespace, "taints": [{"key": "a", "effect": "NoSchedule"}]}
    tasks = [
        {"k8s_json_patch": patch, "collections": ["kubernetes.core"]},
        {"kubernetes.core.k8s_rollback": {"kind": "Deployment", "name": "none"}},
        {"community.kubernetes.k8s_cluster_info": {}},  # It takes no `namespace`, which the group sets.
        {"kubernetes.core.k8s_taint": taint, "ignore_errors": True},
        {"kubernetes.core.k8s_cluster_info": {"kubeconfig": "/its/own"}, "ignore_errors": True},
    ]
    defaults = {**site.defaults, "kubeconfig": "{{ chosen }}", "context": "{{ omit }}"}
    variables = {"chosen": site.defaults["kubeconfig"]}
    run = site.play(*({"vars": variables, "module_defaults": {key: defaults}, "tasks": tasks} for key in GROUPS))
    assert site.cluster.get(core(site.namespace, "configmaps"))["items"][0]["data"] == {"by": "group"}
    assert [result["connection"]["host"] for result in run.results[2::5]] == [site.cluster.url] * 3
    assert all(result["msg"].endswith("has not been found.") for result in run.results[3::5])
    assert all("'/its/own'" in result["msg"] for result in run.results[4::5])


@pytest.mark.slow
@pytest.mark.parametrize("release", ["usual"])
def test_a_group_whose_cluster_cannot_be_had_does_not_leave_the_default_one(site):
    use_stored_overlay(site)
    default = {"K8S_AUTH_KUBECONFIG": site.defaults["kubeconfig"]}
    task = {"kubernetes.core.k8s_cluster_info": {}, "environment": default}
    tasks = [
        {**task, "module_defaults": {"group/k8s": {"kubeconfig": path}}, "ignore_errors": True}
        for path in ("/no/such", "{{ undefined_path }}")
    ]
    missing, undefined = site.play({"tasks": tasks}).results
    assert "/no/such" in missing["msg"] and "undefined_path" in undefined["msg"]


@pytest.mark.slow
@pytest.mark.parametrize("release", ["usual"])
@pytest.mark.parametrize(("make", "waits"), [(Site.switch, True), (use_stored_overlay, False)], ids=["6.6", "6.2"])
def test_a_job_is_waited_for_if_the_overlay_claims_a_version_that_does(site, make, waits):
    make(site)
    pod = {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}
    job = {"kind": "Job", "name": "a", "definition": {"spec": {"template": pod}}, "wait": True, "wait_timeout": 0}
    empty = {**job, "name": "b", "definition": {"spec": {"template": pod, "completions": 0}}, "wait_timeout": 60}
    tasks = [{"k8s": {**site.defaults, **job}, "ignore_errors": True}, {"k8s": {**site.defaults, **empty}}]
    running, ended = site.play({"tasks": tasks}).results
    assert running.get("msg") == ('"Job" "a": Timed out waiting on resource' if waits else None)
    assert not waits or "completionTime" in ended["result"]["status"]


@pytest.mark.slow
@every_release
def test_lookups_the_filter_and_the_connection_have_all_their_names(site):
    site.switch()
    site.cluster.post(core(site.namespace, "configmaps"), config_map("seen"))
    site.write("base/kustomization.yaml", {"configMapGenerator": [{"name": "built", "literals": ["a=b"]}]})
    asking = "kind='ConfigMap', resource_name='seen', namespace=namespace, kubeconfig=kubeconfig"
    building = f"dir=playbook_dir ~ '/base', binary_path='{program('kustomize')}'"
    truths = [
        *(f"lookup('{prefix}k8s', {asking}).metadata.name == 'seen'" for prefix in PREFIXES),
        *(f"'built' in lookup('{prefix}kustomize', {building})" for prefix in PREFIXES[1:]),
        *(f"(map | {prefix}k8s_config_resource_name) is match('named-.{{10}}$')" for prefix in PREFIXES),
    ]
    variables = {"namespace": site.namespace, "kubeconfig": site.defaults["kubeconfig"], "map": config_map("named")}
    pod = {f"ansible_kubectl_{name}": value for name, value in {**site.defaults, "pod": "no-such-pod"}.items()}
    connecting = [
        {"ansible.builtin.raw": "true", "vars": {"ansible_connection": f"{prefix}kubectl", **pod}}
        for prefix in PREFIXES
    ]
    run = site.play(
        {"vars": variables, "tasks": [{"ansible.builtin.assert": {"that": truths}}]},
        {"ignore_errors": True, "ignore_unreachable": True, "tasks": connecting},
    )
    assert ["no-such-pod" in result["msg"] for result in run.results[1:]] == [True] * 3


@pytest.mark.slow
@every_release
def test_helm_and_the_collections_that_build_on_the_real_one_keep_working(site):
    site.install("kubernetes.core")
    site.switch()
    site.install("community.okd", "kubevirt.core")  # Later than the overlay, which need not know of them.
    site.write("chart/Chart.yaml", {"apiVersion": "v2", "name": "chart", "version": "1.0.0"})
    site.write("chart/templates/map.yaml", config_map("from-helm"))
    site.write("templates/map.yml", config_map("{{ map_name }}"))
    helm = {"binary_path": str(program("helm", "3.19")), "kubeconfig": site.defaults["kubeconfig"]}
    release = {"name": "one", "release_namespace": site.namespace}
    tasks = [
        {"kubernetes.core.helm": {**release, "chart_ref": str(site.folder / "chart")}},
        {"community.kubernetes.helm_info": release},
        {"community.okd.k8s": {"template": "map.yml"}, "vars": {"map_name": "from-okd"}},
        {"kubevirt.core.kubevirt_vm_info": site.defaults},
    ]
    defaults = {"group/kubernetes.core.helm": helm, "group/k8s": site.defaults}
    run = site.play(
        {
            "vars": {"ansible_python_interpreter": str(peer_bin() / "python")},
            "module_defaults": defaults,
            "tasks": tasks,
        }
    )
    assert site.stored() == {"from-helm", "from-okd"}
    assert run.results[1]["status"]["status"] == "deployed"
    assert run.results[3]["resources"] == []


@pytest.mark.slow
@pytest.mark.parametrize("release", ["usual"])
def test_when_the_real_collection_is_gone_our_modules_go_on_and_a_borrower_is_told(site):
    site.install("kubernetes.core", "community.okd")
    site.switch()
    (site.installed / "ansible_collections/kubernetes/core").unlink()
    check_spellings(site, ["group/k8s"], SPELLINGS[:3])
    run = site.commands.playbook([{"tasks": [{"community.okd.k8s": {"definition": config_map("a"), **site.defaults}}]}])
    assert "needs the real kubernetes.core" in run.result["msg"]


@pytest.mark.slow
@pytest.mark.parametrize("release", ["usual"])
def test_going_back_gives_the_tasks_to_the_real_collection(site):
    site.install("kubernetes.core")
    site.switch()
    site.switch("absent")
    task = {"kubernetes.core.k8s_info": {"kind": "ConfigMap", **site.defaults}}
    assert "Python library (kubernetes)" in site.commands.playbook([{"tasks": [task]}]).result["msg"]


@pytest.mark.slow
@pytest.mark.parametrize("release", ["usual"])
@pytest.mark.parametrize("stored", sorted((CASES / "overlays").iterdir()), ids=lambda path: path.name)
def test_an_overlay_that_an_earlier_release_made_works_and_can_be_removed(site, stored):
    """Never edit or remake these overlays. When the format changes, add one."""
    shutil.copytree(stored, site.folder / "collections/ansible_collections")
    for runtime in site.folder.glob("collections/ansible_collections/*/*/meta/runtime.yml"):
        for kind, routes in yaml.safe_load(runtime.read_text())["plugin_routing"].items():
            ours = (route["redirect"].partition("kubeapi.ops.")[2] for route in routes.values())
            plugins = COLLECTIONS / "ansible_collections/kubeapi/ops/plugins" / kind
            assert [name for name in filter(None, ours) if not (plugins / f"{name}.py").exists()] == []
    check_spellings(site, GROUPS[1:], SPELLINGS[1:3])
    site.switch("absent")
    assert not (site.folder / "collections").exists()
