"""Every option that counts seconds also takes a time such as 10m."""

import pytest

from tests.support.objects import core

LEASES = "/apis/coordination.k8s.io/v1/namespaces/{}/leases/deploy"


def test_a_time_counts_as_its_seconds(each_way, cluster, namespace):
    args = {"namespace": namespace, "name": "deploy", "holder": "me", "wait_timeout": "1m", "request_timeout": "0.5m"}
    each_way.run("k8s_lock", {**args, "duration": "1h30m"})
    assert cluster.get(LEASES.format(namespace))["spec"]["leaseDurationSeconds"] == 5400


def test_a_generated_module_and_an_alias_take_it_too(ansible, cluster, namespace, faulty):
    cluster.post(
        core(namespace, "pods"), {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    )
    args = {"namespace": namespace, "name": "a"}
    ansible.on(faulty).run("swagger_k8s_read_core_v1_namespaced_pod_log", {**args, "since_seconds": "10m"})
    assert "600" in faulty.seen[-1].query["sinceSeconds"]
    assert "Timed out after 1 s" in ansible.fail("k8s_wait", {**args, "kind": "Pod", "timeout": "500ms"})["msg"]


def test_plugins_take_it_too(ansible, cluster, command, tmp_path):
    call = "{{ lookup('kubeapi.ops.objects', 'namespace/default', request_timeout='1m').kind }}"
    assert ansible.run("ansible.builtin.debug", {"msg": call})["msg"] == "Namespace"
    source = tmp_path / "a.kubeapi.yml"
    source.write_text(f"plugin: kubeapi.ops.cluster\nkubeconfig: {cluster.kubeconfig}\nrequest_timeout: 1m\n")
    run = command("ansible-inventory", "-i", source, "--list")
    assert "kubeapi_pods" in run.stdout and "WARNING" not in run.stderr


@pytest.mark.parametrize("text", ["10 minutes", "m", "1m30", "-1m", "nan", "10M"])
def test_other_text_is_refused_by_name(ansible, text):
    result = ansible.fail("k8s_wait", {"kind": "Pod", "name": "a", "wait_timeout": text})
    assert result["msg"] == "wait_timeout must be a number of seconds, or a time such as 90s, 10m or 1h30m."
