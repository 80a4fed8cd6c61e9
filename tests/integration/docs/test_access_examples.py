"""The examples of reaching into a cluster, and of letting others in."""

import pytest

from tests.integration.docs.examples import runs_together
from tests.integration.docs.shop import SCENE

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture
def api(shop):
    shop.kubectl("create", "-f", SCENE / "api.yaml")
    shop.kubectl("wait", "--for=condition=Ready", "pod/api", "--timeout=120s")
    yield
    shop.kubectl("delete", "-f", SCENE / "api.yaml")


@runs_together("docs/pods.md#forwarding-a-port", "plugins/modules/k8s_port_forward.py")
def test_a_service_is_asked_through_a_forward(example, project, shop, api):
    *_, started, _, stopped = project.play(example)
    assert shop.kubectl("logs", "api").count("url:/healthz") == 2
    assert stopped["stopped"] == [started["local_port"]]
