"""The generator's command line."""

import argparse
import json
import sys
from typing import Any

from ansible_collections.kubeapi.ops.plugins.module_utils._errors import KubeError
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.facts import extract
from ansible_collections.kubeapi.ops.plugins.module_utils._features.validate.libraries import definitions_of

from . import ROOT, GeneratorError, catalog, client, fields
from .modules import collect
from .render import drift, render, write

_OPENAPI = "/openapi/v2"
_LAST_GROUP = "/apis/apiextensions.k8s.io/"


def add_release(release: str) -> None:
    # Rendering needs no server, and so none of the sandbox's dependencies.
    from sandbox import ControlPlane, SandboxError

    try:
        with ControlPlane(release, controllers=False) as server:
            # The document is merged from three servers in one process, and this group's is the last to come.
            server.processes.wait_until(lambda: _LAST_GROUP in str(server.peek(_OPENAPI)), "kube-apiserver")
            document = _parsed(server.peek(_OPENAPI))
            definitions = document["definitions"]
            # Only these have the choices.
            for path in _parsed(server.peek("/openapi/v3") or {}).get("paths", ()):
                definitions = {
                    **definitions,
                    **_parsed(server.peek(f"/openapi/v3/{path}"))["components"].get("schemas", {}),
                }
    except SandboxError as error:
        raise GeneratorError(str(error)) from error
    catalog.save(release, extract(document))
    fields.save(release, fields.extract(definitions))


def add_from_client(release: str) -> None:
    from devtools.environments import peer_bin
    from sandbox import CURRENT

    try:
        facts = list(fields.extract(definitions_of(release.rpartition(".")[0])))
    except KubeError as error:
        raise GeneratorError(str(error)) from error
    [package] = peer_bin().parent.glob("lib/*/site-packages/kubernetes")
    catalog.save(release, client.operations(package, facts, catalog.load()[CURRENT]))
    if release == max(release, *catalog.load(), key=lambda text: list(map(int, text.split(".")))):
        fields.save(release, facts)


def _parsed(reply: Any) -> Any:
    """Old servers label their JSON as plain text."""
    return json.loads(reply) if isinstance(reply, str) else reply


def update() -> None:
    modules = collect()
    written = write(render(modules, ROOT), ROOT)
    print(f"{len(modules)} modules; {len(written)} files updated.")


def check() -> None:
    if outdated := drift(render(collect(), ROOT), ROOT):
        names = "".join(f"\n  {file.relative_to(ROOT)}" for file in outdated[:10])
        raise GeneratorError(f"Run `./dev generate`. Files out of date ({len(outdated)}):{names}")
    print("The generated files are up to date.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m generator", description="Generate the swagger_k8s_* modules.")
    commands = parser.add_subparsers(dest="command", required=True)
    adding = commands.add_parser("catalog", help="start a Kubernetes release, add its operations, and render")
    adding.add_argument("version", help="such as 1.34.3")
    adding.add_argument("--from-client", action="store_true", help="for a release whose server cannot be had")
    adding.set_defaults(check=False)
    rendering = commands.add_parser("render", help="write the modules and their indexes from the catalog, offline")
    rendering.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    arguments = parser.parse_args()
    try:
        if arguments.command == "catalog":
            (add_from_client if arguments.from_client else add_release)(arguments.version)
        if arguments.check:
            check()
        else:
            update()
    except GeneratorError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
