"""Workloads whose pods really run, and a way to see a task's whole life."""

from .objects import apps, core
from .pods import container
from .waiting import eventually


class Workload:
    def __init__(self, node, namespace, kind="Deployment", name="web", pod=None, labels=None, **spec):
        self.node, self.namespace, self.kind, self.name = node, namespace, kind, name
        self.path = apps(namespace, f"{kind.lower()}s", name)
        self.args = {"kind": kind, "namespace": namespace, "name": name}
        pod = {"containers": [container(node)], "terminationGracePeriodSeconds": 1, **(pod or {})}
        template = {"metadata": {"labels": {"app": name, **(labels or {})}}, "spec": pod}
        spec = {"selector": {"matchLabels": {"app": name}}, "template": template, **spec}
        node.post(self.path.rpartition("/")[0], {"metadata": {"name": name}, "spec": spec})

    def get(self):
        return self.node.get(self.path)

    def pods(self):
        return self.node.get(core(self.namespace, "pods"), labelSelector=f"app={self.name}")["items"]

    def uids(self):
        """Those of the pods that are not shutting down."""
        return {pod["metadata"]["uid"] for pod in self.pods() if "deletionTimestamp" not in pod["metadata"]}

    def noticed(self):
        eventually(lambda: (now := self.get())["status"].get("observedGeneration") == now["metadata"]["generation"])
        return self

    def rolled_out(self):
        self.node.kubectl("rollout", "status", "-n", self.namespace, f"{self.kind}/{self.name}", "--timeout=90s")
        return self


def converges(driver, cluster, module, args):
    """Check mode foresees a change and writes nothing, the task makes it, and a repeat writes nothing.

    Gives the result of the real change, with its diff.
    """

    def quietly(**keywords):
        with cluster.audit() as log:
            result = driver.run(module, args, diff=True, **keywords)
        assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]
        return result

    foreseen = quietly(check=True)
    assert foreseen["changed"] and foreseen["diff"]
    with cluster.audit() as log:
        result = driver.run(module, args, diff=True)
    assert result["changed"] and [write for write in log.writes if write.user_agent.startswith("kubeapi")]
    repeat = quietly()
    assert not repeat["changed"] and not repeat.get("diff")
    return result


def added_lines(diff):
    return {line.strip() for line in set(diff["after"].splitlines()) - set(diff["before"].splitlines())}
