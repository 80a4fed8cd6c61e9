# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""What the items of the running loop will be given. Ansible tells an action of its own item only."""

from __future__ import annotations

import inspect
import multiprocessing
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook.task import Task
from ansible.template import Templar

from .templating import all_hold


@dataclass(frozen=True)
class Loop:
    # As the playbook has it, with its templates.
    task: Task
    items: Sequence[Any]
    # The keys of `module_defaults` that apply to the task, the weakest first.
    defaults: Sequence[str]

    def variables(self, index: int) -> dict[str, Any]:
        control, items = self.task.loop_control, self.items
        variables = {control.loop_var: items[index]}
        if control.index_var:
            variables[control.index_var] = index
        if control.extended:
            left = len(items) - index
            variables["ansible_loop"] = {
                **{"index": index + 1, "index0": index, "revindex": left, "revindex0": left - 1},
                **{"first": index == 0, "last": left == 1, "length": len(items), "allitems": items},
                **({"previtem": items[index - 1]} if index else {}),
                **({"nextitem": items[index + 1]} if left > 1 else {}),
            }
        return variables


def running_loop(module: str) -> Loop | None:
    """The one place that reads Ansible's internals: no public interface has a loop's items, or its task untemplated.

    Evaluating the loop again would not do, as its lookups may have side effects or give other items.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "_run_loop":
        frame = frame.f_back
    task = getattr(multiprocessing.current_process(), "_task", None)
    if frame is None or task is None:
        return None
    groups = [f"group/{name}" for name in task.get_play()._action_groups.get(module, ())]
    in_order = [key for layer in task.module_defaults or () for key in layer if key in groups]
    return Loop(task, frame.f_locals["items"], [*dict.fromkeys(in_order), module])


class Item:
    """One item's view of the task. It templates only what is asked for: other arguments may be costly lookups."""

    def __init__(self, loop: Loop, templar: Templar, variables: Mapping[str, Any]) -> None:
        self._loop, self._task, self.variables = loop, loop.task, variables
        self._templar = templar.copy_with_new_env(available_variables=variables)

    def may_run(self) -> bool:
        try:
            return all_hold(self._task.when, self._task, self._templar)
        except AnsibleError:  # It may ask for the result of the item before it.
            return True

    def destination(self) -> str:
        """Equal for items that run on the same host as the same user."""
        keywords = {name: getattr(self._task, name) for name in ("delegate_to", "remote_user", "become_user")}
        variables = {name: value for name, value in self._task.vars.items() if name.startswith("ansible_")}
        return repr(self._templar.template({**keywords, **variables}))

    def variable(self, name: str) -> Any:
        return self._templar.template(self.variables.get(name))

    def environment(self) -> dict[str, str]:
        layers = self._task.environment or []
        merged = self._merged(layers if isinstance(layers, list) else [layers], None)
        return {str(name): str(value) for name, value in merged.items()}

    def arguments(self, names: Collection[str]) -> dict[str, Any]:
        return self._merged(list(self._argument_layers()), names)

    def _argument_layers(self) -> Iterator[Any]:
        defaults = {key: value for layer in self._task.module_defaults or () for key, value in layer.items()}
        yield from (defaults.get(key) for key in self._loop.defaults)
        # One template for all arguments.
        yield from (self._task.args.get(key) for key in ("_variable_params", "_raw_params"))
        yield self._task.args

    def _merged(self, layers: Sequence[Any], names: Collection[str] | None) -> dict[str, Any]:
        def chosen(layer: Any) -> dict[str, Any]:
            keys = layer if isinstance(layer, Mapping) else ()
            return {key: layer[key] for key in keys if names is None or key in names}

        merged: dict[str, Any] = {}
        for layer in layers:
            merged.update(chosen(self._templar.template(chosen(layer) if isinstance(layer, Mapping) else layer)))
        # Before ansible-core 2.19, `omit` is a text that stays in.
        omitted = self.variables.get("omit")
        return {key: value for key, value in merged.items() if omitted is None or value != omitted}
