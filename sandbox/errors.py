"""The sandbox's one error."""


class SandboxError(Exception):
    """The sandbox could not be set up; the message says why."""
