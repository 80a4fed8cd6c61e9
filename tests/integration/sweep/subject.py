"""The object that a case acts on, as the tests' own client sees it."""

import json

from tests.support import eventually

from .cases import NAMESPACE, body

# The API server itself, with no controller manager, gives these kinds a condition and puts it back when it goes.
SERVERS_OWN_CONDITION = {
    "APIService": "Available",
    "CustomResourceDefinition": "Established",
    "FlowSchema": "Dangling",
}


class Subject:
    def __init__(self, creator, cluster):
        resource = creator.operation.resource
        self._cluster = cluster
        self.kind = resource.kind
        self.manifest = {**resource.type_fields, **body(creator, cluster)}
        self.name = self.manifest["metadata"]["name"]
        self.collection = creator.path.format(namespace=NAMESPACE)
        self.path = f"{self.collection}/{self.name}"

    def create(self, **fields):
        # Without spaces, as controllers write it: a ControllerRevision's data is stored and compared byte for byte.
        text = json.dumps(self.manifest | fields, separators=(",", ":"))
        reply = self._cluster.request("POST", self.collection, data=text, headers={"Content-Type": "application/json"})
        assert reply.ok, reply.text
        return self.state()

    def become_decoy(self):
        """Make it anew with labels that the examples do not select. Some kinds allow it no other name."""
        self.remove()
        self.create(metadata={"name": self.name, "labels": {"team": "another"}})

    def state(self):
        """The stored object once the server is done with it, or None."""
        # After six updates of a FlowSchema in a minute, the server puts off the next by up to 75 seconds, maybe twice.
        timeout = 180 if self.kind == "FlowSchema" else 60
        [live] = eventually(lambda: [live] if self._is_settled(live := self._cluster.get(self.path)) else None, timeout)
        return live

    def remove(self):
        """Also do what the missing controllers would do to let it go."""
        if self._cluster.get(self.path) is None:
            return
        self._cluster.request("DELETE", self.path, json={"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
        if self.kind == "Namespace":
            self._cluster.request("PUT", f"{self.path}/finalize", json={"metadata": {"name": self.name}})
            self._cluster.request("DELETE", self.path)
        elif self.kind in ("PersistentVolume", "PersistentVolumeClaim", "VolumeAttributesClass"):
            self._cluster.patch(self.path, {"metadata": {"finalizers": None}})
        eventually(lambda: self._cluster.get(self.path) is None, timeout=10)

    def _is_settled(self, live):
        if live is None or self.kind not in SERVERS_OWN_CONDITION:
            return True
        if self.kind == "CustomResourceDefinition" and live["status"]["acceptedNames"] != live["spec"]["names"]:
            return False  # An example's status may claim the condition before the server has completed the names.
        conditions = live["status"].get("conditions") or ()
        if self.kind == "FlowSchema":  # An example claims the condition, and the server then adds its reason.
            conditions = [each for each in conditions if each.get("reason")]
        final = {each["type"] for each in conditions if each.get("reason") != "Installing"}
        return SERVERS_OWN_CONDITION[self.kind] in final and "deletionTimestamp" not in live["metadata"]
