# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a chart's folder as Helm does: through links, and without what .helmignore names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...._errors import InputError, os_errors
from ...._task.files import Files
from ..charts.archives import Unpacker
from ..charts.chart import Chart, chart_of, unpack
from ..charts.repositories import FOLDER

_ALWAYS = "templates/.?*"
_MEMBER = r"(?:\\.|[^\\\]-])"
_RANGE = re.compile(rf"({_MEMBER})(?:-({_MEMBER}))?")
_TOKEN = re.compile(rf"\[(?:\^|(?!\^))(?:{_MEMBER}(?:-{_MEMBER})?)+\]|\\.|[^\\\[]")
_NOTHING = "(?!)"


def read_chart(path: str, files: Files, unpacker: Unpacker) -> Chart:
    if not os.path.isdir(path):
        return unpack(files.read(path), path)
    contents, ignore_file = {}, os.path.join(path, ".helmignore")
    rules = rules_of(files.read(ignore_file) if os.path.exists(ignore_file) else b"", ignore_file)
    for name in _names(path, "", rules, ()):
        contents[name] = files.read(os.path.join(path, name))
        try:
            unpacker.count(len(contents[name]))
        except InputError as error:
            raise InputError(f"{error} Name what is no part of it in .helmignore.") from None
    return chart_of(path, contents)


def read_linked(chart: Chart, files: Files, unpacker: Unpacker, within: tuple[str, ...] = ()) -> dict[str, Chart]:
    """The dependencies that are other folders, which only this machine may have, by their URLs."""
    if os.path.realpath(chart.source) in within:
        raise InputError(f"chart: {chart.source} depends on itself.")
    linked = {}
    for url in dict.fromkeys(str(one.get("repository")) for one in chart.dependencies or ()):
        if url.startswith(FOLDER):
            one = read_chart(os.path.join(chart.source, url.removeprefix(FOLDER)), files, unpacker)
            inner = read_linked(one, files, unpacker, (*within, os.path.realpath(chart.source)))
            linked[url] = _with_subcharts(one, list(inner.values())) if inner else one
    return linked


def _with_subcharts(chart: Chart, subcharts: list[Chart]) -> Chart:
    """Each in the place of what charts/ holds under its name. helm resolves nothing for a dependency."""
    names = [re.escape(str(one.metadata.get("name"))) for one in subcharts]
    stale = re.compile(rf"charts/({'|'.join(names)})(/.*|-v?\d.*\.tgz)")
    kept = {path: content for path, content in chart.files.items() if not stale.fullmatch(path)}
    return Chart(chart.source, {**kept, **{one.packed_name: one.archive for one in subcharts}})


def _names(root: str, prefix: str, rules: list[HelmIgnoreRule], above: tuple[str, ...]) -> Iterator[str]:
    folder = os.path.join(root, prefix)
    if os.path.realpath(folder) in above:
        raise InputError(f"chart: {folder} is a link to a folder that holds it.")
    with os_errors(f"read {folder}", InputError):
        entries = sorted(os.listdir(folder))
    for name in (prefix + entry for entry in entries):
        path = os.path.join(root, name)
        is_folder = os.path.isdir(path)
        if any(rule.ignores(name, is_folder=is_folder) for rule in rules):
            continue
        if is_folder:
            yield from _names(root, f"{name}/", rules, (*above, os.path.realpath(folder)))
        elif os.path.isfile(path):
            yield name
        else:
            raise InputError(f"chart: {path} is a broken link or a special file: remove it, or name it in .helmignore.")


@dataclass(frozen=True)
class HelmIgnoreRule:
    """A line of .helmignore. The pattern is one of Go's filepath.Match, which differs from git's and fnmatch's."""

    pattern: re.Pattern[str]
    is_negated: bool
    is_for_folders: bool
    # Otherwise it is for the last part of a path.
    is_for_paths: bool

    def ignores(self, name: str, *, is_folder: bool) -> bool:
        """Unlike in git, a rule with ! ignores all that it does not match."""
        matches = self.pattern.fullmatch(name if self.is_for_paths else name.rpartition("/")[2])
        return bool(matches and (is_folder or not self.is_for_folders)) != self.is_negated


def rules_of(content: bytes, source: str) -> list[HelmIgnoreRule]:
    lines = [line.strip() for line in content.decode("utf-8-sig", "surrogateescape").split("\n")]
    return [_rule(line, source) for line in (*lines, _ALWAYS) if line and not line.startswith("#")]


def _rule(line: str, source: str) -> HelmIgnoreRule:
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
    return HelmIgnoreRule(re.compile(expression, re.DOTALL), line.startswith("!"), line.endswith("/"), "/" in pattern)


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
