"""Stacks whose entries a test can hold up."""

from sandbox.versions import HELM_4

from .helm import Site
from .objects import config_map, core
from .waiting import eventually

GATED = {"ready_when": {"ConfigMap": {"field": "metadata.labels.ready"}}}


class Platform(Site):
    """A stack in one namespace. Each of its entries makes a ConfigMap of its own name."""

    def __init__(self, *args):
        super().__init__(HELM_4, *args)
        self.chart("one", config_map("{{ .Release.Name }}", colour="{{ .Values.colour }}"))

    def release(self, name, *needs, gated=False, **options):
        """A gated entry is ready once the test has opened it."""
        chart = str(self.charts / options.pop("chart", "one"))
        return {"name": name, "chart": chart, "needs": list(needs), **(GATED if gated else {}), **options}

    def manifests(self, name, *needs, objects=None, gated=False, **options):
        objects = objects or [config_map(name)]
        return {"name": name, "definition": objects, "needs": list(needs), **(GATED if gated else {}), **options}

    def stack_args(self, *entries, defaults=(), **args):
        defaults = {"helm_binary": self.binary, **dict(defaults)}
        return {"name": "base", "namespace": self.namespace, "entries": list(entries), "defaults": defaults, **args}

    def stack(self, *entries, fails=False, check=False, diff=False, **args):
        attempt = self.driver.fail if fails else self.driver.run
        return attempt("k8s_stack", self.stack_args(*entries, **args), check=check, diff=diff)

    def start(self, *entries, fails=False, **args):
        return self.driver.start("k8s_stack", self.stack_args(*entries, **args), fails=fails)

    def unwritten(self, *entries, **args):
        with self.cluster.audit() as log:
            result = self.stack(*entries, **args)
        assert not [write for write in log.writes if write.user_agent.lower().startswith(("kubeapi", "helm"))]
        return result

    def names(self):
        """Of the entries' ConfigMaps."""
        names = (one["metadata"]["name"] for one in self.cluster.get(core(self.namespace, "configmaps"))["items"])
        return {name for name in names if not name.startswith(("applyset-", "stack-", "kube-"))}

    def recorded(self, stack="base"):
        keys = (self.get("configmaps", f"stack-{stack}") or {}).get("data", ())
        return {key.rpartition(".")[2] for key in keys}

    def open(self, name):
        eventually(lambda: name in self.names())
        self.cluster.patch(core(self.namespace, "configmaps", name), {"metadata": {"labels": {"ready": "yes"}}})


def outcomes(result):
    return {entry["name"]: entry["action"] for entry in result["entries"]}
