# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Brings the CRDs of a chart's crds/ folders up to date, which Helm never does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ..._client.net.refusals import Forbidden
from ..._objects.fields import Object, dig
from ..._objects.resource import CRD
from ..._verbs.apply import Seen, apply_object
from ..._verbs.change import Change, unchanged
from ..manifests.definitions import await_discovery
from ..manifests.members import Member
from .crd_losses import reason_to_keep
from .workbench import Workbench


def apply_crds(bench: Workbench, crds: Sequence[Object], chart_version: str) -> list[Object]:
    """Those that now describe their objects otherwise."""
    client, base = bench.client, bench.history.base
    is_newer = base is not None and _numbers(chart_version) > _numbers(str(base.chart.get("version")))

    def apply(member: Member, seen: Seen | None) -> Change:
        live = seen.live if seen else None
        other = bench.inventory.other_release(live)
        if live and (why := reason_to_keep(client, member.request.body, live, other, is_newer_chart=is_newer)):
            client.warn(f"{member.request.subject} stays as it is, because {why}. To replace it, use k8s_apply.")
            return unchanged(member.request, live)
        try:
            return apply_object(client, member.request, seen)
        except Forbidden as error:
            raise error.advise("grant that right, or set skip_crds") from None

    members = bench.inventory.members(crds)
    with bench.ledger(members) as ledger:
        written = [change for change in ledger.stage(members, apply) if change.changed]
        ledger.await_needed(written)
        stored = (ledger.outcomes[one.request.key].live for one in written if not one.request.dry_run)
        await_discovery(client, filter(None, stored))
    if written:
        client.documents.clear()
    return [one.after for one in written if one.after and dig(one.before, "spec") != dig(one.after, "spec")]


def kinds_defined(objects: Iterable[Object]) -> set[tuple[str, str]]:
    """The group and the kind of each CRD among them."""
    specs = (obj.get("spec") for obj in objects if obj.get("kind") == CRD)
    return {(str(dig(spec, "group")), str(dig(spec, "names", "kind"))) for spec in specs}


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", re.split("[-+]", version)[0])]
