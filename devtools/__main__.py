"""The command line of ./dev."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from sandbox import SandboxError

from .checkout import link_collection
from .clusters import up
from .guide import GuideError
from .matrix import LEGS, run_matrix
from .pictures import pictures
from .promises import promise, upgrade_steps
from .suite import PARTS, run_suite
from .surface import surface

# These commands hand all their arguments to a Python module.
HANDED_ON = {
    "demo": ("demo", "run a short playbook against a throw-away cluster"),
    "pytest": ("pytest", "run pytest with your own arguments"),
    "bench": ("tests.benchmarks", "measure the collection beside its peers"),
}


def python_module(module: str, *args: str) -> NoReturn:
    os.execv(sys.executable, [sys.executable, "-m", module, *args])


@dataclass(frozen=True)
class OneOf:
    """Before Python 3.12, argparse's own `choices` refuses an empty list of arguments."""

    choices: Sequence[str]

    def __call__(self, name: str) -> str:
        if name not in self.choices:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(self.choices)}")
        return name


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev", description="Try, test and develop the kubeapi.ops collection.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (_, summary) in HANDED_ON.items():
        commands.add_parser(name, help=summary)

    command = commands.add_parser("test", help="run the checks and tests, or some parts")
    command.add_argument("parts", nargs="*", type=OneOf(PARTS), metavar="PART", help=", ".join(PARTS))
    command.add_argument("--all", action="store_true", help="also the slow tests, and every generated module")
    command.set_defaults(run=lambda args: run_suite(args.parts, slow_tests=args.all))

    command = commands.add_parser("lint", help="run the checks that need no server")
    command.add_argument("--all", action="store_true", help="every generated module, and ansible-test sanity")
    command.set_defaults(run=lambda args: run_suite(["lint"], slow_lint=args.all))

    command = commands.add_parser(
        "matrix",
        help="run the integration tests on other releases of ansible-core, Python and Kubernetes",
        epilog="Other arguments go to pytest, as in: ./dev matrix --leg oldest tests/integration/verbs/test_read.py",
        allow_abbrev=False,
    )
    command.add_argument("--leg", action="append", choices=LEGS, help="only this leg; may be repeated")
    command.set_defaults(run=lambda args: run_matrix(args.leg, args.for_pytest), for_pytest=())

    command = commands.add_parser("promise", help="record new names, and the breaks that the changelog explains")
    command.set_defaults(run=lambda args: promise(surface(), upgrade_steps()))

    command = commands.add_parser("up", help="keep the test clusters running, for test runs to reuse")
    command.set_defaults(run=lambda args: up())

    command = commands.add_parser("pictures", help="make the README's plan and picture, from a run of the guide")
    command.set_defaults(run=lambda args: pictures())

    command = commands.add_parser("generate", help="write the generated modules from the catalog")
    command.add_argument("--check", action="store_true", help="write nothing, and fail if a file is out of date")
    command.set_defaults(run=lambda args: python_module("generator", "render", *(["--check"] if args.check else [])))

    command = commands.add_parser("add-release", help="add the operations of a Kubernetes release, and generate")
    command.add_argument("version", help="such as 1.34.3")
    command.add_argument(
        "--from-client", action="append_const", const="--from-client", default=[], help="if its server cannot be had"
    )
    command.set_defaults(run=lambda args: python_module("generator", "catalog", args.version, *args.from_client))
    return parser


def main(argv: list[str]) -> int:
    link_collection()
    if argv and argv[0] in HANDED_ON:
        python_module(HANDED_ON[argv[0]][0], *argv[1:])
    parser = command_line()
    args, others = parser.parse_known_args(argv or ["--help"])
    if others and "for_pytest" not in args:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    args.for_pytest = others
    try:
        return int(args.run(args))
    except (SandboxError, GuideError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
