"""The modules of kinds that became stable after the newest server, through that server's beta and alpha versions."""

import pytest

from sandbox import CURRENT

from .cases import MODULES, THROUGH_FORERUNNERS, example, sampled


@pytest.mark.parametrize("case", sampled(THROUGH_FORERUNNERS))
def test_the_example_does_the_same_in_an_earlier_version(trial):
    trial.verify()


def test_a_server_that_has_the_kind_in_no_version_says_so(servers, ansible):
    module = MODULES["swagger_k8s_create_admissionregistration_v1_mutating_admission_policy"]
    result = ansible.on(None).fail(module.name, example(module, servers(CURRENT)))
    assert "admissionregistration.k8s.io/v1" in result["msg"] and "serve" in result["msg"] and not result["changed"]
