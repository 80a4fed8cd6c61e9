"""The tests' own view of a cluster. It shares no code with the collection, so that it can judge it."""

import random
import secrets
import subprocess

import requests

from sandbox.access import USER_AGENT
from sandbox.processes import go_settings
from sandbox.programs import program

from .audit import AuditLog
from .waiting import eventually

RBAC = "rbac.authorization.k8s.io"
PATCH_TYPES = {
    "merge": "application/merge-patch+json",
    "json": "application/json-patch+json",
    "strategic": "application/strategic-merge-patch+json",
    "apply": "application/apply-patch+yaml",
}


class Identity(dict):
    """Connection options, and the `name` of their user."""

    name: str


class Cluster:
    """A small client. Other attributes (url, token, ca_file, kubeconfig, version ...) are the sandbox's."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = sandbox.ca_file
        self._session.headers.update({"Authorization": f"Bearer {sandbox.token}", "User-Agent": USER_AGENT})

    def __getattr__(self, name):
        return getattr(self.sandbox, name)

    def request(self, method, path, **options):
        """The raw response, whatever its status."""

        def answer():
            response = self._session.request(method, self.url + path, timeout=60, **options)
            # So says the handler of a CRD that has just been changed, before it does anything.
            assert response.status_code != 503 or "apiserver is shutting down" not in response.text
            return [response]

        return eventually(answer)[0]

    def get(self, path, **query):
        return _content(self.request("GET", path, params=query), may_be_absent=True)

    def post(self, path, body, **query):
        return _content(self.request("POST", path, json=body, params=query))

    def put(self, path, body, **query):
        return _content(self.request("PUT", path, json=body, params=query))

    def patch(self, path, body, patch_type=None, **query):
        """A merge patch, or a JSON patch for a list, unless `patch_type` says otherwise."""
        headers = {"Content-Type": PATCH_TYPES[patch_type or ("json" if isinstance(body, list) else "merge")]}
        return _content(self.request("PATCH", path, json=body, params=query, headers=headers))

    def delete(self, path, body=None, **query):
        return _content(self.request("DELETE", path, json=body, params=query), may_be_absent=True)

    def kubectl(self, *args, stdin=None, check=True):
        """kubectl's output. With `check=False`, the finished process instead, which may have failed."""
        done = subprocess.run(
            [program("kubectl", self.version), *map(str, args)],
            input=stdin or "",
            env={"HOME": str(self.folder), "KUBECONFIG": self.kubeconfig, **go_settings()},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        if not check:
            return done
        assert done.returncode == 0, done.stderr
        return done.stdout

    def audit(self):
        return AuditLog(self.audit_log)

    def new_namespace(self):
        name = f"test-{secrets.token_hex(5)}"
        self.post("/api/v1/namespaces", {"metadata": {"name": name}})
        if self.has_controllers:  # so that these two do not turn up in the middle of a test
            eventually(lambda: self.get(f"/api/v1/namespaces/{name}/serviceaccounts/default"))
            eventually(lambda: self.get(f"/api/v1/namespaces/{name}/configmaps/kube-root-ca.crt"))
        return name

    def user(self, rules=(), namespace=None):
        """The connection of a new user who has only these RBAC rules, in one namespace or everywhere."""
        name = self._claim_user(list(rules))
        bindings = f"namespaces/{namespace}/rolebindings" if namespace else "clusterrolebindings"
        self.post(f"/apis/{RBAC}/v1/{bindings}", _binding(name))
        if rules:
            review = {"spec": {"user": name, **_allowed_by(rules[0], namespace)}}
            path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
            eventually(lambda: self.post(path, review)["status"]["allowed"])
        identity = Identity(self.connection, token=self.users[name])
        identity.name = name
        return identity

    def grant(self, user, namespaces):
        """Give a user its rules in more namespaces."""
        for namespace in namespaces:
            self.post(f"/apis/{RBAC}/v1/namespaces/{namespace}/rolebindings", _binding(user.name))

    def _claim_user(self, rules):
        """A role named after a user marks it as taken, also for other test runs on this cluster."""
        for name in random.SystemRandom().sample(list(self.users), len(self.users)):
            role = {"metadata": {"name": name}, "rules": rules}
            response = self.request("POST", f"/apis/{RBAC}/v1/clusterroles", json=role)
            if response.status_code != 409:
                return _content(response)["metadata"]["name"]
        raise AssertionError("All spare users are taken: start a new cluster.")


def _binding(name):
    return {
        "metadata": {"name": name},
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": name}],
    }


def _allowed_by(rule, namespace):
    verb = rule["verbs"][0]
    if "nonResourceURLs" in rule:
        return {"nonResourceAttributes": {"verb": verb, "path": rule["nonResourceURLs"][0]}}
    resource, _, subresource = rule["resources"][0].partition("/")
    attributes = {"verb": verb, "group": rule["apiGroups"][0], "resource": resource, "subresource": subresource}
    return {"resourceAttributes": {**attributes, "namespace": namespace, "name": rule.get("resourceNames", [""])[0]}}


def _content(response, may_be_absent=False):
    if may_be_absent and response.status_code == 404:
        return None
    if not response.ok:
        request = response.request
        raise AssertionError(f"{request.method} {request.path_url}: {response.status_code} {response.text[:2000]}")
    return response.json() if "json" in response.headers.get("Content-Type", "") else response.text
