"""k8s_config, with `kubectl create` as the judge of what it builds."""

import base64
import json
import sys

import pytest

from sandbox.certificates import Authority
from tests.support import Unsafe
from tests.support.objects import config_map, core
from tests.support.pods import Pod, container
from tests.support.workloads import added_lines, converges

BINARY = bytes(range(256))
ENV = '\ufeff# settings\r\n\r\n  A=1\r\nQUOTED="x y" \r\nEMPTY=\r\nURL=https://example.org/?a=b#c'
FIELDS = ("data", "binaryData", "immutable")


@pytest.fixture
def make(namespace):
    return lambda kind="ConfigMap", **args: {"kind": kind, "namespace": namespace, "name": "web", **args}


@pytest.fixture
def stored(cluster, namespace):
    return lambda plural="configmaps", name="web": cluster.get(core(namespace, plural, name))


@pytest.fixture
def like_kubectl(cluster, stored):
    def check(result, *args):
        wanted = json.loads(cluster.kubectl("create", *args, "web", "--append-hash", "--dry-run=client", "-ojson"))
        assert result["name"] == wanted["metadata"]["name"]
        found = stored(f"{wanted['kind'].lower()}s", result["name"])
        assert [found.get(field) for field in FIELDS] == [wanted.get(field) for field in FIELDS]
        assert found.get("type", "Opaque") == wanted.get("type", "Opaque")

    return check


@pytest.fixture
def pair(tmp_path):
    return Authority.create(tmp_path).server(tmp_path / "web")


@pytest.mark.parametrize(("kind", "command"), [("ConfigMap", ["configmap"]), ("Secret", ["secret", "generic"])])
def test_files_folders_and_literals_give_what_kubectl_gives(
    ansible, cluster, tmp_path, make, like_kubectl, kind, command
):
    folder = tmp_path / "conf.d"
    (folder / "deeper").mkdir(parents=True)
    contents = {"a.conf": "\ufeff<é> & {{ 1+1 }}\r\n\u2028\x85\x7f\b\0😀".encode(), ".empty": b"", "deeper/b": b"b"}
    for name, content in {**contents, "../logo.png": BINARY}.items():
        (folder / name).write_bytes(content)
    (folder / "link").symlink_to("a.conf")
    files = [f"{folder}/", f"{tmp_path}/logo.png", f"other={folder}/deeper/b"]
    args = make(kind, files=files, literals={"text": Unsafe("{{ no }}"), "none": ""}, append_hash=True)
    flags = [*(f"--from-file={file}" for file in files), "--from-literal=text={{ no }}", "--from-literal=none="]
    like_kubectl(converges(ansible, cluster, "k8s_config", args), *command, *flags)


def test_an_env_file_gives_what_kubectl_gives(ansible, tmp_path, make, like_kubectl):
    (tmp_path / "app.env").write_bytes(ENV.encode())
    result = ansible.run("k8s_config", make(env_files=[tmp_path / "app.env"], append_hash=True))
    like_kubectl(result, "configmap", f"--from-env-file={tmp_path}/app.env")
    assert "app.env, line 4: as with kubectl, the value keeps the spaces" in str(result["warnings"])


def test_files_and_variables_may_be_those_of_the_host(shipped, tmp_path, make, stored):
    (tmp_path / "app.env").write_text("COLOUR\n")
    args = make(env_files=[tmp_path / "app.env"], remote_src=True)
    shipped.run("k8s_config", args, environment={"COLOUR": "red"})
    assert stored()["data"] == {"COLOUR": "red"}


def test_a_tls_secret_takes_paths_or_text(ansible, make, like_kubectl, pair):
    cert, key = pair
    result = ansible.run("k8s_config", make("Secret", tls_cert=cert, tls_key=key.read_text(), append_hash=True))
    like_kubectl(result, "secret", "tls", f"--cert={cert}", f"--key={key}")
    stranger = cert.with_name("ca.key")
    message = ansible.fail("k8s_config", make("Secret", tls_cert=cert, tls_key=stranger))["msg"]
    assert "TLS" in message and stranger.read_text().splitlines()[1] not in message


def test_a_registry_secret_is_what_kubectl_makes(ansible, make, like_kubectl):
    login = {"server": "images.example.org", "username": "shop", "password": "p<é>&:w", "email": "a@example.org"}
    args = make("Secret", append_hash=True, **{f"registry_{part}": value for part, value in login.items()})
    flags = [f"--docker-{part}={value}" for part, value in login.items()]
    like_kubectl(ansible.run("k8s_config", args), "secret", "docker-registry", *flags)


@pytest.mark.parametrize(
    ("args", "name"),
    [({}, "web-ktkdhmb24f"), ({"kind": "Secret"}, "web-kk4bd689fm"), ({"immutable": True}, "web-5f7h544b4f")],
)
def test_a_hashed_name_never_changes(ansible, make, stored, args, name):
    args = make(literals={"a": "1"}, labels={"not": "hashed"}, append_hash=True, **args)
    assert ansible.run("k8s_config", args)["name"] == name
    [owner] = stored(f"{args['kind'].lower()}s", name)["metadata"]["managedFields"]
    assert (owner["manager"], owner["operation"]) == ("kubeapi.ops-config", "Apply")


def test_a_key_that_leaves_the_input_leaves_the_object(ansible, cluster, make, stored):
    ansible.run("k8s_config", make(literals={"a": "1", "b": "2"}))
    result = converges(ansible, cluster, "k8s_config", make(literals={"a": 3}, labels={"release": 2}))
    assert "a: '3'" in added_lines(result["diff"])
    assert (stored()["data"], stored()["metadata"]["labels"]) == ({"a": "3"}, {"release": "2"})
    assert "annotations" not in stored()["metadata"]


def test_anothers_value_is_overwritten_only_by_force(ansible, cluster, namespace, make, stored):
    cluster.kubectl("create", "configmap", "web", "-n", namespace, "--from-literal=a=old", "--from-literal=b=theirs")
    assert "force_conflicts" in ansible.fail("k8s_config", make(literals={"a": "new"}))["msg"]
    ansible.run("k8s_config", make(literals={"a": "new"}, force_conflicts=True))
    assert stored()["data"] == {"a": "new", "b": "theirs"}


def test_an_immutable_object_refuses_new_values_with_advice(ansible, make):
    ansible.run("k8s_config", make(literals={"a": "1"}, immutable=True))
    assert "set append_hash" in ansible.fail("k8s_config", make(literals={"a": "2"}, immutable=True))["msg"]


def test_a_pod_reads_the_exact_bytes(here, node, node_namespace, tmp_path):
    (tmp_path / "blob").write_bytes(BINARY)
    args = {"kind": "Secret", "namespace": node_namespace, "name": "web", "append_hash": True}
    name = here.run("k8s_config", {**args, "files": [tmp_path / "blob"]})["name"]
    main = container(node, volumeMounts=[{"name": "web", "mountPath": "/web"}])
    pod = Pod(node, node_namespace, "web", containers=[main], volumes=[{"name": "web", "secret": {"secretName": name}}])
    assert base64.b64decode(pod.reaches().sh("base64 /web/blob")) == BINARY


@pytest.mark.parametrize("way", ["local", "shipped"])
def test_vaulted_files_are_stored_and_no_value_shows(
    playbook, command, cluster, tmp_path, other_python, make, stored, way
):
    values = {name: f"made-up-{name}" for name in ("file", "env", "old", "new", "login")}
    (tmp_path / "files").mkdir()
    (tmp_path / "files/blob").write_bytes(values["file"].encode() + BINARY)
    (tmp_path / "files/app.env").write_text(f"A={values['env']}\n")
    (tmp_path / "vars.json").write_text(json.dumps({**values, "kubeapi_connection": cluster.connection}))
    (tmp_path / "password").write_text("open sesame")
    assert command("ansible-vault", "encrypt", "--vault-password-file=password", "files/blob", "files/app.env").rc == 0
    secret = make("Secret", files=["blob"], env_files=["app.env"])
    steps = [
        {**secret, "literals": {"password": "{{ old }}"}},
        {**secret, "literals": {"password": "{{ new }}"}},
        {**secret, "literals": {"password": "{{ old }}"}, "type": "example.org/other"},
        make("Secret", name="pull", registry_server="s", registry_username="u", registry_password="{{ login }}"),
    ]
    play = {
        "vars_files": ["vars.json"],
        "vars": {"ansible_python_interpreter": other_python if way == "shipped" else sys.executable},
        "tasks": [{"kubeapi.ops.k8s_config": args, "ignore_errors": True} for args in steps],
    }
    run = playbook([play], "-vvvv", "--diff", "--vault-password-file=password")

    assert [result["failed"] for result in run.results] == [False, False, True, False], run.output
    data = stored("secrets")["data"]
    wanted = {"blob": b"made-up-file" + BINARY, "A": b"made-up-env", "password": b"made-up-new"}
    assert {key: base64.b64decode(value) for key, value in data.items()} == wanted
    assert "+  password: '******** (new value)'" in run.output
    hidden = ["made-up", base64.b64encode(b"made-u").decode(), *stored("secrets", "pull")["data"].values()]
    assert not [text for text in hidden if text in run.output]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"files": ["absent.conf"]}, "there is no file 'absent.conf'"),
        ({"files": ["key="]}, "names no file"),
        ({"files": ["key=/"]}, "is a directory"),
        ({"files": [f"a={__file__}"], "literals": {"a": "1"}}, "The key a comes from both"),
        ({"env_files": [__file__]}, "line 1: this is not NAME=value"),
        ({"literals": {"a b": "1"}}, "'a b' is no valid key"),
        ({"literals": {"a": True}}, "literals.a must be a string"),
        ({"kind": "Secret", "literals": {"pin": 123}}, "literals.pin must be a string"),
        ({"type": "Opaque"}, "type goes only with kind Secret"),
        ({"kind": "Secret", "tls_cert": "a"}, "required together"),
        ({"kind": "Secret", "tls_cert": "nowhere.crt", "tls_key": "nowhere.key"}, "neither PEM text nor the path"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(ansible, make, stored, args, said):
    assert said in ansible.fail("k8s_config", make(**args))["msg"]
    assert stored() is None and stored("secrets") is None


@pytest.mark.parametrize("maker", ["kubectl", "k8s_apply"])
def test_keys_that_a_manifest_set_stay(ansible, apply, cluster, namespace, make, stored, maker):
    manifest = config_map("web", namespace, user="shop", password="old")
    cluster.kubectl("apply", "-f", "-", stdin=json.dumps(manifest)) if maker == "kubectl" else apply(manifest)
    ansible.run("k8s_config", make(literals={"password": "new"}, force_conflicts=True))
    assert stored()["data"] == {"user": "shop", "password": "new"}


def test_input_that_comes_out_empty_does_not_empty_the_object(ansible, make, stored, tmp_path):
    ansible.run("k8s_config", make(literals={"a": "1"}))
    (tmp_path / "link").symlink_to(__file__)
    assert "holds no regular file" in ansible.fail("k8s_config", make(files=[tmp_path]))["msg"]
    assert "literals: {}" in ansible.fail("k8s_config", make(labels={"a": "b"}))["msg"]
    assert stored()["data"] == {"a": "1"}
    assert ansible.run("k8s_config", make(literals={}))["changed"] and "data" not in stored()


def test_a_config_map_shows_no_value_that_came_from_a_vaulted_file(playbook, command, cluster, tmp_path, make, stored):
    contents = {"v1/a.conf": b"made-up-old", "v2/a.conf": b"made-up-new", "v2/blob": b"made-up-blob" + BINARY}
    for name, content in {**contents, "app.env": b"B=made-up-env\n", "v2/open.conf": b"in-the-open"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "password").write_text("open sesame")
    assert command("ansible-vault", "encrypt", "--vault-password-file=password", *contents, "app.env").rc == 0
    steps = [
        make(files=["v1"], env_files=["app.env"], literals={"level": "info"}),
        make(files=["v2"], literals={"level": "debug"}),
        make(name="hashed", files=["v1"], append_hash=True),
        make(name="hashed", files=["v2"], append_hash=True, keep=0),
        make(name="hashed", state="absent", append_hash=True),
    ]
    play = {"vars": {"kubeapi_connection": cluster.connection}, "tasks": [{"kubeapi.ops.k8s_config": s} for s in steps]}
    run = playbook([play], "-vvvv", "--diff", "--vault-password-file=password")

    assert run.rc == 0 and all(result["changed"] for result in run.results), run.output
    assert "made-up-" not in run.output and "bWFkZS11cC" not in run.output
    assert stored()["data"] == {"a.conf": "made-up-new", "open.conf": "in-the-open", "level": "debug"}
    assert run.results[1]["result"]["data"] == {"a.conf": "********", "open.conf": "in-the-open", "level": "debug"}
    for line in ("+  a.conf: '******** (new value)'", "-  B: '********'", "-  level: info", "+  level: debug"):
        assert line in run.output


@pytest.mark.parametrize(
    ("content", "option", "remote_src", "said"),
    [
        ("$ANSIBLE_VAULT;1.1;AES256\n3031\n", "files", True, "is vaulted"),
        ("\ufeff$ANSIBLE_VAULT;1.1;AES256\n3031\n", "files", False, "is vaulted"),
        ("# The export failed.\n", "env_files", False, "no NAME=value line"),
    ],
)
def test_a_file_that_gives_no_values_replaces_none(ansible, tmp_path, make, stored, content, option, remote_src, said):
    before = ansible.run("k8s_config", make(literals={"a": "1"}))["result"]["data"]
    (tmp_path / "a").write_text(content)
    assert said in ansible.fail("k8s_config", make(**{option: [tmp_path / "a"]}, remote_src=remote_src))["msg"]
    assert stored()["data"] == before
