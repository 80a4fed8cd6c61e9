"""What a reader's plan takes the server to fill in."""

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._client.api.local_dry_run import _as_stored


@pytest.mark.parametrize(
    ("live", "new", "stored"),
    [
        ({"host": "db"}, {"host": "db", "port": 5432}, {"host": "db", "port": 5432}),
        ({"port": 80, "targetPort": 80}, {"port": 81}, {"port": 81, "targetPort": 81}),
    ],
)
def test_a_target_port_follows_the_port_only_where_there_was_one(live, new, stored):
    assert _as_stored({"spec": new}, {"spec": live}, True) == {"spec": stored}
