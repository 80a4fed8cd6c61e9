"""Trust, gateways and proxies."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.transport import Transport
from ansible_collections.kubeapi.ops.plugins.module_utils._client.settings.connection import resolve
from sandbox.certificates import Authority
from sandbox.processes import Processes, free_ports
from tests.support.connecting import (
    WHOAMI,
    Socks,
    gateway,
    kubeconfig,
    kubectl_user,
    refusal,
    serving,
    whoami,
    write,
)

LOGIN = "me:p%40ssword"


@pytest.fixture
def stranger(tmp_path):
    """An authority that the cluster does not know."""
    return Authority.create(tmp_path)


@pytest.fixture(scope="module")
def proxies(cluster):
    """The addresses of two real proxies that want LOGIN, by scheme."""
    with Processes("proxies") as processes:
        chain, key = Authority(cluster.folder).server(processes.folder / "proxy")
        ports = dict(zip(("http", "https"), free_ports(2), strict=True))
        for scheme, tls in (("http", []), ("https", ["--cert-file", chain, "--key-file", key])):
            flags = f"--hostname 127.0.0.1 --port {ports[scheme]} --basic-auth me:p@ssword --threaded --num-acceptors 1"
            processes.start(scheme, [sys.executable, "-m", "proxy", *flags.split(), *tls])
        for scheme, port in ports.items():
            processes.wait_until(lambda port=port: listens(port), scheme)
        yield {scheme: f"127.0.0.1:{port}" for scheme, port in ports.items()}


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def relay(cluster, prefix=""):
    """A gateway that passes requests below `prefix` to the cluster, as its administrator."""

    def answer(request, body):
        if not request.path.startswith(f"{prefix}/api"):
            return 404, {}, b"{}"
        path = request.path.removeprefix(prefix)
        reply = cluster.request(request.command, path, data=body, headers={"Content-Type": "application/json"})
        return reply.status_code, {}, reply.content

    return gateway(answer)


def test_only_ca_file_is_trusted_when_it_is_given(each_way, cluster, stranger):
    names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
    wrong = {**cluster.connection, "ca_file": stranger.ca_file}
    assert "not trusted" in refusal(each_way, wrong, environment=dict.fromkeys(names, cluster.ca_file))
    assert whoami(each_way, cluster.connection, environment=dict.fromkeys(names, str(stranger.ca_file))) == "admin"


def test_without_ca_file_only_the_systems_roots_are_trusted(ansible, cluster):
    options = {"kube_api": cluster.url, "token": cluster.token}
    assert "not trusted" in refusal(ansible, options, environment={"REQUESTS_CA_BUNDLE": cluster.ca_file})
    assert whoami(ansible, options, environment={"SSL_CERT_FILE": cluster.ca_file}) == "admin"
    assert whoami(ansible, {**options, "validate_certs": False}) == "admin"


def test_a_bundle_may_hold_comments_and_come_from_windows(ansible, cluster, stranger, tmp_path):
    text = f"# Főtanúsítvány\n{stranger.ca_file.read_text()}# ours\n{Path(cluster.ca_file).read_text()}"
    (tmp_path / "bundle").write_text(text, encoding="utf-16", newline="\r\n")
    assert whoami(ansible, {**cluster.connection, "ca_file": tmp_path / "bundle"}) == "admin"


def test_netrc_does_not_change_who_we_are(shipped, cluster, tmp_path):
    netrc = write(tmp_path / ".netrc", "default login other password other\n")
    assert whoami(shipped, cluster.connection, environment={"NETRC": netrc, "HOME": str(tmp_path)}) == "admin"


def test_a_redirect_is_not_followed(ansible, cluster):
    with (
        serving(relay(cluster)) as target,
        serving(
            gateway(lambda request, body: (307, {"Location": f"http://127.0.0.1:{target.port}/api"}, b""))
        ) as front,
    ):
        result = ansible.on(None).fail(WHOAMI, {"kube_api": f"http://127.0.0.1:{front.port}", "token": "my-own-token"})
    assert (result["status_code"], target.seen) == (307, [])


def test_a_server_may_have_a_path_prefix_and_another_name(ansible, cluster, stranger, tmp_path):
    with serving(relay(cluster, "/k8s/c-1"), stranger.server(tmp_path / "front", "front.test")) as front:
        server = {"server": f"https://127.0.0.1:{front.port}/k8s/c-1/", "certificate-authority": str(stranger.ca_file)}
        assert "not trusted" in refusal(ansible, {"kubeconfig": kubeconfig(cluster, server=server)})
        server["tls-server-name"] = "front.test"
        path = write(tmp_path / "config", kubeconfig(cluster, {"username": "me", "password": "sé"}, server))
        assert whoami(ansible, {"kubeconfig": path}) == "admin"
        cluster.kubectl("--kubeconfig", path, "get", "namespace", "default")
    ours, kubectls = ({name: front.seen[at].headers[name] for name in ("Host", "Authorization")} for at in (0, -1))
    assert ours == kubectls


def test_a_bad_key_is_explained(ansible, cluster, stranger, tmp_path):
    options = {"kube_api": cluster.url, "ca_file": cluster.ca_file, "client_cert": cluster.client_cert}
    locked = serialization.load_pem_private_key(Path(cluster.client_key).read_bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"x")
    )
    assert "has a passphrase" in refusal(ansible, {**options, "client_key": locked.decode()})
    assert "does not belong" in refusal(ansible, {**options, "client_key": tmp_path / "ca.key"})
    assert "not valid PEM" in refusal(ansible, {**options, "client_key": cluster.kubeconfig})


def test_without_files_in_memory_a_key_is_gone_before_connecting(cluster, monkeypatch, tmp_path):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    options = {
        **cluster.connection,
        "token": None,
        "client_cert": cluster.client_cert,
        "client_key": cluster.client_key,
    }
    with Transport(resolve(options, {}, "/")).send("GET", "/api/v1/secrets", {}, None, 30) as response:
        assert response.status_code == 200
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_requests_go_through_the_named_proxy(scheme, each_way, cluster, proxies, tmp_path):
    path = write(
        tmp_path / "config", kubeconfig(cluster, server={"proxy-url": f"{scheme}://{LOGIN}@{proxies[scheme]}"})
    )
    assert whoami(each_way, {"kubeconfig": path}) == kubectl_user(cluster, path)["username"]
    result = each_way.fail(WHOAMI, {"proxy": f"{scheme}://me:hunter2@{proxies[scheme]}"})
    assert "407" in result["msg"]
    assert "hunter2" not in result["msg"]


def test_https_proxy_applies_unless_no_proxy_exempts_the_server(ansible, cluster, proxies):
    # Loopback is never proxied. This address reaches it all the same, and does not count as loopback.
    server = {"server": f"https://0.0.0.0:{cluster.port}", "tls-server-name": "localhost"}
    options = {"kubeconfig": kubeconfig(cluster, server=server)}
    refusing = {"HTTPS_PROXY": proxies["http"]}
    assert whoami(ansible, options, environment={"HTTPS_PROXY": f"{LOGIN}@{proxies['http']}"}) == "admin"
    assert "407" in refusal(ansible, options, environment=refusing)
    assert whoami(ansible, options, environment={**refusing, "NO_PROXY": "other.test, 0.0.0.0/8"}) == "admin"
    assert whoami(ansible, cluster.connection, environment=refusing) == "admin"


def test_plain_http_is_forwarded_by_a_proxy(ansible, cluster, proxies):
    with serving(relay(cluster)) as front:
        options = {"kube_api": f"http://127.0.0.1:{front.port}", "proxy": f"{LOGIN}@{proxies['http']}"}
        assert whoami(ansible, options) == "admin"
    assert front.seen[0].headers["Via"]


def test_a_socks_proxy_resolves_the_name(ansible, cluster, tmp_path):
    with serving(Socks) as socks:
        server = {
            "server": f"https://localhost:{cluster.port}",
            "proxy-url": f"socks5://me:secret@127.0.0.1:{socks.port}",
        }
        path = write(tmp_path / "config", kubeconfig(cluster, server=server))
        assert whoami(ansible, {"kubeconfig": path}) == kubectl_user(cluster, path)["username"]
        assert whoami(ansible, {"kubeconfig": path, "kube_api": cluster.url}) == "admin"
        assert "refused the login" in refusal(
            ansible, {"kubeconfig": path, "proxy": f"socks5://me:x@127.0.0.1:{socks.port}"}
        )
    assert (socks.seen[0], socks.seen[-1]) == ("localhost", "127.0.0.1")


def test_a_proxy_at_fault_is_named(ansible, cluster, proxies, stranger):
    (closed,) = free_ports(1)
    assert f"http://127.0.0.1:{closed}" in refusal(ansible, {**cluster.connection, "proxy": f"127.0.0.1:{closed}"})
    untrusted = {**cluster.connection, "proxy": f"https://{proxies['https']}", "ca_file": stranger.ca_file}
    assert f"The proxy https://{proxies['https']} has a certificate that is not trusted" in refusal(ansible, untrusted)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_stream_socket_takes_the_same_way(scheme, cluster, proxies):
    channel = Transport(resolve({**cluster.connection, "proxy": f"{scheme}://{LOGIN}@{proxies[scheme]}"}, {}, "/"))
    headers = "".join(f"{name}: {value}\r\n" for name, value in channel.headers())
    with channel.open_socket(30) as sock:
        sock.sendall(f"GET /api/v1/secrets HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        assert sock.recv(12) == b"HTTP/1.1 200"
    assert {cluster.token, "p@ssword"} <= channel.secrets()
