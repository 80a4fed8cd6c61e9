import pytest

from tests.support.plans import Pipeline


@pytest.fixture
def pipeline(playbook, cluster, namespace, tmp_path):
    return Pipeline(playbook, cluster, namespace, tmp_path)


@pytest.fixture
def under_plan(each_way, pipeline):
    """Runs one task of the long-lived Ansible by the pipeline's plan."""

    def run(step, refused=None, **variables):
        (module, args), *_keywords = step.items()
        attempt = each_way.fail if refused else each_way.run
        with pipeline.cluster.audit() as log:
            result = attempt(module, args, vars={"kubeapi_plan": str(pipeline.folder), **variables})
        if refused:
            assert result.get("reason") == refused, result["msg"]
            assert not result["changed"] and not [one for one in log.writes if one.user_agent.startswith("kubeapi")]
        return result

    return run
