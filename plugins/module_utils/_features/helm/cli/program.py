# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The program `helm`, which gets secrets only in private files, and whose words are masked."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from typing import Callable, Union

from ...._client.net.api_errors import without_quoted_objects
from ...._client.net.client import Client
from ...._client.settings.as_kubeconfig import as_kubeconfig
from ...._client.settings.connection import RestConfig
from ...._client.settings.proxies import SSH
from ...._deadline import current
from ...._errors import InputError, KubeError
from ...._formats.values import encode
from ...._objects.known_values import KnownValues
from ...._system.private_file import private_file
from ...._system.programs import run_program
from ...._system.scratch import Scratch, scratch_folder
from .post_render import PostRender, relay

# Bytes stand for a private file that holds them.
Argument = Union[str, bytes]

_OLDEST = (3, 19)
# They would beat our kubeconfig, hide the releases, or print values.
_OVERRIDING = re.compile("HELM_(KUBE.*|DRIVER.*|DEBUG|NAMESPACE)")
_UPDATE_FAULT = re.compile(r"Unable to get an update from .*:\n\t(.*)")
_LONGEST_MESSAGE = 4000
# Many providers issue tokens for five minutes, and not each run of helm should need a new one.
_SECONDS_FOR_A_TOKEN = 240
_ADVICE = {
    "invalid ownership metadata": "set take_ownership to adopt it",
    "failed to create: namespaces ": "set create_namespace, or create the namespace first",
    "missing in charts/ directory": "set dependency_update to fetch them",
    "server gave HTTP response to HTTPS client": "set repo_plain_http if that is meant",
}


class HelmError(KubeError):
    def __init__(self, doing: str, said: str, *, lacks_a_kind: bool = False) -> None:
        super().__init__(f"Cannot {doing}: {said}.", reason="HelmError")
        self.lacks_a_kind = lacks_a_kind


class Helm(ExitStack):
    """Leaving the block removes all that helm has written."""

    def __init__(self, binary: str, environ: Mapping[str, str], base_dir: str) -> None:
        super().__init__()
        path = os.path.join(base_dir, os.path.expanduser(binary)) if os.sep in binary else binary
        found = shutil.which(path, path=environ.get("PATH"))
        if found is None:
            raise InputError(
                f"There is no program {binary} where this task runs: install Helm 3.19 or newer, or set helm_binary."
            )
        self._path, self.environ, self.base_dir = os.path.abspath(found), environ, base_dir
        self._secrets: list[Iterable[str]] = []
        self._known = KnownValues()

    @property
    def scratch(self) -> str:
        """For caches and downloads. No secret is put there."""
        return self._scratch.path

    @cached_property
    def _scratch(self) -> Scratch:
        return self.enter_context(scratch_folder(tempfile.gettempdir(), "kubeapi-helm-"))

    @cached_property
    def major(self) -> int:
        said = run_program([self._path, "version", "--short"], self._environment(None)).output.decode(errors="replace")
        found = re.search(r"v(\d+)\.(\d+)[\w.-]*", said)
        if found is None:
            raise InputError(f"{self._path} does not tell a version as Helm does: set helm_binary to the program helm.")
        if (int(found[1]), int(found[2])) < _OLDEST:
            raise InputError(f"{self._path} is Helm {found[0]}: install 3.19 or newer, or set helm_binary.")
        return int(found[1])

    def hide(self, secrets: Iterable[str]) -> None:
        """They are looked at only when there is a message."""
        self._secrets.append(secrets)

    def mask(self, text: str) -> str:
        while self._secrets:
            self._known.add(self._secrets.pop())
        return self._known.mask(text)

    def run(
        self,
        doing: str,
        arguments: Sequence[Argument],
        client: Client | None = None,
        post_render: PostRender | None = None,
        variables: Mapping[str, str] | None = None,
        before_writing: Callable[[], None] | None = None,
    ) -> bytes:
        """What helm prints. `doing` completes "Cannot ..." in errors. `before_writing` can stop it by raising."""
        major, inherited = self.major, [self._scratch.descriptor]
        with ExitStack() as stack:
            connection = stack.enter_context(_way_to(client, before_writing)) if client else None
            environ = {**self._environment(connection), **(variables or {})}
            kubeconfig = as_kubeconfig(connection) if connection else {}
            command: list[Argument] = [self._path, arguments[0], "--kubeconfig", encode(kubeconfig)]
            if post_render:
                hook = stack.enter_context(relay(post_render, major, self.scratch))
                command += hook.flags
                environ.update(hook.environ)
                inherited.append(hook.descriptor)
            command += arguments[1:]
            files = {one: stack.enter_context(private_file(one)) for one in command if isinstance(one, bytes)}
            inherited += [file.descriptor for file in files.values()]
            words = [files[one].path if isinstance(one, bytes) else one for one in command]
            # A credential plugin may name files from the playbook's folder. But a chart's name must not find one there.
            done = run_program(words, environ, self.base_dir if connection else self.scratch, inherited=inherited)
        if done.code:
            # A failed `repo update` gives its cause on the other stream. Other commands may print Secrets there.
            cause = _UPDATE_FAULT.search(done.output.decode(errors="replace")) if arguments[0] == "repo" else None
            raise self._failure(doing, done.code, cause[1] if cause else done.errors)
        return done.output

    def _environment(self, connection: RestConfig | None) -> dict[str, str]:
        environ = {name: value for name, value in self.environ.items() if not _OVERRIDING.fullmatch(name)}
        environ.update(KUBECACHEDIR=self.scratch, HELM_CONTENT_CACHE=self.scratch)
        if connection and not connection.proxy:
            exempt = environ.get("NO_PROXY") or environ.get("no_proxy")
            environ["NO_PROXY"] = ",".join(filter(None, (exempt, connection.address.host)))
        return environ

    def _failure(self, doing: str, code: int, errors: str) -> HelmError:
        # Warnings and Helm 4's log come first.
        said = re.split(r"^Error: (?:[A-Z ]+ FAILED: )?", errors, maxsplit=1, flags=re.MULTILINE)[-1]
        advice = next((f"; {advice}" for sign, advice in _ADVICE.items() if sign in said), "")
        told = in_one_line(self.mask(said))[:_LONGEST_MESSAGE] or f"helm ended with the code {code}"
        if current().is_over:
            told = f"helm was stopped when {current().name} ran out"
        return HelmError(doing, told + advice, lacks_a_kind="no matches for kind" in said)


def _way_to(client: Client, before_writing: Callable[[], None] | None) -> AbstractContextManager[RestConfig]:
    """How helm reaches the client's server."""
    if client.connection.in_operator:
        from .http_relay import http_relay
        from .operator_relay import OperatorHandler

        return http_relay(client, OperatorHandler, before_writing)
    if before_writing:
        from .http_relay import RelayHandler, http_relay

        return http_relay(client, RelayHandler, before_writing)
    connection = client.transport.for_a_program(_SECONDS_FOR_A_TOKEN)
    if connection.proxy and connection.proxy.scheme == SSH:
        from .ssh_relay import ssh_relay

        return ssh_relay(connection, connection.proxy)
    return nullcontext(connection)


def in_one_line(said: str) -> str:
    """Helm's words without the objects that they quote, which may be Secrets."""
    said = said.replace("Use --debug flag to render out invalid YAML", "").replace("1 error occurred:\n\t* ", "")
    return " ".join(without_quoted_objects(said).split()).rstrip(".")
