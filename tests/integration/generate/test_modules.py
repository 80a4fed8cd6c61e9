"""The generated modules at work, and as Ansible's tools see them. The sweep runs each one's example."""

import base64
import io
import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from tests.support import CASES, eventually
from tests.support.generated import AWKWARD, COLLECTION, beside, contents, drivers, install, load, validate_modules
from tests.support.objects import definition

LINT = Path(sys.executable).with_name("ansible-lint")  # The other releases of ansible-core come without it.
HOSTILE = CASES / "crds/hostile.yaml"
RECIPES = "/apis/pottery.example.org/v1/clayrecipes"
KILN = "pottery_example_org_v1_namespaced_kiln"
TRAP = "hostile_example_org_v1_namespaced_trap"
REQUIRED = {"body_context": "c", "body_name": "n", "body_wait": "w", "duration": "1h", "body": {"3d": True}}


def module(verb, subject="pottery_example_org_v1_clay_recipe"):
    return f"{COLLECTION}.swagger_k8s_{verb}_{subject}"


@pytest.fixture(scope="module")
def made(ansible, tmp_path_factory):
    dest = tmp_path_factory.mktemp("made")
    ansible.on(None).run("k8s_generate", {"collection": COLLECTION, "dest": dest, "src": [AWKWARD, HOSTILE]})
    return dest


@pytest.fixture(scope="module")
def ways(made, studio, other_python):
    with drivers(made, studio, other_python) as ways:
        yield ways


@pytest.fixture(params=["local", "shipped"])
def way(request, ways):
    return ways[request.param]


def example_of(dest, name):
    (file,) = dest.rglob(f"{name.rpartition('.')[2]}.py")
    return yaml.safe_load(load(file).EXAMPLES)[0][name]


@pytest.mark.slow
def test_a_field_named_like_an_option_is_set_beside_that_option(way, studio):
    taken = {
        name: f"my {name}" for name in ("context", "name", "namespace", "wait", "token", "host", "body", "message")
    }
    free = {"duration": "1h", "prune": True, "limit": 0, "replicas": -1, "password": "word"}
    args = {f"body_{name}": value for name, value in taken.items()} | free | {"name": f"named-{way.way}"}
    args |= {"body_dry_run": True, "body_remote_src": True, "label_selector": {"a": "b"}, "pod_selector": None}
    args |= {"grog_size": "fine", "body": {"3d": True, "firedAt": "noon", "fired_at": "dusk"}}
    args["body"]["deleteOptions"] = {"dryRun": ["All"]}  # Only an Eviction's make a dry run.

    with studio.audit() as log:
        results = way.run(module("create"), args, loop=[1, 2])["results"]

    assert [result["changed"] for result in results] == [True, False]
    held = studio.get(f"{RECIPES}/named-{way.way}")
    others = {"dryRun": True, "remoteSrc": True, "labelSelector": {"a": "b"}, "grog-size": "fine", **args["body"]}
    assert {key: held[key] for key in held.keys() - {"apiVersion", "kind", "metadata"}} == taken | free | others
    assert not [request for request in log.requests if re.search("limit|Selector", request.event["requestURI"])]


def test_fields_keep_their_types_also_when_given_as_strings(way, studio):
    name = f"typed-{way.way}"
    way.run(module("create"), {"name": name, "water": "0.25", "mesh": "80%", "sieves": "[40, 80]", **REQUIRED})
    held = studio.get(f"{RECIPES}/{name}")
    assert (held["water"], held["mesh"], held["sieves"]) == (0.25, "80%", [40, 80])

    args = {"name": name, "water": 1, "mesh": 80, "sieves": [120]}
    assert "+mesh: 80" in way.run(module("patch"), args, diff=True).output
    with studio.audit() as log:
        assert not way.run(module("patch"), args)["changed"]
    assert not log.writes and studio.get(f"{RECIPES}/{name}").items() >= {"water": 1, "mesh": 80}.items()
    assert "sieves" in way.fail(module("patch"), {"name": name, "sieves": ["coarse"]})["msg"]


def test_wait_returns_when_the_object_is_ready(way, made, studio):
    namespace = studio.new_namespace()
    path = f"/apis/pottery.example.org/v1/namespaces/{namespace}/kilns/example"
    args = example_of(made, module("create", KILN)) | {"namespace": namespace, "wait": True}
    creating = way.start(module("create", KILN), args)
    eventually(lambda: studio.get(path))
    assert not creating.done()
    ready = [{"type": "Ready", "status": "True"}]
    studio.patch(f"{path}/status", {"status": {"conditions": ready}})
    assert creating.result()["result"]["status"]["conditions"] == ready


def test_the_server_checks_nested_fields(ways, made):
    args = example_of(made, module("create", KILN)) | {"namespace": "default"}
    args["spec"]["fuel"] = "coal"
    assert "spec.fuel" in ways["local"].fail(module("create", KILN), args)["msg"]


@pytest.mark.parametrize("group", ["all", "pottery_example_org"])
def test_an_action_group_gives_defaults(ways, studio, group):
    defaults = {f"group/{COLLECTION}.{group}": studio.connection}
    assert "resources" in ways["local"].on(None).run(module("list"), module_defaults=defaults)


def test_a_kind_that_is_not_installed_fails_and_is_foreseen_in_check_mode(ways, made, cluster):
    elsewhere, args = ways["local"].on(cluster), {"name": "early", **REQUIRED}
    assert "does not serve ClayRecipe" in elsewhere.fail(module("create"), args)["msg"]
    foreseen = elsewhere.run(module("create"), args, check=True)
    assert foreseen["changed"] and foreseen["warnings"]


def test_a_local_task_runs_in_the_worker_with_what_was_imported_before_the_fork(playbook, made, studio):
    tasks = [{module("list"): studio.connection}] * 2
    run = playbook([{"tasks": tasks}], "-vvv", env={**beside(made), "PYTHONPROFILEIMPORTTIME": "1"})
    assert run.rc == 0 and "AnsiballZ" not in run.output and "Using module file" not in run.output
    assert len(re.findall(r"\| +requests$", run.output, re.MULTILINE)) == 1


def test_a_shipped_module_carries_neither_the_renderer_nor_the_schema(playbook, made, studio, other_python, tmp_path):
    tasks = [{module("patch", KILN): {"name": "none", "spec": {}, "namespace": "default", **studio.connection}}]
    env = {**beside(made), "ANSIBLE_KEEP_REMOTE_FILES": "1", "ANSIBLE_PIPELINING": "0"}
    run = playbook([{"tasks": tasks}], "-e", f"ansible_python_interpreter={other_python}", env=env)
    assert run.result["status_code"] == 404
    (wrapper,) = tmp_path.rglob("AnsiballZ_*.py")
    payload = zipfile.ZipFile(io.BytesIO(base64.b64decode(re.search(r"UEsDB[\w+/=]+", wrapper.read_text())[0])))
    assert any(name.endswith("ops/plugins/module_utils/operation.py") for name in payload.namelist())
    assert not [name for name in payload.namelist() if "/generat" in name or b"How to fire" in payload.read(name)]


def test_ansible_doc_shows_the_nested_fields(command, made):
    run = command("ansible-doc", "--json", module("create", KILN), env=beside(made))
    (page,) = json.loads(run.stdout).values()
    options = page["doc"]["options"]
    assert {"kube_api", "wait", "if_exists", "body", "metadata"} <= options.keys()
    spec = options["spec"]["suboptions"]
    fuel = {"description": ["What it burns.", "Required."], "type": "str", "choices": ["wood", "gas", "on", "1"]}
    assert spec["fuel"] == fuel
    assert spec["shelves"]["suboptions"]["cones"] == {
        "description": ["The cones that show the heat.", "They bend in turn."],
        "type": "list",
        "elements": "int",
        "choices": [4, 6, 10],
    }
    assert (spec["door"]["type"], spec["heat"]["type"], spec["on"]["type"]) == ("raw", "float", "bool")
    assert "Defaults to 3." in spec["burners"]["description"][0] and "share" in spec["owners"]["suboptions"]
    assert "An oven that fires clay." in page["doc"]["notes"]
    assert "fuel: wood" in page["examples"] and "vented" not in page["examples"]


def test_hostile_text_is_shown_and_never_run(command, ways, made, studio, tmp_path):
    shown = command("ansible-doc", module("create", TRAP), env=beside(made))
    text = " ".join(shown.output.split())
    assert shown.rc == 0 and "WARNING" not in text and not re.search("[\x00-\x09\x0b-\x1f\u2028\u202e]", shown.output)
    for words in (
        "{{ lookup('pipe', 'touch OWN' ~ 'ED') }}",
        "Takes O (n) time.",
        "Töpferei 陶器 🏺",
        "a backslash \\",
    ):
        assert words in text

    install(studio, HOSTILE)
    args = example_of(made, module("create", TRAP)) | {"namespace": "default"}
    assert not re.search(r"\{[{%#]", str(args))
    for way in ways.values():
        # The one required field whose name is a template is left out of the example.
        result = way.fail(module("create", TRAP), args)
        assert [cause["field"] for cause in result["causes"] if cause["field"] != "<nil>"] == ["{{ 'owned' | upper }}"]
    assert "OWNED" not in text and not [*made.parent.rglob("OWNED"), *made.parent.rglob("outside.*")]
    assert {name.split("/")[0] for name in contents(made)} == {"ansible_collections"}


def test_validate_modules_finds_nothing_in_the_hostile_and_the_oddest_modules(made):
    assert validate_modules(made, COLLECTION, "*_create_[hp]*") == []


@pytest.fixture
def spoilt(made, dest, folder):
    """A copy with one fault for each checker to find, in a module of its own."""
    shutil.copytree(made, dest)
    name = module("read").rpartition(".")[2]
    text = (folder / f"plugins/modules/{name}.py").read_text().replace(name, "spoilt")
    text = text.replace("type: str", "type: int", 1).replace("register: reply", "become: yes")
    (folder / "plugins/modules/spoilt.py").write_text(text)


@pytest.mark.slow
def test_validate_modules_finds_only_a_planted_fault(spoilt, dest):
    (found,) = validate_modules(dest, COLLECTION)
    assert "spoilt.py: Argument 'name'" in found


@pytest.mark.slow
def test_validate_modules_finds_nothing_in_a_built_in_group(generate, studio, dest):
    generate(on=studio, groups=["core"])
    assert validate_modules(dest, COLLECTION, "*_[ep][vo][de]*") == []


@pytest.mark.slow
def test_ansible_lint_finds_only_a_planted_fault(command, spoilt, dest, folder):
    options = "--offline", "--strict", "--nocolor", "--profile=production", "-f", "pep8"
    files = [path.relative_to(folder) for path in folder.rglob("*") if path.suffix in (".py", ".yml")]
    environment = {**beside(dest), "PATH": f"{LINT.parent}{os.pathsep}{os.defpath}"}
    run = command(LINT, *options, *files, env=environment, cwd=folder)
    assert re.fullmatch(r"plugins/modules/spoilt.py:[\d:]+ yaml\[truthy\].*", run.stdout.strip()), run.output


@pytest.mark.slow
def test_ansible_galaxy_installs_it_beside_this_release_and_ansible_doc_lists_it(command, made, dest):
    built = command("ansible-galaxy", "collection", "build", made / "ansible_collections/acme/platform")
    assert built.rc == 0, built.output
    tarball = "acme-platform-1.0.0.tar.gz"
    installed = command("ansible-galaxy", "collection", "install", "--offline", tarball, env=beside(dest))
    assert installed.rc == 0, installed.output
    listed = json.loads(command("ansible-doc", "--list", "--json", COLLECTION, env=beside(dest)).stdout)
    assert listed[module("read")] == "Read a ClayRecipe (pottery.example.org/v1)"
    assert len(listed) == len(list(made.rglob("swagger_k8s_*.py")))


@pytest.mark.slow
def test_a_megabyte_of_schema_gives_small_modules_and_bounded_docs(generate, command, studio, dest, folder, tmp_path):
    def branch(depth):
        text = f"Level {depth} of a long schema. " * 8
        if depth == 8:
            return {"type": "string", "description": text}
        return {"type": "object", "description": text, "properties": {key: branch(depth + 1) for key in "abc"}}

    schema = {"type": "object", "properties": {"spec": branch(1)}}
    schema["properties"]["status"] = {"type": "object", "properties": {"a": branch(2)}}
    (tmp_path / "big.json").write_text(json.dumps(definition("big.example.org", "Tome", schema)))
    assert (tmp_path / "big.json").stat().st_size > 10**6
    install(studio, tmp_path / "big.json")

    result = generate(on=studio, groups=["big.example.org"], diff=True)

    assert not generate(src=tmp_path / "big.json")["changed"]
    assert "larger than max_diff_size" in result.output
    assert max(file.stat().st_size for file in folder.glob("plugins/modules/*")) < 5000
    shown = command("ansible-doc", module("create", "big_example_org_v1_namespaced_tome"), env=beside(dest)).stdout
    assert "Level 6 of" in shown and "Level 7 of" not in shown and "not shown here" in " ".join(shown.split())
