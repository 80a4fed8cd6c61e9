"""The record of what users can depend on. Facts are added to it, and never taken away."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from .surface import Surface

RECORD = Path(__file__).with_name("promises.txt")

_HEADER = """\
# What users can depend on: see docs/support.md. `./dev promise` adds to this file, and nothing removes from it.
# A line is a subject and its facts. A line with * holds the facts shared by all subjects in this file that it matches.
#   name  option     name!  required option    name=default    name:choice    name~alias (or variable, or position)
#   >key  result     @action_group             $variable       +options of one of Ansible's fragments
"""
_VERBS = ("create", "delete", "delete_*_collection", "get", "list", "patch", "read", "replace")
_FAMILIES = ("module/*", "lookup/*", *(f"module/swagger_k8s_{verb}_*" for verb in _VERBS))


def broken(record: Surface, today: Surface) -> list[str]:
    """The promises that no longer hold. A required option may become optional, and not the reverse."""
    gone = [f"{subject} is gone" for subject in record if subject not in today]
    lost = [
        f"{subject} lost {fact}"
        for subject in record.keys() & today.keys()
        for fact in record[subject] - today[subject]
        if not (fact.endswith("!") and fact[:-1] in {other.partition("=")[0] for other in today[subject]})
    ]
    demanded = [
        f"{subject} now requires {fact[:-1]}"
        for subject in record.keys() & today.keys()
        for fact in today[subject] - record[subject]
        if fact.endswith("!") and "." not in fact
    ]
    return sorted([*gone, *lost, *demanded])


def unrecorded(record: Surface, today: Surface) -> list[str]:
    new = [subject for subject in today if subject not in record]
    added = [
        f"{subject} {fact}" for subject in today.keys() & record.keys() for fact in today[subject] - record[subject]
    ]
    return sorted([*new, *added])


def promise(today: Surface, path: Path = RECORD) -> int:
    """Add what is new to the record, unless a promise is broken."""
    record = read(path) if path.exists() else {}
    if problems := broken(record, today):
        print(*problems, f"Nothing was added to {path.name}: first restore the above.", sep="\n")
        return 1
    merged = {subject: facts | record.get(subject, set()) for subject, facts in today.items()}
    path.write_text(_HEADER + "".join(" ".join([subject, *sorted(facts)]) + "\n" for subject, facts in _lines(merged)))
    print(f"{len(unrecorded(record, today))} additions to {path.name}.")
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
