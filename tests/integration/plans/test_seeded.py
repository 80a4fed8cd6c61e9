"""Drawn playbooks and outside edits. KUBEAPI_TEST_SEEDS=0:20 runs more of them."""

import os
import random

import pytest

from tests.support.objects import apps, config_map, core, deployment, manifest
from tests.support.plans import task

SEEDS = range(*map(int, os.environ.get("KUBEAPI_TEST_SEEDS", "0:2").split(":")))
KINDS = {"ConfigMap": (core, "configmaps"), "Secret": (core, "secrets"), "Service": (core, "services")}
KINDS["Deployment"] = apps, "deployments"
NAMES = [f"{kind}/{kind.lower()}-{number}" for kind in KINDS for number in range(3)]


def drawn(draw, name):
    kind, _, name = name.partition("/")
    some = {key: draw.choice("123") for key in draw.sample("abcd", draw.randint(1, 3))}
    if kind == "Service":
        ports = [{"name": key, "port": 80 + ord(key), "targetPort": int(value)} for key, value in some.items()]
        return manifest("v1", kind, name, spec={"type": draw.choice(["ClusterIP", "NodePort"]), "ports": ports})
    if kind == "Deployment":
        made = deployment(name, image=f"example.org/web:{draw.randint(1, 2)}", replicas=0)
        env = [{"name": key, "value": value} for key, value in some.items()]
        limits = draw.choice([{}, {"resources": {"limits": {"cpu": draw.choice([0.5, "1000m"])}}}])
        made["spec"]["template"]["spec"]["containers"][0].update(env=env, **limits)
        return made
    return config_map(name, **some) if kind == "ConfigMap" else manifest("v1", kind, name, stringData=some)


def playbook_of(draw, namespace):
    """Each object has one task, so that a plan can foresee all."""
    names, place = draw.sample(NAMES, len(NAMES)), {"namespace": namespace}
    of_set, loose = [name for name in names if name[-1] != "2"], [name for name in names if name[-1] == "2"]
    tasks = [task("k8s_apply", definition=[drawn(draw, name) for name in of_set[:6]], prune="set", **place)]
    for name in loose:
        obj = drawn(draw, name)
        ways = [
            task("k8s_apply", definition=obj, force_conflicts=True, **place),
            task("compat_k8s", resource_definition=obj, apply=True, kubeconfig="{{ config }}", **place),
            task("k8s_request", verb="delete", kind=obj["kind"], name=obj["metadata"]["name"], **place),
        ]
        tasks.insert(draw.randint(0, len(tasks)), draw.choices(ways, [2, 2, 1])[0])
    return tasks


def path_of(namespace, name):
    kind, _, name = name.partition("/")
    return KINDS[kind][0](namespace, KINDS[kind][1], name)


def contents(cluster, namespace, *, with_owners=False):
    found = {name: cluster.get(path_of(namespace, name)) for name in (*NAMES, "ConfigMap/applyset-set")}
    for obj in filter(None, found.values()):
        metadata = obj.pop("metadata")
        owners = [
            (one["manager"], one["operation"], one["fieldsV1"])
            for one in metadata["managedFields"]
            if "subresource" not in one
        ]
        annotations = {key: value for key, value in metadata.get("annotations", {}).items() if "deployment." not in key}
        obj.update(status=None, labels=metadata.get("labels"), owners=sorted(owners, key=str) if with_owners else None)
        obj.update(annotations=annotations if with_owners else None)
    return {name: obj for name, obj in found.items() if obj and (with_owners or name in NAMES)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_fresh_plan_does_what_it_said_and_a_stale_one_nothing(pipeline, cluster, namespace, seed):
    draw = random.Random(seed)
    pipeline.play = {"vars": {"config": cluster.kubeconfig}}
    reader = cluster.user([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}], namespace)
    for _round in range(3):
        tasks, before = playbook_of(draw, namespace), contents(cluster, namespace)
        plan = pipeline.plan(tasks, connection=draw.choice([None, None, reader]))
        edited = [
            one for one in plan["changes"] if one["action"] == "change" and one["kind"] in ("ConfigMap", "Secret")
        ]
        if keys := [(one, field["path"][1]) for one in edited for field in one["fields"] if field["path"][0] == "data"]:
            change, key = draw.choice(keys)
            path = path_of(namespace, f"{change['kind']}/{change['name']}")
            cluster.patch(path, {"data": {key: "OTk5"}}, fieldManager="rival")
            assert '"rival"' in pipeline.apply(tasks, refused="PlanStale") and not pipeline.writes
            cluster.delete(path)
            before, plan = contents(cluster, namespace), pipeline.plan(tasks)
        for name in draw.sample(sorted(before), len(before) // 2):
            cluster.patch(path_of(namespace, name), {"metadata": {"annotations": {"seen": str(draw.random())}}})
        pipeline.apply(tasks)
        after = contents(cluster, namespace)
        done = {
            name: "create" if name not in before else "delete" if name not in after else "change"
            for name in NAMES
            if before.get(name) != after.get(name)
        }
        said = {f"{one['kind']}/{one['name']}": one["action"] for one in plan["changes"]}
        assert done == said


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rollback_gives_the_earlier_content(apply, cluster, namespace, seed):
    draw = random.Random(seed)
    apply(*(drawn(draw, name) for name in draw.sample(NAMES, 7)), prune="set")
    for name in draw.sample(sorted(there := contents(cluster, namespace)), len(there) // 2):
        cluster.patch(path_of(namespace, name), {"metadata": {"labels": {"theirs": "yes"}}}, fieldManager="other")
    before = contents(cluster, namespace, with_owners=True)
    objects = [drawn(draw, name) for name in draw.sample(NAMES, 8)]
    never_ready, refused = deployment("late", replicas=1), deployment("late", replicas=-1)
    options = {"prune": "set", "rollback_on_failure": True, "preflight": False, "wait_timeout": 1, "fails": True}
    result = apply(*objects, draw.choice([never_ready, refused]), **options)
    assert result["changed"] and "was rolled back." in result["msg"]
    assert contents(cluster, namespace, with_owners=True) == before
    assert cluster.get(apps(namespace, "deployments", "late")) is None
