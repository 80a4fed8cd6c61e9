"""The lookups and the filter: the same expressions through kubernetes.core and through us."""

import json

import pytest

from sandbox.programs import program

MAPS = "/api/v1/namespaces/{ns}/configmaps"


def call(arguments, function="query"):
    return f"{function}('kubernetes.core.k8s', kubeconfig=kubeconfig, {arguments})"


@pytest.mark.peer
def test_one_match_stands_alone_and_a_query_is_a_list(both):
    for name in "ab":
        both.post(MAPS, {"metadata": {"name": name, "labels": {"ours": name}}})
    narrowing = ("resource_name='a'", "label_selector='ours'", "resource_name='missing'")
    calls = [call(f"kind='cm', namespace=ns, {one}", function) for function in ("lookup", "query") for one in narrowing]
    one, several, none, *queried = both.value(f"[{', '.join(calls)}]").ours
    assert (one["metadata"]["name"], len(several), none) == ("a", 2, [])
    assert queried == [[one], several, []]


@pytest.mark.slow
def test_a_manifest_names_the_object(both, tmp_path):
    manifest = json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default"}})
    (tmp_path / "a.yml").write_text(manifest)
    ways = (
        f"kind='Pod', resource_definition={manifest}",
        f"src='{tmp_path}/a.yml'",
        "kind='ns', field_selector='metadata.name=default'",
    )
    found = both.value(f"[{', '.join(map(call, ways))}]").ours
    assert [obj["metadata"]["name"] for (obj,) in found] == ["default"] * 3


@pytest.mark.slow
def test_cluster_info(both):
    assert both.value(call("cluster_info='version'", "lookup")).ours["kubernetes"] == both.cluster.get("/version")
    assert both.value(call("cluster_info='api_groups'", "lookup") + "[:3]").ours == [
        "",
        "apiregistration.k8s.io",
        "apps",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (call("kind='Nope'"), "Nope"),
        (call("namespace=ns"), "no Kind specified"),
        ("lookup('kubernetes.core.kustomize', dir='/no/such/folder')", "kustomize command failed"),
        ("lookup('kubernetes.core.kustomize', binary_path='/bin/true')", "unexpected tool provided as parameter"),
        ("dict(kind='Secret') | kubernetes.core.k8s_config_resource_name", "must have a metadata.name"),
    ],
)
def test_failures_name_the_cause(both, expression, words):
    pair = both.attempt("ansible.builtin.debug", {"msg": f"{{{{ {expression} }}}}"})
    assert all(result["failed"] and words in result["msg"] for result in pair)


@pytest.mark.slow
def test_kustomize_runs_either_program(both, tmp_path):
    (tmp_path / "kustomization.yaml").write_text("configMapGenerator: [{name: a, literals: [one=1]}]")
    for more in ("enable_helm=true", f"binary_path='{program('kubectl')}'"):
        assert "kind: ConfigMap" in both.value(f"lookup('kubernetes.core.kustomize', dir='{tmp_path}', {more})").ours


@pytest.mark.slow
@pytest.mark.parametrize("environment", ["'WORD=a OTHER=c'", "dict(WORD='a')"])
def test_kustomize_gets_its_arguments_and_environment(both, tmp_path, environment):
    (tmp_path / "kustomize").write_text('#!/bin/sh\necho "$WORD $*"\n')
    (tmp_path / "kustomize").chmod(0o755)
    options = f"opt_dirs=['{tmp_path}'], enable_helm=true, environment={environment}"
    assert both.value(f"lookup('kubernetes.core.kustomize', {options})").ours == "a build . --enable-helm\n"
