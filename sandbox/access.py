"""How to reach a running control plane."""

import csv
import http.client
import json
import ssl
from pathlib import Path
from typing import Any

ADMIN = "admin"
COMPONENTS = "sandbox-components"
USER_AGENT = "sandbox-client"


class Access:
    """Everything is read from the control plane's folder, so another process can use a cluster as well."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ca_file = str(folder / "ca.crt")
        self.client_cert = str(folder / "admin.crt")
        self.client_key = str(folder / "admin.key")
        self.kubeconfig = str(folder / "kubeconfig")
        self.audit_log = folder / "audit.log"
        facts = json.loads((folder / "cluster.json").read_text())
        self.version: str = facts["version"]
        self.port: int = facts["port"]
        self.has_controllers: bool = facts["controllers"]
        self.url = f"https://127.0.0.1:{self.port}"
        rows = csv.reader((folder / "tokens.csv").read_text().splitlines())
        tokens = {name: token for token, name, *_ in rows}
        self.token = tokens[ADMIN]
        # Tokens by name of the users that have no rights.
        self.users = {name: token for name, token in tokens.items() if name not in (ADMIN, COMPONENTS)}

    @property
    def connection(self) -> dict[str, str]:
        """The administrator's connection options."""
        return {"kube_api": self.url, "token": self.token, "ca_file": self.ca_file}

    def peek(self, path: str) -> Any:
        """The JSON at `path`, or None while the server does not give it."""
        trust = ssl.create_default_context(cafile=self.ca_file)
        server = http.client.HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=5)
        try:
            server.request("GET", path, headers={"Authorization": f"Bearer {self.token}", "User-Agent": USER_AGENT})
            reply = server.getresponse()
            if reply.status != 200:
                return None
            body = reply.read()
            return json.loads(body) if "json" in reply.headers.get_content_type() else body.decode()
        except (OSError, http.client.HTTPException):
            return None
        finally:
            server.close()
