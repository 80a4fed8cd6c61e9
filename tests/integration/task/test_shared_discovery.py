"""Tasks go by what earlier ones have discovered, and are never misled by it."""

import pytest

from tests.support import eventually, faults
from tests.support.objects import actions, config_map, definition, manifest

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
DISCOVERY = r"^/(api/v1|apis|apis/[^/]+/[^/]+)$"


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


def test_a_kind_is_discovered_once_for_each_identity(kinds, faulty):
    for _ in range(2):
        faulty.clear()
        kinds.apply("Till")
        assert kinds.driver.run("k8s_info", kinds.args("till"))["resources"]
        kinds.driver.run("k8s_info", {"kind": "Deployment", "namespace": kinds.namespace})
    assert not faulty.requests("GET", DISCOVERY)
    kinds.apply("Till", impersonate_user="other", impersonate_groups=["system:masters"])
    assert len(faulty.requests("GET", DISCOVERY)) == 1


def test_a_kind_that_has_come_since_is_found(kinds):
    kinds.apply("Till")
    kinds.install("Register", "registers")
    assert kinds.apply("Register")["changed"] and kinds.cluster.get(kinds.path("registers", kinds.namespace))["items"]


def test_a_run_that_writes_a_crd_asks_again(kinds, faulty):
    kinds.apply("Till")
    patch = {
        "verb": "patch",
        "kind": "crd",
        "name": f"tills.{kinds.group}",
        "body": {"metadata": {"labels": {"a": "b"}}},
    }
    kinds.driver.run("k8s_request", patch)
    faulty.clear()
    kinds.apply("Till")
    assert len(faulty.requests("GET", DISCOVERY)) == 1


@pytest.mark.slow
def test_a_kind_that_has_gone_since_is_one_that_the_server_lacks(kinds):
    kinds.apply("Till")
    kinds.remove("tills")
    assert kinds.driver.run("k8s_info", kinds.args("Till", missing_ok=True))["resources"] == []
    assert not kinds.apply("Till", state="absent")["changed"]


@pytest.mark.slow
def test_a_kind_whose_scope_has_changed_is_found_in_its_new_place(kinds):
    kinds.apply("Till")
    kinds.remove("tills")
    kinds.install("Till", "tills", "Cluster")
    result = kinds.apply("Till")
    assert result["changed"] and not result["warnings"] and kinds.cluster.get(f"{kinds.path('tills')}/one")
    kinds.remove("tills")
    kinds.install("Till", "tills")
    many = [kinds.body("Till", name) for name in "abc"]
    assert kinds.apply("Till", definition=many, namespace="default")["changed"]
    assert kinds.driver.run("k8s_info", kinds.args("Till"))["resources"] == []


@pytest.mark.slow
@pytest.mark.parametrize("module", ["k8s_apply", "k8s_request", "k8s_scale"])
def test_another_kind_that_has_taken_the_plural_is_left_alone(kinds, module):
    kinds.apply("Till")
    kinds.remove("tills")
    kinds.install("Other", "tills")
    kinds.install("Till", "registers")
    for plural, kind in [("tills", "Other"), ("registers", "Till")]:
        kinds.cluster.post(kinds.path(plural, kinds.namespace), kinds.body(kind))
    args = {
        "k8s_apply": {"definition": kinds.body("Till"), "namespace": kinds.namespace, "state": "absent"},
        "k8s_request": kinds.args("Till", verb="delete", name="one"),
        "k8s_scale": kinds.args("Till", name="one", replicas=2),
    }
    assert kinds.driver.run(module, args[module])["changed"]
    other, till = (kinds.cluster.get(f"{kinds.path(plural, kinds.namespace)}/one") for plural in ("tills", "registers"))
    assert other["spec"]["replicas"] == 1 and (till is None or till["spec"]["replicas"] == 2)


@pytest.mark.slow
def test_a_missing_object_does_not_bear_out_a_stale_kind(kinds):
    kinds.apply("Till")
    kinds.remove("tills")
    kinds.install("Other", "tills")
    kinds.install("Till", "registers")
    kinds.cluster.post(kinds.path("registers", kinds.namespace), kinds.body("Till"))
    assert kinds.apply("Till", state="absent")["changed"]
    assert not kinds.cluster.get(kinds.path("registers", kinds.namespace))["items"]


def test_an_api_that_has_broken_since_holds_up_only_its_own_objects(kinds, faulty):
    kinds.apply("Till")
    faulty.inject(faults.status(503), path=kinds.group, times=None)
    args = {"definition": [config_map("web"), kinds.body("Till")], "namespace": kinds.namespace, "retries": 0}
    assert actions(kinds.driver.fail("k8s_apply", args)) == {"ConfigMap/web": "created", "Till/one": "failed"}
