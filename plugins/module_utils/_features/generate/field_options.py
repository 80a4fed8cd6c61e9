# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Which option stands for each field at the top of an object."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from ..._formats.names import snake_case
from .facts import identifier
from .schemas import STANDARD_FIELDS

# The query parameters that a write may have as options.
WRITE_QUERY = ("dryRun", "fieldManager", "fieldValidation", "force", "pretty")

_NAME = re.compile(r"[A-Za-z][-\w.]{0,62}", re.ASCII)
# The options and aliases of a module that writes, and two names that Ansible allows no module. This never changes,
# or generating a collection again would rename an option.
TAKEN = frozenset(
    """
    api_key body ca_cert ca_file client_cert client_key context convert dry_run field_manager field_validation force
    host if_exists impersonate_groups impersonate_user kube_api kubeconfig log_lines managed_fields message name
    namespace patch_type pretty proxy remote_src request_timeout retries syslog_facility token validate_certs wait
    wait_timeout
    """.split()  # noqa: SIM905
)
_ALWAYS_THEIR_OWN = (*STANDARD_FIELDS, "spec", "status")


def options_for(fields: Iterable[str]) -> dict[str, str]:
    """A field that is left out can be set only through `body`.

    Fields that would share a spelling all lose it, so that an option never passes from one field to another.
    """
    spellings = {field: _spellings(field) for field in fields if _NAME.fullmatch(field)}
    claims = Counter(spelling for each in spellings.values() for spelling in set(each))
    return {
        field: each[0]
        for field, each in spellings.items()
        if field in _ALWAYS_THEIR_OWN or all(claims[spelling] == 1 for spelling in each)
    }


def _spellings(field: str) -> tuple[str, ...]:
    """The option, and its alias."""
    usual = (field.lower(), snake_case(field)) if field.isidentifier() else (identifier(field),)
    return usual if TAKEN.isdisjoint(usual) else (f"body_{usual[-1]}",)
