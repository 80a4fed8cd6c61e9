# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the words mean that operators use for condition types, reasons and phases."""

from __future__ import annotations

import re
from enum import Enum, auto


class Health(Enum):
    FAILED = auto()
    # Under way, or lacking something.
    UNMET = auto()
    # Paused, or working with a warning: neither ready nor worth waiting for.
    DOUBTFUL = auto()
    GOOD = auto()
    # A step on the way. To lack it is bad, and to have it proves nothing.
    STEP = auto()
    NEUTRAL = auto()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GOOD = word_set("""
    accepted active admitted applied attached available bound complete completed compliant connected current deployed
    done enabled enforced established finished green healthy idle insync installed issued latest live normal ok online
    operational passed programmed promoted provisioned published reachable ready reconciled running serving stable
    succeed succeeded success successful successfully synced synchronized uptodate valid
""")
_STEPS = word_set("""
    allocated approved authenticated authorized configured created found generated initialised initialized launched
    loaded registered resolved satisfied schedulable scheduled started supported updated validated verified
""")
_FAILED = word_set("""
    abnormal aborted backoff broken canceled cancelled conflict conflicted conflicts corrupted crash crashed critical
    dead degraded denied err error errored errors evicted exceeded exhausted expired fail failed failing failure
    failures fallback fatal fault faulted faulty forbidden inconclusive insufficient invalid irreconcilable killed lost
    misconfigured mismatch problem red refused rejected revoked rolledback stalled stuck terminal timedout timeout
    unable unhealthy unrecoverable
""")
_UNMET = word_set("""
    applying attaching awaiting blocked bootstrapping building cloning configuring connecting creating decommissioning
    deleting deploying draining expanding failover finalizing importing initialising initializing inprogress
    inspecting installing issuing migrating missing modifying outofsync pending preparing processing progressing
    promoting provisioning queued rebalancing reconciling reconfiguring recoverable recovering registering
    remediating replacing resizing restarting restoring resuming retrying rolling scaling scheduling starting stopping
    submitted switchover syncing terminating unpacking updating upgrading waiting
""")
# As a phase these tell that it does not work now. As a condition's type they may mean anything.
_UNMET_PHASES = word_set("""
    bootstrap creation deleted down halted init initial initialization installation needed new offline orphaned
    outdated requested required rollback shutdown stale stopped terminated unknown
""")
PAUSED = word_set("hibernated hibernating hibernation pause paused suspend suspended")
_DOUBTFUL = PAUSED | word_set("disabled inactive warn warning yellow")
# Any other phase in -ing is taken for work under way.
_STEADY = word_set(
    "accepting following leading listening monitoring replicating running serving streaming watching working"
)
# These may last for good, where nobody has asked for the thing.
_IDLING = word_set("awaiting missing pending waiting")
_ASIDE = word_set("archiving backup backups snapshot snapshots telemetry")
_NEGATIONS = word_set("cannot never no non not without")
_HEDGES = word_set("awaiting failed partial partially pending waiting")
_ENDINGS = word_set("complete completed done finished ok succeeded success successful successfully")
_FILLERS = word_set(
    "all and app application at cluster deployment fully in instance is known phase resource state status"
)
_PHRASES = re.compile(r"\b(back off|in progress|in sync|out of sync|rolled back|timed? out|up to date)\b")
_NEWS = re.compile(r"\b(update|upgrade|version)s? available\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LONGEST = 200


def words(text: str) -> list[str]:
    """Of CamelCase, SNAKE_CASE or a sentence."""
    spaced = " ".join(_WORD.findall(text[:_LONGEST])).lower()
    return _PHRASES.sub(lambda match: match[0].replace(" ", ""), _NEWS.sub("", spaced)).split()


def health_of_type(text: str) -> Health:
    """Of a condition's type, whose last word says most: ScalingActive and FailureDomainsReady are both good."""
    found = [word for word in words(text) if word not in ("condition", "status")]
    if not found:
        return Health.NEUTRAL
    last = _health(found, len(found) - 1)
    if last in (Health.GOOD, Health.STEP):
        return _health(found, 0) if found[0] in ("failed", "waiting") else Health.UNMET if found[0] in _HEDGES else last
    healths = [_health(found, index) for index in range(len(found))]
    if Health.FAILED in healths:
        return Health.FAILED
    if last is Health.NEUTRAL and (found[0] in _HEDGES or found[0] in _UNMET):
        return Health.UNMET
    return Health.STEP if found[0] == "resolved" else last


def health_of_phrase(text: str, *, guess: bool = False) -> Health:
    """Of a phase or a reason. With `guess`, also by words that are less sure."""
    if health_of_type(text) is Health.GOOD:
        return Health.GOOD
    found = words(text)
    healths = {_health(found, index) for index in range(len(found))}
    if guess and found and (found[-1] in _UNMET_PHASES or any(map(_is_under_way, (found[0], found[-1])))):
        healths.add(Health.UNMET)
    if _HEDGES.intersection(found):
        healths.add(Health.UNMET)
    return next((health for health in Health if health in healths), Health.NEUTRAL)


def health_of_phase(text: str, *, guess: bool) -> Health:
    """A good word in a longer phase often names only a step, as in InstallReady, PVCBound or runningWorkflow."""
    health, found = health_of_phrase(text, guess=guess), words(text)
    if health is not Health.GOOD or _ENDINGS.intersection(found[-1:]):
        return health
    return health if all(word in _GOOD or word in _FILLERS for word in found) else Health.STEP


def is_at_work(text: str) -> bool:
    """Whether a phase or a reason surely tells of work under way."""
    found = set(words(text))
    busy = (word for word in found & _UNMET if word.endswith("ing") or word == "inprogress")
    return any(busy) and not found & (_IDLING | _NEGATIONS | _ENDINGS)


def is_aside(name: str) -> bool:
    """Whether a field or a condition is about a chore, which may fail while the object works."""
    return bool(_ASIDE.intersection(words(name)))


def _is_under_way(word: str) -> bool:
    return word.endswith("ing") and word not in _STEADY and word not in _DOUBTFUL


def _health(found: list[str], index: int) -> Health:
    word, negated = found[index], bool(_NEGATIONS.intersection(found[:index]))
    if word in _GOOD or word in _STEPS:
        return Health.UNMET if negated else Health.GOOD if word in _GOOD else Health.STEP
    if word in _FAILED:
        return Health.STEP if negated else Health.FAILED
    if negated:
        return Health.NEUTRAL
    if word in _DOUBTFUL:
        return Health.DOUBTFUL
    stem = re.sub(r"^(un|in|dis|non|not)", "", word)
    return Health.UNMET if word in _UNMET or stem in _GOOD or stem in _STEPS else Health.NEUTRAL
