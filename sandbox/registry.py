"""A real OCI registry on loopback, with TLS and one login."""

import json
from typing import Self

from .certificates import Authority
from .debian import unpacked
from .processes import Processes, free_ports

# The registry takes only bcrypt.
_PASSWORD_HASH = "$2b$04$.ePeQ46fEe/4Vk8ZISIem.KLK2YrsVAcWk.BIlyqfGDGfN2DtY7cC"


class Registry:
    """Runs inside a `with` block, at `host`. Without `secure` it speaks plain HTTP, and lets everyone in.

    With `mutual` it also demands the certificate in `client_cert`, whose key is in `client_key`.
    """

    username, password = "pusher", "registry-Pa55word"

    def __init__(self, *, secure: bool = True, mutual: bool = False) -> None:
        self._secure, self._mutual = secure, mutual

    def __enter__(self) -> Self:
        self._processes = Processes("registry")
        try:
            self._start()
        except BaseException:
            self._processes.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._processes.close()

    def _start(self) -> None:
        folder, (port,) = self._processes.folder, free_ports(1)
        authority = Authority.create(folder)
        self.host, self.ca_file = f"127.0.0.1:{port}", str(authority.ca_file)
        certificate, key = map(str, authority.server(folder / "server"))
        self.client_cert, self.client_key = map(str, authority.client(folder / "client", self.username))
        tls = {"certificate": certificate, "key": key, "clientcas": [self.ca_file] if self._mutual else []}
        (folder / "htpasswd").write_text(f"{self.username}:{_PASSWORD_HASH}\n")
        config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": self.host}}
        if self._secure:
            config["http"] = {"addr": self.host, "tls": tls}
            config["auth"] = {"htpasswd": {"realm": "sandbox", "path": str(folder / "htpasswd")}}
        (folder / "config.yml").write_text(json.dumps(config))
        program = unpacked("docker-registry") / "usr/bin/docker-registry"
        self._processes.start("registry", [program, "serve", folder / "config.yml"])
        self._processes.wait_until(lambda: "listening on" in self._processes.log("registry").read_text(), "registry")
