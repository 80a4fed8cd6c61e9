"""k8s_validate beside a real server, on valid objects that get one mistake each. KUBEAPI_TEST_SEEDS=0:20 draws more."""

import json
import random
from fnmatch import fnmatchcase

import pytest
import yaml

from sandbox import CURRENT
from tests.support import CASES, eventually
from tests.support.overlap import SEEDS

from .spoiling import Spoilt, answers, is_of_a_schemas_sort, spoilt

LISTS = list(yaml.safe_load_all((CASES / "validate" / "kinds.yaml").read_text()))
OBJECTS = [obj for one in LISTS for obj in one.get("items", [one])]
# What the server asks of these depends on other fields, or is a form that no schema has.
BEYOND_SCHEMAS = (CASES / "validate" / "beyond-schemas.txt").read_text().split("\n")


def problems(ansible, cases, tmp_path, **args):
    """By the number of the case."""
    file = tmp_path / "spoilt.yaml"
    file.write_text("".join(f"--- {json.dumps(case.obj)}\n" for case in cases))
    result = ansible.on(None).fail("k8s_validate", {"src": str(file), **args})
    return {problem["line"] - 1: problem for problem in result["problems"]}


def disagreements(cases, refusals, found):
    for number, (case, refusal) in enumerate(zip(cases, refusals, strict=True)):
        if refusal is None and number in found:
            yield f"refused {case.name} {case.how}: {found[number]['field']} {found[number]['message']}"
        elif refusal and case.how == "as it is":
            yield f"not valid {case.name}: {refusal['message']}"
        elif refusal and number not in found and is_of_a_schemas_sort(case, refusal) and not is_beyond_schemas(case):
            yield f"missed {case.name} {case.how}: {refusal['message'][-200:]}"


def is_beyond_schemas(case):
    return case.how != "misspelt" and any(fnmatchcase(case.name, one) for one in BEYOND_SCHEMAS)


def cases_of(objects, seed):
    draw = random.Random(seed)
    return [case for obj in objects for case in (Spoilt("as it is", (), obj, obj), *spoilt(obj, draw))]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_built_in_kinds(ansible, own_cluster, seed, tmp_path):
    """A later release accepts all that this one does."""
    cluster = own_cluster(CURRENT, flags=["--disable-admission-plugins=ServiceAccount"])
    cases = cases_of(OBJECTS, seed)
    refusals = answers(cluster, "default", cases)
    for version in (CURRENT, None):
        found = problems(ansible, cases, tmp_path, kubernetes_version=version)
        assert not sorted(disagreements(cases, refusals, found)) and len(found) > 2500


@pytest.mark.parametrize("seed", SEEDS)
def test_custom_kinds(ansible, cluster, namespace, seed, tmp_path):
    text = (CASES / "validate" / "custom.yaml").read_text().replace("example.org", f"{namespace}.example.org")
    crd, *objects = yaml.safe_load_all(text)
    cases = cases_of(objects, seed)
    cluster.kubectl("create", "--filename=-", stdin=json.dumps(crd))
    eventually(lambda: (cluster.get(f"/apis/{objects[0]['apiVersion']}") or {}).get("resources"))
    refusals = answers(cluster, namespace, cases)
    cluster.kubectl("delete", "--filename=-", stdin=json.dumps(crd))
    found = problems(ansible, cases, tmp_path, crds=[crd])
    assert not sorted(disagreements(cases, refusals, found)) and len(found) > 60
