"""The record of what playbooks can depend on. A fact leaves it only with an upgrade step in the changelog."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

from .checkout import ROOT
from .surface import Surface

RECORD = Path(__file__).with_name("promises.txt")

_HEADER = """\
# What playbooks can depend on: see docs/support.md. Only `./dev promise` writes this file.
# A line is a subject and its facts. A line with * holds the facts shared by all subjects in this file that it matches.
#   name  option     name!  required option    name=default    name:choice    name~alias (or variable, or position)
#   >key  result     @action_group             $variable       +options of one of Ansible's fragments
"""
_VERBS = ("create", "delete", "delete_*_collection", "get", "list", "patch", "read", "replace")
_FAMILIES = ("module/*", "lookup/*", *(f"module/swagger_k8s_{verb}_*" for verb in _VERBS))
# What a release stored relies on these subjects, and must open in every later one.
_FOR_GOOD = ("stored", "module_utils/operation", "action/run")


@dataclass(frozen=True, order=True)
class Break:
    subject: str
    what: str
    # The option, alias, variable, result key or group that it is about. Empty if the whole subject is gone.
    name: str = ""

    def __str__(self) -> str:
        return f"{self.subject} {self.what}"

    @property
    def is_ever_allowed(self) -> bool:
        """A generated collection's docs cannot be read without the fragments that they extend."""
        return self.subject not in _FOR_GOOD and bool(self.name or not self.subject.startswith("doc_fragment/"))

    @property
    def remedy(self) -> str:
        if not self.is_ever_allowed:
            return "restore it, since what a release has stored relies on it"
        if not self.name:
            return f"restore it, or say in an entry of breaking_changes that ``{self._plugin}`` is removed"
        plugin = f"{self._plugin} and " if self._plugin else ""
        return f"restore it, or name {plugin}``{self.name}`` in an entry of breaking_changes"

    def is_named_by(self, entry: str) -> bool:
        """A plugin's name may be a pattern, such as swagger_k8s_delete_*."""
        entry = " ".join(entry.replace("kubeapi.ops.", "").split())
        if self.name and not re.search(rf"``{re.escape(self.name)}(``|[:=])", entry):
            return False
        patterns = re.findall(r"[\w*]+(?:\.[\w*]+)*" if self.name else r"``([\w*]+)`` (?:is|are) removed", entry)
        return not self._plugin or any(fnmatchcase(self._plugin, pattern) for pattern in patterns)

    @property
    def _plugin(self) -> str:
        return self.subject.partition("/")[2]


def upgrade_steps(changelogs: Path = ROOT / "changelogs") -> list[str]:
    """The entries of breaking_changes in the fragments and in the newest release. Older ones are about older breaks."""
    releases = yaml.safe_load((changelogs / "changelog.yaml").read_text())["releases"]
    newest = max(releases, key=lambda version: [int(number) for number in re.findall(r"\d+", version)])
    fragments = [yaml.safe_load(path.read_text()) for path in changelogs.glob("fragments/*.y*ml")]
    return [
        entry
        for sections in (releases[newest].get("changes"), *fragments)
        for entry in (sections or {}).get("breaking_changes") or ()
    ]


def broken(record: Surface, today: Surface) -> list[Break]:
    """The promises that no longer hold. A required option may become optional, and not the reverse."""
    gone = [Break(subject, "is gone") for subject in record if subject not in today]
    lost = [
        Break(subject, f"lost {fact}", _name(subject, fact, today[subject]))
        for subject in record.keys() & today.keys()
        for fact in record[subject] - today[subject]
        if not (fact.endswith("!") and fact[:-1] in map(_path, today[subject]))
    ]
    demanded = [
        Break(subject, f"now requires {fact[:-1]}", fact[:-1])
        for subject in record.keys() & today.keys()
        for fact in today[subject] - record[subject]
        if fact.endswith("!") and ("." not in fact or fact[:-1].rpartition(".")[0] in map(_path, record[subject]))
    ]
    return sorted([*gone, *lost, *demanded])


def unexplained(record: Surface, today: Surface, steps: Sequence[str]) -> list[str]:
    return [
        f"{one}: {one.remedy}."
        for one in broken(record, today)
        if not (one.is_ever_allowed and any(map(one.is_named_by, steps)))
    ]


def unrecorded(record: Surface, today: Surface) -> list[str]:
    new = [subject for subject in today if subject not in record]
    added = [
        f"{subject} {fact}" for subject in today.keys() & record.keys() for fact in today[subject] - record[subject]
    ]
    return sorted([*new, *added])


def promise(today: Surface, steps: Sequence[str], path: Path = RECORD) -> int:
    """Make the record that of today, unless a promise is broken and none of the upgrade steps names it."""
    record = read(path) if path.exists() else {}
    if problems := unexplained(record, today, steps):
        print(*problems, f"{path.name} stays as it was.", sep="\n")
        return 1
    path.write_text(_HEADER + "".join(" ".join([subject, *sorted(facts)]) + "\n" for subject, facts in _lines(today)))
    print(f"{len(unrecorded(record, today))} additions and {len(broken(record, today))} breaks are in {path.name}.")
    return 0


def read(path: Path = RECORD) -> Surface:
    lines = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    record = {subject: set(facts) for subject, *facts in lines if "*" not in subject}
    for family, *facts in (line for line in lines if "*" in line[0]):
        for subject in _members(family, record):
            record[subject].update(facts)
    return record


def _lines(record: Surface) -> Iterator[tuple[str, set[str]]]:
    left = {subject: set(facts) for subject, facts in record.items()}
    for family in _FAMILIES:
        members = _members(family, left)
        if members and (shared := set.intersection(*(left[subject] for subject in members))):
            yield family, shared
            for subject in members:
                left[subject] -= shared
    yield from sorted(left.items())


def _members(family: str, record: Surface) -> list[str]:
    return [subject for subject in record if fnmatchcase(subject, family)]


def _path(fact: str) -> str:
    """The option or result key that a fact is about, such as `a.b` or `>a`."""
    return re.split("[!=:~]", fact)[0]


def _name(subject: str, lost: str, facts: set[str]) -> str:
    """The word that a user would look for. An option that is gone stands for its aliases, choices and suboptions."""
    path, left = _path(lost), set(map(_path, facts))
    alias = lost.removeprefix(f"{path}~") if lost.startswith(f"{path}~") else ""
    if alias and not alias.isdecimal() and (path in left or subject == "environment"):
        return alias.lstrip("$")
    steps = path.split(".")
    starts = (".".join(steps[:length]) for length in range(1, len(steps)))
    return (path if path[0] == "+" else next((start for start in starts if start not in left), path)).lstrip(">@$+")
