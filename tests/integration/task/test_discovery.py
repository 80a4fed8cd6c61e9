"""The well-known kinds need no discovery, and every other kind is taken as the server has it now."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.kinds import WELL_KNOWN
from tests.support import eventually, faults
from tests.support.objects import actions, config_map, definition, manifest, pod_spec

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
DISCOVERY = r"^/(api/v1|apis|apis/[^/]+/[^/]+)$"
JOB_TEMPLATE = {"spec": {"template": {"spec": {**pod_spec(), "restartPolicy": "Never"}}}}


class Kinds:
    """A group of this test's own, whose CRDs another tool installs and removes."""

    def __init__(self, cluster, namespace, driver):
        self.cluster, self.namespace, self.driver = cluster, namespace, driver
        self.group = f"{namespace}.example.org"
        self.api_version = f"{self.group}/v1"

    def install(self, kind, plural, scope="Namespaced"):
        crd = definition(self.group, kind)
        crd["metadata"]["name"] = f"{plural}.{self.group}"
        crd["spec"].update(scope=scope, names={"kind": kind, "plural": plural})
        self.cluster.post(CRDS, crd)
        eventually(lambda: self._is_listed(plural) and self.cluster.get(f"/apis/{self.api_version}/{plural}"))

    def remove(self, plural):
        self.cluster.delete(f"{CRDS}/{plural}.{self.group}")
        eventually(lambda: not self._is_listed(plural) and not self.cluster.get(f"{CRDS}/{plural}.{self.group}"))
        eventually(lambda: self.cluster.get(f"/apis/{self.api_version}/{plural}") is None)

    def path(self, plural, namespace=None):
        return f"/apis/{self.api_version}/{f'namespaces/{namespace}/' if namespace else ''}{plural}"

    def body(self, kind, name="one"):
        return manifest(self.api_version, kind, name, spec={"replicas": 1})

    def apply(self, kind, **args):
        return self.driver.run("k8s_apply", {"definition": self.body(kind), "namespace": self.namespace, **args})

    def args(self, kind, **args):
        return {"api_version": self.api_version, "kind": kind, "namespace": self.namespace, **args}

    def _is_listed(self, plural):
        return plural in [
            one["name"] for one in (self.cluster.get(f"/apis/{self.api_version}") or {}).get("resources", ())
        ]


@pytest.fixture
def kinds(cluster, namespace, ansible, faulty):
    kinds = Kinds(cluster, namespace, ansible.on(faulty))
    kinds.install("Till", "tills")
    yield kinds
    for plural in ("tills", "registers"):
        if cluster.get(f"{CRDS}/{plural}.{kinds.group}"):
            cluster.delete(f"{CRDS}/{plural}.{kinds.group}")


@pytest.mark.parametrize("server", ["cluster", "old_cluster"])
def test_the_table_holds_what_the_server_serves_in_stable_versions(request, server):
    cluster = request.getfixturevalue(server)
    minor = int(cluster.get("/version")["minor"])
    for api_version in {key[0] for key in WELL_KNOWN}:
        path = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
        served = {one["name"]: one for one in (cluster.get(path) or {}).get("resources", ())}
        known = [one for key, one in WELL_KNOWN.items() if key[0] == api_version and one.since <= minor]
        for resource, _, short_names in known:
            item = served.pop("/".join(filter(None, (resource.plural, resource.subresource))))
            version = "/".join(filter(None, (item.get("group"), item.get("version")))) or api_version
            assert ({"apiVersion": version, "kind": item["kind"]}, item["namespaced"]) == (
                resource.type_fields,
                resource.namespaced,
            )
            assert set(short_names) == set(item.get("shortNames", ())), resource
        assert {name for name in served if "/" not in name} <= {"componentstatuses"}


def test_no_task_discovers_a_well_known_kind_and_a_run_asks_for_the_release_once(playbook, faulty, namespace):
    place = {**faulty.connection, "namespace": namespace}
    budget = manifest("policy/v1", "PodDisruptionBudget", "web", spec={"minAvailable": 1})
    tasks = [{"kubeapi.ops.k8s_apply": {**place, "definition": [config_map("web"), budget]}}] + [
        {"kubeapi.ops.k8s_info": {**place, "kind": kind}} for kind in ("Deployment", "ingresses", "cronjob.batch")
    ]
    run = playbook([{"tasks": tasks}])
    assert run.rc == 0, run.output
    assert (len(faulty.requests("GET", "^/version")), faulty.requests("GET", DISCOVERY)) == (1, [])


def test_a_server_that_predates_a_well_known_version_is_asked(ansible, old_cluster, old_namespace):
    body = manifest("batch/v1beta1", "CronJob", "report", spec={"schedule": "@daily", "jobTemplate": JOB_TEMPLATE})
    old_cluster.post(f"/apis/batch/v1beta1/namespaces/{old_namespace}/cronjobs", body)
    result = ansible.on(old_cluster).run("k8s_info", {"kind": "CronJob", "namespace": old_namespace})
    assert [one["apiVersion"] for one in result["resources"]] == ["batch/v1beta1"]


def test_a_server_that_hides_its_release_is_asked(shipped, faulty, namespace):
    faulty.inject(faults.status(403), path="^/version")
    assert shipped.on(faulty).run("k8s_info", {"kind": "Ingress", "namespace": namespace})["resources"] == []
    assert faulty.requests("GET", DISCOVERY)


def test_a_kind_that_has_come_since_is_found(kinds):
    kinds.apply("Till")
    kinds.install("Register", "registers")
    assert kinds.apply("Register")["changed"] and kinds.cluster.get(kinds.path("registers", kinds.namespace))["items"]


@pytest.mark.slow
def test_a_kind_that_has_gone_since_is_one_that_the_server_lacks(kinds):
    kinds.apply("Till")
    kinds.remove("tills")
    assert kinds.driver.run("k8s_info", kinds.args("Till", missing_ok=True))["resources"] == []
    assert not kinds.apply("Till", state="absent")["changed"]


def test_another_kind_that_has_taken_the_plural_is_left_alone(kinds):
    kinds.apply("Till")
    kinds.remove("tills")
    kinds.install("Other", "tills")
    kinds.install("Till", "registers")
    for plural, kind in [("tills", "Other"), ("registers", "Till")]:
        kinds.cluster.post(kinds.path(plural, kinds.namespace), kinds.body(kind))
    assert kinds.apply("Till", state="absent")["changed"]
    other, till = (kinds.cluster.get(f"{kinds.path(plural, kinds.namespace)}/one") for plural in ("tills", "registers"))
    assert other and not till


def test_an_api_that_has_broken_since_holds_up_only_its_own_objects(kinds, faulty):
    kinds.apply("Till")
    faulty.inject(faults.status(503), path=kinds.group, times=None)
    args = {"definition": [config_map("web"), kinds.body("Till")], "namespace": kinds.namespace, "retries": 0}
    assert actions(kinds.driver.fail("k8s_apply", args)) == {"ConfigMap/web": "created", "Till/one": "failed"}
