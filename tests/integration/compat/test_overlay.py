"""compat_overlay: what it writes, what it refuses, and that it never harms the real collection."""

import json
import os
import shutil

import pytest
import yaml

from devtools.checkout import COLLECTIONS
from tests.support.peer import peer_collection

CORE, COMMUNITY = "ansible_collections/kubernetes/core", "ansible_collections/community/kubernetes"
HELM_DOCS = ("ansible-doc", "--json", "kubernetes.core.helm")


def tree(folder):
    """Each entry with its content, or its target. Links are not followed."""
    paths = (os.path.join(root, name) for root, folders, files in os.walk(folder) for name in (*folders, *files))
    return {os.path.relpath(path, folder): _entry(path) for path in paths}


def _entry(path):
    if os.path.islink(path) or os.path.isdir(path):
        return os.readlink(path) if os.path.islink(path) else None
    with open(path, "rb") as file:
        return file.read()


def on_path(*roots):
    return {"ANSIBLE_COLLECTIONS_PATH": os.pathsep.join(map(str, [*roots, COLLECTIONS]))}


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def dest(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site/deep/overlay"


@pytest.fixture
def switch(ansible, dest):
    def run(state="present", fails=False, **keywords):
        driver = ansible.on(None)
        return (driver.fail if fails else driver.run)("compat_overlay", {"dest": dest, "state": state}, **keywords)

    return run


@pytest.fixture
def installed(tmp_path):
    """A folder of collections with a copy of the real one."""
    shutil.copytree(
        peer_collection("kubernetes.core"), tmp_path / "installed" / CORE, ignore=shutil.ignore_patterns("__pycache__")
    )
    return tmp_path / "installed"


@pytest.fixture
def tarball(command, tmp_path):
    def build(collection, version, **dependencies):
        source, (namespace, name) = tmp_path / "sources" / collection, collection.split(".")
        about = {"namespace": namespace, "name": name, "version": version, "readme": "README.md", "authors": ["test"]}
        put(source / "galaxy.yml", yaml.safe_dump({**about, "dependencies": dependencies}))
        put(source / "README.md")
        put(source / "plugins/modules/helm.py", "# Another release.\n")
        assert command("ansible-galaxy", "collection", "build", source).rc == 0
        return tmp_path / f"{namespace}-{name}-{version}.tar.gz"

    return build


def test_check_mode_foresees_a_run_a_repeat_changes_nothing_and_going_back_leaves_no_trace(switch, dest, tmp_path):
    foreseen = switch(check=True, diff=True)
    assert foreseen["changed"] and tree(tmp_path / "site") == {}

    made = switch(diff=True)
    written = {str(dest / name): text.decode() for name, text in tree(dest).items() if text}
    assert made["changed"] and {diff["after_header"]: diff["after"] for diff in made["diff"]} == written
    assert foreseen["diff"] == made["diff"]
    assert made["collections_path"] == on_path(dest)["ANSIBLE_COLLECTIONS_PATH"]
    assert f"set ANSIBLE_COLLECTIONS_PATH={made['collections_path']} " in made["msg"]
    assert made["real_collection"] is None
    assert not switch()["changed"]

    before = tree(dest)
    assert switch("absent", check=True)["changed"] and tree(dest) == before
    assert switch("absent")["changed"] and tree(tmp_path / "site") == {}
    assert not switch("absent")["changed"]


def test_going_back_keeps_what_was_there_before_and_what_came_later(switch, dest):
    (dest / "ansible_collections/kubernetes").mkdir(parents=True)
    switch()
    put(dest / "ansible_collections/community/general/README.md")
    switch("absent")
    assert {name.removeprefix("ansible_collections/") for name in tree(dest)} == {
        *("ansible_collections", "kubernetes", "community", "community/general", "community/general/README.md")
    }


def test_a_damaged_overlay_is_mended(switch, dest):
    switch()
    whole = tree(dest)
    shutil.rmtree(dest / CORE / "meta")
    (dest / COMMUNITY / "MANIFEST.json").write_bytes(b"\xff")
    put(dest / COMMUNITY / "meta/.runtime.yml.0a1b2c3d")  # A draft of release 1.1.0.
    assert switch()["changed"] and tree(dest) == whole


@pytest.mark.parametrize("linked", [False, True])
def test_a_folder_with_the_real_collection_is_refused_and_never_emptied(switch, dest, tmp_path, linked):
    real = tmp_path / "site/real" if linked else dest / CORE
    put(real / "meta/runtime.yml", "requires_ansible: '>=2.16'")
    if linked:
        (dest / CORE).parent.mkdir(parents=True)
        (dest / CORE).symlink_to(real)
    before = tree(tmp_path / "site")

    assert "holds a real kubernetes.core" in switch(fails=True)["msg"]
    assert not switch("absent")["changed"]
    assert tree(tmp_path / "site") == before


def test_a_real_community_kubernetes_is_left_alone(switch, dest):
    put(dest / COMMUNITY / "MANIFEST.json", "{}")
    assert "is left as it is" in switch()["warnings"][0]
    switch("absent")
    assert tree(dest / COMMUNITY) == {"MANIFEST.json": b"{}"} and not (dest / CORE).exists()


@pytest.mark.parametrize("name", ["notes.txt", "plugins/modules/mine.py", "meta", "MANIFEST.json"])
def test_an_overlay_with_files_or_links_of_the_user_is_not_touched(switch, dest, tmp_path, name):
    switch()
    if (own := dest / CORE / name).exists():
        own.symlink_to(own.rename(tmp_path / "site/moved"))
    else:
        put(own)
    before = tree(tmp_path / "site")
    for state in ("present", "absent"):
        result = switch(state, fails=True)
        assert f"also holds {name.partition('/')[0]}," in result["msg"] and not result["changed"]
    assert tree(tmp_path / "site") == before


@pytest.mark.parametrize("name", ["ansible_collections", "ansible_collections/community"])
def test_no_link_inside_dest_is_followed(switch, dest, tmp_path, name):
    (tmp_path / "site/outside").mkdir()
    (dest / name).parent.mkdir(parents=True)
    (dest / name).symlink_to(tmp_path / "site/outside")
    before = tree(tmp_path / "site")
    for check in (True, False):
        assert f"{dest / name} is a link" in switch(fails=True, check=check)["msg"]
    assert tree(tmp_path / "site") == before


@pytest.mark.parametrize(("marker", "cause"), [('{"format": 2}', "A later release"), ("[", "is damaged")])
def test_a_marker_that_is_not_understood_stops_the_task(switch, dest, marker, cause):
    switch()
    put(dest / CORE / "kubeapi-overlay.json", marker)
    before = tree(dest)
    assert cause in switch("absent", fails=True)["msg"] and tree(dest) == before


def test_bad_input_is_named(ansible, switch, dest):
    for args, cause in [({}, "dest"), ({"dest": ""}, "dest"), ({"dest": dest, "state": "on"}, "state")]:
        assert cause in ansible.on(None).fail("compat_overlay", args)["msg"]
    put(dest)
    result = switch(fails=True)
    assert "Not a directory" in result["msg"] and not result["changed"]


@pytest.mark.slow
def test_another_host_is_refused(over_ssh, dest):
    assert "on the controller" in over_ssh.on(None).fail("compat_overlay", {"dest": dest})["msg"]
    assert not dest.exists()


@pytest.mark.slow
def test_the_real_collection_may_be_upgraded_moved_and_removed(adhoc, command, dest, installed, tmp_path):
    def again(*roots):
        return adhoc("compat_overlay", f"dest={dest}", env=on_path(dest, *roots)).result

    def helm():
        return command(*HELM_DOCS, env=on_path(dest)).stdout

    assert again(installed)["real_collection"] == str(installed / CORE)
    assert not again(installed)["changed"]
    assert "release_namespace" in helm()

    modules = installed / CORE / "plugins/modules"
    shutil.copy(modules / "helm.py", modules / "helm_new.py")
    assert "release_namespace" in command("ansible-doc", "kubernetes.core.helm_new", env=on_path(dest)).stdout

    moved = installed.rename(tmp_path / "moved")
    untouched = tree(moved)
    assert "release_namespace" not in helm()
    assert again(moved)["changed"] and "release_namespace" in helm()

    assert again()["changed"] and not os.path.lexists(dest / CORE / "plugins")
    again(moved)
    assert adhoc("compat_overlay", f"dest={dest} state=absent", env=on_path(dest, moved)).result["changed"]
    assert tree(moved) == untouched and not dest.exists()


@pytest.mark.slow
def test_ansible_galaxy_replaces_the_overlay_and_not_what_it_links_to(adhoc, command, dest, installed, tarball):
    untouched = tree(installed)
    adhoc("compat_overlay", f"dest={dest}", env=on_path(installed))
    newer = tarball("kubernetes.core", "9.0.0")

    run = command(
        "ansible-galaxy", "collection", "install", "--offline", "--force", newer, env=on_path(dest, installed)
    )
    assert run.rc == 0, run.output
    assert tree(installed) == untouched

    replaced = tree(dest / CORE)
    assert adhoc("compat_overlay", f"dest={dest} state=absent").result["changed"]
    assert tree(dest / CORE) == replaced and not (dest / COMMUNITY).exists()


@pytest.mark.slow
def test_ansible_galaxy_installs_a_collection_that_depends_on_the_overlaid_one(switch, command, dest, tarball):
    switch()
    before = tree(dest / CORE)
    needy = tarball("example.needy", "1.0.0", **{"kubernetes.core": ">=3.0.0"})
    run = command("ansible-galaxy", "collection", "install", "--offline", needy, env=on_path(dest))
    assert run.rc == 0, run.output
    assert json.loads((dest / "ansible_collections/example/needy/MANIFEST.json").read_text())
    assert tree(dest / CORE) == before


@pytest.mark.slow
def test_a_real_collection_beside_the_playbook_is_warned_of(adhoc, dest, installed):
    beside = installed.rename(installed.with_name("collections"))
    result = adhoc("compat_overlay", f"dest={dest}").result
    assert f"Playbooks in {beside.parent} ignore the overlay" in result["warnings"][0]
