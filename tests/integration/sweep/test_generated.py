"""The example of every module that k8s_generate writes for the awkward CRDs, in the worker and shipped."""

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.crds import operations_of
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import GeneratedModule, Resources
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.pages import Pages
from ansible_collections.kubeapi.ops.plugins.module_utils._features.manifests.task.sources import documents_of
from sandbox import CURRENT
from tests.support.generated import AWKWARD, COLLECTION, drivers, install

from .checks import Trial

OPERATIONS = operations_of(documents_of([("awkward", AWKWARD.read_text())], None))
MODULES = [page.module for page in Pages(COLLECTION, OPERATIONS, Resources(OPERATIONS), pytest.fail)]


@dataclass(frozen=True)
class Written(GeneratedModule):
    file: Path


def cases():
    """Every module runs in the worker, and those of one kind with both subresources are shipped too."""
    for module in MODULES:
        is_kiln = "_v1_" in module.name and "kiln" in module.name
        for way in ("local", "shipped") if is_kiln else ("local",):
            is_quick = is_kiln and way == "local" and not module.operation.resource.subresource
            name = f"{module.name.removeprefix('swagger_k8s_')}-{way}"
            yield pytest.param(module, way, id=name, marks=() if is_quick else pytest.mark.slow)


@pytest.fixture(scope="module")
def scene(servers, ansible, other_python, tmp_path_factory):
    cluster, dest = servers(CURRENT), tmp_path_factory.mktemp("collections")
    install(cluster)
    result = ansible.on(cluster).run("k8s_generate", {"collection": COLLECTION, "dest": dest})
    assert result["modules"] == [module.name for module in MODULES]
    with drivers(dest, cluster, other_python) as ways:
        yield SimpleNamespace(cluster=cluster, ways=ways, folder=Path(result["path"], "plugins/modules"))


@pytest.mark.parametrize(("module", "way"), list(cases()))
def test_the_example_does_what_it_says(module, way, scene):
    def written(one):
        return Written(f"{COLLECTION}.{one.name}", one.operation, one.method, one.path, scene.folder / f"{one.name}.py")

    creates = module.operation.resource.parent
    (creator,) = (one for one in MODULES if one.method == "POST" and one.operation.resource == creates)
    module = written(module)
    case = SimpleNamespace(module=module, twin=module, creator=written(creator), release=scene.cluster.version)
    trial = Trial(case, scene.cluster, scene.ways[way].on(None))
    try:
        if module.built_in_kind == "Scale" and module.method != "GET":
            assert trial.subject.create()["spec"]["burners"] == 3
            result, live = trial.change()
            assert (result["result"]["spec"], live["spec"]["burners"]) == ({"replicas": 2}, 2)
        else:
            trial.verify()
    finally:
        trial.subject.remove()
