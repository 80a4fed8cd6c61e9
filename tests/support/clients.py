"""The collection's client, for tests below Ansible."""

from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.client import Client
from ansible_collections.kubeapi.ops.plugins.module_utils._client.net.transport import Transport
from ansible_collections.kubeapi.ops.plugins.module_utils._client.settings.connection import resolve


def client_of(**options):
    connection = resolve(options, {}, ".")
    return Client(connection, Transport(connection), warn=print)
