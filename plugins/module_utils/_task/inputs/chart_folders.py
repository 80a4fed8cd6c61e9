# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a chart's folder as Helm does: through links, and without what .helmignore names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..._errors import InputError
from ..._features.helm.chart import Chart, chart_of, unpack
from ..._features.helm.repositories import FOLDER, dependencies, with_subcharts
from ..._formats.limits import MAX_BYTES, TOO_LARGE
from .files import Files

_ALWAYS_IGNORED = "templates/.?*"


def read_chart(path: str, files: Files, *, with_linked: bool, within: tuple[str, ...] = ()) -> Chart:
    """`with_linked` adds the dependencies that are other folders, which only this machine may have."""
    if not os.path.isdir(path):
        return unpack(files.read(path), path)
    if os.path.realpath(path) in within:
        raise InputError(f"chart: {path} depends on itself.")
    contents, size = {}, 0
    for name in _names(path, "", _rules(path, files), ()):
        contents[name] = files.read(os.path.join(path, name))
        size += len(contents[name])
        if size > MAX_BYTES:
            raise InputError(f"chart: {path} {TOO_LARGE}. Name what is no part of it in .helmignore.")
    chart = chart_of(path, contents)
    subcharts = []
    for url in (str(one.get("repository")) for one in dependencies(chart) if with_linked):
        if url.startswith(FOLDER):
            linked = os.path.join(path, url.removeprefix(FOLDER))
            subcharts.append(read_chart(linked, files, with_linked=True, within=(*within, os.path.realpath(path))))
    return with_subcharts(chart, subcharts) if subcharts else chart


def _rules(folder: str, files: Files) -> list[str]:
    path = os.path.join(folder, ".helmignore")
    lines = [line.strip() for line in files.text(path).splitlines()] if os.path.exists(path) else []
    if any("**" in line and not line.startswith("#") for line in lines):
        raise InputError(f"chart: Helm does not allow ** in {path}.")
    return [*(line for line in lines if line and not line.startswith("#")), _ALWAYS_IGNORED]


def _names(root: str, prefix: str, rules: list[str], above: tuple[str, ...]) -> Iterator[str]:
    folder = os.path.join(root, prefix)
    if os.path.realpath(folder) in above:
        raise InputError(f"chart: {folder} is a link to a folder that holds it.")
    try:
        entries = sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    for name in (prefix + entry for entry in entries):
        path = os.path.join(root, name)
        if any(_ignores(rule, name, is_folder=os.path.isdir(path)) for rule in rules):
            continue
        if os.path.isdir(path):
            yield from _names(root, f"{name}/", rules, (*above, os.path.realpath(folder)))
        elif os.path.isfile(path):
            yield name
        else:
            raise InputError(f"chart: {path} is a broken link or a special file: remove it, or name it in .helmignore.")


def _ignores(rule: str, name: str, *, is_folder: bool) -> bool:
    """Unlike in git, a rule with ! ignores all that it does not match."""
    pattern = rule.removeprefix("!").removesuffix("/").replace("[^", "[!")
    parts, steps = pattern.removeprefix("/").split("/"), name.split("/")[0 if "/" in pattern else -1 :]
    matches = len(parts) == len(steps) and all(map(fnmatchcase, steps, parts)) and (is_folder or not rule.endswith("/"))
    return matches != rule.startswith("!")
