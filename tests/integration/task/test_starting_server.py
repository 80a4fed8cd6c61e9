"""A server that is starting lists only some of its kinds. Nothing takes the others to be absent."""

import pytest

from sandbox import CURRENT, OLDEST
from tests.support import eventually, faults
from tests.support.objects import actions, config_map, core, definition, manifest, pod_spec, rule

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class Shop:
    """A namespace with one custom object, behind a proxy."""

    def __init__(self, cluster, proxy, ansible):
        self.cluster, self.proxy, self.namespace = cluster, proxy, cluster.new_namespace()
        self.direct, self.ansible = ansible.on(cluster), ansible.on(proxy)
        self.group = f"{self.namespace}.example.org"
        self.till = manifest(f"{self.group}/v1", "Till", "front", self.namespace, spec={})
        self.tills = f"/apis/{self.group}/v1/namespaces/{self.namespace}/tills"
        cluster.post(CRDS, definition(self.group))
        eventually(lambda: cluster.get(f"/apis/{self.group}/v1") and cluster.get(self.tills))
        cluster.post(self.tills, self.till)

    @property
    def has_till(self):
        return bool(self.cluster.get(f"{self.tills}/front"))

    def is_starting(self):
        self.proxy.inject(faults.starting(self.group, looks=1), times=None)

    def tenant(self):
        """Who may not list CRDs."""
        user = self.cluster.user([rule("*", "*", group="*")], self.namespace)
        return {"token": user["token"]}

    def info(self, **args):
        return {"kind": f"tills.{self.group}", "namespace": self.namespace, "missing_ok": True, **args}

    def prunable_namespace(self):
        """The task that would prune the namespace."""
        args = {"prune": self.namespace, "namespace": "default", "definition": [config_map(self.namespace)]}
        self.direct.run(
            "k8s_apply", {**args, "definition": [*args["definition"], manifest("v1", "Namespace", self.namespace)]}
        )
        return args


@pytest.fixture
def shop(quiet_cluster, faulty_for, ansible):
    shop = Shop(quiet_cluster, faulty_for(quiet_cluster), ansible)
    yield shop
    quiet_cluster.delete(f"{CRDS}/tills.{shop.group}")


def test_a_prune_keeps_a_namespace_that_holds_a_custom_object(shop):
    args = shop.prunable_namespace()
    shop.is_starting()
    result = shop.ansible.run("k8s_apply", args)
    assert actions(result)[f"Namespace/{shop.namespace}"] == "skipped" and "Till" in result["warnings"][0]


def test_a_prune_finds_the_custom_kinds_of_its_record(shop):
    args, kept = {"prune": "shop", "namespace": shop.namespace}, config_map("kept")
    shop.direct.run("k8s_apply", {**args, "definition": [kept, manifest(f"{shop.group}/v1", "Till", "back")]})
    shop.is_starting()
    assert (
        actions(shop.ansible.run("k8s_apply", {**args, "definition": kept, **shop.tenant()}))["Till/back"] == "pruned"
    )


@pytest.mark.parametrize("module", ["k8s_apply", "compat_k8s"])
def test_a_custom_object_that_is_to_be_absent_is_deleted(shop, module):
    shop.is_starting()
    connection = {"host": shop.proxy.url, "api_key": shop.cluster.token, "ca_cert": shop.cluster.ca_file}
    assert shop.ansible.run(module, {"definition": shop.till, "state": "absent", **connection})["changed"]
    assert not shop.has_till


def test_what_reads_finds_the_custom_object(shop, each_way):
    tenant = shop.tenant()
    for module, args in [
        ("k8s_export", {"namespace": shop.namespace}),
        ("k8s_info", shop.info()),
        ("k8s_info", shop.info(kind="Till", api_version=f"{shop.group}/v1")),
    ]:
        shop.is_starting()
        assert "Till" in [one["kind"] for one in each_way.on(shop.proxy).run(module, {**args, **tenant})["resources"]]


def test_a_lookup_does_not_give_its_default(shop):
    shop.is_starting()
    call = f"lookup('kubeapi.ops.objects', 'tills.{shop.group}/front', namespace='{shop.namespace}', default={{}})"
    assert shop.ansible.run("ansible.builtin.debug", {"msg": "{{ " + call + " }}"})["msg"]["kind"] == "Till"


def test_check_mode_does_not_foresee_a_creation(shop):
    shop.is_starting()
    result = shop.ansible.run("k8s_apply", {"definition": shop.till}, check=True)
    assert not result["changed"] and not result["warnings"]


def test_modules_are_generated(shop, tmp_path):
    shop.is_starting()
    args = {"collection": "shop.tills", "dest": tmp_path, "groups": [shop.group]}
    assert shop.ansible.run("k8s_generate", args)["modules"]


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_config_map_that_a_custom_object_uses_is_kept(shop, is_broken):
    args = {"kind": "ConfigMap", "namespace": shop.namespace, "name": "web"}
    shop.direct.run("k8s_config", {**args, "literals": {"a": "1"}})
    shop.cluster.patch(f"{shop.tills}/front", {"spec": pod_spec(envFrom=[{"configMapRef": {"name": "web"}}])})
    if is_broken:
        stale = f'{{"items": [{{"name": "{shop.group}", "versions": [{{"version": "v1", "freshness": "Stale"}}]}}]}}'
        shop.proxy.inject(faults.reply(200, stale), path="^/apis$")
    else:
        shop.is_starting()
    shop.ansible.attempt("k8s_config", {**args, "state": "absent", **shop.tenant()})
    assert shop.cluster.get(core(shop.namespace, "configmaps", "web"))


def test_a_server_that_never_gets_ready_fails_the_task_and_is_reported_as_unhealthy(shop):
    shop.proxy.inject(faults.starting(shop.group), times=None)
    result = shop.ansible.fail("k8s_apply", {"definition": shop.till, "state": "absent", "request_timeout": 1})
    assert "the server is still starting" in result["msg"]
    facts = shop.ansible.run("k8s_cluster_info", {"request_timeout": 1})
    assert (facts["healthy"], facts["apis"]) == (False, None)


def test_one_ready_server_does_not_speak_for_another_behind_the_same_address(shop):
    shop.proxy.inject(faults.unlisted(shop.group), times=4)
    assert shop.ansible.run("k8s_info", shop.info())["resources"]
    first, second = shop.proxy.requests("GET", "^/(readyz|apis)$")[-2:]
    assert (first.path, first.connection) == ("/readyz", second.connection)


def test_a_restart_after_the_look_at_readyz_is_noticed(shop):
    def restart(exchange):
        shop.is_starting()
        exchange.reset()

    shop.proxy.inject(faults.Fault("restart", restart), path="^/apis$")
    assert shop.ansible.run("k8s_export", {"namespace": shop.namespace, **shop.tenant()})["resources"]


def test_a_404_for_a_kind_that_is_listed_and_defined_is_no_absence(shop):
    shop.proxy.inject(faults.status(404), path="/tills/front", times=None)
    assert "though a CRD" in shop.ansible.fail("k8s_apply", {"definition": shop.till, "state": "absent"})["msg"]


@pytest.mark.parametrize("fault", [faults.unready("etcd", "shutdown"), faults.status(403), faults.html_page(200)])
def test_a_kind_can_be_absent_whatever_else_is_wrong_with_readyz(shop, fault):
    shop.proxy.inject(fault, path="/readyz", times=None)
    result = shop.ansible.run("k8s_info", shop.info(kind="gone.example.org"))
    assert result["resources"] == [] and not result["warnings"]


def test_without_a_witness_a_task_waits_for_the_list_to_settle_and_deletes_no_namespace(shop):
    args = shop.prunable_namespace()
    shop.cluster.delete(f"{shop.tills}/front")
    shop.proxy.inject(faults.status(403), path="/readyz|/customresourcedefinitions", times=None)
    shop.proxy.inject(faults.unlisted(shop.group), times=1)
    assert f"{shop.group}/v1" in shop.ansible.run("k8s_cluster_info", {"retries": 0})["apis"]
    assert "/readyz" in shop.ansible.run("k8s_info", shop.info(kind="gone.example.org"))["warnings"][0]
    assert actions(shop.ansible.run("k8s_apply", args))[f"Namespace/{shop.namespace}"] == "skipped"


def test_a_kind_that_exists_costs_no_request_more(shop):
    for kind, api_version in [("Till", f"{shop.group}/v1"), ("tills", None), ("Deployment", None)]:
        shop.ansible.run("k8s_info", shop.info(kind=kind, api_version=api_version))
    shop.ansible.run("k8s_apply", {"definition": {**shop.till, "status": {}}})
    assert not shop.proxy.requests(path="/readyz|/customresourcedefinitions")


@pytest.mark.slow
@pytest.mark.parametrize("version", [CURRENT, OLDEST])
def test_an_export_is_whole_in_the_first_moment_of_a_real_server(own_cluster, faulty_for, ansible, version):
    server = own_cluster(version)
    for number in range(60):
        server.post(CRDS, definition(f"filler-{number}.example.org"))
    shop = Shop(server, faulty_for(server), ansible)

    def restart(exchange):
        server.restart_apiserver(until_ready=False)
        exchange.reset()

    shop.proxy.inject(faults.Fault("restart", restart), path="^/apis$")
    # The next request waits at the port until the server answers. On a busy machine its start can take minutes.
    result = shop.ansible.run("k8s_export", {"namespace": shop.namespace, "retries": 20, "request_timeout": 300})
    assert "Till" in [one["kind"] for one in result["resources"]] and not result["unread_kinds"]
