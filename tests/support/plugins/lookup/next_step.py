"""Blocks until the test has written the task file of a step, and gives its path."""

import os
import socket

from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        door, task_file = terms
        if not os.path.exists(task_file):
            with socket.socket(socket.AF_UNIX) as test:
                test.connect(str(door))
                test.recv(1)
        return [task_file]
