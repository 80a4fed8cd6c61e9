"""A secret value is found in the forms in which programs print it."""

import base64

import pytest

from ansible_collections.kubeapi.ops.plugins.module_utils._objects.printed_values import PrintedValues

PAD = "." * 1000


def mask(value, text):
    stored = base64.b64encode(value if isinstance(value, bytes) else value.encode()).decode()
    return PrintedValues([stored]).mask(text)


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        ("Line-one\r\n  Line-two\n}\n", "1: Line-one\n2: Line-two }", "1: ********\n2: ******** }"),
        ("postgres://shop:S3cret%21@db/shop", "shop: S3cret! is wrong", "shop: ******** is wrong"),
        ('host: database\npassword: "S3cretive"\n', "database refused S3cretive", "database refused ********"),
        ('{"auths":{"a":{"auth":"c2hvcDpTM2NyZXQ="}}}', "as shop:S3cret", "as ********"),
        ("p@ss w/rd", "//u:p%40ss%20w%2Frd@db?p=p%40ss+w%2Frd", "//u:********@db?p=********"),
        (b"Bin\xffary-key", "with Bin\ufffdary-key", "with ********"),
    ],
)
def test_lines_passwords_inside_and_other_spellings(value, text, shown):
    assert mask(value, text) == shown


@pytest.mark.parametrize("cut", range(3, 12))
def test_what_a_cut_leaves_at_either_end(cut):
    value = "Pass-Pass-Wörd"
    assert mask(value, f"\ufffd{value[cut:]}{PAD}{value[:cut]}") == f"********{PAD}********"


def test_a_text_that_is_too_short_to_have_been_cut_keeps_its_ends():
    assert mask("secret-of-volume", "volume: secret-of-volume is secret") == "volume: ******** is secret"
