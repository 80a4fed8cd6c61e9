"""What the examples presuppose: a cluster with the namespace shop, and the folder of someone who operates it."""

import base64
import json
import shlex
import shutil
from pathlib import Path

import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from devtools.checkout import COLLECTIONS
from tests.support import eventually
from tests.support.commands import Commands
from tests.support.generated import await_established
from tests.support.workspace import PLUGINS, Workspace, economies

SCENE = Path(__file__).with_name("scene")
MANIFESTS = SCENE / "project" / "manifests" / "shop"


class Shop:
    """The namespace, made and seen through kubectl alone."""

    def __init__(self, node):
        self.node = node
        self.kubectl("create", "-f", SCENE / "cluster.yaml")
        await_established(self, "crd", "--all")
        self.kubectl("create", "-f", SCENE / "shop.yaml")
        self.install()
        self.rolled_out("statefulset/db")
        self.rolled_out("deployment/worker")
        eventually(lambda: self._has_recovered("web-0"), timeout=120)

    def kubectl(self, *args, **options):
        return self.node.kubectl("--namespace=shop", *args, **options)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def pods(self, app):
        pods = self.get("pods", f"--selector=app={app}")["items"]
        return {pod["metadata"]["name"] for pod in pods if "deletionTimestamp" not in pod["metadata"]}

    def sh(self, pod, script):
        return self.kubectl("exec", pod, "--", "sh", "-c", script)

    def patch(self, name, body, *flags):
        self.kubectl("patch", name, "--type=merge", "--patch", json.dumps(body), *flags)

    def rolled_out(self, workload):
        self.kubectl("rollout", "status", workload, "--timeout=120s")

    def install(self):
        """Make the objects of manifests/shop, unless they are there."""
        if not self.node.get("/apis/apps/v1/namespaces/shop/deployments/web"):
            self.kubectl("create", "-f", MANIFESTS)
            self.rolled_out("deployment/web")

    def uninstall(self):
        self.kubectl("delete", "--ignore-not-found", "-f", MANIFESTS)
        eventually(lambda: not self.node.get("/api/v1/namespaces/shop/pods", labelSelector="app=web")["items"])

    def _has_recovered(self, pod):
        containers = self.get("pod", pod)["status"].get("containerStatuses", [])
        return any(container["restartCount"] and container["ready"] for container in containers)


class Project(Workspace):
    """A copy of scene/project, in which Ansible has its default settings and only KUBECONFIG names the cluster."""

    def __init__(self, folder, node, token):
        super().__init__(folder)
        self._kubeconfig = node.kubeconfig
        self.command = Commands(self).command
        shutil.copytree(SCENE / "project", folder, dirs_exist_ok=True)
        (folder / ".ansible" / "plugins").mkdir(parents=True)
        (folder / ".ansible" / "collections").symlink_to(COLLECTIONS)
        (folder / ".ansible" / "plugins" / "callback").symlink_to(PLUGINS / "callback")

        shutil.copy(node.ca_file, folder / "ca.crt")
        shutil.copy(node.folder / "server.crt", folder / "web.crt")
        self.write("production.kubeconfig", node.kubectl("config", "view", "--flatten"))
        self.write("group_vars/all/cluster.yml", {"api_server": node.url})
        secrets = {"vault_token": token, "vault_pgpass": "made-up-pgpass", "vault_registry_password": "made-up-pull"}
        self._vault("group_vars/all/vault.yml", yaml.safe_dump(secrets))
        self._vault("vaulted-password.yml", "db_password: made-up-rotated")
        self._vault("web.key.vault", (node.folder / "server.key").read_text())

    def environment(self, overrides=None):
        usual = super().environment()
        kept = {name: usual[name] for name in ("PATH", "HOME", "LC_ALL", "RECORD_RESULTS_TO")}
        return {**kept, **economies(), "KUBECONFIG": self._kubeconfig, **(overrides or {})}

    def play(self, text, *cli_args, env=None):
        """Run a playbook, or a list of tasks on localhost, and give the results of its tasks."""
        path = self.write("example.yml", text)
        if "hosts" not in yaml.safe_load(text)[0]:
            tasks = [{"ansible.builtin.import_tasks": path.name}]
            path = self.write("play.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
        return self._results_of("ansible-playbook", path, *cli_args, env=env)

    def play_as_its_comment_says(self, text):
        words = shlex.split(next(line for line in text.splitlines() if line.startswith("# ansible-playbook "))[2:])
        self.write(words[1], text)
        return self._results_of(*words)

    def values(self, text):
        """What the variables that the text defines come to. They are shown in base64, as Ansible may mask a secret."""
        self.write("variables.yml", text)
        shown = {name: f"{{{{ {name} | to_json | b64encode }}}}" for name in yaml.safe_load(text)}
        show = {"ansible.builtin.debug": {"msg": shown}}
        play = {"hosts": "localhost", "gather_facts": False, "vars_files": ["variables.yml"], "tasks": [show]}
        [result] = self.play(yaml.safe_dump([play]))
        return {name: json.loads(base64.b64decode(value)) for name, value in result["msg"].items()}

    def _results_of(self, *words, env=None):
        run = self.command(*words, env=env)
        assert run.rc == 0 and run.results, run.output
        return run.results

    def _vault(self, name, text):
        secret = VaultSecret((self.folder / "vault-password").read_bytes().strip())
        (self.folder / name).write_bytes(VaultLib().encrypt(text, secret))
