"""What a run does to the files under dest."""

import json
import shutil

import pytest

from tests.support.generated import AWKWARD, contents

STUDIO = {"src": AWKWARD, "groups": ["studio.example.org"]}
OTHER = {"src": AWKWARD, "groups": ["3d-clay.2nd.k8s.io"]}
READ = "plugins/modules/swagger_k8s_read_studio_example_org_v2_binding.py"
RECORD = "kubeapi-generated.json"


def test_check_mode_foresees_the_files_and_a_repeat_writes_none(generate, each_way, dest, folder):
    foreseen = generate(by=each_way, check=True, diff=True, **STUDIO)
    assert foreseen["changed"] and not dest.exists()

    assert generate(by=each_way, diff=True, **STUDIO)["diff"] == foreseen["diff"]
    shown = {diff["after_header"]: diff["after"].encode() for diff in foreseen["diff"]}
    assert shown == {str(folder / name): text for name, text in contents(folder).items()}

    def stamps():
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in dest.rglob("*")}

    before = stamps()
    repeat = generate(by=each_way, diff=True, **STUDIO)
    assert not repeat["changed"] and not repeat.get("diff") and stamps() == before


def test_check_mode_foresees_a_removal(generate, folder):
    modules = generate(**STUDIO)["modules"]
    before = contents(folder)
    result = generate(check=True, diff=True, **OTHER)
    assert result["removed"] == modules and contents(folder) == before
    (gone,) = (diff for diff in result["diff"] if diff["before_header"] == str(folder / READ))
    assert (gone["before"].encode(), gone["after"]) == (before[READ], "")


def test_an_edited_or_missing_file_is_mended_and_other_line_ends_are_no_edit(generate, folder):
    generate(**STUDIO)
    before = contents(folder)
    (folder / READ).write_bytes(before[READ] + b"# mine\n")
    (folder / "meta/runtime.yml").unlink()
    result = generate(diff=True, **STUDIO)
    assert len(result["diff"]) == 2 and "-# mine" in result.output and contents(folder) == before

    (folder / READ).write_bytes(before[READ].replace(b"\n", b"\r\n"))
    assert not generate(**STUDIO)["changed"]


def test_files_that_it_did_not_write_stay(generate, folder):
    generate(**STUDIO)
    shutil.copy(folder / READ, folder / "plugins/modules/swagger_k8s_my_copy.py")
    (folder / READ).write_text("# Written anew by its owner.\n")
    (folder / "galaxy.yml").write_text("version: 2.0.0\n")
    (folder / "roles").mkdir()
    (folder / "roles/notes.txt").write_text("mine")
    names = "plugins/modules/swagger_k8s_my_copy.py", READ, "galaxy.yml", "roles/notes.txt"
    mine = {name: contents(folder)[name] for name in names}

    result = generate(**OTHER)

    assert len(result["removed"]) == 17 and contents(folder).items() >= mine.items()


@pytest.mark.parametrize("name", [READ, "meta/runtime.yml"])
def test_a_foreign_file_in_the_way_stops_it_before_it_writes(generate, folder, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text("# mine\n")
    result = generate(fails=True, **STUDIO)
    assert f"holds {name}, which this module did not write" in result["msg"]
    assert not result["changed"] and contents(folder) == {name: b"# mine\n"}


@pytest.mark.parametrize("name", ["", "plugins", "plugins/modules", READ])
def test_no_link_leads_it_out_of_dest(generate, folder, tmp_path, name):
    generate(**STUDIO)
    outside = tmp_path / "outside"
    outside.mkdir()
    (folder / name).rename(outside / "moved")
    (folder / name).symlink_to(outside / "moved")
    before = contents(outside)
    if name == READ:
        assert "did not write" in generate(fails=True, **STUDIO)["msg"]
        generate(**OTHER)
    else:
        assert "through a link" in generate(fails=True, **OTHER)["msg"]
    assert contents(outside) == before and (folder / name).is_symlink()


def test_the_record_cannot_have_other_files_removed(generate, folder):
    generate(**STUDIO)
    shutil.copy(folder / READ, folder.parent / "kept.py")
    record = {"format": 1, "groups": [], "files": ["../kept.py", str(folder.parent / "kept.py")]}
    (folder / RECORD).write_text(json.dumps(record))
    generate(**STUDIO)
    assert (folder.parent / "kept.py").exists()


@pytest.mark.parametrize(("text", "message"), [('{"format": 2}', "A later release"), ("<<<<<<<", "is damaged: delete")])
def test_a_record_that_it_cannot_read_stops_it(generate, folder, text, message):
    generate(**STUDIO)
    (folder / RECORD).write_text(text)
    assert message in generate(fails=True, **OTHER)["msg"]
    (folder / RECORD).unlink()
    assert generate(diff=True, **STUDIO)["diff"][0]["after_header"] == str(folder / RECORD)


def test_what_an_interrupted_run_wrote_is_removed_later(generate, folder):
    folder.mkdir(parents=True)
    (folder / "meta").write_text("A file where the last folder should go.")
    result = generate(fails=True, **STUDIO)
    assert result["changed"] and (folder / READ).exists()
    (folder / "meta").unlink()
    assert len(generate(**OTHER)["removed"]) == 18


def test_a_relative_dest_starts_at_the_playbook_which_then_finds_the_collection(playbook, studio, tmp_path):
    (tmp_path / "project").mkdir()
    args = {"collection": "acme.platform", "dest": "collections/ansible_collections", "src": str(AWKWARD)}
    listing = {"acme.platform.swagger_k8s_list_studio_example_org_v2_binding": studio.connection}
    for task in ({"kubeapi.ops.k8s_generate": args}, listing):
        (tmp_path / "project/play.yml").write_text(
            json.dumps([{"hosts": "all", "gather_facts": False, "tasks": [task]}])
        )
        run = playbook(tmp_path / "project/play.yml")
        assert run.rc == 0, run.output
    assert run.result["resources"] == []
    assert (tmp_path / "project/collections/ansible_collections/acme/platform" / READ).exists()
