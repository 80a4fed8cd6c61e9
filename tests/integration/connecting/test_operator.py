"""Tasks inside an Ansible operator, whose proxy adds owners and answers reads from a cache that lags."""

import contextlib
import json
import math
import re

import pytest

from sandbox import OperatorProxy
from sandbox.versions import HELM_3, HELM_4
from tests.support import eventually, faults
from tests.support.connecting import write
from tests.support.helm import Site
from tests.support.objects import apps, config_map, core, definition, deployment, manifest, pod_spec, workload_spec

MARKS = ("operator-sdk/primary-resource", "operator-sdk/primary-resource-type")


class Operator:
    """It reconciles the ConfigMap `owner`."""

    def __init__(self, proxy, cluster, namespace, folder):
        self.proxy, self.cluster, self.namespace = proxy, cluster, namespace
        self.owner = cluster.post(core(namespace, "configmaps"), config_map("owner"))
        self.connection = {"kubeconfig": write(folder / f"{namespace}.json", proxy.kubeconfig(self.owner))}
        self.environment = dict.fromkeys(("KUBECONFIG", "K8S_AUTH_KUBECONFIG"), self.connection["kubeconfig"])

    def run(self, ansible, module, **args):
        return ansible.on(None).run(module, {"namespace": self.namespace, **args}, environment=self.environment)

    def freeze_cache_with(self, ansible, name):
        """Once it has this ConfigMap."""
        self.proxy.lag = 0
        self.proxy.watched_kinds.clear()
        eventually(lambda: self.run(ansible, "k8s_info", kind="cm", name=name) and self.proxy.watched_kinds)
        self.proxy.lag = math.inf

    def owners(self, path):
        return [one["name"] for one in self.cluster.get(path)["metadata"].get("ownerReferences", ())]

    def path(self, name, plural="configmaps"):
        return core(self.namespace, plural, name)


@pytest.fixture
def operator_on(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(cluster, namespace, **options):
            return Operator(stack.enter_context(OperatorProxy(cluster, **options)), cluster, namespace, tmp_path)

        yield start


@pytest.fixture
def operator(operator_on, cluster, namespace):
    """Its cache never learns of a change."""
    return operator_on(cluster, namespace, lag=math.inf)


def test_an_applied_object_ends_as_if_it_had_been_posted_and_keeps_its_owner(each_way, operator, cluster):
    elsewhere = cluster.new_namespace()
    cluster.post(core(operator.namespace, "configmaps"), config_map("stranger"))
    free, shared = config_map("free"), config_map("shared")
    free["metadata"]["ownerReferences"] = None
    other = {
        "apiVersion": "v1",
        "kind": "Namespace",
        "name": "other",
        "uid": cluster.get(f"/api/v1/namespaces/{elsewhere}")["metadata"]["uid"],
    }
    shared["metadata"]["ownerReferences"] = [{**other, "name": elsewhere}]
    rest = [config_map("far", elsewhere), config_map("stranger"), free, shared, deployment()]
    for data in ({"a": "1", "b": "unused"}, {"a": "2"}):
        args = {"definition": [config_map("near", **data), *rest], "prune": "all", "return_objects": True}
        result = operator.run(each_way, "k8s_apply", **args)
        assert cluster.get(operator.path("near"))["data"] == result["objects"][0]["object"]["data"] == data
        with cluster.audit() as log:
            again = operator.run(each_way, "k8s_apply", **args)
        assert result["changed"] and not again["changed"] and not again["warnings"]
        assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]
    each_way.run("k8s_apply", {"namespace": operator.namespace, "definition": config_map("near", a="by hand")})
    owners = {
        name: operator.owners(operator.path(name)) for name in ("near", "applyset-all", "stranger", "free", "shared")
    }
    assert owners == {
        "near": ["owner"],
        "applyset-all": ["owner"],
        "stranger": [],
        "free": [],
        "shared": [elsewhere, "owner"],
    }
    marks = cluster.get(core(elsewhere, "configmaps", "far"))["metadata"]["annotations"]
    assert marks == dict(zip(MARKS, (f"{operator.namespace}/owner", "ConfigMap"), strict=True))
    assert operator.proxy.watched_kinds == {"ConfigMap", "Deployment"}
    cluster.delete(operator.path("owner"))
    eventually(lambda: not cluster.get(apps(operator.namespace, "deployments", "web")))


def test_an_operator_that_adds_no_owners_gets_none(ansible, operator_on, cluster, namespace):
    operator = operator_on(cluster, namespace, injects_owners=False)
    operator.run(ansible, "k8s_apply", definition=config_map("a"))
    assert not operator.owners(operator.path("a"))


def test_a_restarted_operator_watches_its_kinds_again(ansible, operator):
    objects = [config_map(name) for name in "abcd"]
    operator.run(ansible, "k8s_apply", definition=objects)
    operator.proxy.lag = 0
    operator.proxy.watched_kinds.clear()
    assert not operator.run(ansible, "k8s_apply", definition=objects)["changed"]
    assert operator.proxy.watched_kinds == {"ConfigMap"}


@pytest.mark.parametrize(
    "task",
    [
        lambda obj: ("k8s_apply", {"definition": obj, "take_over": True}),
        lambda obj: ("compat_k8s", {"definition": obj}),
        lambda obj: ("compat_k8s", {"definition": obj, "apply": True}),
        lambda obj: ("swagger_k8s_replace_core_v1_namespaced_config_map", obj),
        lambda obj: ("k8s_request", {"verb": "patch", **obj}),
    ],
    ids=["apply", "compat", "compat apply", "replace", "patch"],
)
def test_no_write_goes_by_a_stale_copy(ansible, operator, cluster, task):
    operator.run(ansible, "compat_k8s", definition=config_map("a", colour="red"))
    operator.freeze_cache_with(ansible, "a")
    for colour in ("green", "red"):
        module, args = task(config_map("a", colour=colour))
        assert operator.run(ansible, module, **args)["changed"]
        assert cluster.get(operator.path("a"))["data"] == {"colour": colour}
    assert operator.owners(operator.path("a")) == ["owner"]
    cluster.delete(operator.path("a"))
    assert operator.run(ansible, "k8s_apply", definition=config_map("a", colour="red"))["changed"]


def test_reads_are_fresh_and_end(ansible, operator, cluster):
    assert operator.run(ansible, "k8s_info", kind="cm", name="owner")["resources"]
    cluster.patch(operator.path("owner"), {"metadata": {"labels": {"a": "b"}}, "data": {"c": "d"}})
    for module, args in [
        ("k8s_info", {"label_selector": "a=b"}),
        ("k8s_info", {"name": "owner"}),
        ("compat_k8s_info", {"name": "owner"}),
    ]:
        assert [one["data"] for one in operator.run(ansible, module, kind="ConfigMap", **args)["resources"]] == [
            {"c": "d"}
        ]
    table = operator.run(ansible, "k8s_info", kind="cm", name="owner", output="table")["table"]
    assert [line.split()[:2] for line in table] == [["NAME", "DATA"], ["owner", "1"]]
    page = operator.run(ansible, "swagger_k8s_list_core_v1_namespaced_config_map", limit=1)
    assert len(page["resources"]) == 1 and page["continue"] != "continue-not-supported"


@pytest.mark.parametrize(("token", "said"), [("continue-not-supported", None), ("again", "the same page again")])
def test_no_token_is_followed_for_ever(ansible, faulty, token, said):
    page = json.dumps({"kind": "ConfigMapList", "metadata": {"continue": token}, "items": []})
    faulty.inject(faults.reply(200, page, dict([faults.JSON])), path="configmaps", times=4 if said else 2)
    for output in ("objects", "table"):
        result = ansible.on(faulty).attempt("k8s_info", {"kind": "ConfigMap", "namespace": "default", "output": output})
        assert said in result["msg"] if said else not result["failed"]


def test_a_wait_for_one_name_follows_a_watch(ansible, operator, cluster):
    cluster.post(core(operator.namespace, "configmaps"), config_map("other"))
    args = {"kind": "ConfigMap", "namespace": operator.namespace, "name": "owner", "field": "data.done"}
    operator.run(ansible, "k8s_info", kind="cm", name="owner")
    run = ansible.on(operator).start("k8s_wait", args)
    eventually(
        lambda: re.search(rf'/{operator.namespace}/configmaps[^"]*watch=true', cluster.audit_log.read_text()[-500_000:])
    )
    for name in ("other", "owner"):
        cluster.patch(operator.path(name), {"data": {"done": name}})
    assert [one["data"] for one in run.result()["resources"]] == [{"done": "owner"}]


@pytest.mark.parametrize("version", [HELM_4, HELM_3])
def test_a_release_owns_its_objects_and_helm_reads_no_stale_copy(ansible, operator, cluster, tmp_path, version):
    site = Site(version, ansible, cluster, operator.namespace, tmp_path)
    chart = site.chart("one", config_map("shop", colour="{{ .Values.colour }}"))
    for colour, is_changed in [("red", True), ("green", True), ("red", True), ("red", False)]:
        result = operator.run(ansible, "helm_release", **site.args(chart, values={"colour": colour}, wait=True))
        assert result["changed"] == is_changed and site.data() == {"colour": colour} and not result["warnings"]
        if len(site.records()) == 1:
            operator.freeze_cache_with(ansible, "shop")
    assert site.statuses() == ["superseded", "superseded", "deployed"]
    assert operator.owners(site.path("configmaps")) == ["owner"]
    cluster.delete(site.path("configmaps"))
    operator.run(ansible, "helm_release", **site.args(chart, values={"colour": "red"}))
    assert operator.owners(site.path("configmaps")) == ["owner"]
    operator.run(ansible, "helm_release", **site.args(state="absent"))
    assert not site.records() and not site.get("configmaps")


@pytest.mark.slow
@pytest.mark.parametrize("version", [HELM_4, HELM_3])
def test_hooks_jobs_and_commands_run(ansible, operator_on, node, node_namespace, tmp_path, version):
    operator, site = operator_on(node, node_namespace, lag=0.2), Site(version, ansible, node, node_namespace, tmp_path)
    spec = {"template": {"spec": {**pod_spec(node.image, command=["echo", "done"]), "restartPolicy": "Never"}}}
    hook = manifest("batch/v1", "Job", "hook", spec=spec)
    hook["metadata"]["annotations"] = {"helm.sh/hook": "post-install,post-upgrade"}
    chart = site.chart("hooked", hook, deployment(**workload_spec(image=node.image)))
    for revision in (1, 2):
        operator.run(ansible, "helm_release", **site.args(chart, values={"a": revision}, wait=True, wait_timeout=60))
    assert operator.owners(apps(node_namespace, "deployments", "web")) == ["owner"]
    assert operator.run(ansible, "k8s_exec", workload="deployment/web", command="echo here")["stdout_lines"] == ["here"]
    assert "done" in operator.run(ansible, "k8s_job", definition=manifest("batch/v1", "Job", "once", spec=spec))["log"]


@pytest.mark.peer
def test_kubernetes_core_stores_the_same_objects_and_owners(both, operator_on, cluster):
    def reconcile(side):
        operator = operator_on(cluster, side.namespace)
        far = manifest("rbac.authorization.k8s.io/v1", "ClusterRole", side.namespace)
        tasks = [
            {
                "kubernetes.core.k8s": {
                    "namespace": side.namespace,
                    "definition": [config_map("a", b="unused"), far],
                    "apply": True,
                }
            },
            {"kubernetes.core.k8s_info": {"namespace": side.namespace, "kind": "ConfigMap", "name": "a"}},
        ]
        return side.tasks([{**task, "environment": operator.environment} for task in tasks])[1]["resources"]

    assert both.same(both.each(reconcile), ["managedFields"]).ours[0]["data"] == {"b": "unused"}
    assert (
        both.stored(core("{ns}", "configmaps", "a"), ignore=["managedFields"]).ours["metadata"]["ownerReferences"][0][
            "name"
        ]
        == "owner"
    )
    assert set(MARKS) < set(
        both.stored("/apis/rbac.authorization.k8s.io/v1/clusterroles/{ns}").ours["metadata"]["annotations"]
    )
    both.delete("/apis/rbac.authorization.k8s.io/v1/clusterroles/{ns}")


def test_a_posted_object_is_what_an_apply_makes_elsewhere(ansible, operator, cluster):
    spec = workload_spec(replicas=0, updateStrategy={"type": "RollingUpdate", "rollingUpdate": {}})
    spec["template"]["spec"]["containers"][0]["resources"] = {"limits": {"cpu": "1000m"}}
    group, elsewhere = f"{operator.namespace}.example.org", cluster.new_namespace()
    database, frozen = (
        manifest("apps/v1", "StatefulSet", "db", spec=spec),
        {**config_map("frozen", a="1"), "immutable": True},
    )
    objects = [database, definition(group), manifest(f"{group}/v1", "Till", "one")]
    ansible.run("k8s_apply", {"namespace": elsewhere, "definition": database})
    for last, is_changed in [(frozen, True), (frozen, False), ({**frozen, "data": {"a": "2"}}, True)]:
        result = operator.run(ansible, "k8s_apply", definition=[*objects, last], prune="all", recreate=True)
        assert result["changed"] == is_changed and not result["warnings"]
    posted, applied = (cluster.get(apps(one, "statefulsets", "db")) for one in (operator.namespace, elsewhere))
    assert posted["spec"] == applied["spec"] and posted["metadata"]["generation"] == 1
    assert operator.owners(operator.path("frozen")) == ["owner"]
    cluster.delete(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tills.{group}")
