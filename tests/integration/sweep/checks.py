"""What the example of each sort of module must do to a real server."""

import base64
import contextlib
import socket

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.examples import LABELS
from sandbox import OLDEST

from .cases import GATED, NAMESPACE, Case, body, example
from .subject import SERVERS_OWN_CONDITION, Subject

# How the audit log names a method. For the path of a collection, see Trial.audited.
AUDITED_VERBS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


class Trial:
    """One module's example on one server."""

    def __init__(self, case, cluster, ansible):
        self.module, self.twin, self.cluster, self._ansible = case.module, case.twin, cluster, ansible
        self.resource = case.module.operation.resource
        self.is_converted = case.twin is not case.module
        self.own_creator = self.is_converted and Case(case.module, case.module.served_by[-1]).creator
        self._is_newer = case.release == GATED
        self.arguments = example(case.module, cluster)
        self._fit(self.arguments)
        is_stored = case.creator and not self.resource.kind.endswith("Review")
        self.subject = Subject(case.creator, cluster) if is_stored else None

    def verify(self):
        kind = self.module.built_in_kind
        check = review if kind.endswith("Review") else BY_KIND.get(kind) or BY_VERB[self.module.operation.verb]
        check(self)

    def run(self, check=False, **arguments):
        """One run, which must report no change and write nothing. A module that only asks must really ask."""
        with self.cluster.audit() as log:
            result = self._ansible.run(self.module.name, self.arguments | arguments, check=check)
        assert not result["changed"]
        self._assert_wrote_nothing(log.writes)
        if self.module.method == "GET" or self.resource.kind.endswith("Review"):
            assert self.audited() in _accepted(log.requests)
        self._assert_warned(result["warnings"])
        return result

    def change(self, repeat=True):
        """Run in check mode, for real, and again. Returns the real run's result and the stored object afterwards.

        The runs are the items of one loop, which costs half as much as three tasks. Each acts as a user of its own,
        so that the server's audit log tells what each one wrote.
        """
        runs = ["check", "real", "repeat"] if repeat else ["check", "real"]
        user = {"impersonate_user": "{{ item }}", "impersonate_groups": ["system:masters"]}
        with self.cluster.audit() as log:
            task = self._ansible.run(self.module.name, self.arguments | user, check="{{ item == 'check' }}", loop=runs)
        assert {each["item"]: each["changed"] for each in task["results"]} == {run: run != "repeat" for run in runs}
        writes = {run: [] for run in ("check", "real", "repeat")}
        for write in log.writes:
            writes[write.event["impersonatedUser"]["username"]].append(write)
        assert not writes["check"]
        assert _accepted(writes["real"]) == [self.audited()]
        self._assert_wrote_nothing(writes["repeat"])
        self._assert_warned(set(task["warnings"]))
        return task["results"][1], self.subject.state()

    def assert_leaves_alone(self, **arguments):
        before = self.subject.state()
        self.run(**arguments)
        assert self.subject.state() == before

    def audited(self):
        """The verb and path of this operation in the audit log, by Kubernetes' own description of it."""
        verb = AUDITED_VERBS[self.twin.method]
        if self.resource and "{name}" not in self.twin.path:
            verb = {"get": "list", "delete": "deletecollection"}.get(verb, verb)
        return verb, self.path()

    def _assert_wrote_nothing(self, writes):
        # A collection delete is always sent, since only the server knows what matches at that moment.
        assert not [write for write in writes if write.verb != "deletecollection"]

    def _assert_warned(self, warnings):
        if self._is_newer:
            (warning,) = (one for one in warnings if "is deprecated" not in one)
            assert self.twin.operation.resource.api_version in warning
        elif self.is_converted:
            (warning,) = warnings
            assert f"kubeapi.ops.{self.twin.name}" in warning
        else:
            assert not [warning for warning in warnings if "deprecated" not in warning]

    def fields(self, module):
        """What an object must hold after the example of `module`."""
        fields = body(module, self.cluster)
        if plain := fields.pop("stringData", None):
            fields["data"] = {key: base64.b64encode(value.encode()).decode() for key, value in plain.items()}
        self._fit(fields)
        return fields

    def _fit(self, fields):
        """signerName came to v1beta1 in 1.18. An older server drops it, so a replace would send it every time."""
        if self.cluster.version == OLDEST:
            fields.get("spec", {}).pop("signerName", None)

    def path(self):
        """The path that the server has for this operation."""
        return self.twin.path.format(namespace=NAMESPACE, name=self.arguments.get("name"))

    def assert_has_asked_type(self, reply):
        assert {key: reply[key] for key in ("apiVersion", "kind")} == self.resource.type_fields


def _accepted(requests):
    return [(request.verb, request.path) for request in requests if request.code < 300]


def write(trial):
    """Create, replace and patch. The twin's example says what a converted one must come to."""
    wanted = trial.fields(trial.twin)
    if trial.module.operation.verb != "create":
        assert lacking(trial.subject.create(), wanted), "the example would have no effect"
    # The example's status leaves out the server's own condition, which comes back: only the whole status can rest.
    is_restless = trial.resource.subresource == "status" and trial.subject.kind in SERVERS_OWN_CONDITION
    result, live = trial.change(repeat=not is_restless)
    assert not lacking(live, wanted)
    assert live["metadata"]["labels"].items() >= LABELS.items()
    trial.assert_has_asked_type(result["result"])
    assert result["result"]["metadata"]["uid"] == live["metadata"]["uid"]
    if trial.subject.kind != "Secret":  # Only a read shows its values.
        assert not lacking(result["result"], trial.fields(trial.module))
    if is_restless:
        trial.assert_leaves_alone(status=live["status"])
    elif trial.subject.kind not in SERVERS_OWN_CONDITION:
        assert result["result"]["metadata"]["resourceVersion"] == live["metadata"]["resourceVersion"]


def delete(trial):
    trial.subject.create()
    result, live = trial.change()
    assert live is None or "deletionTimestamp" in live["metadata"]
    return result


def delete_collection(trial):
    (deleted,) = delete(trial)["resources"]
    trial.assert_has_asked_type(deleted)
    assert deleted["metadata"]["name"] == trial.subject.name
    trial.subject.become_decoy()
    trial.assert_leaves_alone()


def read(trial):
    trial.subject.create()
    assert_is_stored(trial, trial.run()["result"], trial.cluster.get(trial.path()))


def list_(trial):
    trial.subject.create()
    (found,) = trial.run()["resources"]
    assert_is_stored(trial, found, trial.subject.state())
    trial.subject.become_decoy()
    assert trial.run()["resources"] == []


def assert_is_stored(trial, found, live):
    trial.assert_has_asked_type(found)
    live["metadata"].pop("managedFields", None)
    if trial.is_converted:
        assert found["metadata"]["uid"] == live["metadata"]["uid"]
        assert not lacking(found, trial.fields(trial.own_creator))
    else:
        assert found == live


def get(trial):
    found, held = trial.run()["result"], trial.cluster.request("GET", trial.path()).json()
    assert found == held


def review(trial):
    metadata = {"namespace": NAMESPACE} if trial.resource.namespaced else {}
    answer = trial.cluster.post(trial.path(), {"metadata": metadata, **body(trial.twin, trial.cluster)})["status"]
    result = trial.run(check=True)["result"]
    trial.assert_has_asked_type(result)
    assert answer
    assert not lacking(result["status"], answer)
    if "Access" in trial.resource.kind:  # The other reviews do not repeat the question.
        assert not lacking(result, trial.fields(trial.module))


def component_status(trial):
    """The server probes the ports of a local scheduler and controller manager: hold them, so that it finds neither."""
    with contextlib.ExitStack() as stack:
        for port in (10251, 10252, 10257, 10259):
            stack.enter_context(socket.socket()).bind(("127.0.0.1", port))
        result, held = trial.run(), trial.cluster.get(trial.path())
    found = result["resources"] if "items" in held else [result["result"]]
    assert not lacking(found, held.get("items", [held]))
    assert "etcd-0" in [each["metadata"]["name"] for each in found]


def binding(trial):
    trial.subject.create()
    assert trial.change(repeat=False)[1]["spec"]["nodeName"] == trial.arguments["target"]["name"]


def eviction(trial):
    trial.subject.create()
    assert trial.change()[1] is None


def rollback(trial):
    trial.subject.create()
    assert trial.change(repeat=False)[1]["spec"]["rollbackTo"] == trial.arguments["rollback_to"]


def token(trial):
    trial.subject.create()
    issued = trial.change(repeat=False)[0]["result"]["status"]["token"]
    question = {"spec": {"token": issued, "audiences": trial.arguments["spec"]["audiences"]}}
    answer = trial.cluster.post("/apis/authentication.k8s.io/v1/tokenreviews", question)["status"]
    assert answer["user"]["username"] == f"system:serviceaccount:{NAMESPACE}:{trial.subject.name}"


BY_VERB = {
    "create": write,
    "replace": write,
    "patch": write,
    "delete": delete,
    "delete_collection": delete_collection,
    "read": read,
    "list": list_,
    "get": get,
}
BY_KIND = {
    "Binding": binding,
    "ComponentStatus": component_status,
    "DeploymentRollback": rollback,
    "Eviction": eviction,
    "TokenRequest": token,
}


def lacking(found, wanted, path=""):
    """The paths of what is wanted and not found. The server leaves out what is false, zero or empty."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        return [miss for key, each in wanted.items() for miss in lacking(found.get(key), each, f"{path}.{key}")]
    if wanted and isinstance(wanted, list) and isinstance(found, list):
        return [miss for each in wanted for miss in _lacking_item(found, each, f"{path}[]")]
    return [] if found == wanted or not (found or wanted) else [f"{path} is {found!r}, not {wanted!r}"]


def _lacking_item(items, wanted, path):
    return min((lacking(item, wanted, path) for item in items), key=len, default=[f"{path} is empty"])
