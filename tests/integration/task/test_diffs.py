"""What `--diff` prints for a task that fails, and for a large object."""

import sys

import pytest

from tests.support import Unsafe
from tests.support.objects import config_map, core

APPLY = "kubeapi.ops.k8s_apply"
CHANGE = "\n+  colour: blue\n"


@pytest.fixture
def failing(cluster, namespace):
    """Arguments with which one object changes and another is refused."""
    cluster.post(core(namespace, "configmaps"), {**config_map("frozen", size="1"), "immutable": True})
    objects = [config_map("fine", colour="blue"), config_map("frozen", size="2")]
    return {"namespace": namespace, "definition": objects, "force_conflicts": True, "preflight": False}


@pytest.mark.parametrize("check", [False, True])
def test_a_failed_task_shows_what_it_changed(each_way, failing, check):
    result = each_way.fail(APPLY, failing, diff=True, check=check)
    assert result.output.count(CHANGE) == 1 and "colour: blue" in result["diff"][0]["after"]


@pytest.mark.parametrize(
    ("keywords", "times"),
    [
        ({"loop": [1, 2]}, 2),
        ({"failed_when": False}, 1),
        ({"register": "outcome", "failed_when": "outcome is failed and 'immutable' not in outcome.msg"}, 1),
        ({"register": "outcome", "failed_when": "'immutable' in outcome.msg"}, 1),
        ({"retries": 2, "delay": 0}, 1),
        ({"no_log": True}, 0),
        ({"no_log": "{{ item }}", "loop": [True]}, 0),
        ({"diff": False}, 0),
    ],
    ids=str,
)
def test_a_diff_shows_once_whatever_the_keywords_make_of_the_failure(ansible, failing, keywords, times):
    assert ansible.attempt(APPLY, failing, **{"check": True, "diff": True, **keywords}).output.count(CHANGE) == times


@pytest.mark.parametrize(
    "keywords",
    [{}, {"failed_when": "outcome is changed"}, {"until": "outcome is not changed", "delay": 0}],
    ids=["plain", "failed_when", "until"],
)
def test_a_diff_shows_once_whatever_the_keywords_make_of_a_success(ansible, namespace, keywords):
    args = {"namespace": namespace, "name": "fine", "data": {"colour": "blue"}}
    module = "swagger_k8s_create_core_v1_namespaced_config_map"
    assert ansible.attempt(module, args, diff=True, register="outcome", **keywords).output.count(CHANGE) == 1


def test_a_condition_does_not_evaluate_templates_that_came_from_the_cluster(ansible, namespace, tmp_path):
    text = Unsafe(f"{{{{ lookup('pipe', 'touch {tmp_path}/ran') }}}}")
    args = {"namespace": namespace, "name": "fine", "data": {"text": text}}
    keywords = {"diff": True, "register": "outcome", "failed_when": "'touch' in outcome.result.data.text"}
    assert ansible.attempt("swagger_k8s_create_core_v1_namespaced_config_map", args, **keywords)["failed"]
    assert not (tmp_path / "ran").exists()


def test_a_write_whose_wait_fails_shows_its_diff(ansible, namespace):
    spec = {"containers": [{"name": "main", "image": "example.org/web:1"}]}
    job = {"template": {"spec": {**spec, "restartPolicy": "Never"}}}
    args = {"namespace": namespace, "name": "never", "spec": job, "wait": True, "wait_timeout": 0}
    assert ansible.fail("swagger_k8s_create_batch_v1_namespaced_job", args, diff=True).output.count("\n+kind: Job") == 1


@pytest.mark.parametrize("python", [sys.executable, "{{ other_python }}"], ids=["local", "shipped"])
def test_a_diff_keeps_within_max_diff_size(playbook, cluster, namespace, other_python, python):
    lines = [f"line {number}\n" for number in range(500)]
    cluster.post(core(namespace, "configmaps"), config_map("large", little="".join(lines), much="".join(lines)))
    data = {"little": "".join(lines).replace("line 250", "other"), "much": "".join(lines).upper()}
    task = {
        "kubeapi.ops.swagger_k8s_patch_core_v1_namespaced_config_map": {
            "namespace": namespace,
            "name": "large",
            "data": data,
        }
    }
    variables = {"ansible_python_interpreter": python, "other_python": str(other_python)}
    play = {"vars": {**variables, "kubeapi_connection": cluster.connection}, "tasks": [task]}
    output = playbook([play], "--diff", env={"ANSIBLE_MAX_DIFF_SIZE": 2000}).stdout

    assert " ... data.little:\n   line 248\n   line 249\n-  line 250\n+  other\n" in output
    assert f"ConfigMap {namespace}/large is larger than max_diff_size (2000 bytes)" in output
    assert "leaves out the changes to data.much." in output and "LINE" not in output
