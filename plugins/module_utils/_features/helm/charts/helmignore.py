# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The rules of .helmignore. Their patterns are those of Go's filepath.Match, which differ from git's and fnmatch's."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...._errors import InputError

_ALWAYS = "templates/.?*"
_MEMBER = r"(?:\\.|[^\\\]-])"
_RANGE = re.compile(rf"({_MEMBER})(?:-({_MEMBER}))?")
_TOKEN = re.compile(rf"\[(?:\^|(?!\^))(?:{_MEMBER}(?:-{_MEMBER})?)+\]|\\.|[^\\\[]")
_NOTHING = "(?!)"


@dataclass(frozen=True)
class Rule:
    pattern: re.Pattern[str]
    is_negated: bool
    is_for_folders: bool
    # Otherwise it is for the last part of a path.
    is_for_paths: bool

    def ignores(self, name: str, *, is_folder: bool) -> bool:
        """Unlike in git, a rule with ! ignores all that it does not match."""
        matches = self.pattern.fullmatch(name if self.is_for_paths else name.rpartition("/")[2])
        return bool(matches and (is_folder or not self.is_for_folders)) != self.is_negated


def rules_of(content: bytes, source: str) -> list[Rule]:
    lines = [line.strip() for line in content.decode("utf-8-sig", "surrogateescape").split("\n")]
    return [_rule(line, source) for line in (*lines, _ALWAYS) if line and not line.startswith("#")]


def _rule(line: str, source: str) -> Rule:
    if "**" in line:
        raise InputError(f"chart: Helm does not allow ** in {source}.")
    tokens, is_whole = _tokens(line)
    # Helm tries a pattern on "abc", and so misses a fault after a star that this name does not reach.
    before_last_star = tokens[: len(tokens) - tokens[::-1].index("*")] if "*" in tokens else []
    if not is_whole and re.match("".join(map(_expression, before_last_star)), "abc"):
        raise InputError(
            f"chart: {line!r} in {source} is no valid pattern: put \\ before a [ or a \\ that is meant as it is."
        )
    pattern = line.removeprefix("!").removesuffix("/")
    tokens, is_whole = _tokens(pattern.removeprefix("/"))
    expression = "".join(map(_expression, tokens)) if is_whole else _NOTHING
    return Rule(re.compile(expression, re.DOTALL), line.startswith("!"), line.endswith("/"), "/" in pattern)


def _tokens(pattern: str) -> tuple[list[str], bool]:
    """Those up to the first fault, and whether there is none."""
    tokens, end = [], 0
    while found := _TOKEN.match(pattern, end):
        tokens.append(found[0])
        end = found.end()
    return tokens, end == len(pattern)


def _expression(token: str) -> str:
    if not token.startswith("["):
        return {"*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token[-1])
    ranges = [(low[-1], (high or low)[-1]) for low, high in _RANGE.findall(token[1:-1].removeprefix("^"))]
    members = "".join(f"{re.escape(low)}-{re.escape(high)}" for low, high in ranges if low <= high)
    one = f"[{members}]" if members else _NOTHING
    return f"(?!{one})." if token.startswith("[^") else one
