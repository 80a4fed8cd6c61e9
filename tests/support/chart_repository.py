"""A chart repository on loopback, with TLS and a login."""

import base64
import contextlib
import ssl
import tempfile
from pathlib import Path

from sandbox.certificates import Authority

from .connecting import gateway, serving

PASSWORD = "repo:Pa55/wörd@"


class Repository(contextlib.ExitStack):
    """`redirects` maps a path to a Location, and `headers` go with each file."""

    def __init__(self, site):
        super().__init__()
        self.site, self.folder = site, Path(tempfile.mkdtemp(dir=site.folder))
        self.authority, self.redirects, self.headers = Authority.create(self.folder), {}, {}
        self.server = self.enter_context(serving(gateway(self.answer), self.authority.server(self.folder / "server")))
        self.url = f"https://127.0.0.1:{self.server.port}"
        self.login = {"repo_username": "me", "repo_password": PASSWORD, "repo_ca_file": str(self.authority.ca_file)}

    def answer(self, request, body):
        if request.headers["Authorization"] != f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}":
            return 401, {}, b""
        if request.path in self.redirects:
            return 302, {"Location": self.redirects[request.path]}, b""
        path, headers = self.folder / request.path.lstrip("/"), {"Content-Type": "application/gzip", **self.headers}
        return (200, headers, path.read_bytes()) if path.exists() else (404, {}, b"")

    def publish(self, chart, *versions):
        for version in versions:
            self.site.cli("package", chart, f"--version={version}", f"--destination={self.folder}")
        self.site.cli("repo", "index", self.folder)

    def record(self, name):
        """In the configuration of a helm whose HOME is the site's folder."""
        login = ["--username=me", f"--password={PASSWORD}", f"--ca-file={self.authority.ca_file}"]
        self.site.cli("repo", "add", name, self.url, *login)

    def demand_certificate(self):
        """Gives the paths of a certificate that it takes, and of its key."""
        self.server.socket.context.verify_mode = ssl.CERT_REQUIRED
        self.server.socket.context.load_verify_locations(self.authority.ca_file)
        return self.authority.client(self.folder / "client", "me")
