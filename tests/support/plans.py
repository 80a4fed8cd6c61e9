"""A playbook that is planned, and then applied by its plan."""

import json

import yaml

from .workspace import qualified

OUR_AGENTS = ("kubeapi", "OpenAPI-Generator", "Helm", "helm")


def task(module, keywords=None, **args):
    return {qualified(module): args, **(keywords or {})}


class Pipeline:
    def __init__(self, playbook, cluster, namespace, folder):
        self._playbook, self.cluster, self.namespace = playbook, cluster, namespace
        self.folder, self.env, self.play = folder / "plan", {}, {}

    def run(self, tasks, *cli_args, connection=None):
        """Afterwards, `writes` has what our modules and helm have sent."""
        variables = {"kubeapi_connection": dict(connection or self.cluster.connection), **self.play.get("vars", {})}
        with self.cluster.audit() as log:
            run = self._playbook([{**self.play, "vars": variables, "tasks": tasks}], *cli_args, env=self.env)
        self.writes = [write for write in log.writes if write.user_agent.startswith(OUR_AGENTS)]
        assert "Traceback" not in run.output and "Callback dispatch" not in run.output, run.output
        return run

    def deploy(self, tasks, **options):
        run = self.run(tasks, **options)
        assert run.rc == 0, run.output

    def plan(self, tasks, *cli_args, rc=0, **options):
        self.last = self.run(tasks, "--check", "-e", "kubeapi_save_plan=plan", *cli_args, **options)
        assert (self.last.rc, self.writes) == (rc, []), self.last.output
        return json.loads((self.folder / "plan.json").read_text())

    def apply(self, tasks, *cli_args, refused=None, **options):
        """With `refused`, it must fail for that reason, and gives the message."""
        run = self.run(tasks, "-e", "kubeapi_plan=plan", *cli_args, **options)
        if refused is None:
            assert run.rc == 0, run.output
            return run
        assert run.rc == 2 and run.result.get("reason") == refused, run.output
        return run.result["msg"]

    @property
    def markdown(self):
        return (self.folder / "plan.md").read_text()

    @property
    def roles(self):
        return list(yaml.safe_load_all((self.folder / "rbac.yaml").read_text()))

    def service_account(self):
        """The connection of a new one that has just the roles of the plan."""
        cluster, name = self.cluster, f"deployer-{self.namespace}"
        cluster.post("/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": name}})
        for role in self.roles:
            role["metadata"]["name"] = name
            place = f"namespaces/{role['metadata']['namespace']}/" if role["kind"] == "Role" else ""
            path = f"/apis/rbac.authorization.k8s.io/v1/{place}{role['kind'].lower()}"
            binding = {
                "metadata": {"name": name},
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": role["kind"], "name": name},
                "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": name}],
            }
            cluster.post(f"{path}s", role)
            cluster.post(f"{path}bindings", binding)
        token = cluster.post(f"/api/v1/namespaces/default/serviceaccounts/{name}/token", {"spec": {}})
        return {**cluster.connection, "token": token["status"]["token"]}


def changes(plan):
    return {f"{one['kind']}/{one['name']}": one["action"] for one in plan["changes"]}


def doubts(plan):
    return {(one["subject"].partition(" ")[0] or one["task"], one["what"]) for one in plan["unforeseen"]}
