"""The catalog and the rendered files."""

import ast
from dataclasses import replace

import pytest
import yaml

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import OperationFacts, extract
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.syntax import literal, to_yaml
from generator import GeneratorError, catalog
from generator.modules import collect
from generator.render import drift, render, write

MODULES = [module for module in collect() if "lease" in module.name or module.name == "swagger_k8s_get_code_version"]

DOCUMENT = {
    "parameters": {"pretty-1": {"name": "pretty", "in": "query"}},
    "paths": {
        "/apis/toys/v1/ipgadgets": {
            "parameters": [{"$ref": "#/parameters/pretty-1"}],
            "get": {"operationId": "watchToysV1IPGadgetList"},
            "post": {
                "operationId": "createToysV1IPGadget",
                "description": "Someone else's sentence.",
                "parameters": [{"name": "dryRun", "in": "query"}, {"name": "body", "in": "body"}],
                "x-kubernetes-group-version-kind": {"group": "toys", "version": "v1", "kind": "IPGadget"},
            },
        }
    },
    "definitions": {
        "Time": {"type": "string"},
        "Part": {"type": "object"},
        "IPGadget": {
            "x-kubernetes-group-version-kind": [{"group": "toys", "version": "v1", "kind": "IPGadget"}],
            "properties": {
                "madeAt": {"$ref": "#/definitions/Time"},
                "parts": {"type": "array", "items": {"$ref": "#/definitions/Part"}},
            },
        },
    },
}


def test_the_catalog_keeps_the_facts_of_a_document_and_neither_its_watches_nor_its_words(tmp_path):
    catalog.save("1.35.0", extract(DOCUMENT), tmp_path)
    (facts,) = catalog.load(tmp_path)["1.35.0"]
    assert facts == OperationFacts(
        "create_toys_v1_ip_gadget",
        "POST",
        "/apis/toys/v1/ipgadgets",
        "toys/v1",
        "IPGadget",
        ("dryRun", "pretty"),
        {"madeAt": "str", "parts": "list[dict]"},
    )
    assert "sentence" not in (tmp_path / "1.35.0.tsv").read_text()


def test_releases_are_in_the_order_of_their_numbers(tmp_path):
    for release in ("1.100.0", "1.9.0", "1.34.3"):
        catalog.save(release, [], tmp_path)
    assert list(catalog.load(tmp_path)) == ["1.9.0", "1.34.3", "1.100.0"]


def test_a_release_must_have_three_numbers(tmp_path):
    with pytest.raises(GeneratorError, match="such as 1.34.3"):
        catalog.save("1.34", [], tmp_path)


def test_edited_missing_and_stale_files_are_drift_which_rendering_mends(tmp_path):
    files = render(MODULES, tmp_path)
    write(files, tmp_path)
    folder = tmp_path / "plugins/modules"
    edited, missing = (folder / f"{module.name}.py" for module in MODULES[:2])
    stale, by_hand = folder / "swagger_k8s_stale.py", folder / "k8s_mine.py"
    for file in (edited, stale, by_hand):
        file.write_text("")
    missing.unlink()

    assert set(drift(files, tmp_path)) == {edited, missing, stale}
    write(files, tmp_path)
    assert drift(files, tmp_path) == []
    assert by_hand.exists()


def test_every_module_on_disk_is_routed_to_the_action_and_is_in_one_part_of_the_group_all(tmp_path):
    (tmp_path / "plugins/modules").mkdir(parents=True)
    (tmp_path / "plugins/modules/k8s_mine.py").touch()
    runtime = yaml.safe_load(render(MODULES, tmp_path)[tmp_path / "meta/runtime.yml"])
    names, groups = ["k8s_mine", *(module.name for module in MODULES)], runtime["action_groups"]

    assert runtime["plugin_routing"]["modules"] == dict.fromkeys(names[1:], {"action_plugin": "kubeapi.ops.run"})
    parts = groups["all"][0]["metadata"]["extend_group"]
    assert parts == ["k8s", "helm", "coordination", "server"]
    assert sorted(name for part in parts for name in groups[part]) == sorted(names)


def test_compat_modules_share_an_action_that_imports_them_and_are_in_no_group(tmp_path):
    (tmp_path / "plugins/modules").mkdir(parents=True)
    for name in ("compat_k8s", "compat_overlay"):
        (tmp_path / f"plugins/modules/{name}.py").touch()
    files = render(MODULES, tmp_path)
    runtime = yaml.safe_load(files[tmp_path / "meta/runtime.yml"])

    routes = {name: route for name, route in runtime["plugin_routing"]["modules"].items() if "compat" in name}
    assert routes == {"compat_k8s": {"action_plugin": "kubeapi.ops.compat.run"}}
    assert [file.name for file in files if file.match("action/compat_*")] == ["compat_k8s.py"]
    assert "compat" not in str(runtime["action_groups"])
    assert files[tmp_path / "plugins/action/compat/__init__.py"].endswith("import compat_k8s  # noqa: F401\n")


def test_the_notes_say_which_releases_serve_a_module_and_what_it_converts_to(tmp_path):
    old = next(module for module in MODULES if "create_coordination_v1beta1" in module.name)
    old = replace(old, not_served_by=("1.33.0", "1.34.1", "1.34.3"))
    source = render([old], tmp_path)[tmp_path / f"plugins/modules/{old.name}.py"]
    notes = yaml.safe_load(source.split('"""')[3])["notes"]
    assert notes[0].startswith("Served by Kubernetes 1.17, but not by 1.33 and 1.34. No release from 1.22 on")
    assert "is asked in C(coordination.k8s.io/v1)" in notes[1]


@pytest.mark.parametrize(
    "value", ["True", "4", "", "{{ a }}", "a: b", "a # b", "2025-01-06", "long words " * 30 + "end", 'a: "b" ' * 40]
)
def test_text_comes_back_from_yaml_as_it_went_in(value):
    document = [{"key": value, "list": [value, {"empty": [], "number": 4}], "flow": ["", "a/b"]}]
    assert yaml.safe_load(to_yaml(document)) == document


@pytest.mark.parametrize("value", ["a", True, ("a",), ("word",) * 40, {f"key{number}": "str" for number in range(20)}])
def test_a_value_comes_back_from_python_as_it_went_in(value):
    assert ast.literal_eval(literal(value, indent=0, taken=0)) == value
