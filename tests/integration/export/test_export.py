"""k8s_export: what it takes, and what it does to a folder."""

import base64
import json
import os
import stat
import subprocess

import pytest
import yaml

from tests.support import eventually, faults
from tests.support.generated import contents
from tests.support.objects import STORAGE, actions, config_map, core, deployment, manifest, rule

RBAC = "rbac.authorization.k8s.io/v1"


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "backup" / "shop"


@pytest.fixture
def create(cluster, namespace):
    def run(*objects):
        cluster.kubectl("apply", "-n", namespace, "-f", "-", stdin="".join(map(json.dumps, objects)))

    return run


@pytest.fixture
def export(ansible, namespace, dest):
    def run(driver=ansible, fails=False, check=False, diff=False, **args):
        args = {"namespace": namespace, "dest": str(dest), **args}
        return (driver.fail if fails else driver.run)("k8s_export", args, check=check, diff=diff)

    return run


def secret(name="db", **data):
    return manifest("v1", "Secret", name, stringData=data)


def names(result):
    return [f"{obj['kind']}/{obj['metadata']['name']}" for obj in result["resources"]]


def listing(folder):
    return sorted(os.listdir(folder))


@pytest.mark.slow
def test_it_writes_a_file_for_each_object_and_a_repeat_touches_nothing(
    each_way, export, create, cluster, namespace, dest
):
    create(config_map("web", colour="blue"))
    foreseen = export(each_way, check=True, diff=True)
    assert foreseen["changed"] and "colour: blue" in foreseen["diff"]["after"] and not dest.parent.exists()
    with cluster.audit() as log:
        result = export(each_way)
    path = dest / "configmap_web.yaml"
    assert result["changed"] and result["files"] == [str(path)] and listing(dest) == [path.name]
    assert not [write for write in log.writes if write.user_agent.startswith("kubeapi")]
    assert result["resources"] == [config_map("web", namespace, colour="blue")] == [yaml.safe_load(path.read_text())]
    assert path.read_text() == (
        "# Written by kubeapi.ops.k8s_export, which replaces or removes this file.\n"
        f"apiVersion: v1\ndata:\n  colour: blue\nkind: ConfigMap\nmetadata:\n  name: web\n  namespace: {namespace}\n"
    )
    inode = path.stat().st_ino
    assert not export(each_way)["changed"] and path.stat().st_ino == inode

    path.chmod(0o640)
    create(config_map("web", colour="red"))
    result = export(each_way, diff=True)
    assert "colour: blue" in result["diff"]["before"] and "colour: red" in path.read_text()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_kinds_and_selectors_narrow_it(export, create):
    create(
        config_map("a", labels={"app": "web"}),
        config_map("b"),
        manifest("v1", "ServiceAccount", "a", labels={"app": "web"}),
    )
    assert names(export(dest=None, kinds="cm, configmaps")) == ["ConfigMap/a", "ConfigMap/b"]
    assert names(export(dest=None, label_selector="app=web")) == ["ConfigMap/a", "ServiceAccount/a"]
    assert names(export(dest=None, exclude_kinds=["cm"])) == ["ServiceAccount/a"]
    result = export(dest=None, field_selector="metadata.name=b")
    assert names(result) == ["ConfigMap/b"] and not result["changed"] and "files" not in result


def test_secrets_come_only_when_asked_for_and_stay_private(export, create, dest):
    create(secret(password="made-up-one"), config_map("web"))
    assert names(export()) == ["ConfigMap/web"] and listing(dest) == ["configmap_web.yaml"]
    result, path = export(secrets=True, diff=True), dest / "secret_db.yaml"
    encoded = result["resources"][1]["data"]["password"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and encoded in path.read_text()
    assert "made-up-one" not in path.read_text() + json.dumps(result) and encoded not in json.dumps(result["diff"])
    path.chmod(0o644)  # As after a checkout.
    assert export(secrets=True)["changed"] and stat.S_IMODE(path.stat().st_mode) == 0o600
    create(secret(password="made-up-two"))
    shown = json.dumps(export(secrets=True, diff=True)["diff"])
    assert "password" in shown and encoded[:8] not in shown


def test_what_has_an_owner_or_is_bookkeeping_is_left_out(export, create, apply, ansible, cluster, namespace):
    apply(config_map("member"), prune="shop")
    ansible.run("k8s_lock", {"namespace": namespace, "name": "deploy", "holder": "me"})
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "member"}
    owner["uid"] = cluster.get(core(namespace, "configmaps", "member"))["metadata"]["uid"]
    create({**config_map("adopted", a="b"), "metadata": {"name": "adopted", "ownerReferences": [owner]}})
    for name, metadata in {
        "made": {"ownerReferences": [owner]},
        "controlled": {"ownerReferences": [{**owner, "controller": True}]},
        "going": {"finalizers": ["example.org/hold"]},
    }.items():
        cluster.post(core(namespace, "configmaps"), {"metadata": {"name": name, **metadata}}, fieldManager="operator")
    cluster.delete(core(namespace, "configmaps", "going"))
    cluster.post(core(namespace, "configmaps"), config_map("synced", a="b"), fieldManager="argocd-controller")
    tied = {"metadata": {"ownerReferences": [owner]}}
    cluster.patch(core(namespace, "configmaps", "synced"), tied, fieldManager="operator")
    cluster.patch(
        core(namespace, "configmaps", "member"),
        {"metadata": {"finalizers": ["example.org/x"]}},
        fieldManager="operator",
    )
    cluster.patch(core(namespace, "serviceaccounts", "default"), {"imagePullSecrets": [{"name": "pull"}]})
    result = export()
    assert names(result) == ["ConfigMap/adopted", "ConfigMap/member", "ConfigMap/synced", "ServiceAccount/default"]
    assert all(set(obj["metadata"]) == {"name", "namespace"} for obj in result["resources"])


@pytest.mark.slow
def test_a_node_port_stays_only_if_someone_chose_it(export, create, cluster, namespace):
    create(manifest("v1", "Service", "web", spec={"type": "NodePort", "ports": [{"name": "a", "port": 80}]}))
    free = cluster.get(core(namespace, "services", "web"))["spec"]["ports"][0]["nodePort"]
    cluster.delete(core(namespace, "services", "web"))
    ports = [{"name": "a", "port": 80, "nodePort": free}, {"name": "b", "port": 81}]
    create(manifest("v1", "Service", "web", spec={"type": "NodePort", "ports": ports}))
    [service] = export(kinds=["svc"])["resources"]
    assert [port.get("nodePort") for port in service["spec"]["ports"]] == [free, None]


def test_a_kind_that_it_may_not_list_is_named_and_keeps_its_files(export, create, ansible, cluster, namespace, dest):
    create(config_map("web"), manifest("v1", "ServiceAccount", "web"))
    export()
    reader = ansible.on(cluster.user([rule("configmaps", "list")], namespace))
    result = export(reader)
    assert names(result) == ["ConfigMap/web"] and {"ServiceAccount", "Deployment.apps"} < set(result["unread_kinds"])
    assert "Secret" not in result["unread_kinds"] and "ServiceAccount (Forbidden)" in result["warnings"][0]
    assert result["stale_files"] == [str(dest / "serviceaccount_web.yaml")] and len(listing(dest)) == 2
    assert not export(reader, dest=None, exclude_kinds=result["unread_kinds"])["warnings"]
    assert "serviceaccounts" in export(reader, kinds=["cm", "sa"], fails=True)["msg"]
    assert export(reader, namespace="default", fails=True)["reason"] == "Forbidden"


@pytest.mark.slow
def test_a_kind_that_does_not_answer_is_named(export, create, ansible, faulty):
    create(config_map("web"))
    faulty.inject(faults.status(503), "GET", "/deployments")
    result = export(ansible.on({**faulty.connection, "retries": 0}))
    assert "Deployment.apps" in result["unread_kinds"] and names(result) == ["ConfigMap/web"]


def test_the_file_of_an_object_that_went_is_removed_only_when_that_is_sure(export, create, cluster, namespace, dest):
    web = {"app": "web"}
    create(config_map("stays", labels=web), config_map("goes", labels=web), config_map("other"), secret())
    export(secrets=True)
    cluster.delete(core(namespace, "configmaps", "goes"))
    cluster.delete(core(namespace, "secrets", "db"))
    goes = [str(dest / "configmap_goes.yaml")]
    assert not export(remove_stale=False)["changed"]
    assert export(check=True)["removed_files"] == goes and len(listing(dest)) == 4

    result = export(label_selector="app=web", diff=True)
    assert result["changed"] and result["removed_files"] == goes and "name: goes" in result["diff"]["before"]
    assert listing(dest) == [".removed", "configmap_other.yaml", "configmap_stays.yaml", "secret_db.yaml"]
    assert "configmap_other.yaml, secret_db.yaml" in result["warnings"][-1]

    assert result["stale_files"] == [str(dest / "configmap_other.yaml"), str(dest / "secret_db.yaml")]


def test_no_file_changes_when_more_than_half_would_go(export, create, cluster, namespace, dest):
    create(*(config_map(name) for name in "abc"))
    export(kinds=["cm"])
    before = contents(dest)
    for left in (["a", "w", "x", "y", "z"], []):  # New objects must not make the loss look smaller.
        cluster.delete(core(namespace, "configmaps"))
        for name in left:
            create(config_map(name, new="value"))
        for check in (True, False):
            result = export(kinds=["cm"], fails=True, check=check)
            assert (
                f"lacks {2 if left else 3} of the 3 objects" in result["msg"] and "allow_mass_removal" in result["msg"]
            )
            assert not result["changed"] and contents(dest) == before
    assert len(export(kinds=["cm"], remove_stale=False)["stale_files"]) == 3
    assert len(export(kinds=["cm"], allow_mass_removal=True)["removed_files"]) == 3
    assert contents(dest) == {f".removed/{name}": text for name, text in before.items()}


def test_a_stale_file_is_set_aside_where_no_restore_and_no_commit_finds_it(
    export, create, apply, cluster, namespace, dest
):
    create(config_map("stays"))  # So exactly half goes.
    texts = []
    for password in ("first", "second", "second", "third"):
        create(secret(password=password))
        export(kinds=["cm", "secret"], secrets=True)
        texts.append((dest / "secret_db.yaml").read_bytes())
        (dest / "secret_db.yaml").chmod(0o644)  # As after a checkout.
        cluster.delete(core(namespace, "secrets", "db"))
        shown = export(kinds=["cm", "secret"], secrets=True, diff=True)["diff"]["before"]
        assert "password" in shown and base64.b64encode(password.encode()).decode() not in shown
    aside = [dest / ".removed" / place / "secret_db.yaml" for place in ("1", "2", "")]
    assert [path.read_bytes() for path in aside] == [texts[0], texts[1], texts[3]]
    assert {stat.S_IMODE(path.stat().st_mode) for path in aside} == {0o600}
    subprocess.run(["git", "init", "-q", dest], check=True)
    assert b"secret" not in subprocess.check_output(["git", "-C", dest, "ls-files", "--others", "--exclude-standard"])
    for src in (dest, dest.parent, dest / "*", dest / "**/*.yaml", dest.parent / "**"):
        assert list(actions(apply(src=str(src), recursive=True, check=True))) == ["ConfigMap/stays"]
    assert actions(apply(src=str(aside[2]))) == {"Secret/db": "created"}


def test_no_stale_file_moves_through_a_link(export, create, cluster, namespace, dest, tmp_path):
    create(config_map("a"), config_map("b"))
    (tmp_path / "named").symlink_to(dest.parent)
    dest.parent.mkdir()
    export(dest=str(tmp_path / "named/shop"))
    (tmp_path / "outside").mkdir()
    (dest / ".removed").symlink_to(tmp_path / "outside")
    cluster.delete(core(namespace, "configmaps", "b"))
    create(config_map("c"))
    for check in (True, False):
        assert ".removed is a link" in export(fails=True, check=check)["msg"]
    assert listing(dest) == [".removed", "configmap_a.yaml", "configmap_b.yaml"] and not listing(tmp_path / "outside")


def test_what_has_ended_is_left_out_and_is_no_loss(ansible, quiet_cluster, export, dest):
    namespace, containers = quiet_cluster.new_namespace(), [{"name": "a", "image": "example.org/a:1"}]
    quiet_cluster.post(core(namespace, "serviceaccounts"), {"metadata": {"name": "default"}})
    pods = {"done": ("Never", "Succeeded"), "broke": ("Never", "Failed"), "evicted": ("Always", "Failed")}
    for name, (policy, _) in pods.items():
        spec = {"restartPolicy": policy, "containers": containers}
        quiet_cluster.post(core(namespace, "pods"), manifest("v1", "Pod", name, spec=spec))
    jobs = {"done": "SuccessCriteriaMet", "broke": "FailureTarget", "waits": "Suspended"}
    path = f"/apis/batch/v1/namespaces/{namespace}/jobs"
    for name in jobs:
        spec = {"template": {"spec": {"restartPolicy": "Never", "containers": containers}}}
        quiet_cluster.post(path, manifest("batch/v1", "Job", name, spec=spec))
    assert len(export(ansible.on(quiet_cluster), namespace=namespace)["files"]) == 6
    for name, (_, phase) in pods.items():
        quiet_cluster.patch(core(namespace, "pods", f"{name}/status"), {"status": {"phase": phase}})
    for name, condition in jobs.items():
        quiet_cluster.patch(
            f"{path}/{name}/status", {"status": {"conditions": [{"type": condition, "status": "True"}]}}
        )
    assert names(export(ansible.on(quiet_cluster), namespace=namespace)) == ["Pod/evicted", "Job/waits"]
    assert len(listing(dest / ".removed")) == 4


@pytest.mark.parametrize("manager", ["kubelite", "unheard-of"])
def test_the_name_of_the_control_plane_makes_no_difference(ansible, quiet_cluster, export, manager):
    namespace = quiet_cluster.new_namespace()
    claims, labels = core(namespace, "persistentvolumeclaims"), {"app": "db"}
    bound = {"pv.kubernetes.io/bind-completed": "yes"}
    matched = {**bound, "pv.kubernetes.io/bound-by-controller": "yes"}
    database = deployment("db")["spec"]["template"]
    templates = [{"metadata": {"name": "data"}, "spec": STORAGE}]
    database = {"selector": {"matchLabels": labels}, "template": database, "volumeClaimTemplates": templates}
    database["template"]["metadata"]["labels"] = labels
    quiet_cluster.post(
        f"/apis/apps/v1/namespaces/{namespace}/statefulsets", {"metadata": {"name": "db"}, "spec": database}
    )
    for name, maker, volume, marks in (
        ("data-db-0", manager, {}, matched),
        ("data-db-1", manager, {}, None),
        ("data-deleted-0", manager, {}, matched),
        ("data-db-2", "terraform", {"volumeName": "restored"}, bound),
        ("uploads", "terraform", {}, matched),
    ):
        claim = {"metadata": {"name": name, "labels": labels}, "spec": {**STORAGE, **volume}}
        quiet_cluster.post(claims, claim, fieldManager=maker)
        if marks:
            binding = {"metadata": {"annotations": marks}, "spec": volume or {"volumeName": "found"}}
            quiet_cluster.patch(f"{claims}/{name}", binding, fieldManager=manager)
            quiet_cluster.patch(f"{claims}/{name}/status", {"status": {"phase": "Bound"}}, fieldManager=manager)
    result = export(ansible.on(quiet_cluster), namespace=namespace, kinds=["pvc"])
    volumes = {claim["metadata"]["name"]: claim["spec"].get("volumeName") for claim in result["resources"]}
    assert volumes == {"data-db-2": "restored", "uploads": None}


def test_it_touches_no_file_that_it_did_not_write(export, create, cluster, namespace, dest, tmp_path):
    create(config_map("a"), config_map("b"))
    export()
    text = (dest / "configmap_b.yaml").read_text()
    (tmp_path / "outside.yaml").write_text(text)
    (dest / "copy.yaml").write_text(text)
    (dest / "configmap_mine.yaml").write_text(json.dumps(config_map("mine", namespace)))
    (dest / "binary.yaml").write_bytes(b"\xff\x00")
    (dest / "folder.yaml").mkdir()
    os.mkfifo(dest / "pipe.yaml")
    (dest / "configmap_b.yaml").unlink()
    (dest / "configmap_b.yaml").symlink_to(tmp_path / "outside.yaml")
    before = listing(dest)
    create(config_map("a", new="value"), config_map("b", new="value"))
    result = export(fails=True)
    assert "configmap_b.yaml is not a file that k8s_export wrote" in result["msg"] and not result["changed"]
    assert "new" not in (dest / "configmap_a.yaml").read_text() and (tmp_path / "outside.yaml").read_text() == text

    cluster.delete(core(namespace, "configmaps", "b"))
    assert export()["removed_files"] == [] and listing(dest) == before
    create(config_map("mine"))
    assert "configmap_mine.yaml is not a file" in export(fails=True)["msg"]


@pytest.mark.slow
def test_its_own_file_is_mended_after_an_editor_or_a_merge(export, create, dest):
    create(config_map("a"))
    export()
    path = dest / "configmap_a.yaml"
    text = path.read_text()
    for spoilt in ("\ufeff" + text.replace("\n", "\r\n"), text + "<<<<<<< HEAD\n", text.splitlines()[0]):
        path.write_bytes(spoilt.encode())
        assert export(diff=True)["changed"] and path.read_bytes() == text.encode()
    path.write_text(text, "utf-16", newline="\r\n")  # As PowerShell saves it.
    assert export()["changed"] and path.read_bytes() == text.encode()
    path.write_text(text, newline="\r\n")  # As git checks it out.
    assert not export()["changed"]


@pytest.mark.slow
def test_any_name_becomes_a_file_of_its_own_inside_dest(export, create, apply, cluster, dest):
    awkward = ["..a", "...", "Admin", "admin", "a\\..\\b", "-rf *", "é:\n", "x" * 300 + "a", "x" * 300 + "b"]
    create(*(manifest(RBAC, "Role", name) for name in awkward))
    files = export()["files"]
    assert len({path.lower() for path in files}) == len(awkward) and os.listdir(dest.parent) == ["shop"]
    assert sorted(files) == [str(dest / name) for name in listing(dest)] and not export()["changed"]
    restored = apply(src=str(dest), namespace=cluster.new_namespace(), override_namespace=True)
    assert sorted(entry["name"] for entry in restored["objects"]) == sorted(awkward)


def test_the_export_of_another_namespace_is_not_overwritten(export, create, cluster, dest):
    create(config_map("a"))
    export()
    other, text = cluster.new_namespace(), (dest / "configmap_a.yaml").read_text()
    for name in ("b", "a"):
        cluster.post(core(other, "configmaps"), config_map(name))
        assert "give each its own folder" in export(namespace=other, fails=True)["msg"]
    assert listing(dest) == ["configmap_a.yaml"] and (dest / "configmap_a.yaml").read_text() == text


@pytest.mark.slow
def test_bad_input_is_named(export, create, cluster, tmp_path, dest):
    create(config_map("a"))
    (tmp_path / "file").touch()
    going = cluster.new_namespace()
    cluster.post(core(going, "configmaps"), {"metadata": {"name": "a", "finalizers": ["example.org/hold"]}})
    cluster.delete(f"/api/v1/namespaces/{going}")
    eventually(lambda: cluster.get(f"/api/v1/namespaces/{going}")["status"]["phase"] == "Terminating")
    for args, words in (
        ({"namespace": "nowhere"}, "not found"),
        ({"namespace": going}, "being deleted"),
        ({"kinds": ["Secret"]}, "set secrets: true"),
        ({"kinds": ["Node"]}, "in no namespace"),
        ({"kinds": ["events"]}, "only report"),
        ({"kinds": ["Deploymnet"]}, "did you mean Deployment"),
        ({"exclude_kinds": ["Deploymnet"]}, "did you mean Deployment"),
        ({"kinds": ["cm"], "exclude_kinds": ["ConfigMap"]}, "No kind is left"),
        ({"kinds": []}, "at least one kind"),
        ({"label_selector": "a=(b"}, "Cannot list"),
        ({"dest": str(tmp_path / "file")}, "Not a directory"),
    ):
        assert words in export(fails=True, **args)["msg"]
    assert export(namespace="nowhere", check=True)["resources"] == [] and not dest.exists()
