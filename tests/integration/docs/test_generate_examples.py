"""The examples of generating modules, and of using them."""

import re
import shlex
import shutil

import pytest

from devtools.checkout import ROOT
from tests.integration.docs.examples import runs
from tests.integration.docs.shop import SCENE

pytestmark = [pytest.mark.slow, pytest.mark.node]


@runs("docs/custom-resources.md#using-the-modules")
def test_the_page_leads_from_a_cluster_to_an_object(example, project, shop):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/custom-resources.md").read_text(), re.DOTALL)[1]
    generated, shown = (project.command(*shlex.split(line)) for line in commands.splitlines())
    assert generated.rc == 0 and "Create the Gateway example" in shown.stdout, generated.output + shown.output
    try:
        assert project.play(example)[0]["changed"]
        assert shop.get("gateway/front")["spec"]["listeners"][0]["port"] == 80
    finally:
        shop.kubectl("delete", "--ignore-not-found", "gateway/front")


@runs("plugins/modules/k8s_generate.py")
def test_collections_are_written_from_the_cluster_and_from_files(example, project):
    (project.folder / "crds").mkdir()
    shutil.copy(SCENE / "cluster.yaml", project.folder / "crds")
    platform, shop = project.play(example)
    assert len(platform["modules"]) == 8 and set(platform["modules"]) < set(shop["modules"])
    assert (project.folder / "collections/ansible_collections/acme/shop/meta/runtime.yml").exists()
