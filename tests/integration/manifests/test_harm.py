"""k8s_apply where a careless tool would destroy something, or report a success that is none."""

import pytest
import yaml

from tests.support import eventually
from tests.support.objects import actions, apps, config_map, core, definition, deployment, manifest, pod_spec, rule


def job(name="migrate", image="example.org/web:1", **spec):
    template = {"spec": {**pod_spec(image), "restartPolicy": "Never"}}
    return manifest("batch/v1", "Job", name, spec={"template": template, **spec})


def held(obj):
    return {**obj, "metadata": {**obj["metadata"], "finalizers": ["example.org/hold"]}}


def test_a_manager_of_another_name_takes_nothing_from_kubectl(apply, cluster, namespace):
    cluster.kubectl("apply", "-f", "-", stdin=yaml.dump(config_map("shared", namespace, theirs="1")))
    apply(config_map("shared", mine="2"), field_manager="team-b")
    assert cluster.get(core(namespace, "configmaps", "shared"))["data"] == {"theirs": "1", "mine": "2"}


def test_an_object_that_is_being_deleted_does_not_count_as_applied(apply):
    apply(held(config_map("a")))
    apply(config_map("a"), state="absent")
    assert "it is being deleted" in apply(held(config_map("a")), fails=True)["msg"]


def test_nothing_is_recreated_that_could_never_fit_its_quota(apply, cluster, namespace):
    def pod(cpu):
        return manifest("v1", "Pod", "web", spec=pod_spec(resources={"requests": {"cpu": cpu}}))

    path = core(namespace, "pods", "web")
    cluster.post(core(namespace, "resourcequotas"), {"metadata": {"name": "q"}, "spec": {"hard": {"cpu": "2"}}})
    apply(pod("1500m"))
    before = cluster.get(path)
    assert "exceeded quota" in apply(pod("500"), recreate=True, fails=True)["msg"]
    assert cluster.get(path) == before
    assert apply(pod("1800m"), recreate=True, check=True)["changed"]


def test_the_old_object_comes_back_when_the_new_one_is_refused(apply, cluster, namespace):
    def service(name, **spec):
        return manifest("v1", "Service", name, spec={"ports": [{"port": 80}], **spec})

    def address(name):
        return cluster.get(core(namespace, "services", name))["spec"]["clusterIP"]

    apply(service("a"), service("b"), prune="shop")
    before = address("a")
    blind = cluster.user([rule("services", "get", "create", "patch", "delete")], namespace)  # It cannot see who has it.
    result = apply(service("a", clusterIP=address("b")), recreate=True, token=blind["token"], fails=True)
    assert result["changed"] and "deleted and made again" in result["msg"]
    assert address("a") == before
    assert actions(apply(service("b"), prune="shop"))["Service/a"] == "pruned"


def test_a_recreated_object_gets_its_types_converted_too(apply):
    apply(job(backoffLimit="2"))
    assert actions(apply(job(image="example.org/web:2", backoffLimit="2"), recreate=True)) == {
        "Job/migrate": "configured"
    }


def test_an_operator_stays_until_its_objects_are_released(ansible, apply, cluster, namespace):
    group = f"{namespace}.example.org"
    objects = [definition(group), deployment("operator"), held(manifest(f"{group}/v1", "Till", "front"))]
    till, operator = f"/apis/{group}/v1/namespaces/{namespace}/tills/front", apps(namespace, "deployments", "operator")
    apply(*objects)
    with cluster.audit_log.open() as log:
        log.seek(0, 2)
        removal = ansible.start("k8s_apply", {"namespace": namespace, "definition": objects, "state": "absent"})
        eventually(lambda: any("name%3Dfront" in line and '"verb":"watch"' in line for line in log))
    assert cluster.get(operator)
    cluster.patch(till, {"metadata": {"finalizers": None}})
    assert set(actions(removal.result()).values()) == {"deleted"}


@pytest.mark.parametrize("maximum", [5, 9])
def test_check_mode_excuses_an_invalid_object_only_if_its_schema_changes(apply, namespace, maximum):
    def crd(maximum):
        schema = {"type": "object", "properties": {"size": {"type": "integer", "maximum": maximum}}}
        return definition(f"{namespace}.example.org", schema=schema)

    apply(crd(5))
    labelled = crd(maximum)
    labelled["metadata"]["labels"] = {"new": "yes"}
    result = apply(
        labelled, manifest(f"{namespace}.example.org/v1", "Till", "a", size=7), check=True, fails=maximum == 5
    )
    assert "less than or equal to 5" in (result["msg"] if maximum == 5 else result["warnings"][0])


def test_a_finished_job_still_counts_after_its_time_to_live(ansible, cluster, namespace):
    service = manifest("v1", "Service", "slow", spec={"type": "LoadBalancer", "ports": [{"port": 80}]})
    path = f"/apis/batch/v1/namespaces/{namespace}/jobs/migrate"
    with cluster.audit_log.open() as log:
        log.seek(0, 2)
        objects = [job(ttlSecondsAfterFinished=0), service]
        waiting = ansible.start("k8s_apply", {"namespace": namespace, "definition": objects, "wait": True})
        eventually(lambda: any("name%3Dmigrate" in line and '"verb":"watch"' in line for line in log))
    (pod,) = eventually(lambda: cluster.get(core(namespace, "pods"))["items"])
    cluster.patch(core(namespace, "pods", pod["metadata"]["name"]) + "/status", {"status": {"phase": "Succeeded"}})
    eventually(lambda: cluster.get(path) is None)
    address = {"loadBalancer": {"ingress": [{"hostname": "shop.example.org"}]}}
    cluster.patch(core(namespace, "services", "slow") + "/status", {"status": address})
    assert waiting.result()["changed"]
