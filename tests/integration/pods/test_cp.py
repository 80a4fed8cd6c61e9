"""k8s_cp."""

import hashlib
import json
import os
import stat
import sys

import pytest

from tests.support import eventually, faults

NAMES = [
    "-rf",
    "a b",
    "new\nline",
    "ends\n",
    "back\\tslash",
    "q'\"$(x)*",
    "é☃",
    "bad\udcff\udc81",
    "x" * 255,
    ".hidden",
]


def snapshot(root):
    """Every path's mode, and its content or target."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {str(path.relative_to(root)): (path.lstat().st_mode, content(path)) for path in root.rglob("*")}


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / "tree"
    (root / "sub dir\n" / "empty").mkdir(parents=True)
    for name in NAMES:
        (root / "sub dir\n" / name).write_bytes(os.urandom(700))
        (root / name).write_bytes(os.urandom(512))
    (root / "nothing").touch()
    (root / "run").write_bytes(bytes(range(256)) * 2000)
    (root / "link").symlink_to("sub dir\n/ends\n")
    (root / "dangling").symlink_to("-x")
    for name, mode in (("run", 0o751), ("a b", 0o400), ("-rf", 0o666), ("sub dir\n/empty", 0o500)):
        (root / name).chmod(mode)
    return root


def there_and_back(driver, pod, tree, place):
    to_pod = {**pod.args, "local_path": tree, "remote_path": f"{place}/a 'b'"}
    from_pod = {**to_pod, "local_path": tree.parent / "new" / "back", "state": "from_pod"}
    for args in (to_pod, from_pod):
        assert driver.run("k8s_cp", args)["changed"]
        assert not driver.run("k8s_cp", args)["changed"]
    assert snapshot(from_pod["local_path"]) == snapshot(tree)
    seen = pod.sh('cd "$1"; stat -c %a run; sha256sum < run; ls -A ..', to_pod["remote_path"])
    assert seen == f"751\n{hashlib.sha256((tree / 'run').read_bytes()).hexdigest()}  -\na 'b'\n"


def test_a_tree_comes_back_the_same_and_a_repeat_is_ok(each_way, node, pod, tree, place):
    there_and_back(each_way.on(node), pod, tree, place)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gnu", "nobody"])
def test_other_tools_and_users_do_the_same(here, pods, name, tree, place):
    there_and_back(here, pods[name], tree, place)


def test_only_what_differs_changes_and_check_mode_only_tells(here, pod, tree, place):
    args = {**pod.args, "local_path": tree, "remote_path": place}
    here.run("k8s_cp", args)
    pod.sh('cd "$1"; chmod 777 . run; head -c 512 /dev/zero > .hidden; ln -sfn / nothing; touch extra', place)
    paths = [f"{place}/{name}" for name in (".hidden", "nothing", "run")]
    told = here.run("k8s_cp", args, check=True, diff=True)
    assert (told["changed"], told["paths"]) == (True, paths)
    assert f"copy to '{place}/run'" in told.output
    assert here.run("k8s_cp", args)["paths"] == paths
    modes = pod.sh('cd "$1"; stat -c %A . run nothing extra', place).split()
    assert modes == ["drwxrwxrwx", "-rwxr-x--x", stat.filemode((tree / "nothing").stat().st_mode), "-rw-r--r--"]


def test_check_mode_fetches_nothing(here, pod, tmp_path):
    args = {**pod.args, "state": "from_pod", "remote_path": "/etc/passwd", "local_path": f"{tmp_path}/new/"}
    assert here.run("k8s_cp", args, check=True)["paths"] == [f"{tmp_path}/new/passwd"]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("source", "destination", "copied"),
    [("d/f", "", "f"), ("d/f", "/n/", "n/f"), ("d", "", "f"), ("d", "/", "d/f"), ("d/", "/", "f"), ("d/.", "/", "f")],
)
def test_slashes_decide_what_goes_where(here, pod, tmp_path, place, source, destination, copied):
    (tmp_path / "d").mkdir()
    (tmp_path / "d" / "f").write_text("x")
    pod.sh('mkdir "$1"', place)
    here.run("k8s_cp", {**pod.args, "local_path": f"{tmp_path}/{source}", "remote_path": place + destination})
    assert pod.sh('find "$1" -type f', place) == f"{place}/{copied}\n"


def test_content_is_written_and_never_shown(each_way, node, pod, place):
    driver, args = each_way.on(node), {**pod.args, "remote_path": place}
    first = driver.run("k8s_cp", {**args, "content": "hunter2", "mode": "0600"}, diff=True)
    assert not driver.run("k8s_cp", {**args, "content": "hunter2"})["changed"]
    assert pod.sh('stat -c %a "$1"; cat "$1"', place) == "600\nhunter2"
    refused = driver.fail("k8s_cp", {**args, "content": "hunter2", "remote_path": f"{place}/below"})
    assert "hunter2" not in f"{first}{first.output}{refused}{refused.output}"
    assert driver.run("k8s_cp", {**args, "content": ""})["changed"]
    assert pod.sh('stat -c "%a %s" "$1"', place) == "600 0\n"


def test_a_source_that_is_a_link_and_tells_no_size_is_read(here, pod, tmp_path, place):
    pod.sh('ln -s /proc/sys/kernel/hostname "$1"', place)
    args = {**pod.args, "state": "from_pod", "remote_path": place, "local_path": tmp_path / "name"}
    assert [here.run("k8s_cp", args)["changed"] for _ in range(2)] == [True, False]
    assert (tmp_path / "name").read_text() == "busybox\n"


def test_the_controllers_files_are_found_and_decrypted(playbook, command, node, pod, tmp_path, place, other_python):
    site = tmp_path / "roles" / "web" / "files" / "site"
    site.mkdir(parents=True)
    (site / "key").write_text("plain")
    (tmp_path / "password").write_text("open sesame")
    assert command("ansible-vault", "encrypt", "--vault-password-file=password", site / "key").rc == 0
    copy = {**pod.args, "local_path": "site"}
    tasks = [
        {"kubeapi.ops.k8s_cp": {**copy, "remote_path": f"{place}/1"}},
        {
            "kubeapi.ops.k8s_cp": {**copy, "remote_path": f"{place}/2"},
            "vars": {"ansible_python_interpreter": other_python},
        },
        {"kubeapi.ops.k8s_cp": {**copy, "remote_path": f"{place}/3", "decrypt": False}},
    ]
    (site.parents[1] / "tasks").mkdir()
    (site.parents[1] / "tasks" / "main.yml").write_text(json.dumps(tasks))
    run = playbook(
        [{"vars": {"kubeapi_connection": node.connection}, "roles": ["web"]}], "--vault-password-file=password"
    )
    assert run.rc == 0, run.output
    assert pod.sh('cat "$1"/?/key | head -c 24', place) == "plainplain$ANSIBLE_VAULT"


@pytest.mark.slow
def test_another_host_copies_its_own_files_but_no_vaulted_one(over_ssh, node, pod, tmp_path, place):
    args = {**pod.args, "local_path": tmp_path / "key", "remote_path": place}
    (tmp_path / "key").write_text("plain")
    over_ssh.on(node).run("k8s_cp", args)
    (tmp_path / "key").write_text("$ANSIBLE_VAULT;1.1;AES256\n00\n")
    assert "only the controller can decrypt" in over_ssh.on(node).fail("k8s_cp", args)["msg"]
    assert pod.sh('cat "$1"', place) == "plain"


def test_a_cut_upload_leaves_the_old_file_and_nothing_else(ansible, node, pod, tmp_path, place, faulty_for):
    (tmp_path / "f").write_bytes(os.urandom(30_000_000))
    pod.sh('mkdir "$1"; echo old > "$1/f"', place)
    proxy = faulty_for(node)
    proxy.inject(faults.cut_stream(after_bytes=2_000_000), times=None)
    result = ansible.on(proxy).fail("k8s_cp", {**pod.args, "local_path": tmp_path / "f", "remote_path": place})
    assert ("dropped" in result["msg"], result["changed"]) == (True, False)
    eventually(lambda: pod.sh('ls -A "$1"; cat "$1/f"', place) == "f\nold\n", timeout=20)


def test_a_cut_download_leaves_the_old_file_and_nothing_else(ansible, node, pod, tmp_path, faulty_for):
    (tmp_path / "busybox").write_text("old")
    proxy = faulty_for(node)
    proxy.inject(faults.cut_stream(after_bytes=200_000), times=None)
    args = {**pod.args, "state": "from_pod", "local_path": tmp_path, "remote_path": "/bin/busybox"}
    result = ansible.on(proxy).fail("k8s_cp", args)
    assert ("dropped" in result["msg"], result["changed"]) == (True, False)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"busybox": "old"}


def test_links_that_lead_out_and_setuid_bits_stay_in_the_pod(here, pod, tmp_path, place):
    links = "ln -s /etc abs; ln -s .. up; ln -s .. d/top; ln -s d/top/.. chained"
    pod.sh(f'mkdir -p "$1/d"; cd "$1"; {links}; mkfifo pipe; touch run; chmod 6755 run', place)
    args = {**pod.args, "state": "from_pod", "remote_path": place, "local_path": tmp_path}
    assert len(here.run("k8s_cp", args)["warnings"]) == 4
    assert sorted(snapshot(tmp_path)) == ["d", "d/top", "run"]
    assert stat.S_IMODE((tmp_path / "run").stat().st_mode) == 0o755
    assert not here.run("k8s_cp", args)["changed"]


def test_nothing_is_written_through_a_local_link(here, pod, tmp_path, place):
    for name in ("inside", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "inside" / "d").symlink_to(tmp_path / "outside")
    pod.sh('mkdir -p "$1/d"; touch "$1/d/f"', place)
    args = {**pod.args, "state": "from_pod", "remote_path": place, "local_path": tmp_path / "inside"}
    assert "which is a link" in here.fail("k8s_cp", args)["msg"]
    assert not snapshot(tmp_path / "outside")


@pytest.mark.parametrize("listed", ["$1/../escaped", "/escaped", "$1-escaped", "$1/unlisted/escaped"])
def test_a_listing_that_leads_out_is_refused(here, pods, tmp_path, listed):
    pod = pods["no-tar"]
    find = f'#!/bin/sh\necho "41ed 0 $1//"; echo "81a4 1 {listed}//"'
    pod.sh('echo "$1" > /tools/find; chmod +x /tools/find', find)
    args = {**pod.args, "state": "from_pod", "remote_path": "/etc", "local_path": tmp_path / "a" / "b"}
    assert "answer is refused" in here.fail("k8s_cp", args)["msg"]
    assert not snapshot(tmp_path)


@pytest.mark.parametrize(
    ("name", "args", "said"),
    [
        ("no-tar", {"content": "x"}, "no executable 'tar'"),
        ("no-sh", {"content": "x"}, "no executable 'sh'"),
        ("done", {"content": "x"}, "is not running"),
        ("nobody", {"content": "x"}, "Permission denied"),
        ("busybox", {"content": "x", "remote_path": "/etc"}, "which is a directory"),
        ("busybox", {"content": "x", "mode": 440}, "octal"),
        ("busybox", {"local_path": "nonesuch"}, "no file or directory"),
        ("busybox", {"local_path": "x", "state": "from_pod"}, "no file or directory '/new'"),
        ("busybox", {"content": "x", "state": "from_pod"}, "local_path is required"),
        ("busybox", {}, "is required"),
    ],
)
def test_what_cannot_be_copied_says_why(here, pods, name, args, said):
    result = here.fail("k8s_cp", {**pods[name].args, "remote_path": "/new", **args})
    assert said in result["msg"]
    assert not result["changed"]


@pytest.mark.slow
def test_a_file_is_never_held_in_memory(shipped, node, pod, tmp_path, place):
    """The module's process may not even reserve as much as the file takes."""
    mebibytes = 128
    with open(tmp_path / "sent", "wb") as file:
        file.truncate(mebibytes << 20)
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nulimit -d {100 << 10}\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    for name, state in (("sent", "to_pod"), ("back", "from_pod")):
        args = {**pod.args, "local_path": tmp_path / name, "remote_path": place, "state": state}
        shipped.on(node).run("k8s_cp", args, vars={"ansible_python_interpreter": python})
    assert (tmp_path / "back").stat().st_size == mebibytes << 20
    (tmp_path / "back").unlink()
    pod.sh('rm "$1"', place)


def test_a_replaced_file_keeps_its_owner_and_the_mode_behind_its_link(here, pod, place):
    pod.sh('echo old > "$1"; chown 999:998 "$1"; chmod 600 "$1"; ln -s "$1" "$1.link"', place)
    for path in (place, f"{place}.link"):
        here.run("k8s_cp", {**pod.args, "content": "new", "remote_path": path})
        assert pod.sh('stat -c "%u:%g %a" "$1"; cat "$1"', path) == "999:998 600\nnew"


def test_a_mounted_file_cannot_be_replaced_and_is_not_changed(here, pod):
    result = here.fail("k8s_cp", {**pod.args, "content": "x", "remote_path": "/etc/hosts"})
    assert (result["changed"], result["paths"]) == (False, [])
    assert "localhost" in pod.sh("cat /etc/hosts")
