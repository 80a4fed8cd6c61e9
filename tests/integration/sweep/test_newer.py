"""The modules of kinds that became stable after the newest server, through that server's beta and alpha versions."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._formats.names import snake_case
from sandbox import CURRENT

from .cases import GATED, MODULES, THROUGH_FORERUNNERS, example, sampled


@pytest.mark.parametrize("case", sampled(THROUGH_FORERUNNERS))
def test_the_example_does_the_same_in_an_earlier_version(trial):
    trial.verify()


def test_a_server_that_has_the_kind_in_no_version_says_so(servers, ansible):
    module = MODULES["swagger_k8s_create_admissionregistration_v1_mutating_admission_policy"]
    result = ansible.on(None).fail(module.name, example(module, servers(CURRENT)))
    assert "admissionregistration.k8s.io/v1" in result["msg"] and "serve" in result["msg"] and not result["changed"]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "version"), [("DeviceTaintRule", "v1alpha3"), ("ResourceSlice", "v1")])
def test_a_replace_keeps_the_time_of_a_taint_that_stays_the_same(servers, ansible, kind, version):
    cluster, long_ago = servers(GATED), "2020-01-01T00:00:00Z"
    path = f"/apis/resource.k8s.io/{version}/{kind.lower()}s/timed"

    def write(verb, **more):
        taint = {"key": "example.org/broken", "effect": "NoExecute", **more}
        pool = {"driver": "gpu.example.org", "pool": {"name": "a", "resourceSliceCount": 1}, "allNodes": True}
        devices = [{"name": "gpu", "taints": [taint]}]
        spec = {"taint": taint} if kind == "DeviceTaintRule" else {**pool, "devices": devices}
        module = f"swagger_k8s_{verb}_resource_v1_{snake_case(kind)}"
        return ansible.on(cluster).run(module, {"name": "timed", "spec": spec})

    write("create", timeAdded=long_ago)
    assert not write("replace")["changed"] and long_ago in str(cluster.get(path))
    assert write("replace", value="hot")["changed"] and long_ago not in str(cluster.get(path))
    cluster.delete(path)
