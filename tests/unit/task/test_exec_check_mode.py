"""Releases of ansible-core that the other tests cannot run yet."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._task.task import Task
from ansible_collections.kubeapi.ops.plugins.modules import k8s_exec


@pytest.mark.parametrize(
    ("version", "is_skipped"), [("2.16.20", True), ("2.22.1rc1", True), ("2.23.0.dev0", False), ("2.25.0", False)]
)
def test_skipped_is_returned_only_where_it_is_not_deprecated(monkeypatch, version, is_skipped):
    monkeypatch.setattr(k8s_exec, "ansible_version", version)
    task = Task({"namespace": None, "pod": "web"}, {}, "/", check_mode=True)
    k8s_exec.run(task, ["id"])
    assert ("skipped" in task.result, task.result["changed"]) == (is_skipped, False)
