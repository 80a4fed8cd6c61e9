import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._plans.values import is_public, may_be_secret, padded

POD = ("spec", "containers", "[name=a]")


@pytest.mark.parametrize(
    ("path", "value", "is_hidden"),
    [
        ((*POD, "env", "[name=SECRET_KEY_BASE]", "value"), "x", True),
        ((*POD, "env", "[name=MYSQL_PWD]", "value"), "x", True),
        ((*POD, "env", "[name=PASSWORD_FILE]", "value"), "/run/a", False),
        ((*POD, "args"), ["serve", "--password=x"], True),
        ((*POD, "args"), ["serve", "--port=20250101"], False),
        (("metadata", "annotations", "roll"), "3fa9c01b2d", True),
        (("data", "dsn"), "db://shop:x@db", True),
        (("spec", "volumes", "[name=a]", "secret", "secretName"), "login-3fa9c01b2d", False),
        ((*POD, "image"), f"example.org/web@sha256:{'0a' * 32}", False),
    ],
)
def test_what_may_be_secret(path, value, is_hidden):
    assert may_be_secret("Pod", path, value) == is_hidden


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ((*POD, "image"), "example.org:5000/web:V1", True),
        ((*POD, "image"), "user:pass@example.org/web", False),
        ((*POD, "resources", "limits", "memory"), "1Gi", True),
        (("spec", "replicas"), "hunter2", False),
        (("data", "image"), "web", False),
        (("spec", "template", "metadata", "annotations", "port"), "1234", False),
    ],
)
def test_what_is_shown(path, value, expected):
    assert is_public(path, value) == expected


def test_only_its_key_opens_what_is_padded():
    sealed = padded(b"\0 treasure", "key")
    assert b"treasure" not in sealed + padded(sealed, "other") and padded(sealed, "key") == b"\0 treasure"
