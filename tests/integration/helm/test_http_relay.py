"""No write passes the relay before its check has."""

import http.client
import json
from contextlib import closing, suppress

from ansible_collections.kubeapi.ops.plugins.module_utils._features.helm.cli.http_relay import RelayHandler, http_relay
from tests.support.clients import client_of
from tests.support.objects import config_map, core


def test_a_check_that_breaks_is_made_again_for_the_next_write(cluster, namespace):
    path, checks = core(namespace, "configmaps"), []

    def check():
        checks.append(None)
        if len(checks) < 3:
            raise OSError

    with http_relay(client_of(**cluster.connection), RelayHandler, check) as relay:
        for name in "abcd":
            with closing(http.client.HTTPConnection(relay.address.authority)) as helm, suppress(ConnectionError):
                body = json.dumps(config_map(name))
                helm.request("POST", relay.address.prefix + path, body, {"Content-Type": "application/json"})
                helm.getresponse().read()
    assert [name for name in "abcd" if cluster.get(f"{path}/{name}")] == ["c", "d"]
    assert len(checks) == 3
