"""The set of modules, and how a new release changes it."""

import importlib
from dataclasses import replace

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import OperationFacts
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import PREFIX
from ansible_collections.kubeapi.ops.plugins.module_utils._task.options import CONNECTION
from generator import GeneratorError, catalog
from generator.modules import collect
from generator.render import render

RELEASES = catalog.load()
CREATE_SECRET = next(facts for facts in RELEASES["1.34.3"] if facts.operation == "create_core_v1_namespaced_secret")
CREATE_GADGET = OperationFacts(
    "create_toys_v1_gadget", "POST", "/apis/toys.k8s.io/v1/gadgets", "toys.k8s.io/v1", "Gadget", (), {"spec": "dict"}
)


def with_next_release(*operations):
    return {module.name: module for module in collect({**RELEASES, "1.99.0": operations})}


def test_every_puppet_task_has_a_module_that_takes_all_its_parameters():
    tasks = catalog.puppet_tasks()
    assert len(tasks) == 528
    for name, parameters in tasks.items():
        module = importlib.import_module(f"ansible_collections.kubeapi.ops.plugins.modules.{name}").MODULE
        assert set(parameters) <= {*CONNECTION, *module.options}, name


def test_the_modules_are_the_default_operations_of_1_34_and_the_puppet_tasks():
    names = {module.name for module in collect({release: RELEASES[release] for release in ("1.17.5", "1.34.3")})}
    assert names == {*catalog.puppet_tasks(), *(PREFIX + facts.operation for facts in RELEASES["1.34.3"])}
    assert len(names) == 906


def test_no_option_or_alias_of_a_module_hides_another():
    for module in collect():
        options = [*CONNECTION.items(), *module.operation.options.items()]
        names = [each for name, spec in options for each in (name, *spec.get("aliases", ()))]
        assert len(names) == len(set(names)), module.name


def test_a_release_that_drops_operations_fields_and_parameters_takes_nothing_away():
    after = with_next_release(replace(CREATE_SECRET, query=(), fields={}))
    assert {name: module.operation for name, module in after.items()} == {m.name: m.operation for m in collect()}
    assert "1.99.0" in after["swagger_k8s_read_core_v1_node"].not_served_by


def test_a_new_field_becomes_an_option_under_all_its_names():
    after = with_next_release(replace(CREATE_SECRET, fields={"rotationDays": "int"}))
    options = after["swagger_k8s_create_core_v1_namespaced_secret"].operation.options
    assert options["rotationdays"] == {"type": "int", "aliases": ["rotation_days", "rotationDays"], "no_log": False}


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (CREATE_GADGET, r"Gadget \(toys.k8s.io/v1\) is a new kind: add it to generator/samples.yml"),
        (replace(CREATE_SECRET, fields={"rotationDays": "int"}), "rotationdays: describe it in generator/field_texts"),
        (replace(CREATE_SECRET, query=("shard",)), "new query parameter shard: add it to QUERY"),
        (replace(CREATE_SECRET, operation="seal", path=CREATE_SECRET.path + "/{name}/seal"), "Secret .* needs `seal`"),
        (OperationFacts("get_flags", "GET", "/flagz/{flag}", "", "", (), {}), "is a new sort of path"),
    ],
    ids=["kind", "field", "parameter", "subresource", "path"],
)
def test_what_is_new_in_a_release_and_needs_words_says_where_they_go(facts, message, tmp_path):
    with pytest.raises(GeneratorError, match=message):
        render([with_next_release(facts)[PREFIX + facts.operation]], tmp_path)
