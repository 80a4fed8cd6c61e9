# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What nearly every task needs, including what a shipped module imports only on demand.

The memory in which workers share a credential plugin's answer must be mapped before they are forked, too, and the
way to the connection broker must be made.
"""

from __future__ import annotations

# pylint: disable=unused-import
import encodings.idna  # noqa: F401
import gc

from ..module_utils import operation  # noqa: F401
from ..module_utils._client.net.adapter import pool_manager_class
from ..module_utils._client.net.broker_client import open_broker
from ..module_utils._client.net.libraries import MISSING
from ..module_utils._client.settings import exec_plugin, tls  # noqa: F401
from ..module_utils._formats import option_text  # noqa: F401
from ..module_utils._verbs import create, delete, diff, patch, posts, read, replace, successor  # noqa: F401
from . import _dispatch  # noqa: F401
from ._connection_broker import start_broker
from ._display import flush_each_line
from ._internals import workers  # noqa: F401
from ._internals.callbacks import before_each_task
from ._internals.module_files import name_the_extension
from ._plans import orders

open_broker(start_broker)
before_each_task(orders.prepare)
flush_each_line()
name_the_extension()
tls.warm_up()
if not MISSING:
    pool_manager_class()
# What is loaded by now lives to the end. Each worker's collector would look through it, and so copy its pages.
gc.freeze()
