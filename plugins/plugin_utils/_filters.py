# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the filter plugins share."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils._errors import KubeError
from ..module_utils._formats.values import plain


def plain_filter(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function gets and gives plain JSON values: Ansible has types of its own, and refuses those of others."""

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        name = function.__name__
        try:
            return json.loads(json.dumps(function(*(plain(arg, name) for arg in args), **plain(kwargs, name))))
        except KubeError as error:
            raise AnsibleFilterError(error.message) from None

    return call
