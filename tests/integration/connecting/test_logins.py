"""OIDC refresh and device codes against a small provider, whose tokens a real server verifies, and kuberc."""

import base64
import json
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
import yaml
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from sandbox import ControlPlane
from sandbox.certificates import Authority
from sandbox.versions import HELM_4
from tests.support import eventually
from tests.support.cluster import Cluster
from tests.support.connecting import (
    EXEC_V1,
    WHOAMI,
    Plugin,
    gateway,
    kubeconfig,
    kubectl_user,
    refusal,
    serving,
    user_of,
    whoami,
    write,
)
from tests.support.helm import Site
from tests.support.objects import config_map
from tests.support.workspace import ANSIBLE_BIN, LOCAL, Workspace, qualified


def encoded(data):
    return base64.urlsafe_b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).decode().rstrip("=")


class Provider:
    """It takes each refresh token once, and the client's secret only in a header."""

    def __init__(self):
        self._key, self.unspent, self.refreshes, self.approved = rsa.generate_private_key(65537, 2048), set(), 0, set()

        self.may_answer = threading.Event()
        self.may_answer.set()

    def token(self, seconds=600):
        claims = {
            "iss": self.url,
            "aud": "tasks",
            "sub": "alice",
            "groups": ["system:masters"],
            "jti": secrets.token_hex(),
        }
        text = f"{encoded({'alg': 'RS256'})}.{encoded({**claims, 'exp': int(time.time() + seconds)})}"
        return f"{text}.{encoded(self._key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def refresh_token(self):
        self.unspent.add(token := secrets.token_hex())
        return token

    def user(self, **fields):
        config = {
            "idp-issuer-url": self.url,
            "idp-certificate-authority": self.ca_file,
            "client-id": "tasks",
            "client-secret": "made-up",
        }
        tokens = {"id-token": self.token(-60), "refresh-token": self.refresh_token()}
        return {"auth-provider": {"name": "oidc", "config": {**config, **tokens, **fields}}}

    def answer(self, request, body):
        status, document = self._answer(request, dict(parse_qsl(body.decode())))
        return status, {}, json.dumps(document).encode()

    def _answer(self, request, form):
        if request.path == "/.well-known/openid-configuration":
            return 200, {"issuer": self.url, "token_endpoint": f"{self.url}/token", "jwks_uri": f"{self.url}/keys"}
        if request.path == "/keys":
            modulus = self._key.public_key().public_numbers().n.to_bytes(256)
            return 200, {"keys": [{"kty": "RSA", "alg": "RS256", "use": "sig", "e": "AQAB", "n": encoded(modulus)}]}
        if "device_code" in form:
            return 200, {"id_token": self.token()} if form["device_code"] in self.approved else {}
        if request.headers["Authorization"] != f"Basic {base64.b64encode(b'tasks:made-up').decode()}":
            return 401, {"error": "invalid_client"}
        try:
            self.unspent.remove(form["refresh_token"])
        except KeyError:
            return 400, {"error": "invalid_grant"}
        self.refreshes += 1
        self.may_answer.wait()
        return 200, {"access_token": "none", "id_token": self.token(), "refresh_token": self.refresh_token()}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    folder, provider = tmp_path_factory.mktemp("provider"), Provider()
    with serving(gateway(provider.answer), Authority.create(folder).server(folder / "server")) as server:
        provider.url, provider.ca_file = f"https://127.0.0.1:{server.port}", str(folder / "ca.crt")
        flags = {
            "issuer-url": provider.url,
            "ca-file": provider.ca_file,
            "client-id": "tasks",
            "username-prefix": "-",
            "groups-claim": "groups",
        }
        with ControlPlane(
            controllers=False, flags=[f"--oidc-{name}={value}" for name, value in flags.items()]
        ) as plane:
            provider.cluster = Cluster(plane)
            bearer = {"Authorization": f"Bearer {provider.token()}"}
            eventually(lambda: provider.cluster.request("GET", "/api", headers=bearer).ok)
            yield provider


def refresh_tokens_in(file):
    return [
        one["user"]["auth-provider"]["config"]["refresh-token"] for one in yaml.safe_load(file.read_text())["users"]
    ]


def on_three_hosts(tmp_path, options):
    hosts = Workspace(tmp_path).write("hosts.yml", {"all": {"hosts": dict.fromkeys("abc", LOCAL)}})
    return [{"hosts": "all", "tasks": [{qualified(WHOAMI): options}] * 2}], "-i", hosts


@pytest.mark.slow
class TestWithAProvider:
    def test_an_expired_token_is_refreshed_and_kubectl_goes_on_from_there(self, each_way, provider, tmp_path):
        text = f"# Mine\n{yaml.dump(kubeconfig(provider.cluster, provider.user()))}"
        file, link, before = Path(write(tmp_path / "real/config", text)), tmp_path / "link", provider.refreshes
        file.chmod(0o600)
        link.symlink_to(file)
        for check in (True, False):
            result = each_way.on(None).run(WHOAMI, {"kubeconfig": str(link)}, check=check)
            assert user_of(result)["username"] == "alice" and not result["warnings"]
        assert provider.refreshes == before + 1 and link.is_symlink() and os.listdir(file.parent) == ["config"]
        assert file.read_text().startswith("# Mine\n") and file.stat().st_mode & 0o777 == 0o600
        stored = yaml.safe_load(file.read_text())["users"][0]["user"]["auth-provider"]["config"]
        file.write_text(file.read_text().replace(stored["id-token"], provider.token(-60)))
        assert kubectl_user(provider.cluster, file)["username"] == "alice"

    @pytest.mark.parametrize("is_file", [True, False])
    def test_many_hosts_spend_a_refresh_token_once(self, playbook, provider, tmp_path, is_file):
        config, before = kubeconfig(provider.cluster, provider.user()), provider.refreshes
        run = playbook(
            *on_three_hosts(tmp_path, {"kubeconfig": write(tmp_path / "config", config) if is_file else config})
        )
        assert run.rc == 0 and provider.refreshes == before + 1, run.output
        assert ("lasts only for this run" in " ".join(run.output.split())) != is_file

    def test_a_login_that_users_share_by_an_anchor_is_stored_for_all(self, ansible, provider, tmp_path):
        config = kubeconfig(provider.cluster, provider.user())
        config["users"].append({**config["users"][0], "name": "twin"})
        file = Path(write(tmp_path / "config", yaml.dump(config)))
        assert "*id001" in file.read_text() and whoami(ansible, {"kubeconfig": str(file)}) == "alice"
        assert set(refresh_tokens_in(file)) <= provider.unspent

    def test_a_run_that_is_killed_during_a_refresh_keeps_the_new_token(self, provider, tmp_path):
        file, before = (
            Path(write(tmp_path / "config", kubeconfig(provider.cluster, provider.user()))),
            provider.refreshes,
        )
        command = [ANSIBLE_BIN / "ansible", "localhost", "-m", qualified(WHOAMI), "-a", f"kubeconfig={file}"]
        provider.may_answer.clear()
        try:
            with subprocess.Popen(
                command, env=Workspace(tmp_path).environment(), stdin=subprocess.DEVNULL, start_new_session=True
            ) as run:
                eventually(lambda: provider.refreshes > before)
                os.killpg(run.pid, signal.SIGKILL)
            time.sleep(1)  # Its worker ends by itself.
        finally:
            provider.may_answer.set()
        eventually(lambda: set(refresh_tokens_in(file)) <= provider.unspent)

    def test_a_rejected_token_is_refreshed_and_a_spent_one_named(self, ansible, provider, tmp_path):
        user = provider.user(**{"id-token": "revoked"})
        assert whoami(ansible, {"kubeconfig": write(tmp_path / "a", kubeconfig(provider.cluster, user))}) == "alice"
        said = refusal(ansible, {"kubeconfig": write(tmp_path / "b", kubeconfig(provider.cluster, user))})
        assert "invalid_grant; log in again" in said
        far = provider.user(**{"idp-issuer-url": "http://login.example.org"})
        assert "unencrypted" in refusal(ansible, {"kubeconfig": kubeconfig(provider.cluster, far)})

    def test_helm_and_the_stand_in_use_the_new_token(self, ansible, provider, tmp_path):
        site = Site(HELM_4, ansible, provider.cluster, "default", tmp_path)
        tasks = {
            "helm_release": site.args(site.chart("one", config_map("shop"))),
            "compat_k8s_info": {"kind": "Namespace"},
        }
        for module, args in tasks.items():
            path = write(tmp_path / module, kubeconfig(provider.cluster, provider.user()))
            ansible.on(None).run(module, {**args, "kubeconfig": path})
        assert site.statuses() == ["deployed"]

    def test_a_device_code_is_shown_once_while_the_plugin_waits(self, provider, tmp_path):
        plugin = write(tmp_path / "login.py", DEVICE_LOGIN)
        config = {"apiVersion": EXEC_V1, "command": sys.executable, "interactiveMode": "IfAvailable"}
        user = {"exec": {**config, "args": [plugin, provider.url, provider.ca_file, "--client-secret=hunter2"]}}
        play, *inventory = on_three_hosts(
            tmp_path, {"kubeconfig": kubeconfig(provider.cluster, user), "request_timeout": 3}
        )
        workspace = Workspace(tmp_path)
        command = [ANSIBLE_BIN / "ansible-playbook", workspace.write("site.yml", play), *inventory]
        with subprocess.Popen(
            command, env=workspace.environment(), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as run:
            prompt = next(line for line in run.stderr if "enter the code" in line)
            time.sleep(3)  # A person takes longer than a request may.
            provider.approved.add(prompt.split()[-1])
            rest = run.stderr.read()
        assert run.returncode == 0 and "enter the code" not in rest and "hunter2" not in prompt + rest, rest


DEVICE_LOGIN = """
import json, secrets, ssl, sys, time, urllib.request
url, code, trust = sys.argv[1], secrets.token_hex(4), ssl.create_default_context(cafile=sys.argv[2])
print(f"With {sys.argv[3]}, open {url}/device and enter the code {code}", end="", file=sys.stderr, flush=True)
while not (found := json.load(urllib.request.urlopen(f"{url}/token", f"device_code={code}".encode(), context=trust))):
    time.sleep(0.2)
status = {"token": found["id_token"], "expirationTimestamp": "2100-01-01T00:00:00Z"}
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))
"""


@pytest.mark.parametrize(
    ("policy", "allowed", "variables", "said"),
    [
        ("DenyAll", None, {}, "does not allow it"),
        ("DenyAll", None, {"KUBERC": "off"}, None),
        ("AllowAll", None, {"KUBERC": "/no/such/kuberc"}, "/no/such/kuberc"),
        ("Allowlist", [{"name": "another"}], {}, "does not allow it"),
        ("Allowlist", [{"name": "another"}, {"command": "plugin"}], {}, None),
        ("Allowlist", [], {}, "must be AllowAll"),
        ("denyall", None, {}, "must be AllowAll"),
    ],
)
def test_kuberc_says_which_plugins_run(ansible, cluster, tmp_path, policy, allowed, variables, said):
    plugin = Plugin(tmp_path, {"token": cluster.token})
    preferences = {
        "apiVersion": "kubectl.config.k8s.io/v1beta1",
        "kind": "Preference",
        "credentialPluginPolicy": policy,
    }
    write(tmp_path / ".kube/kuberc", {**preferences, "credentialPluginAllowlist": allowed})
    environment = {"HOME": str(tmp_path), "PATH": str(tmp_path / "bin"), **variables}
    args = {"kubeconfig": kubeconfig(cluster, {"exec": plugin.config}), "kind": "Namespace", "name": "default"}
    for module in ("k8s_info", "compat_k8s_info"):
        result = ansible.on(None).attempt(module, args, environment=environment)
        assert said in json.dumps(result) and not plugin.runs if said else result["resources"]
