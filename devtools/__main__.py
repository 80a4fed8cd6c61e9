"""The command line of ./dev."""

import argparse
import os
import sys
from typing import NoReturn

from sandbox import SandboxError

from .checkout import link_collection
from .clusters import up
from .suite import PARTS, run_suite

# These commands hand all their arguments to a Python module.
HANDED_ON = {
    "demo": ("demo", "run a short playbook against a throw-away cluster"),
    "pytest": ("pytest", "run pytest with your own arguments"),
    "bench": ("tests.benchmarks", "measure the collection beside its peers"),
}


def python_module(module: str, *args: str) -> NoReturn:
    os.execv(sys.executable, [sys.executable, "-m", module, *args])


def part(name: str) -> str:
    if name not in PARTS:
        raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(PARTS)}")
    return name


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev", description="Try, test and develop the kubeapi.ops collection.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (_, summary) in HANDED_ON.items():
        commands.add_parser(name, help=summary)

    command = commands.add_parser("test", help="run all checks and tests, or some parts")
    command.add_argument("parts", nargs="*", type=part, metavar="PART", help=", ".join(PARTS))
    command.set_defaults(run=lambda args: run_suite(args.parts))

    command = commands.add_parser("lint", help="run the checks that need no server")
    command.add_argument("--all", action="store_true", help="every generated module, not one of each shape")
    command.set_defaults(run=lambda args: run_suite(["lint"], everything=args.all))

    command = commands.add_parser("up", help="keep the test clusters running, for test runs to reuse")
    command.set_defaults(run=lambda args: up())

    command = commands.add_parser("generate", help="write the generated modules from the catalog")
    command.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    command.set_defaults(run=lambda args: python_module("generator", "render", *(["--check"] if args.check else [])))

    command = commands.add_parser("add-release", help="add the operations of a Kubernetes release, and generate")
    command.add_argument("version", help="such as 1.34.3")
    command.set_defaults(run=lambda args: python_module("generator", "catalog", args.version))
    return parser


def main(argv: list[str]) -> int:
    link_collection()
    if argv and argv[0] in HANDED_ON:
        python_module(HANDED_ON[argv[0]][0], *argv[1:])
    args = command_line().parse_args(argv or ["--help"])
    try:
        return int(args.run(args))
    except SandboxError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
