"""Pods on the real node, and a view into them that shares no code with the collection."""

from .waiting import eventually

SLEEP = "trap exit TERM; sleep 2147483647 & wait"
# The machine's Python, GNU tools and libraries, ahead of busybox.
MACHINE = {"usr": ("/usr", "/usr"), "lib": ("/usr/lib", "/lib"), "lib64": ("/usr/lib64", "/lib64")}


def container(node, name="main", script=None, **fields):
    return {"name": name, "image": node.image, **({"command": ["sh", "-c", script]} if script else {}), **fields}


def with_machine(node, path="/usr/bin:/bin", **fields):
    """The spec of a pod that has the machine's programs."""
    mounts = [{"name": name, "mountPath": inside, "readOnly": True} for name, (_, inside) in MACHINE.items()]
    env = [{"name": "PATH", "value": path}]
    return {
        "containers": [container(node, volumeMounts=mounts, env=env, **fields)],
        "volumes": [{"name": name, "hostPath": {"path": outside}} for name, (outside, _) in MACHINE.items()],
    }


class Pod:
    def __init__(self, node, namespace, name, metadata=None, **spec):
        self.node, self.namespace, self.name = node, namespace, name
        self.path = f"/api/v1/namespaces/{namespace}/pods/{name}"
        self.args = {"namespace": namespace, "pod": name}
        spec = {"containers": [container(node)], "terminationGracePeriodSeconds": 0, **spec}
        node.post(self.path.rpartition("/")[0], {"metadata": {"name": name, **(metadata or {})}, "spec": spec})

    def reaches(self, phase="Running"):
        eventually(lambda: self.node.get(self.path)["status"]["phase"] == phase)
        return self

    def sh(self, script, *args):
        return self.node.kubectl("exec", "-n", self.namespace, self.name, "--", "sh", "-c", script, "sh", *args)
