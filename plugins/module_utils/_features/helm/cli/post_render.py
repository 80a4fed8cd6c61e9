# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lets a function of this process be helm's post-renderer.

Helm 3 takes a program, and Helm 4 a plugin. Both get a few lines of Python that pass the manifest through a socket
which they inherit, so it touches no disk.
"""

from __future__ import annotations

import json
import os
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Callable, NamedTuple

from ...._errors import KubeError
from ...._formats.text import decode
from ...._formats.values import encode
from ...._system.parallel import in_background
from ...._system.programs import run_program

PostRender = Callable[[str], str]

_PLUGIN = "kubeapi-ops"
# The answer is JSON so that one which is cut short fails. Helm would delete the objects that it lacks.
_SCRIPT = """\
import json, socket, sys
peer = socket.socket(fileno=int(sys.argv[1]))
peer.sendall(sys.stdin.buffer.read())
peer.shutdown(socket.SHUT_WR)
sys.stdout.buffer.write(json.load(peer.makefile("rb")).encode())
"""


class Relay(NamedTuple):
    flags: list[str]
    environ: dict[str, str]
    descriptor: int


def by_program(command: Sequence[str], environ: Mapping[str, str], folder: str, mask: PostRender) -> PostRender:
    def post_render(manifest: str) -> str:
        done = run_program(command, environ, folder, manifest.encode())
        if done.code or not done.output.strip():
            problem = f"ended with the code {done.code}" if done.code else "printed nothing"
            said = " ".join(mask(done.errors).split()).rstrip(".")
            raise KubeError(f"post_renderer: {command[0]} {problem}{': ' if said else ''}{said}.")
        return decode(done.output, "The output of post_renderer")

    return post_render


@contextmanager
def relay(post_render: PostRender, major: int, scratch: str) -> Iterator[Relay]:
    """For one run of helm. An error of `post_render` is raised when the block is left."""
    errors: list[KubeError] = []
    ours, theirs = socket.socketpair()

    def serve() -> None:
        with suppress(OSError), ours, ours.makefile("rb") as stream:
            manifest = stream.read()
            try:
                ours.sendall(encode(post_render(decode(manifest, "The rendered chart")) if manifest.strip() else ""))
            except KubeError as error:
                errors.append(error)

    with in_background([serve]), theirs:
        yield _relay_for(major, scratch, theirs.fileno())
    if errors:
        raise errors[0]


def _relay_for(major: int, scratch: str, descriptor: int) -> Relay:
    plugins = os.path.join(scratch, "plugins")
    folder = os.path.join(plugins, _PLUGIN)
    os.makedirs(folder, exist_ok=True)
    script = os.path.join(folder, "relay.py")
    arguments = ["-IS", script, str(descriptor)]
    plugin = {
        "apiVersion": "v1",
        "type": "postrenderer/v1",
        "name": _PLUGIN,
        "version": "1.0.0",
        "runtime": "subprocess",
        "runtimeConfig": {"platformCommand": [{"command": sys.executable, "args": arguments}]},
    }
    for path, text in ((script, _SCRIPT), (os.path.join(folder, "plugin.yaml"), json.dumps(plugin))):
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
    if major > 3:
        return Relay([f"--post-renderer={_PLUGIN}"], {"HELM_PLUGINS": plugins}, descriptor)
    flags = [f"--post-renderer={sys.executable}", *(f"--post-renderer-args={one}" for one in arguments)]
    return Relay(flags, {}, descriptor)
