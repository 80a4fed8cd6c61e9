"""The layer check of `./dev lint` finds each kind of offence."""

import pytest

from devtools.layers import check_layers


@pytest.fixture
def check(tmp_path):
    def check(name, source):
        path = tmp_path / "plugins" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
        return check_layers(tmp_path / "plugins")

    return check


@pytest.mark.parametrize(
    ("name", "source", "problem"),
    [
        ("module_utils/_objects/a.py", "from .._verbs.read import read", "may not import module_utils._verbs"),
        ("module_utils/_formats/a.py", "def f():\n from .. import _verbs", "may not import module_utils._verbs"),
        ("module_utils/_verbs/deep/__init__.py", "from ..._task import task", "may not import module_utils._task"),
        ("module_utils/_errors.py", "from ._formats import values", "may not import module_utils._formats"),
        ("modules/a.py", "from ..plugin_utils import _files", "may not import plugin_utils"),
        ("lookup/a.py", "from ..filter.convert import convert", "may not import filter"),
        ("lookup/a.py", "import ansible_collections.kubeapi.ops", "neither relative nor a requirement"),
        ("modules/a.py", "import kubernetes", "neither relative nor a requirement"),
        ("module_utils/_verbs/a.py", "from ansible.module_utils import basic", "below the Ansible boundary"),
        ("module_utils/_client/net/a.py", "print(1)", "uses print"),
        ("module_utils/_client/net/a.py", "import sys\nsys.stderr.write('')", "uses sys.stderr"),
        ("module_utils/_formats/a.py", "raise SystemExit", "uses SystemExit"),
        ("module_utils/_formats/a.py", "from sys import exit as stop", "imports sys.exit"),
        ("module_utils/_new/a.py", "", "is in no layer"),
        ("module_utils/_client/a.py", "", "is in no layer"),
        ("module_utils/_objects/a.py", "from .._client.api import watch", "may not import module_utils._client.api"),
        ("module_utils/_conversion/a.py", "from .._client.net import retry", "may not import module_utils._client.net"),
        ("module_utils/_client/net/a.py", "from ..api import watch", "may not import module_utils._client.api"),
        ("module_utils/_verbs/a.py", "from .._waiting import wait", "may not import module_utils._waiting"),
        ("module_utils/_objects/a.py", "import requests", "imports requests below"),
        ("module_utils/_libraries.py", "import requests", "imports requests below"),
        ("module_utils/_client/settings/a.py", "import socket", "imports socket below"),
        ("module_utils/_features/lock.py", "from .config import a", "may not import the feature config"),
        ("module_utils/_features/nodes/a.py", "from ..pods.logs import a", "may not import the feature pods"),
        ("module_utils/_features/helm/a.py", "from .. import pods", "may not import the feature pods"),
        ("module_utils/_task/a.py", "from .._features.pods import logs", "may not import module_utils._features"),
        ("module_utils/_features/helm/cli/a.py", "from ...._task.task import Task", "only a feature's task.py"),
        ("module_utils/_features/helm/a.py", "from .task.report import summary", "only a feature's task.py"),
        ("module_utils/_features/jobs/a.py", "from ansible.module_utils import basic", "below the Ansible boundary"),
        ("plugin_utils/_internals/a.py", "from .._files import LoaderFiles", "may not import plugin_utils"),
        ("plugin_utils/a.py", "from ._hooks import charts", "may not import plugin_utils._hooks"),
        ("plugin_utils/_hooks/a.py", "action._task._uuid", "uses action._task._uuid outside"),
        ("connection/a.py", "import multiprocessing", "uses multiprocessing outside"),
        ("lookup/a.py", "from ansible import _internal", "uses ansible._internal outside"),
    ],
)
def test_an_offence_is_named_with_its_file(check, name, source, problem):
    verdict = check(name, source)
    assert not verdict.passed
    assert verdict.output.startswith(f"plugins/{name}:")
    assert problem in verdict.output


def test_the_boundary_may_use_ansible_and_every_layer_below(check):
    source = (
        "from ansible.module_utils import basic\nfrom .. import _errors\nfrom .._verbs import read\nfrom . import b"
    )
    assert check("module_utils/_task/a.py", source).passed


def test_a_feature_may_use_its_own_files_and_those_that_it_builds_on(check):
    assert check("module_utils/_features/helm/deep/a.py", "from .. import b\nfrom ...manifests.batch import c").passed


@pytest.mark.parametrize("name", ["jobs/task.py", "operation/build.py"])
def test_the_task_of_a_feature_may_use_the_runtime_and_ansible(check, name):
    assert check(f"module_utils/_features/{name}", "from ..._task import task\nimport ansible.module_utils").passed


def test_no_two_classes_share_a_name_unless_ansible_wants_it(check):
    assert check("lookup/a.py", "class LookupModule: ...\nclass Edit: ...").passed
    verdict = check("lookup/b.py", "class LookupModule: ...\nclass Edit: ...")
    assert verdict.output == "plugins/lookup/b.py:2: plugins/lookup/a.py has a class Edit too"
