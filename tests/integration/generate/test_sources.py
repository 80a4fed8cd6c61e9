"""Which modules are written, from a cluster and from files."""

import json
import re

import pytest
import yaml

from tests.support import CASES, eventually, faults
from tests.support.generated import AWKWARD, await_established, contents, install, load
from tests.support.objects import definition, manifest

GROUPS = ["pottery.example.org", "3d-clay.2nd.k8s.io", "studio.example.org"]


def published(cluster, *api_versions):
    """Each operation's id in small letters, by its method and path."""
    documents = (cluster.request("GET", f"/openapi/v3/apis/{version}").json() for version in api_versions)
    return {
        (method.upper(), path): operation["operationId"].lower()
        for document in documents
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
    }


def written(folder):
    files = folder.glob("plugins/modules/*.py")
    return {re.search(r"Calls\s+C\((\w+)\s+(\S+)\)", file.read_text()).groups(): file.stem for file in files}


def add(cluster, crd):
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(crd))
    await_established(cluster, f"crd/{crd['metadata']['name']}")


def test_each_operation_of_the_server_gets_a_module_named_after_its_id(generate, studio, folder):
    result = generate(on=studio, groups=GROUPS)

    versions = "pottery.example.org/v1", "pottery.example.org/v1beta1", "3d-clay.2nd.k8s.io/first-try"
    names = {call: name.removeprefix("swagger_k8s_").replace("_", "") for call, name in written(folder).items()}
    assert names == published(studio, *versions, "studio.example.org/v2")
    assert result["modules"] == sorted(written(folder).values())
    assert "swagger_k8s_list_pottery_example_org_v1_kiln_for_all_namespaces" in result["modules"]
    assert (result["path"], result["removed"], result["warnings"]) == (str(folder), [], [])


def test_files_give_the_same_bytes_as_the_server_in_the_worker_and_shipped(generate, each_way, studio, folder):
    assert generate(by=each_way, src=AWKWARD)["changed"]
    from_files = contents(folder)
    assert not generate(by=each_way, on=studio, groups=",".join(GROUPS))["changed"]
    assert contents(folder) == from_files


def test_hostile_files_give_the_same_bytes_as_the_server(generate, studio):
    install(studio, CASES / "crds/hostile.yaml")
    generate(src=CASES / "crds/hostile.yaml")
    assert not generate(on=studio, groups=["hostile.example.org"])["changed"]


def test_what_kubectl_exports_gives_the_same_bytes(generate, studio, tmp_path):
    (tmp_path / "all.json").write_text(studio.kubectl("get", "-f", AWKWARD, "--output=json"))
    generate(src=AWKWARD)
    assert not generate(src=tmp_path / "all.json")["changed"]


def test_without_groups_a_user_with_no_rights_gets_all_that_has_no_module_here(generate, studio):
    result = generate(on=studio.user())
    ours = generate(src=AWKWARD, check=True)["modules"]
    assert set(ours) <= set(result["modules"])
    assert not [name for name in set(result["modules"]) - set(ours) if "_example_org_" not in name]
    assert result["warnings"] == []


@pytest.mark.slow
def test_an_api_that_a_newer_release_switches_on_gets_modules(generate, own_cluster, folder):
    flags = ["--runtime-config=storagemigration.k8s.io/v1alpha1=true", "--feature-gates=StorageVersionMigrator=true"]
    result = generate(on=own_cluster(flags=flags))
    assert all("_storagemigration_" in name for name in result["modules"])
    assert "swagger_k8s_get_storagemigration_v1alpha1_api_resources" in result["modules"]
    assert "swagger_k8s_create_storagemigration_v1alpha1_storage_version_migration" in result["modules"]


def test_built_in_groups_give_the_operations_that_our_own_modules_hold(generate, studio, folder):
    result = generate(on=studio, groups=["core", "apps", "apiextensions.k8s.io"])

    assert len(result["modules"]) > 200 and result["warnings"] == []
    for name in result["modules"]:
        theirs = load(folder / f"plugins/modules/{name}.py").MODULE
        ours = __import__(f"ansible_collections.kubeapi.ops.plugins.modules.{name}", fromlist=["MODULE"]).MODULE
        assert (theirs.verb, theirs.resource, theirs.path) == (ours.verb, ours.resource, ours.path)
        assert theirs.all_namespaces == ours.all_namespaces


def test_a_kind_is_there_at_once_and_its_modules_go_with_it(generate, studio, folder):
    group = {"on": studio, "groups": ["passing.example.org"]}
    add(studio, definition("passing.example.org", "Cup"))
    cups = generate(**group)["modules"]
    add(studio, definition("passing.example.org", "Jug"))
    jugs = sorted(set(generate(**group)["modules"]) - set(cups))
    assert len(cups) == len(jugs) == 14

    studio.kubectl("delete", "crd", "jugs.passing.example.org")
    result = generate(**group)
    assert (result["changed"], result["modules"], result["removed"]) == (True, cups, jugs)
    assert not [name for name, text in contents(folder).items() if "jug" in name or b"jug" in text]

    studio.kubectl("delete", "crd", "cups.passing.example.org")
    result = generate(**group)
    assert (result["modules"], result["removed"]) == ([], cups)
    assert result["warnings"] == ["The server has no API group passing.example.org any more, so it has no modules."]
    assert not generate(**group)["changed"]


def test_a_document_that_is_late_is_waited_for(generate, studio, faulty_for):
    proxy = faulty_for(studio)
    proxy.inject(faults.status(404), "GET", "/openapi/v3/apis/studio.example.org/v2", times=2)
    assert len(generate(on=proxy, groups=["studio.example.org"])["modules"]) == 18


@pytest.mark.slow
def test_an_api_that_does_not_answer_keeps_its_modules(generate, own_cluster, folder, tmp_path):
    server = own_cluster()
    server.kubectl("create", "-f", CASES / "apiservice-without-backend.yaml")
    eventually(lambda: server.request("GET", "/apis/broken.example.org/v1").status_code == 503)
    warning = "The server does not describe broken.example.org/v1, so it gets no modules."
    eventually(lambda: warning in generate(on=server, check=True)["warnings"], timeout=20)

    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(definition("broken.example.org")))
    generate(src=tmp_path / "crd.yaml")
    before = contents(folder)
    assert "broken.example.org/v1, so nothing was changed" in generate(on=server, fails=True)["msg"]
    assert contents(folder) == before


def test_a_misspelt_group_fails_and_check_mode_goes_on_without_one(generate, studio, dest):
    for source in ({"on": studio}, {"src": AWKWARD}):
        result = generate(fails=True, groups=["potery.example.org"], **source)
        assert "no API group potery.example.org; did you mean pottery.example.org?" in result["msg"]
    assert "an earlier task may" in generate(on=studio, groups=["later.example.org"], check=True)["warnings"][0]
    assert not dest.exists()


@pytest.mark.slow
def test_a_server_without_openapi_3_points_to_src(generate, old_cluster):
    assert "give the files of its CRDs in src" in generate(on=old_cluster, fails=True)["msg"]


def test_folders_are_read_and_other_objects_passed_over(generate, tmp_path):
    (tmp_path / "crds/deep").mkdir(parents=True)
    bundle = [manifest("v1", "Namespace", "operator"), definition("a.example.org"), definition("a.example.org")]
    (tmp_path / "crds/bundle.yaml").write_text(yaml.safe_dump_all(bundle))
    (tmp_path / "crds/deep/b.json").write_text(json.dumps(definition("b.example.org")))
    assert len(generate(src=tmp_path / "crds")["modules"]) == 14
    assert len(generate(src=tmp_path / "crds", recursive=True)["modules"]) == 28
    assert all("_b_" in name for name in generate(src=f"{tmp_path}/crds/**", groups=["b.example.org"])["modules"])


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"collection": "platform"}, "collection must be a namespace and a name"),
        ({"collection": "acme.../../x"}, "collection must be a namespace and a name"),
        ({"collection": "acme.class"}, "no keyword of Python"),
        ({"collection": "kubeapi.ops"}, "which it would hide"),
        ({"groups": []}, "groups is empty"),
        ({"src": []}, "src is empty"),
        ({"src": "absent.yaml"}, "there is no file 'absent.yaml'"),
        ({"src": CASES / "lease-holder-a.yaml"}, "src holds no CustomResourceDefinition"),
        ({"dest": "a\0b"}, "NUL character"),
        ({"dest": AWKWARD}, "Cannot write the collection"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
def test_bad_input_is_named(generate, dest, args, message):
    assert message in generate(fails=True, **{"src": AWKWARD, **args})["msg"]
    assert not dest.exists()
