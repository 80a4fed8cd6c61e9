"""One Helm, one namespace and a copy of the test charts. The program itself is the oracle."""

import base64
import gzip
import json
import shutil
import subprocess

from sandbox.processes import go_settings
from sandbox.programs import program

from . import CASES
from .objects import apps, core
from .waiting import eventually

NAME = "shop"


class Site:
    def __init__(self, version, driver, cluster, namespace, folder):
        self.version, self.cluster, self.namespace, self.folder = version, cluster, namespace, folder
        self.driver, self.binary = driver.on(cluster), str(program("helm", version))
        self.charts = shutil.copytree(CASES / "charts", folder / "charts", dirs_exist_ok=True)
        # CRDs belong to the whole cluster, so each test has a group of its own.
        self.group = f"{namespace}.example.org"
        for path in self.charts.rglob("*.yaml"):
            path.write_text(path.read_text().replace("cases.example.org", self.group))
        self.crd = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tills.{self.group}"
        self.till = f"/apis/{self.group}/v1/namespaces/{namespace}/tills/{NAME}"

    def args(self, chart=None, **args):
        given = {"chart": str(self.charts / chart) if (self.charts / chart).exists() else chart} if chart else {}
        return {"name": NAME, "namespace": self.namespace, "helm_binary": self.binary, **given, **args}

    def run(self, chart=None, *, module="helm_release", fails=False, keywords=None, check=False, diff=False, **args):
        attempt = self.driver.fail if fails else self.driver.run
        return attempt(module, self.args(chart, **args), check=check, diff=diff, **(keywords or {}))

    def fail(self, chart=None, **args):
        return self.run(chart, fails=True, **args)

    def quietly(self, chart=None, **args):
        """The result of a task that must write nothing."""
        with self.cluster.audit() as log:
            result = self.run(chart, **args)
        assert not [write for write in log.writes if write.user_agent.startswith(("kubeapi", "Helm", "helm"))]
        return result

    def rests(self, chart=None, **args):
        result = self.quietly(chart, diff=True, **args)
        assert (result["changed"], result["action"], result["diff"]) == (False, "unchanged", [])
        return result

    def converges(self, chart=None, **args):
        """Check mode foresees just what the task then does, and a repeat does nothing. Gives the real result."""
        foreseen = self.quietly(chart, check=True, diff=True, **args)
        result = self.run(chart, diff=True, **args)
        assert foreseen["changed"] and result["changed"]
        assert (foreseen["action"], _actions(foreseen)) == (result["action"], _actions(result))
        self.rests(chart, **args)
        return result

    def command(self, *args, version=None):
        return [str(program("helm", version or self.version)), *map(str, args), f"--namespace={self.namespace}"]

    @property
    def environment(self):
        return {"HOME": str(self.folder), "KUBECONFIG": self.cluster.kubeconfig, **go_settings()}

    def cli(self, *args, version=None):
        done = subprocess.run(
            self.command(*args, version=version), env=self.environment, cwd=self.charts, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def killed(self, status, *args, made=("deployments", NAME)):
        """Runs helm until the release has this status and that object, and then kills it."""
        command = self.command(*args, "--wait")
        with subprocess.Popen(command, env=self.environment, cwd=self.charts, stdout=subprocess.DEVNULL) as helm:
            try:
                eventually(lambda: status in self.statuses() and self.get(*made))
            finally:
                helm.kill()

    def records(self):
        secrets = self.cluster.get(core(self.namespace, "secrets"), labelSelector=f"owner=helm,name={NAME}")["items"]
        return sorted(secrets, key=lambda secret: int(secret["metadata"]["labels"]["version"]))

    def statuses(self):
        return [secret["metadata"]["labels"]["status"] for secret in self.records()]

    def values(self):
        return json.loads(self.cli("get", "values", NAME, "--output=json")) or {}

    def path(self, plural, name=NAME):
        return (apps if plural == "deployments" else core)(self.namespace, plural, name)

    def get(self, plural, name=NAME):
        return self.cluster.get(self.path(plural, name))

    def data(self, plural="configmaps", name=NAME):
        data = self.get(plural, name).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in data.items()} if plural == "secrets" else data

    def kubectl(self, *args):
        return self.cluster.kubectl(*args, f"--namespace={self.namespace}")

    def write(self, name, text):
        path = self.charts / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text))
        return str(path)

    def edit(self, name, old, new):
        text = (self.charts / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def chart(self, name, *objects, version="0.1.0"):
        """A new chart with one template for each object or text."""
        self.write(f"{name}/Chart.yaml", {"apiVersion": "v2", "name": name, "version": version})
        for index, obj in enumerate(objects):
            self.write(f"{name}/templates/{index}.yaml", obj)
        return name


def only_if(value, obj):
    return f"{{{{ if .Values.{value} }}}}\n{json.dumps(obj)}\n{{{{ end }}}}"


def record_of(secret):
    return json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))


def _actions(result):
    return sorted((one["kind"], one["name"], one["action"]) for one in result["objects"])
