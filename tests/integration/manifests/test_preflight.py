"""A task with several writes tries them all before it makes the first."""

import pytest

from tests.support import faults
from tests.support.objects import actions, config_map, core, definition, deployment, manifest, rule

BAD_KEY = config_map("bad", **{"no key": "1"})


def dry_runs(cluster, work):
    with cluster.audit() as log:
        work()
    return [one.name for one in log.requests if one.dry_run]


@pytest.mark.parametrize("check", [False, True])
def test_every_refusal_comes_at_once_and_nothing_is_written(each_way, apply, cluster, namespace, check):
    apply(config_map("one", a="1"), config_map("old"), prune="set")
    misspelt = deployment(replcas=1)
    args = {"definition": [config_map("one", a="2"), BAD_KEY, misspelt], "namespace": namespace, "prune": "set"}
    with cluster.audit() as log:
        result = each_way.fail("k8s_apply", args, check=check)
    assert not log.writes and not result["changed"]
    assert actions(result) == {"ConfigMap/one": "skipped", "ConfigMap/bad": "failed", "Deployment/web": "failed"}
    assert result["msg"].startswith("Nothing was written") and "no key" in result["msg"] and "replcas" in result["msg"]


def test_it_can_be_turned_off(apply, cluster, namespace):
    apply(config_map("one", a="1"))
    assert apply(config_map("one", a="2"), BAD_KEY, preflight=False, fails=True)["changed"]
    assert cluster.get(core(namespace, "configmaps", "one"))["data"] == {"a": "2"}


def test_missing_rights_are_among_the_refusals(apply, ansible, cluster, namespace):
    apply(config_map("one", a="1"), config_map("old"), config_map("older"), prune="set")
    user = cluster.user([rule("configmaps", "get", "list", "patch"), rule("secrets", "get", "list")], namespace)
    args = {"namespace": namespace, "prune": "set"}
    with cluster.audit() as log:
        objects = [config_map("one", a="2"), manifest("v1", "Secret", "login")]
        said = ansible.on(user).fail("k8s_apply", {"definition": objects, **args})["msg"]
        only_prunes = ansible.on(user).fail("k8s_apply", {"definition": config_map("one", a="1"), **args})["msg"]
    assert "cannot patch resource" in said and said.count("cannot delete") == only_prunes.count("cannot delete") == 2
    assert not log.writes


def test_a_first_install_and_a_repeat_make_no_dry_run_for_it(apply, cluster):
    # The server fills in a protocol, so only a dry run can tell that this one is unchanged.
    policy = manifest("networking.k8s.io/v1", "NetworkPolicy", "a", spec={"ingress": [{"ports": [{"port": 80}]}]})
    objects = config_map("one", a="1"), policy, {**policy, "metadata": {"name": "b"}}
    assert dry_runs(cluster, lambda: apply(*objects, prune="set")) == []
    repeats = [
        sorted(dry_runs(cluster, lambda on=on: apply(*objects, prune="set", preflight=on))) for on in (True, False)
    ]
    assert repeats[0] == repeats[1] == ["a", "b"]


def test_what_cannot_be_tried_yet_is_not_refused(apply, cluster, namespace):
    group, new = f"{namespace}.example.org", f"{namespace}-new"
    apply(config_map("one", a="1"))
    pod = manifest("v1", "Pod", "a", spec={**deployment()["spec"]["template"]["spec"], "serviceAccountName": "own"})
    coming = [definition(group), manifest(f"{group}/v1", "Till", "a"), manifest("v1", "ServiceAccount", "own"), pod]
    result = apply(config_map("one", a="2"), *coming, config_map("there", new), create_namespace=True)
    assert set(actions(result).values()) == {"configured", "created"} and not result["warnings"]


def test_admission_counts_unless_the_task_changes_its_rules(apply, cluster, namespace):
    def level(name):
        return manifest("v1", "Namespace", namespace, labels={"pod-security.kubernetes.io/enforce": name})

    pod = manifest("v1", "Pod", "a", spec=deployment()["spec"]["template"]["spec"])
    apply(level("restricted"), config_map("one", a="1"))
    assert not apply(level("restricted"), config_map("one", a="2"), pod, fails=True)["changed"]
    assert actions(apply(level("privileged"), config_map("one", a="2"), pod))["Pod/a"] == "created"


def test_a_webhook_that_refuses_every_dry_run_does_not_stop_the_task(apply, ansible, cluster, faulty, namespace):
    apply(config_map("one", a="1"), config_map("two", a="1"))
    said = 'admission webhook "audit.example.org" does not support dry run'
    faulty.inject(faults.status(400, reason="BadRequest", message=said), "PATCH", "dryRun=All", times=2)
    objects = [config_map("one", a="2"), config_map("two", a="2")]
    ansible.on(faulty).run("k8s_apply", {"definition": objects, "namespace": namespace})
    assert cluster.get(core(namespace, "configmaps", "two"))["data"] == {"a": "2"}
