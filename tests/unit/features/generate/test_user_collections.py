"""What is made of schemas and documents that a server would not accept, or that no test server publishes."""

import ast
import re

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import InputError
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.crds import operations_of
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import TYPE_KEY, extract
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.field_docs import MAX_FIELDS
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import Resources
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.pages import (
    TAKEN,
    WRITE_QUERY,
    Pages,
    options_for,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.syntax import to_yaml
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.task import render_collection
from ansible_collections.kubeapi.ops.plugins.module_utils._features.manifests.objects import Document
from ansible_collections.kubeapi.ops.plugins.module_utils._features.operation.operation import Operation
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.kinds import PODS
from ansible_collections.kubeapi.ops.plugins.module_utils._task.arguments import argument_spec
from devtools.checkout import ROOT
from tests.support.objects import definition

TILL = {"group": "shop.example.org", "version": "v1", "kind": "Till"}
TILLS = "/apis/shop.example.org/v1/tills"

PIECES = [
    '"""',
    "\\",
    "\n",
    "  ",
    " #",
    ": ",
    "- ",
    "{{",
    "'",
    "word " * 30,
    "x" * 130,
    "yes",
    "1e3",
    "\x85",
    "é",
    "O(",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join)
KEYWORDS = """type properties items additionalProperties required enum default description format minimum maximum
    multipleOf minItems minLength maxLength minProperties oneOf allOf $ref spec status x-kubernetes-embedded-resource
    x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields""".split()  # noqa: SIM905
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
SCALARS = st.none() | st.booleans() | NUMBERS | TEXTS | st.sampled_from(["object", "array", "number", "string", "spec"])
ANYTHING = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS) | TEXTS, inner)
)
NODES = st.dictionaries(st.sampled_from(KEYWORDS), ANYTHING)
UNTIMED = settings(derandomize=True, database=None, suppress_health_check=list(HealthCheck))


def rendered(operations, warn=pytest.fail):
    return render_collection("acme.platform", Pages("acme.platform", operations, Resources(operations), warn))


def from_crds(*crds, **options):
    return rendered(operations_of(Document(f"file {number}", crd) for number, crd in enumerate(crds)), **options)


def with_spec(spec):
    return definition("shop.example.org", schema={"type": "object", "properties": {"spec": spec}})


def part(collection, file, name):
    (source,) = (text for path, text in collection.files.items() if re.search(file, path))
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assign))
    return yaml.load(next(node.value.value for node in nodes if node.targets[0].id == name), yaml.CSafeLoader)


def example_of(spec):
    (task,) = part(from_crds(with_spec(spec)), "_create_", "EXAMPLES")
    return list(task.values())[1]["spec"]


def outline(source):
    """The statements of a file, less its text."""
    return [type(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt | ast.Call)]


@UNTIMED
@given(TEXTS, TEXTS.filter(lambda text: len(text) < 80), NUMBERS)
def test_any_text_comes_back_from_yaml_inside_python(text, key, number):
    value = {key: text, "list": [text, {key: [text, number]}, {}]}
    source = to_yaml(value)
    assert source.isascii() and yaml.safe_load(ast.literal_eval(f'r"""\n{source}"""')) == value


@pytest.mark.slow
@UNTIMED
@given(NODES, TEXTS, NODES)
def test_no_schema_crashes_the_renderer_or_adds_code(spec, name, other):
    schema = {"properties": {"spec": spec, "status": other, name: other}, "required": [name], "description": name}
    usual, collection = from_crds(with_spec({})), from_crds(definition("shop.example.org", schema=schema))
    assert collection.files.keys() == usual.files.keys()
    for path in (path for path in usual.files if re.search("doc_fragments|_create_|_replace_.*status", path)):
        assert outline(collection.files[path]) == outline(usual.files[path])
    assert part(collection, "doc_fragments", "DOCUMENTATION")["options"]["spec"]["description"]
    assert "{{" not in str(part(collection, "_create_", "EXAMPLES"))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("group", "../../outside"),
        ("group", "nodot"),
        ("group", "shop.example.org\n"),
        ("names.kind", 'Till"""'),
        ("names.kind", "{{ 7 * 7 }}"),
        ("names.plural", "tills/../.."),
        ("names", None),
        ("scope", "namespaced"),
        ("versions", []),
        ("versions", ["v1"]),
        ("versions", [{"name": "../v1", "served": True}]),
        ("versions", [{"name": "v1"}]),
        ("versions", [{"name": "v1", "served": True}] * 2),
    ],
)
def test_a_name_that_the_server_would_refuse_is_refused(place, value):
    crd = definition("shop.example.org")
    outer, dummy, inner = place.partition(".")
    crd["spec"][outer] = {**crd["spec"][outer], inner: value} if inner else value
    with pytest.raises(InputError, match=f"file 0: spec.{place}"):
        from_crds(crd)


def test_two_definitions_of_one_crd_must_agree():
    with pytest.raises(InputError, match="file 0 and file 1 define the CRD tills.shop.example.org differently"):
        from_crds(with_spec({}), with_spec({"type": "object"}))


def test_a_v1beta1_crd_is_read():
    crd = definition("shop.example.org")
    old = {key: crd["spec"][key] for key in ("group", "names")}
    old |= {"version": "v1", "subresources": crd["spec"]["versions"][0]["subresources"]}
    assert (
        from_crds({**crd, "apiVersion": "apiextensions.k8s.io/v1beta1", "spec": old}).modules == from_crds(crd).modules
    )


def test_operations_with_one_id_all_get_a_suffix():
    warnings = []
    collection = from_crds(with_spec({}), definition("shop.example.org", "TillStatus"), warn=warnings.append)
    reads = [name for name in collection.modules if re.search(r"_read_.*till_status(_[0-9a-f]{8})?$", name)]
    assert len(set(collection.modules)) == 28 and len(reads) == 2 and not any(name.endswith("status") for name in reads)
    assert "got a suffix" in warnings[0]


def test_the_longest_names_fit_a_file_and_stay_apart():
    collection = from_crds(definition(".".join(["a" * 60] * 4), "K" * 62))
    assert len(set(collection.modules)) == 14 and max(map(len, collection.modules)) == 140


@pytest.mark.parametrize(("group", "name"), [("all.k8s.io", "all_k8s_io"), ("1.2", "_1_2"), ("a-b.io", "a_b_io")])
def test_an_action_group_is_a_word_of_its_own(group, name):
    assert list(yaml.safe_load(from_crds(definition(group)).files["meta/runtime.yml"])["action_groups"]) == [
        "all",
        name,
    ]


def test_fields_get_options_by_the_rule():
    fields = ["spec", "Spec", "dryRun", "context", "bodyContext", "name", "a.b", "fooBar", "foo_bar", "1st", "URL"]
    assert options_for(fields) == {
        "spec": "spec",
        "dryRun": "body_dry_run",
        "name": "body_name",
        "a.b": "a_b",
        "URL": "url",
    }


def test_the_taken_names_are_those_of_the_first_release_and_of_the_docs():
    """An option that is added later stays out of TAKEN: list it in `later`."""
    later = set()
    specs = [argument_spec(Operation(verb, PODS, query=WRITE_QUERY)) for verb in ("create", "replace", "patch")]
    names = {each for spec in specs for name, option in spec.items() for each in (name, *option.get("aliases", ()))}
    assert names - later | {"message", "syslog_facility"} == TAKEN
    (sentence,) = re.findall(r"The taken names are (.*?)\.\n", (ROOT / "docs/custom-resources.md").read_text(), re.S)
    assert set(re.findall(r"`(\w+)`", sentence)) == TAKEN


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"type": "integer", "minimum": 0, "maximum": 0}, 0),
        ({"type": "integer", "maximum": -5, "exclusiveMaximum": True}, -6),
        ({"type": "integer", "minimum": 1001, "multipleOf": 8}, 1008),
        ({"type": "number", "minimum": 0, "maximum": 1, "exclusiveMinimum": True, "exclusiveMaximum": True}, 0.5),
        ({"type": "string", "maxLength": 2}, "ex"),
        ({"type": "string", "enum": ["{{ a }}", "b"]}, "b"),
        ({"type": "array", "minItems": 2, "items": {"type": "string"}}, ["example", "example2"]),
        ({"type": "object", "minProperties": 1, "additionalProperties": {"type": "boolean"}}, {"key0": True}),
    ],
)
def test_an_example_keeps_to_the_schema(field, value):
    assert example_of({"type": "object", "required": ["a"], "properties": {"a": field, "b": field}}) == {"a": value}


def test_examples_and_docs_are_bounded():
    endless = {"type": "string", "minLength": 10**9}
    for _ in range(50):
        endless = {"type": "array", "minItems": 10**9, "items": endless}
    assert len(str(example_of(endless))) < 5000
    wide = {"properties": {f"f{number}": {} for number in range(MAX_FIELDS // 2)}}
    docs = part(from_crds(with_spec({"properties": {"a": wide, "b": wide}})), "doc_fragments", "DOCUMENTATION")
    a, b = docs["options"]["spec"]["suboptions"].values()
    assert "suboptions" in a and "suboptions" not in b and "not shown" in b["description"][-1]


def test_the_fields_of_objects_in_a_map_of_lists_are_shown():
    lists = {"type": "array", "items": {"type": "object", "properties": {"port": {"type": "integer"}}}}
    collection = from_crds(with_spec({"type": "object", "additionalProperties": lists}))
    assert part(collection, "doc_fragments", "DOCUMENTATION")["options"]["spec"]["suboptions"]["port"]["type"] == "int"


@pytest.mark.parametrize("one", ["an HTTPRoute", "a TLSRoute", "an Issuer", "a Host", "an S3Bucket"])
def test_a_kind_gets_its_article(one):
    collection = from_crds(definition("shop.example.org", one.split()[1]))
    assert part(collection, "_create_", "DOCUMENTATION")["short_description"].startswith(f"Create {one} ")


def test_a_schema_that_holds_itself_ends():
    itself = {"allOf": [{"$ref": "#/components/schemas/Node"}], "default": {}}
    schemas = {
        "Node": {"type": "object", "required": ["next"], "properties": {"next": itself}},
        "Till": {TYPE_KEY: [TILL], "properties": {"spec": itself}},
    }
    paths = {TILLS: {"post": {"operationId": "createTill", TYPE_KEY: TILL}}}
    collection = rendered(list(extract({"paths": paths, "components": {"schemas": schemas}})))
    nested = part(collection, "doc_fragments", "DOCUMENTATION")["options"]["spec"]["suboptions"]
    assert nested == {"next": {"description": ["Required."], "type": "dict"}}


def test_what_an_aggregated_server_makes_up_is_tamed_or_left_out():
    usual = {"operationId": "../../post\nTill", TYPE_KEY: TILL, "parameters": [{"in": "query", "name": "{{ shard }}"}]}
    paths = {
        f"{TILLS}/{{name}}/ring": {"post": usual},
        f"{TILLS}/{{name}}/{{path}}": {"get": {**usual, "operationId": "parameter"}},
        "/apis/../../logs": {"get": {"operationId": "upwards"}},
        f"{TILLS}2": {"get": {**usual, "operationId": "kind", TYPE_KEY: {**TILL, "kind": "M(x)"}}, "put": 7},
        "/broken": None,
    }
    warnings = []
    collection = rendered(list(extract({"paths": paths})), warnings.append)
    assert collection.modules == ["swagger_k8s__post_till"]
    assert warnings[0].endswith("parameter, upwards, kind.") and warnings[1].endswith("get no option: _shard_.")
