"""k8s_kubeconfig, with kubectl as the kubeconfig's user."""

import base64
import json
import os
import stat
import time
from pathlib import Path

import pytest
import yaml

from sandbox.certificates import Authority
from tests.support import faults
from tests.support.connecting import kubectl_user, whoami
from tests.support.objects import core, rule

MODULE = "k8s_kubeconfig"
LIVED_IN = """\
# Do not lose this.
apiVersion: v1
kind: Config
current-context: work  # usually
clusters:
  # The real one.
  - name: work
    cluster: {server: "https://work.invalid", certificate-authority: certs/ca.crt}
users:
  - name: me
    user:
      token: made-up-token-of-another
contexts:
  - name: work
    context: {cluster: work, user: me, namespace: "no"}
x-my-tool: [ünknown, 1e3]
"""


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "kube" / "config"


@pytest.fixture
def args(cluster, namespace, dest):
    cluster.kubectl("create", "serviceaccount", "robot", "-n", namespace)
    return {"namespace": namespace, "service_account": "robot", "dest": dest}


@pytest.fixture
def lived_in(dest):
    dest.parent.mkdir()
    dest.write_text(LIVED_IN)
    dest.chmod(0o644)


def entry(dest, kind):
    return next(each[kind] for each in yaml.safe_load(dest.read_text())[f"{kind}s"] if "robot" in each["name"])


def token_in(dest):
    return entry(dest, "user")["token"]


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def robot(args):
    return f"system:serviceaccount:{args['namespace']}:robot"


def test_a_file_is_foreseen_written_and_then_left_alone(each_way, cluster, args, dest):
    args = {**args, "duration": "7200"}
    with cluster.audit() as log:
        foreseen = each_way.run(MODULE, args, check=True, diff=True)
    assert foreseen["changed"] and foreseen["diff"] and foreseen["expires"] is None
    assert not log.writes and not dest.parent.exists()

    first = each_way.run(MODULE, args, diff=True)
    token = token_in(dest)
    assert first["changed"] and (mode_of(dest), mode_of(dest.parent)) == (0o600, 0o700)
    assert kubectl_user(cluster, dest)["username"] == robot(args) and os.listdir(dest.parent) == ["config"]
    assert base64.b64decode(entry(dest, "cluster")["certificate-authority-data"]) == Path(cluster.ca_file).read_bytes()
    assert entry(dest, "context")["namespace"] == args["namespace"]
    claims = claims_of(token)
    assert claims["exp"] - claims["iat"] == 7200
    assert first["expires"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(claims["exp"]))

    written = dest.stat()
    with cluster.audit() as log:
        repeats = [each_way.run(MODULE, args, check=check, diff=True) for check in (False, True)]
    assert [(each["changed"], each["expires"]) for each in repeats] == [(False, first["expires"])] * 2
    assert not log.writes and (dest.stat().st_ino, dest.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


@pytest.mark.slow
def test_without_dest_it_is_returned(each_way, ansible, args):
    args = {**args, "dest": None}
    assert each_way.run(MODULE, args, check=True)["kubeconfig"]["users"][0]["user"]["token"] == ""
    result = each_way.run(MODULE, args, diff=True)
    assert whoami(ansible, {"kubeconfig": result["kubeconfig"]}) == robot(args)
    assert result["kubeconfig"]["users"][0]["user"]["token"] not in result.output


@pytest.mark.parametrize(("share", "changed"), [(0.45, False), (0.55, True)])
def test_a_token_is_renewed_once_half_its_life_has_passed(ansible, cluster, args, dest, share, changed):
    """No token lasts under ten minutes, so this one is made to look older."""
    ansible.run(MODULE, args)
    token = token_in(dest)
    claims = claims_of(token)
    claims.update({name: claims[name] - int(3600 * share) for name in ("iat", "exp")})
    aged = token.replace(
        token.split(".")[1], base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    )
    dest.write_text(dest.read_text().replace(token, aged))
    assert [ansible.run(MODULE, args, check=check)["changed"] for check in (True, False)] == [changed] * 2
    assert (token_in(dest) != aged) == changed


@pytest.mark.slow
def test_another_duration_a_new_account_or_a_spoilt_token_gets_a_new_token(ansible, cluster, args, dest):
    def is_renewed():
        old = token_in(dest)
        return ansible.run(MODULE, {**args, "duration": 900})["changed"] and token_in(dest) != old

    ansible.run(MODULE, args)
    assert is_renewed() and not is_renewed()
    for verb in ("delete", "create"):
        cluster.kubectl(verb, "serviceaccount", "robot", "-n", args["namespace"])
    assert is_renewed()
    dest.write_text(dest.read_text().replace(token_in(dest), "a.b.c"))
    assert is_renewed() and kubectl_user(cluster, dest)["username"] == robot(args)


def test_the_rest_of_a_file_stays_to_the_letter(ansible, cluster, args, dest, lived_in):
    context = ansible.run(MODULE, args)["context"]
    ansible.run(MODULE, {**args, "duration": 900})
    lines = iter(dest.read_text().splitlines())
    assert all(line in lines for line in LIVED_IN.splitlines()) and mode_of(dest) == 0o600
    assert robot(args) in cluster.kubectl("--kubeconfig", dest, "--context", context, "auth", "whoami")
    assert ansible.run(MODULE, {**args, "duration": 900, "make_current": True})["changed"]
    assert kubectl_user(cluster, dest)["username"] == robot(args) and "# usually" in dest.read_text()


@pytest.mark.slow
def test_it_knows_its_entries_after_kubectl_has_rewritten_the_file(ansible, cluster, args, dest):
    name = ansible.run(MODULE, args)["context"]
    cluster.kubectl(
        "--kubeconfig", dest, "config", "set-cluster", name, "--proxy-url=http://me:made-up-pw@proxy.invalid"
    )
    assert not ansible.run(MODULE, args)["changed"]
    cluster.kubectl("--kubeconfig", dest, "config", "set-cluster", name, "--insecure-skip-tls-verify")
    cluster.kubectl("--kubeconfig", dest, "config", "delete-context", name)
    token = token_in(dest)
    result = ansible.run(MODULE, args, diff=True)
    assert result["changed"] and "made-up-pw" not in str(result) and token_in(dest) == token
    assert set(entry(dest, "cluster")) == {"server", "certificate-authority-data", "proxy-url", "extensions"}
    assert entry(dest, "context")["user"] == name


@pytest.mark.parametrize("interpreter", ["own", "other"])
@pytest.mark.slow
def test_no_credential_shows_in_a_diff_or_log(playbook, cluster, args, dest, lived_in, other_python, interpreter):
    keep = {"ansible.builtin.command": f"cp {dest} {dest}.first"}
    first, second = ({f"kubeapi.ops.{MODULE}": {**args, "duration": seconds}} for seconds in (600, 900))
    variables = {"ansible_python_interpreter": other_python} if interpreter == "other" else {}
    play = {"tasks": [first, keep, second], "vars": variables, "environment": {"KUBECONFIG": cluster.kubeconfig}}
    run = playbook([play], "--diff", "-vvvv")
    assert run.rc == 0 and "+    token: '******** (new value)'" in run.output and "+mode: '0600'" in run.output
    for secret in (token_in(dest), token_in(dest.with_suffix(".first")), "made-up-token-of-another"):
        assert secret.rpartition(".")[2] not in run.output


def test_a_link_and_the_owner_stay_and_a_wrong_mode_is_mended(ansible, args, dest, lived_in, tmp_path):
    (link := tmp_path / "link").symlink_to(dest)
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(dest, *owner)
    assert ansible.run(MODULE, {**args, "dest": link})["dest"] == str(dest)
    assert link.is_symlink() and (dest.stat().st_uid, dest.stat().st_gid) == owner
    text = dest.read_text()
    dest.chmod(0o640)
    assert ansible.run(MODULE, args)["changed"] and (mode_of(dest), dest.read_text()) == (0o600, text)


@pytest.mark.slow
def test_hosts_that_write_one_file_at_once_lose_nothing(playbook, cluster, args, dest):
    task = {f"kubeapi.ops.{MODULE}": {**args, **cluster.connection, "context_name": "{{ inventory_hostname }}"}}
    assert playbook([{"hosts": "all", "tasks": [{**task, "delegate_to": "localhost"}]}], "-i", "a,b,c,d,e").rc == 0
    assert cluster.kubectl("--kubeconfig", dest, "config", "get-contexts", "-o", "name").split() == list("abcde")


def test_what_another_writes_while_the_token_is_fetched_stays(ansible, faulty, args, dest, lived_in):
    faulty.inject(faults.before(lambda: dest.write_text(LIVED_IN + "# meanwhile\n")), "POST", "/token")
    ansible.on(faulty).run(MODULE, args)
    assert dest.read_text().endswith("# meanwhile\n") and token_in(dest)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["config", "link"])
def test_the_lock_that_stops_kubectl_stops_it_too(ansible, cluster, args, dest, lived_in, name):
    (link := dest.with_name("link")).symlink_to(dest)
    (lock := dest.with_name(f"{name}.lock")).touch()
    refused = cluster.kubectl("--kubeconfig", dest.with_name(name), "config", "set-context", "new", check=False)
    assert str(lock) in refused.stderr
    assert f"remove {lock}" in ansible.fail(MODULE, {**args, "dest": link})["msg"]
    assert list(dest.parent.glob("*.lock")) == [lock] and dest.read_text() == LIVED_IN


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LIVED_IN, "named 'work' that k8s_kubeconfig did not write"),
        ("db_password: made-up-token\n", "is not a kubeconfig"),
        ("made-up-token\n", "is not a kubeconfig"),
        ("users: [{user: {token: made-up-token}\n", "line"),
        ("users: {token: made-up-token}\n", "users must be a list"),
        ("$ANSIBLE_VAULT;1.1;AES256\n6162\n", "Ansible Vault"),
    ],
)
def test_a_file_or_entry_that_is_something_else_is_left_alone(ansible, args, dest, lived_in, text, said):
    dest.write_text(text)
    result = ansible.fail(MODULE, {**args, "context_name": "work"})
    assert said in result["msg"] and "made-up-token" not in result["msg"] and not result["changed"]
    assert (dest.read_text(), mode_of(dest), os.listdir(dest.parent)) == (text, 0o644, ["config"])


def test_bad_options_are_refused(ansible, args, dest, tmp_path):
    (tmp_path / "file").touch()
    for wrong, said in [
        ({"duration": 599}, "from 600"),
        ({"name": "robot"}, "set service_account"),
        ({"service_account": ".."}, "service_account"),
        ({"service_account": "nobody"}, '"nobody" not found'),
        ({"dest": tmp_path}, "not a regular file"),
        ({"dest": f"{dest}/"}, "path of a file"),
        ({"dest": tmp_path / "file" / "config"}, "Not a directory"),
        ({"server": "http://cluster.invalid"}, "must start with https://"),
        ({"server": "https://me:pw@cluster.invalid"}, "must not hold a user name"),
    ]:
        assert said in ansible.fail(MODULE, {**args, **wrong})["msg"]
    assert not dest.parent.exists()


def test_check_mode_goes_on_without_the_namespace(ansible, args, dest):
    result = ansible.run(MODULE, {**args, "namespace": "not-yet"}, check=True, diff=True)
    assert result["changed"] and result["warnings"] and result["dest"] == str(dest) and not dest.parent.exists()


@pytest.mark.slow
def test_the_documented_rights_are_enough(ansible, cluster, args):
    user = cluster.user([rule("serviceaccounts", "get"), rule("serviceaccounts/token", "create")], args["namespace"])
    assert [ansible.on(user).run(MODULE, args)["changed"] for _ in range(2)] == [True, False]
    reader = cluster.user([rule("serviceaccounts", "get")], args["namespace"])
    assert "serviceaccounts/token" in ansible.on(reader).fail(MODULE, {**args, "duration": 900})["msg"]


@pytest.mark.parametrize("trust", ["blind", "roots", "bundle"])
def test_the_kubeconfig_gets_the_clusters_ca_and_nothing_else(ansible, cluster, args, dest, tmp_path, trust):
    authority = Path(cluster.ca_file).read_text()
    (tmp_path / "bundle").write_text(f"# mine\n{authority}{Path(cluster.client_key).read_text()}")
    options = {"blind": {"validate_certs": False}, "roots": {}, "bundle": {"ca_file": tmp_path / "bundle"}}[trust]
    environment = {"SSL_CERT_FILE": cluster.ca_file} if trust == "roots" else {}
    ansible.on({"kube_api": cluster.url, "token": cluster.token, **options}).run(MODULE, args, environment=environment)
    written = entry(dest, "cluster")
    assert base64.b64decode(written["certificate-authority-data"]).decode() == authority
    assert "insecure-skip-tls-verify" not in written and kubectl_user(cluster, dest)


@pytest.mark.slow
def test_a_published_ca_that_did_not_sign_the_server_is_not_passed_on(ansible, cluster, faulty, args, dest, tmp_path):
    other = json.dumps({"data": {"ca.crt": Path(Authority.create(tmp_path).ca_file).read_text()}}).encode()
    faulty.inject(faults.reply(200, other, {"Content-Type": "application/json"}), "GET", "kube-root-ca", times=2)
    there = ansible.on({"kube_api": faulty.url, "token": cluster.token})
    assert "set ca_file" in there.fail(MODULE, {**args, "validate_certs": False})["msg"]
    assert "has no CA" in str(there.run(MODULE, args, environment={"SSL_CERT_FILE": cluster.ca_file})["warnings"])
    assert set(entry(dest, "cluster")) == {"server", "extensions"}


def test_server_gives_the_url_for_the_kubeconfigs_user(ansible, cluster, faulty, args, dest):
    result = ansible.on(faulty).run(MODULE, {**args, "server": cluster.url})
    assert entry(dest, "cluster")["server"] == cluster.url and kubectl_user(cluster, dest)
    assert result["context"] == f"robot.{args['namespace']}@127.0.0.1:{cluster.port}"


@pytest.mark.slow
def test_a_token_that_the_server_shortens_is_a_warning_and_no_change_in_a_repeat(ansible, own_cluster, dest):
    cluster = own_cluster(flags=["--service-account-max-token-expiration=1h"])
    cluster.post(core(namespace := cluster.new_namespace(), "serviceaccounts"), {"metadata": {"name": "robot"}})
    args = {"namespace": namespace, "service_account": "robot", "dest": dest, "duration": 86400}
    [warning] = ansible.on(cluster).run(MODULE, args)["warnings"]
    assert "from 86400 s to 3600 s" in warning and not ansible.on(cluster).run(MODULE, args)["changed"]
