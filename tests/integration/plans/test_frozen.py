"""A plan of each format is applied by every later release."""

import json
import re

import pytest

from tests.support import CASES
from tests.support.objects import core


@pytest.mark.parametrize("case", sorted((CASES / "plans").iterdir()), ids=lambda path: path.name)
def test_a_stored_plan_is_applied_and_enforced(playbook, cluster, namespace, tmp_path, case):
    def play(version, *more):
        words = "-e", f"place={namespace} version={version}", *more
        return playbook(case / "play.yml", *words, env={"KUBECONFIG": cluster.kubeconfig})

    assert play(1).rc == 0
    # It was made for another cluster, so it gets the names that are drawn in this one.
    old = cluster.get(core(namespace, "configmaps", "only-in-1"))["metadata"]
    text = (case / "plan.json").read_text().replace('"default"', f'"{namespace}"')
    plan = json.loads(re.sub(r"applyset-[\w-]{43}-v1", old["labels"]["applyset.kubernetes.io/part-of"], text))
    plan["clusters"][0]["addresses"][0]["uid"] = cluster.get("/api/v1/namespaces/kube-system")["metadata"]["uid"]
    plan["changes"][-1]["uid"] = old["uid"]
    (tmp_path / "plan.json").write_text(json.dumps(plan))

    assert play(3, "-e", "kubeapi_plan=.").result["reason"] == "PlanViolated"
    assert play(2, "-e", "kubeapi_plan=.").rc == 0
    assert cluster.get(core(namespace, "services", "web"))["spec"]["ports"][0]["name"] == "v2"
    assert cluster.get(core(namespace, "configmaps", "only-in-1")) is None
