# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands between helm and the proxy of an Ansible operator, through which helm alone does not work.

That proxy refuses the protobuf in which helm creates a release's Secret, and answers from a cache that may lag.
"""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from ...._client.api.operator_proxy import read_again, uncached, without_name
from ...._client.net.api_errors import ApiError
from ...._client.net.client import request_target
from ...._client.net.gate import JSON
from ...._formats.values import encode
from ...._objects.fields import Object
from .http_relay import CHUNK, RelayHandler

if TYPE_CHECKING:
    from requests import Response


class OperatorHandler(RelayHandler):
    def relay(self, target: str, headers: dict[str, str]) -> None:
        path, dummy, text = target.partition("?")
        query: dict[str, Any] = dict(parse_qsl(text))
        if is_watch := query.get("watch") == "true":
            (query, is_meant), headers["Accept"] = without_name(query), JSON
        elif self.command == "GET":
            query = uncached(query)
        if "protobuf" in headers.get("Content-Type", ""):
            headers["Authorization"] = ""  # With no owner to add, the proxy does not read the body.
        with self.send(request_target(path, query), headers) as reply:
            if reply.headers.get("X-Cache") == "HIT" and "items" not in (stale := reply.json()):
                self._answer_afresh(path, stale, reply)
            elif is_watch and reply.ok:
                events = filter(None, reply.iter_lines(CHUNK, delimiter=b"\n"))
                self.answer(200, (one + b"\n" for one in events if is_meant(json.loads(one)["object"])), reply)
            else:
                self.answer(reply.status_code, reply.iter_content(CHUNK), reply)

    def _answer_afresh(self, path: str, stale: Object, reply: Response) -> None:
        try:
            fresh = read_again(self.server.client, path, stale, doing="read it")
        except ApiError as error:
            self.refuse(error.status_code, error.said, error.fields["reason"])
        else:
            self.answer(200, [encode(fresh.value)], reply)
