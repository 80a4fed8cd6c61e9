"""etcd, kube-apiserver and kube-controller-manager on loopback, without Docker or root."""

import base64
import json
import secrets
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from .access import ADMIN, COMPONENTS, Access
from .certificates import Authority, write_key
from .processes import Processes, free_ports
from .programs import program
from .versions import CURRENT, OLDEST

SPARE_USERS = 2000

AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "rules": [
        {"level": "None", "users": [COMPONENTS, "system:apiserver"]},
        # Only its body tells whether a delete is a dry run.
        {"level": "Request", "verbs": ["delete", "deletecollection"]},
        {"level": "Metadata"},
    ],
}

# Kubernetes 1.17 can still serve every API that a module exists for, but many are off by default.
OLD_EXTENSIONS = "daemonsets deployments replicasets networkpolicies podsecuritypolicies replicationcontrollers".split()  # noqa: SIM905
OLD_APIS = ["api/all", "apps/v1beta1", "apps/v1beta2", *(f"extensions/v1beta1/{name}" for name in OLD_EXTENSIONS)]
OLD_FLAGS = [
    "--insecure-port=0",
    "--feature-gates=DynamicAuditing=true",
    "--runtime-config=" + ",".join(f"{api}=true" for api in OLD_APIS),
]
NEW_FLAGS = ["--service-account-issuer=https://kubernetes.default.svc", "--service-account-signing-key-file=sa.key"]

COMPONENT_FLAGS = [
    "--kubeconfig=components.kubeconfig",
    "--leader-elect=false",
    "--secure-port=0",
    "--kube-api-qps=1000",
    "--kube-api-burst=2000",
]


class ControlPlane(Access):
    """A control plane that runs inside a `with` block, where it has the attributes of Access.

    `flags` go to the API server. Kubernetes 1.17.5 always runs without controllers.
    """

    def __init__(self, version: str = CURRENT, controllers: bool = True, flags: Sequence[str] = ()) -> None:
        self.version = version
        self.has_controllers = controllers and version != OLDEST
        self._flags = list(flags)

    def __enter__(self) -> Self:
        self.processes = Processes(self.version)
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.processes.close()

    def restart_apiserver(self, until_ready: bool = True) -> None:
        """Kill the API server as a crash would, and return when a new one serves the same data on the same port.

        Without `until_ready`, return once it listens. A request that is sent then is among the first that it answers.
        """
        self.processes.kill("kube-apiserver")
        self._start_apiserver()
        self.processes.wait_until(self._is_ready if until_ready else self._is_listening, "kube-apiserver")

    def _is_ready(self) -> object:
        return self.peek("/readyz") and self.peek("/api/v1/namespaces/default")

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _start(self) -> None:
        port, self._etcd_port, peer_port = free_ports(3)
        self._write_files(self.processes.folder, port)
        super().__init__(self.processes.folder)
        self._start_etcd(f"http://127.0.0.1:{self._etcd_port}", f"http://127.0.0.1:{peer_port}")
        self._start_apiserver()
        self.processes.wait_until(self._is_ready, "kube-apiserver")
        if self.has_controllers:
            self._start_controllers()

    def _write_files(self, folder: Path, port: int) -> None:
        authority = Authority.create(folder)
        authority.server(folder / "server")
        authority.client(folder / "admin", ADMIN, "system:masters")
        write_key(folder / "sa.key")
        groups = {ADMIN: "system:masters", COMPONENTS: "system:masters"}
        groups |= {f"user-{number}": "users" for number in range(SPARE_USERS)}
        tokens = {name: secrets.token_hex(20) for name in groups}
        (folder / "tokens.csv").write_text("".join(f"{tokens[name]},{name},{name},{groups[name]}\n" for name in groups))
        documents = {
            "cluster.json": {"version": self.version, "port": port, "controllers": self.has_controllers},
            "audit-policy.json": AUDIT_POLICY,
            "kubeconfig": _kubeconfig(port, authority, ADMIN, tokens[ADMIN]),
            "components.kubeconfig": _kubeconfig(port, authority, COMPONENTS, tokens[COMPONENTS]),
        }
        for name, document in documents.items():
            (folder / name).write_text(json.dumps(document, indent=2))

    def _start_etcd(self, url: str, peer_url: str) -> None:
        flags = [
            "--data-dir=etcd",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        ]
        self.processes.start("etcd", [program("etcd"), *flags])

    def _start_apiserver(self) -> None:
        flags = [
            f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--client-ca-file=ca.crt",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-account-key-file=sa.key",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--disable-admission-plugins=ServiceAccount",
            "--allow-privileged",
            "--kubelet-client-certificate=admin.crt",
            "--kubelet-client-key=admin.key",
            "--kubelet-certificate-authority=ca.crt",
            "--audit-policy-file=audit-policy.json",
            "--audit-log-path=audit.log",
            "--audit-log-maxsize=100000",  # megabytes: readers keep offsets, so the log must never rotate
            *(OLD_FLAGS if self.version == OLDEST else NEW_FLAGS),
            *self._flags,
        ]
        self._run("kube-apiserver", flags)

    def _start_controllers(self) -> None:
        name = "kube-controller-manager"
        keys = "--service-account-private-key-file=sa.key", "--root-ca-file=ca.crt"
        # A node that a test has made up has no kubelet to keep it ready.
        self._run(name, [*COMPONENT_FLAGS, *keys, "--node-monitor-grace-period=2h"])
        self.processes.wait_until(lambda: self.peek("/api/v1/namespaces/default/serviceaccounts/default"), name)

    def _run(self, name: str, flags: Sequence[str]) -> None:
        self.processes.start(name, [program(name, self.version), *flags])


def _kubeconfig(port: int, authority: Authority, user: str, token: str) -> dict[str, object]:
    trust = base64.b64encode(authority.ca_file.read_bytes()).decode()
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority-data": trust}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "clusters": [{"name": "sandbox", "cluster": cluster}],
        "users": [{"name": user, "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": user}}],
    }
