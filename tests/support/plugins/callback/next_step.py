"""After each playbook of a player, blocks until the test has written the next one."""

import os
import socket
import sys

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "next_step"
    CALLBACK_NEEDS_ENABLED = True

    def v2_playbook_on_stats(self, stats):
        sys.stdout.flush()
        sys.stderr.flush()
        with socket.socket(socket.AF_UNIX) as test:
            test.connect(os.environ["NEXT_STEP_SOCKET"])
            test.recv(1)
