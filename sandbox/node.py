"""A one-node cluster with a real kubelet, containerd and runc. No Docker and no registry."""

import contextlib
import json
import os
import shutil
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from .control_plane import COMPONENT_FLAGS, ControlPlane
from .debian import unpacked
from .errors import SandboxError
from .image import write_image
from .processes import Processes, free_ports
from .programs import environment, program
from .versions import CURRENT

# The node's root is this unprivileged user of the machine. As the real root, even in a user namespace,
# the kubelet could change the machine's sysctls and cgroups.
NODE_UID = 200000
PAUSE_IMAGE = "sandbox.invalid/pause:1"
# docs/guide.md names images that a reader's cluster can pull. Here they are more names for the only image.
GUIDE_IMAGES = ("busybox:1.36", "busybox:1.37")
DEBIAN_PACKAGES = ("containerd", "runc", "busybox-static", "containernetworking-plugins")
DEBIAN_PROGRAMS = (
    "containerd",
    "containerd-shim-runc-v2",
    "ctr",
    "runc",
    "busybox",
    "bridge",
    "host-local",
    "loopback",
)

AWAIT_UID_MAP = 'until grep -q . /proc/self/uid_map; do sleep 0.1; done; exec "$@"'
LAUNCHER = [
    *("setpriv", f"--reuid={NODE_UID}", f"--regid={NODE_UID}", "--clear-groups"),
    *("unshare", "--user", "sh", "-c", AWAIT_UID_MAP, "sh"),
    *("unshare", "--mount", "--pid", "--net", "--ipc", "--uts", "--kill-child", "--mount-proc"),
]

NETWORK = {
    "cniVersion": "0.4.0",
    "name": "sandbox",
    "plugins": [{"type": "bridge", "isGateway": True, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}],
}
CONTAINERD = """\
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause_image}"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
stream_idle_timeout = "{stream_idle_timeout}"
cni = {{bin_dir = "{folder}/bin", conf_dir = "{folder}/cni"}}
"""
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "featureGates": {"KubeletInUserNamespace": True},
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "makeIPTablesUtilChains": False,
    "address": "127.0.0.1",
    "healthzPort": 0,
    "tlsCertFile": "server.crt",
    "tlsPrivateKeyFile": "server.key",
    "authentication": {"x509": {"clientCAFile": "ca.crt"}},
    "resolvConf": "",
    "volumePluginDir": "/var/lib/kubelet/volumeplugins",
    "evictionHard": {"memory.available": "1Mi"},  # replaces the default thresholds for the disk
    "imageGCHighThresholdPercent": 100,  # the only image cannot be pulled again
}


class Node(ControlPlane):
    """A control plane with a scheduler and a node that runs pods. Needs root, to map the node's users.

    There is no DNS and no kube-proxy, and resource limits are not enforced. A pod gets the machine's Python from
    read-only hostPath mounts of /usr, /usr/lib (at /lib) and /usr/lib64 (at /lib64).
    """

    name = "localhost"
    image = "sandbox.invalid/busybox:1"
    image2 = "sandbox.invalid/busybox:2"

    def __init__(self, version: str = CURRENT, flags: Sequence[str] = (), stream_idle_timeout: str = "4h") -> None:
        if reason := self.obstacle():
            raise SandboxError(f"The sandbox's node {reason}.")
        super().__init__(version, controllers=True, flags=flags)
        self._node: Processes | None = None
        self._stream_idle_timeout = stream_idle_timeout

    @staticmethod
    def obstacle() -> str | None:
        """Why no node can run here, if there is a reason."""
        if sys.platform != "linux" or not shutil.which("apt-get"):
            return "needs Debian or Ubuntu"
        return None if os.geteuid() == 0 else "needs root"

    def __exit__(self, *exception: object) -> None:
        if self._node:
            self._node.close()
        super().__exit__()

    def drop_kubelet_connections(self) -> None:
        """End the API server's connections to the kubelet, as a restart of the kubelet would."""
        assert self._node
        relay = self._node.running["kubelet-relay"].pid
        for path in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if f"\nPPid:\t{relay}\n" in path.read_text(errors="replace"):  # it forks for each connection
                    os.kill(int(path.parent.name), signal.SIGKILL)

    def _start(self) -> None:
        super()._start()
        self._run("kube-scheduler", COMPONENT_FLAGS)
        self._node = node = Processes("node")
        (kubelet_port,) = free_ports(1)
        self._furnish(node.folder, kubelet_port)
        socat = program("socat")
        node.start(
            "api-relay", [socat, f"UNIX-LISTEN:api.sock,fork,user={NODE_UID}", f"TCP:127.0.0.1:{self.port},nodelay"]
        )
        listen = f"TCP-LISTEN:{kubelet_port},bind=127.0.0.1,fork,reuseaddr,nodelay"
        node.start("kubelet-relay", [socat, listen, "UNIX:kubelet.sock"])
        launcher = node.start("node", [*LAUNCHER, "sh", "node_init.sh", str(self.port), str(kubelet_port)])
        process = Path("/proc", str(launcher.pid))
        node.wait_until(lambda: launcher.poll() is None and not (process / "uid_map").read_text(), "node")
        for name in ("gid_map", "uid_map"):
            (process / name).write_text(f"0 {NODE_UID} 65536\n")
        node.wait_until(self._takes_pods, "node")

    def _furnish(self, folder: Path, kubelet_port: int) -> None:
        """Copy in all that the node needs: the cache may lie in a home folder that its user cannot enter."""
        debian = unpacked(*DEBIAN_PACKAGES)
        for name in ("bin", "cni"):
            (folder / name).mkdir()
        for name in DEBIAN_PROGRAMS:
            found = (path for path in debian.rglob(name) if path.parent.name in ("bin", "sbin", "cni"))
            shutil.copy(next(found), folder / "bin")
        shutil.copy(program("kubelet", self.version), folder / "bin")
        shutil.copytree(
            environment("socat"), folder / "socat", symlinks=True, ignore=shutil.ignore_patterns("share", "include")
        )
        shutil.copy(Path(__file__).with_name("node_init.sh"), folder)
        for name in ("ca.crt", "server.crt", "server.key", "components.kubeconfig"):
            shutil.copy(self.folder / name, folder)
        tags = [PAUSE_IMAGE, self.image, self.image2, *GUIDE_IMAGES]
        write_image(folder / "image.tar", folder / "bin" / "busybox", tags)
        (folder / "cni" / "sandbox.conflist").write_text(json.dumps(NETWORK))
        settings = {"pause_image": PAUSE_IMAGE, "folder": folder, "stream_idle_timeout": self._stream_idle_timeout}
        (folder / "containerd.toml").write_text(CONTAINERD.format(**settings))
        (folder / "kubelet.json").write_text(json.dumps({**KUBELET, "port": kubelet_port}))
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, NODE_UID, NODE_UID)

    def _takes_pods(self) -> bool:
        node = self.peek(f"/api/v1/nodes/{self.name}")
        if not node or node["spec"].get("taints"):
            return False
        return any(each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"])
