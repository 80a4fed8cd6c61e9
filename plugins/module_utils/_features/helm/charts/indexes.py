# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The indexes of repositories, which the tasks and hosts of a run fetch once between them."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Mapping
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Callable, TypeVar

from ...._formats.values import encode
from ...._system.files import locked
from ...._system.run_folder import SharedRun, run_folder
from ..cli.program import Argument, Helm, HelmError
from .repositories import Repository

Result = TypeVar("Result")

_NAME = "repository"


class Indexes:
    def __init__(self, helm: Helm, run: SharedRun | None) -> None:
        self.helm, self._run = helm, run
        # So that the name of a file tells nothing of a password.
        self._salt = run.id if run else os.urandom(16).hex()
        self._fetched: set[Path] = set()

    @cached_property
    def _folder(self) -> str:
        return (self._run and run_folder(self._run)) or self.helm.scratch

    def use(
        self, doing: str, repositories: Mapping[str, Repository], work: Callable[[list[Argument]], Result]
    ) -> Result:
        """`work` gets the flags by which helm knows just these repositories, by these names."""
        cache = tempfile.mkdtemp(dir=self.helm.scratch)
        indexes = {self._index(doing, one): one for one in repositories.values()}
        for name, repository in repositories.items():
            os.symlink(self._index(doing, repository), os.path.join(cache, f"{name}-index.yaml"))
        try:
            return work(self._flags(repositories, cache))
        except HelmError:
            if indexes.keys() <= self._fetched:
                raise
        # The run may have published the chart since it fetched the index.
        for path in indexes.keys() - self._fetched:
            self._fetch(doing, indexes[path], path)
        return work(self._flags(repositories, cache))

    def once(self, key: object, make: Callable[[Path], None]) -> Path:
        """The file that `make` puts in its place, whole, for the first task that asks."""
        name = hashlib.sha256(ascii((self._salt, key)).encode()).hexdigest()
        folder = Path(self._folder, f"kubeapi-helm-{name}")
        folder.mkdir(0o700, exist_ok=True)
        with locked(folder):
            if not (folder / "file").exists():
                make(folder / "file")
        return folder / "file"

    def _index(self, doing: str, repository: Repository) -> Path:
        """A task with another login or another trust must not profit from this one's."""
        key = repository.url.rstrip("/"), astuple(repository)[1:]
        return self.once(key, lambda path: self._fetch(doing, repository, path))

    def _fetch(self, doing: str, repository: Repository, path: Path) -> None:
        with tempfile.TemporaryDirectory(dir=path.parent) as cache:
            strict = ["--fail-on-repo-update-fail"] if self.helm.major == 3 else []
            self.helm.run(doing, ["repo", "update", *self._flags({_NAME: repository}, cache), *strict])
            os.replace(os.path.join(cache, f"{_NAME}-index.yaml"), path)
        self._fetched.add(path)

    def _flags(self, repositories: Mapping[str, Repository], cache: str) -> list[Argument]:
        # helm sends a dependency's login to the first repository that lists its URL, unless that one has its own.
        names = sorted(repositories, key=lambda name: not all(repositories[name].login or [""]))
        entries = [repositories[name].entry(self.helm, name) for name in names]
        return ["--repository-cache", cache, "--repository-config", encode({"repositories": entries})]
