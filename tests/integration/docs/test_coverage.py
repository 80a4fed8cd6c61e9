"""Every example is run by a test, or listed here with the reason why it cannot be."""

from tests.integration.docs import (  # noqa: F401 (importing them fills RUN)
    test_access_examples,
    test_examples,
    test_generate_examples,
    test_guide,
    test_helm_examples,
    test_jobs_and_backups,
)
from tests.integration.docs.examples import RUN, examples, in_page

CANNOT_RUN = {
    "docs/support.md#execution-environments-and-awx": "It is part of a file for ansible-builder, not for Ansible.",
    "docs/support.md#the-overlay-in-an-execution-environment": "It is part of a file for ansible-builder, too.",
}


def test_every_example_is_run_or_listed():
    assert not examples().keys() - RUN - CANNOT_RUN.keys()


def test_every_example_that_is_run_or_listed_exists():
    assert not (RUN | CANNOT_RUN.keys()) - examples().keys()


def test_no_example_is_both_run_and_listed():
    assert not RUN & CANNOT_RUN.keys()


def test_the_examples_of_a_page_are_named_after_their_headings():
    page = "# A `b.c`\n```sh\n# no heading\n```\n```yaml\na: 1\n```\n"
    page += "- item\n  ```yml\n  b: 2\n  ```\n## D\n~~~yaml\nc: 3\n~~~\n"
    assert dict(in_page(page)) == {"a-bc": "a: 1\n", "a-bc-2": "b: 2\n", "d": "c: 3\n"}
