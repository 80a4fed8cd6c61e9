"""k8s_cluster_info beside the peer."""

import pytest


@pytest.mark.peer
@pytest.mark.slow
def test_the_apis_and_the_connection_are_told_alike(both_on, own_cluster):
    """On a cluster of its own, where no other test adds a CRD meanwhile."""
    cluster = own_cluster()
    args = {"host": cluster.url, "api_key": cluster.token, "ca_cert": cluster.ca_file, "invalidate_cache": False}
    result = both_on(cluster).run("k8s_cluster_info", args, check=True, ignore=["version.client", "apis.v1.List"]).ours
    assert result["connection"]["ssl_ca_cert"] == str(cluster.ca_file)


def test_an_old_server_is_described(both_on, old_cluster):
    result = both_on(old_cluster).ours.run("k8s_cluster_info")
    assert result["version"]["server"]["kubernetes"]["minor"] == "17"
    assert result["apis"]["apps/v1"]["Deployment"] == {
        "name": "deployments",
        "singular_name": "deployment",
        "short_names": ["deploy"],
        "categories": ["all"],
        "namespaced": True,
        "preferred": True,
    }
