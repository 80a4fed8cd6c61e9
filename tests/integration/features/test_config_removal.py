"""What k8s_config deletes with `state: absent` and `keep`, and what it leaves."""

import json

import pytest

from sandbox import CURRENT
from tests.support import eventually
from tests.support.objects import core, definition, deployment, manifest, pod_spec, rule, workload_spec
from tests.support.workloads import converges

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class Configs:
    def __init__(self, ansible, cluster, namespace, kind):
        self.ansible, self.cluster, self.namespace, self.kind = ansible, cluster, namespace, kind

    def args(self, **args):
        return {"kind": self.kind, "namespace": self.namespace, "name": "web", **args}

    def run(self, **args):
        return self.ansible.run("k8s_config", self.args(**args))

    def hashed(self, value, **args):
        return self.run(literals={"a": str(value)}, append_hash=True, **args)["name"]

    def names(self):
        items = self.cluster.get(core(self.namespace, f"{self.kind.lower()}s"))["items"]
        return {item["metadata"]["name"] for item in items if item["metadata"]["name"].startswith("web")}

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("-n", self.namespace, *args, **options)

    def create(self, *objects):
        self.kubectl("create", "--validate=false", "-f-", stdin="\n".join(map(json.dumps, objects)))


@pytest.fixture
def maps(ansible, cluster, namespace):
    return Configs(ansible, cluster, namespace, "ConfigMap")


@pytest.fixture
def secrets(ansible, cluster, namespace):
    return Configs(ansible, cluster, namespace, "Secret")


def test_absent_deletes_what_the_task_made_and_reads_no_source(each_way, cluster, secrets):
    secrets.run(literals={"password": "made-up-word"})
    secrets.kubectl("label", "secret", "web", "team=shop")
    hashed = secrets.hashed(1)
    result = converges(each_way, cluster, "k8s_config", secrets.args(state="absent", files=["/gone"]))
    assert result["deleted"] == ["web"] and secrets.names() == {hashed}
    assert "password" in result["diff"]["before"] and "bWFkZS11cC" not in str(result)


@pytest.mark.parametrize("kind", ["maps", "secrets"])
def test_absent_with_a_hash_deletes_every_generation_of_that_name_alone(request, kind):
    configs = request.getfixturevalue(kind)
    ours = [configs.hashed(1), configs.hashed("", immutable=True)]
    others = {configs.hashed(1, name="web-admin"), configs.run(name="web-2456789245", literals={"a": "1"})["name"]}
    result = configs.run(state="absent", append_hash=True, keep=2)
    assert configs.names() == others and result["deleted"] == sorted(ours)


def test_keep_leaves_the_current_object_and_the_newest(each_way, cluster, maps):
    names = [maps.hashed(number) for number in range(4)]
    maps.kubectl("annotate", "cm", names[0], "kubeapi.ops/prune=false")
    result = converges(each_way, cluster, "k8s_config", maps.args(literals={"a": "4"}, append_hash=True, keep=1))
    assert maps.names() == {names[0], names[3], result["name"]} and result["deleted"] == sorted(names[1:3])
    assert len(result["diff"]) == 3 and not result["warnings"]
    assert maps.hashed(3, keep=0) == names[3] and maps.names() == {names[0], names[3]}


def test_what_others_made_or_wrote_in_stays(maps):
    maps.kubectl("create", "cm", "web", "--from-literal=a=1")
    maps.kubectl("create", "cm", "web", "--from-literal=a=0", "--append-hash")
    maps.kubectl("create", "cm", "web-empty")
    maps.kubectl("patch", "cm", maps.hashed(1), "-p", '{"data": {"b": "2"}}')
    maps.hashed(2, field_manager="another-role")
    maps.run(literals={"a": "2"}, force_conflicts=True)
    before = maps.names()
    for args in ({}, {"append_hash": True}, {"name": "web-empty"}):
        result = maps.run(state="absent", **args)
        assert not result["changed"] and len(result["warnings"]) == len(result["kept"]) > 0
    assert {maps.hashed(3, keep=0), *before} == maps.names()


def volume(**source):
    return {**pod_spec(), "volumes": [{"name": "v", **source}]}


def init(**container):
    return {**pod_spec(), "initContainers": [{"name": "init", "image": "example.org/init", **container}]}


USES = {
    "maps": [
        lambda name: volume(configMap={"name": name}),
        lambda name: volume(projected={"sources": [{"configMap": {"name": name}}]}),
        lambda name: pod_spec(env=[{"name": "A", "valueFrom": {"configMapKeyRef": {"name": name, "key": "a"}}}]),
        lambda name: init(envFrom=[{"configMapRef": {"name": name, "optional": True}}]),
    ],
    "secrets": [
        lambda name: volume(secret={"secretName": name}),
        lambda name: volume(projected={"sources": [{"secret": {"name": name}}]}),
        lambda name: init(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": name, "key": "a"}}}]),
        lambda name: pod_spec(envFrom=[{"secretRef": {"name": name}}]),
        lambda name: {**pod_spec(), "imagePullSecrets": [{"name": name}]},
        lambda name: volume(csi={"driver": "example.org", "nodePublishSecretRef": {"name": name}}),
        lambda name: volume(azureFile={"secretName": name, "shareName": "a"}),
        lambda name: volume(flexVolume={"driver": "example.org/a", "secretRef": {"name": name}}),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", USES)
def test_every_way_in_which_a_pod_names_it_counts(request, kind):
    configs = request.getfixturevalue(kind)
    *used, unused = (configs.run(name=f"web-{n}", literals={"a": "1"})["name"] for n in range(len(USES[kind]) + 1))
    specs = [use(name) for use, name in zip(USES[kind], used, strict=True)]
    specs.append(USES["maps" if kind == "secrets" else "secrets"][0](unused))
    configs.create(*(manifest("v1", "Pod", f"p{number}", spec=spec) for number, spec in enumerate(specs)))
    results = [configs.run(name=name, state="absent") for name in (*used, unused)]
    assert configs.names() == set(used) and results[-1]["deleted"] == [unused]
    assert f"{used[0]} was kept: Pod p0 names it" in str(results[0]["warnings"])


@pytest.mark.parametrize("server", ["quiet_cluster", "old_cluster"])
@pytest.mark.slow
def test_a_template_counts_though_it_has_no_pod(request, ansible, server):
    cluster = request.getfixturevalue(server)
    secrets = Configs(ansible.on(cluster), cluster, cluster.new_namespace(), "Secret")
    group, names = f"{secrets.namespace}.example.org", []

    def name():
        names.append(secrets.hashed(len(names)))
        return names[-1]

    def spec():
        template = {**workload_spec()["template"], "spec": volume(secret={"secretName": name()})}
        return {**workload_spec(), "template": template}

    def job():
        return {"template": {"spec": {**spec()["template"]["spec"], "restartPolicy": "Never"}}}

    secrets.create(definition(group))
    eventually(lambda: f"tills.{group}" in secrets.kubectl("api-resources", "-oname"))
    beta = "beta1" if server == "old_cluster" else ""
    ingress = {"tls": [{"secretName": name()}], "rules": [{"host": "example.org"}]}
    secrets.create(
        *(manifest("apps/v1", kind, "a", spec=spec()) for kind in ("Deployment", "StatefulSet", "DaemonSet")),
        manifest("batch/v1", "Job", "a", spec=job()),
        manifest(f"batch/v1{beta}", "CronJob", "a", spec={"schedule": "0 0 1 1 *", "jobTemplate": {"spec": job()}}),
        manifest("v1", "ReplicationController", "a", spec={"template": spec()["template"]}),
        manifest("v1", "ServiceAccount", "a", imagePullSecrets=[{"name": name()}]),
        manifest(f"networking.k8s.io/v1{beta}", "Ingress", "a", spec=ingress),
        manifest(f"{group}/v1", "Till", "a", spec=spec()),
    )
    secrets.hashed("unused")
    assert {secrets.hashed("current", keep=0), *names} == secrets.names()
    secrets.kubectl("delete", "crd", f"tills.{group}")


@pytest.mark.parametrize(("kind", "keeper"), [("Deployment", "ReplicaSet"), ("DaemonSet", "ControllerRevision")])
def test_what_an_undo_would_restore_stays(maps, kind, keeper):
    names = []
    for number in (1, 2):
        names.append(maps.hashed(number))
        workload = {**deployment(**({"replicas": 0} if kind == "Deployment" else {})), "kind": kind}
        workload["spec"]["template"]["spec"] = volume(configMap={"name": names[-1]})
        maps.kubectl("apply", "-f-", stdin=json.dumps(workload))
        eventually(lambda: len(maps.kubectl("get", keeper, "-oname").split()) == len(names))
    result = maps.run(literals={"a": "2"}, append_hash=True, keep=0)
    assert maps.names() == set(names) and not result["changed"] and not result["warnings"]
    assert result["kept"][0]["msg"].startswith(keeper)


def test_without_the_right_to_list_its_users_it_stays(ansible, cluster, namespace, maps):
    old = maps.hashed(1)
    limited = ansible.on(cluster.user([rule("configmaps pods", "get", "list", "create", "patch", "delete")], namespace))
    for args in ({"literals": {"a": "2"}, "keep": 0}, {"state": "absent"}):
        result = limited.run("k8s_config", maps.args(append_hash=True, **args))
        assert "Cannot list deployments" in result["warnings"][0] and old in maps.names()


@pytest.fixture
def define(cluster, namespace):
    """Adds a custom kind without `scale`, and gives its apiVersion."""
    group, made = f"{namespace}.example.org", []

    def add(kind, scope="Namespaced", schema=None):
        crd = definition(group, kind, schema)
        crd["spec"]["scope"] = scope
        del crd["spec"]["versions"][0]["subresources"]
        made.append(cluster.post(CRDS, crd)["metadata"]["name"])
        eventually(lambda: made[-1] in cluster.kubectl("api-resources", "-oname"))
        return f"{group}/v1"

    yield add
    cluster.kubectl("delete", "crd", *made)


def test_a_volume_a_class_and_any_custom_kind_count(cluster, namespace, secrets, define):
    def persistent_volume(name, secret, its_namespace):
        csi = {"driver": "example.org", "volumeHandle": name}
        csi["nodeStageSecretRef"] = {"name": secret, "namespace": its_namespace}
        spec = {"capacity": {"storage": "1Mi"}, "accessModes": ["ReadWriteOnce"], "csi": csi}
        return manifest("v1", "PersistentVolume", name, spec={**spec, "storageClassName": namespace})

    def till(name, **spec):
        return manifest(version, "Till", name, spec=spec)

    version = define("Till")
    define("Bank", "Cluster")
    parameters = {"csi.storage.k8s.io/node-stage-secret-name": "web-class"}
    parameters["csi.storage.k8s.io/node-stage-secret-namespace"] = "${pvc.namespace}"
    ingress = manifest("networking.k8s.io/v1", "Ingress", "a", spec={"rules": [{"host": "example.org"}]})
    ingress["metadata"]["annotations"] = {"example.org/auth-secret": f"{namespace}/web-annotation"}
    hashed = secrets.hashed(1)
    secrets.create(
        persistent_volume(namespace, "web-volume", namespace),
        persistent_volume(f"{namespace}-other", "web-unused", "default"),
        manifest("storage.k8s.io/v1", "StorageClass", namespace, provisioner="example.org", parameters=parameters),
        manifest(version, "Bank", "a", spec={"secretName": "web-cluster"}),
        till("a", tls={"credentialName": "web-credential"}, valuesFrom=[{"kind": "Secret", "name": "web-typed"}]),
        till("b", password={"name": "web-key", "key": "a"}, args=[f"--from={hashed}"]),
        till("c", selector={"app": "web-unused"}, valuesFrom=[{"kind": "ConfigMap", "name": "web-unused"}]),
        ingress,
    )
    used = {f"web-{way}" for way in ("volume", "class", "cluster", "credential", "typed", "key", "annotation")}
    for name in (*used, "web-unused"):
        secrets.run(name=name, literals={"a": "1"})
        secrets.run(name=name, state="absent")
    assert secrets.run(state="absent", append_hash=True)["kept"] == [{"name": hashed, "msg": "Till b names it"}]
    assert secrets.names() == {*used, hashed}
    cluster.kubectl("delete", "--wait=false", f"pv/{namespace}", f"pv/{namespace}-other", f"sc/{namespace}")


@pytest.mark.slow
def test_a_tenant_deletes_its_own_and_is_told_which_kinds_were_not_searched(ansible, own_cluster):
    cluster = own_cluster(CURRENT)
    namespace = cluster.new_namespace()
    tenant = ansible.on(cluster.user([rule("*", "*", group="*")], namespace))

    def warned(kind):
        configs = Configs(tenant, cluster, namespace, kind)
        configs.run(literals={"a": "1"})
        return " ".join(configs.run(state="absent")["warnings"])

    def define(kind, field):
        spec = {"type": "object", "properties": {field: {"type": "string"}}}
        crd = definition("example.org", kind, {"type": "object", "properties": {"spec": spec}})
        crd["spec"]["scope"] = "Cluster"
        cluster.post(CRDS, crd)
        eventually(lambda: f"org.example.v1.{kind}" in str(cluster.get("/openapi/v3/apis/example.org/v1")))
        eventually(lambda: f"{kind.lower()}s.example.org" in cluster.kubectl("api-resources", "-oname"))

    define("Bank", "secretName")
    assert not warned("ConfigMap") and not cluster.get(core(namespace, "configmaps", "web"))
    assert "may not list persistentvolumes" in warned("Secret") and not cluster.get(core(namespace, "secrets", "web"))
    define("Mint", "configMapName")
    assert "may not list mints" in warned("ConfigMap") and not cluster.get(core(namespace, "configmaps", "web"))


@pytest.mark.parametrize(("args", "said"), [({"keep": 1}, "only with append_hash"), ({"keep": -1}, "0 or more")])
def test_a_keep_that_means_nothing_is_refused(ansible, maps, args, said):
    assert said in ansible.fail("k8s_config", maps.args(literals={}, **args))["msg"]
