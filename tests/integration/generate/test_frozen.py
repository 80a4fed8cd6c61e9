"""A collection that an earlier release generated keeps working."""

import re
import shutil

import pytest

from tests.support import CASES
from tests.support.generated import beside, drivers, install, validate_modules

FROZEN = CASES / "generated/format-1"
COLLECTION = "frozen.urns"
FIELDS = {"litres": 1.5, "sealed": True, "width": "80%", "colours": ["red"], "years": [1901], "weights": [0.5]}


def module(verb, subject="namespaced_urn"):
    return f"{COLLECTION}.swagger_k8s_{verb}_frozen_example_org_v1_{subject}"


@pytest.fixture(scope="module")
def ways(studio, other_python):
    install(studio, FROZEN / "crd.yaml")
    with drivers(FROZEN, studio, other_python) as ways:
        yield ways


@pytest.mark.parametrize("way", ["local", pytest.param("shipped", marks=pytest.mark.slow)])
def test_every_verb_works(way, ways, studio):
    namespace = studio.new_namespace()
    path = f"/apis/frozen.example.org/v1/namespaces/{namespace}/urns/one"

    def run(verb, subject="namespaced_urn", **args):
        defaults = {f"group/{COLLECTION}.all": {"namespace": namespace, **studio.connection}}
        return ways[way].on(None).run(module(verb, subject), args, module_defaults=defaults)

    run("create", name="one", spec={"replicas": 1}, body_context="c", handle_count=2, owners=[{"a": 1}], **FIELDS)
    assert studio.get(path).items() >= {"context": "c", "handleCount": 2, "owners": [{"a": 1}], **FIELDS}.items()
    run("replace", name="one", spec={"replicas": 2})
    run("patch", "namespaced_urn_scale", name="one", spec={"replicas": 3})
    run("replace", "namespaced_urn_status", name="one", status={"phase": "Full"})
    held = studio.get(path)
    assert (held["spec"], held["status"], held.get("context")) == ({"replicas": 3}, {"phase": "Full"}, None)
    assert run("read", name="one")["result"]["metadata"]["uid"] == held["metadata"]["uid"]
    assert len(run("list")["resources"]) == 1
    assert not run("delete", "collection_namespaced_urn", label_selector="a=b")["changed"]
    assert run("delete", name="one", wait=True)["changed"] and studio.get(path) is None


def test_its_documentation_agrees_with_its_options():
    """Except that its modules have gained a manifest's spellings as aliases."""
    alias = r"'[a-z]+[A-Z]\w*'"
    gained = re.compile(rf"has names {alias}, (.*), but its documentation has names \1$|Argument {alias} is listed")
    assert [one for one in validate_modules(FROZEN, COLLECTION) if not gained.search(one)] == []


def test_ansible_doc_shows_it(command):
    shown = command("ansible-doc", module("create"), env=beside(FROZEN))
    assert all(text in shown.stdout for text in ("How many there are.", "kube_api", "if_exists", "body_context"))


def test_it_can_be_generated_again_with_the_same_names(generate, dest):
    shutil.copytree(FROZEN, dest)
    names = sorted(file.stem for file in dest.rglob("swagger_k8s_*.py"))
    assert generate(collection=COLLECTION, src=FROZEN / "crd.yaml")["modules"] == names
    assert generate(collection=COLLECTION, src=CASES / "crd-bag.yaml")["removed"] == names


def test_a_field_keeps_its_option_when_a_later_release_has_one_of_that_name(playbook, ways, studio, dest):
    """As if the module had been generated before the options context and wait existed."""
    shutil.copytree(FROZEN, dest)
    (file,) = dest.rglob("swagger_k8s_create_*.py")
    renaming = 'renamed={"context": "body_context"}'
    assert renaming in file.read_text()
    file.write_text(file.read_text().replace(renaming, 'renamed={"sealed": "wait"}'))
    args = {"namespace": "default", "name": "old", "context": "mine", "wait": True, "status": {"phase": "Pending"}}

    with studio.audit() as log:
        run = playbook([{"tasks": [{module("create"): args | studio.connection}]}], env=beside(dest))

    assert [request.verb for request in log.requests] == ["get", "create"], run.output
    held = studio.get("/apis/frozen.example.org/v1/namespaces/default/urns/old")
    assert (held["context"], held["sealed"]) == ("mine", True)
