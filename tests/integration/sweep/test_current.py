"""The example of every module on today's Kubernetes, whether or not that still serves its API version."""

import pytest

from generator.availability import extinction

from .cases import CONVERTED, ENDED, ON_CURRENT, example, sampled


@pytest.mark.parametrize("case", sampled(ON_CURRENT))
def test_the_example_does_what_it_says(trial):
    trial.verify()


@pytest.mark.parametrize("case", sampled(CONVERTED))
def test_the_example_does_the_same_through_conversion(trial):
    trial.verify()


@pytest.mark.parametrize("case", sampled(ENDED, lambda case: case.module.operation.resource.kind))
def test_a_kind_without_a_successor_names_its_last_release_and_what_replaces_it(case, servers, ansible):
    end = extinction(case.module.operation.resource)
    result = ansible.on(None).fail(case.module.name, example(case.module, servers(case.release)))
    assert end.release in result["msg"]
    assert end.replacement in result["msg"]
    assert not result["changed"]
