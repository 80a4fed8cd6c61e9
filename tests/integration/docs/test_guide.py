"""Follows the guide's own blocks in order, on an empty cluster, and looks at the server after each command."""

import pytest

from devtools.checkout import ROOT
from devtools.guide import follow
from devtools.pictures import during_the_wait, excerpt
from tests.integration.docs.examples import RUN, examples
from tests.support import eventually

pytestmark = [pytest.mark.slow, pytest.mark.node]

RUN.update(name for name in examples() if name.startswith("docs/guide.md#"))

CORE, WEB = "/api/v1/namespaces/shop", "/apis/apps/v1/namespaces/shop/deployments/web"


def test_the_guide_leads_from_the_first_task_to_a_stack(own_node, tmp_path):
    node = own_node()
    commands = follow(tmp_path, node.kubeconfig)

    def run(words):
        command = next(commands)
        assert words in command.line
        return command

    def web():
        """Its generation, its ready pods and its container."""
        found = node.get(WEB)
        [container] = found["spec"]["template"]["spec"]["containers"]
        return found["metadata"]["generation"], found["status"]["readyReplicas"], container

    def pods():
        found = (pod["metadata"] for pod in node.get(f"{CORE}/pods")["items"])
        return {pod["uid"] for pod in found if "deletionTimestamp" not in pod}

    assert "changed=1" in run("site.yml").output
    first = _, ready, container = web()
    assert (ready, container["image"]) == (1, "busybox:1.36") and node.get(f"{CORE}/services/web")
    assert "changed=0" in run("site.yml").output

    run("k8s_validate")
    run("k8s_validate")
    run("rm manifests/sale.yaml")
    run("kubeapi_save_plan")
    assert excerpt(run("cat plan/plan.md").output) in (ROOT / "README.md").read_text(), "run ./dev pictures"
    assert "PlanViolated" in run("kubeapi_plan").output
    assert web() == first and node.get(f"{CORE}/configmaps/sale")

    run("kubeapi_plan")
    _, ready, good = web()
    assert (ready, good["image"]) == (2, "busybox:1.37") and not node.get(f"{CORE}/configmaps/sale")
    serving = pods()

    failure = run("site.yml")
    assert any("CrashLoopBackOff" in line for line in during_the_wait(failure))
    assert web()[1:] == (2, good)
    eventually(lambda: pods() == serving)
    assert '"ready": true' in run("k8s_describe").output

    run("rm site.yml")
    run("stack.yml")
    assert node.get(f"{CORE}/configmaps/till")["data"] == {"greeting": "Welcome"}
    assert node.get(f"{CORE}/configmaps/stack-store") and pods() == serving

    run("state=absent")
    gone = WEB, f"{CORE}/services/web", f"{CORE}/configmaps/till", f"{CORE}/configmaps/stack-store"
    assert not any(map(node.get, gone)) and node.get(CORE)
    assert not list(commands)
