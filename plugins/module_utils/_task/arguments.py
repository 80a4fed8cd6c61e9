# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks and parses a task's arguments before Ansible's validator can bend them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Callable

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._errors import InputError
from .._formats.durations import parse_duration
from .._formats.values import Respelled
from .._objects.resource import segment
from .options import CONNECTION, FieldOption, Options
from .task import Runnable

_MAX_MANAGER_BYTES = 128
_TEMPLATE = re.compile(r"\{[{%]")


class UnsupportedOptions(InputError):
    # Those that were given and those that there are, in the words of Ansible's validator.
    listing = ""


def argument_spec(module: Runnable[Any]) -> Options:
    return {**(module.dialect.connection if module.dialect else CONNECTION), **module.options}


def validate(module: Runnable[Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return _validate(module, argument_spec(module), arguments)


def validate_as_written(module: Runnable[Any], arguments: Mapping[str, Any]) -> None:
    """For a linter, which evaluates nothing. Of a value with a template, it is only known that it is there."""
    if arguments.keys() & {"_raw_params", "_variable_params"}:  # One template for all arguments.
        return
    spec = argument_spec(module)
    given = aliases_first(spec, {name: value for name, value in arguments.items() if not name.startswith("_")})
    unknown = {name for name, value in given.items() if name in spec and _TEMPLATE.search(str(value))}
    _validate(module, {**spec, **dict.fromkeys(unknown, {"type": "raw"})}, given)


def _validate(module: Runnable[Any], spec: Options, arguments: Mapping[str, Any]) -> dict[str, Any]:
    if module.dialect:
        return validate_as_ansible(spec, arguments, **module.rules)
    for name in arguments:
        if name in module.instead and name not in spec and arguments[name] is not None:
            raise InputError(f"Unsupported parameters for this module: {name}; {module.instead[name]}.")
    return validate_options(spec, arguments, **module.rules)


def validate_options(spec: Options, arguments: Mapping[str, Any], **rules: Any) -> dict[str, Any]:
    """The parameters: typed, under their own names, with defaults."""
    outcome = ArgumentSpecValidator(spec, **rules).validate(prepare(spec, arguments))
    if outcome.unsupported_parameters:
        raise InputError(_unsupported(sorted(outcome.unsupported_parameters), spec))
    if outcome.error_messages:
        raise InputError(outcome.error_messages[0].rstrip(".") + ".")
    params: dict[str, Any] = outcome.validated_parameters
    for name, value in without_fields(spec, params).items():
        if value is not None and name in _CHECKS and spec[name]["type"] != "raw":
            _CHECKS[name](name, value)
    return params


def validate_as_ansible(spec: Options, arguments: Mapping[str, Any], **rules: Any) -> dict[str, Any]:
    outcome = ArgumentSpecValidator(spec, **rules).validate(dict(arguments))
    if unknown := outcome.unsupported_parameters:
        names = sorted(name for name in unknown if isinstance(name, str))  # The others are paths of suboptions.
        said = outcome.error_messages[-1]
        error = UnsupportedOptions(_unsupported(names, spec) if names else f"Unsupported parameters: {said}")
        error.listing = said
        raise error
    if outcome.error_messages:
        raise InputError(outcome.error_messages[0])
    params: dict[str, Any] = outcome.validated_parameters
    return params


def aliases_first(spec: Options, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Like `canonical`, but by Ansible's rule that an alias beats its option."""
    names = {alias: name for name, option in spec.items() for alias in option.get("aliases", ())}
    ordered = sorted(arguments, key=names.__contains__)
    return {names.get(given, given): arguments[given] for given in ordered if arguments[given] is not None}


def canonical(spec: Options, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that are set, with each alias under its option's name."""
    names = {alias: name for name, option in spec.items() for alias in option.get("aliases", ())}
    merged: dict[str, Any] = {}
    for given, value in arguments.items():
        name = names.get(given, given)
        if value is not None and merged.setdefault(name, value) != value:
            raise InputError(f"{name} and its alias {spec[name]['aliases'][0]} disagree: set only one of them.")
    return merged


def without_fields(spec: Options, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments whose names mean something to us."""
    fields = {name: option for name, option in spec.items() if isinstance(option, FieldOption)}
    theirs = {*fields, *(alias for option in fields.values() for alias in option.get("aliases", ()))}
    return {name: value for name, value in arguments.items() if name not in theirs}


def refuse_null_selectors(arguments: Mapping[str, Any]) -> None:
    """A null is elsewhere the same as no value. Here it is most likely a variable that came out empty."""
    for name, value in arguments.items():
        if value is None and _CHECKS.get(name) is _check_selector:
            _check_selector(name, "")


def prepare(spec: Options, arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _prepare(name, spec[name], value) if name in spec else value
        for name, value in canonical(spec, arguments).items()
    }


def parsed(text: str, option: str) -> Any:
    """An option that was given as JSON, YAML or in Puppet's notation. Most tasks have none, and skip the import."""
    from .._formats.option_text import parse

    return parse(text, option)


def _prepare(name: str, option: Mapping[str, Any], value: Any) -> Any:
    if value == "" and name not in _MAY_BE_EMPTY:
        raise InputError(f"{name} must not be an empty string: give it a value or leave it out.")
    kind = option["type"]
    if kind in ("str", "path"):
        return _text(name, value)
    if kind == "dict":
        return _mapping(name, value)
    if kind == "list":
        if isinstance(option, FieldOption) and isinstance(value, str) and value.lstrip().startswith(("[", "- ")):
            value = parsed(value, name)
        return _items(name, option.get("elements", "raw"), value)
    if kind in ("int", "float") and isinstance(value, bool):
        raise InputError(f"{name} must be a number, not a boolean.")
    if name in _DURATIONS and isinstance(value, str) and kind != "raw" and not isinstance(option, FieldOption):
        return _seconds(name, value, is_whole=kind == "int")
    return value


def _seconds(name: str, text: str, *, is_whole: bool) -> float | str:
    if (seconds := parse_duration(text)) is not None:
        return math.ceil(seconds) if is_whole else seconds
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return text
    raise InputError(f"{name} must be a number of seconds, or a time such as 90s, 10m or 1h30m.")


def _text(name: str, value: Any) -> str:
    """Ansible would turn the number 1.10 into "1.1", and a list of selectors into its Python spelling."""
    if isinstance(value, (dict, list)):
        raise InputError(f"{name} must be a string, not a {type(value).__name__}.")
    if isinstance(value, (bool, float, Respelled)):
        raise InputError(f"{name} must be a string, and YAML read it as something else: put it in quotes.")
    return str(value)


def _mapping(name: str, value: Any) -> dict[str, Any]:
    value = parsed(value, name) if isinstance(value, str) else value
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a dict, or one written as JSON, YAML or in Puppet's notation.")
    return value


def _items(name: str, elements: str, value: Any) -> Any:
    if isinstance(value, str):
        if elements == "dict" or (elements == "str" and value.lstrip().startswith(("[", "- "))):
            value = parsed(value, name)
        elif elements == "str":
            return value  # Ansible splits it at commas.
    items = value if isinstance(value, list) else [value]
    if elements == "raw":
        return items
    convert = _mapping if elements == "dict" else _text
    return [convert(f"{name}[{index}]", item) for index, item in enumerate(items)]


def _unsupported(names: list[str], spec: Options) -> str:
    from difflib import get_close_matches

    near = [match for name in names for match in get_close_matches(name, spec, n=1)]
    advice = f"did you mean {', '.join(near)}?" if near else f"it takes {', '.join(sorted(spec))}."
    return f"Unsupported parameters for this module: {', '.join(names)}; {advice}"


def _check_selector(name: str, value: str) -> None:
    if not value.replace(",", "").strip():
        raise InputError(f"{name} is blank, which would match every object: give it a value or leave it out.")


def _check_manager(name: str, value: str) -> None:
    if not value.isprintable() or len(value.encode()) > _MAX_MANAGER_BYTES:
        raise InputError(f"{name} must be printable text of at most {_MAX_MANAGER_BYTES} bytes.")


def _at_least(least: int) -> Callable[[str, float], None]:
    def check(name: str, value: float) -> None:
        if value < least:
            raise InputError(f"{name} must be {least} or more.")

    return check


# Options for which no text is a value of its own, not a variable that came out empty.
_MAY_BE_EMPTY = frozenset({"content", "stdin"})
_DURATIONS = frozenset(
    """
    duration grace_period_seconds lifetime lock_timeout recover_after request_timeout since_seconds timeout
    timeout_seconds wait_timeout
    """.split()  # noqa: SIM905
)
_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "name": segment,
    "namespace": segment,
    "pod": segment,
    "subresource": segment,
    "label_selector": _check_selector,
    "field_selector": _check_selector,
    "field_manager": _check_manager,
    # The server reads a limit of 0 as no limit, in a collection delete too.
    "limit": _at_least(1),
    "timeout_seconds": _at_least(1),
    "grace_period_seconds": _at_least(0),
    "wait_timeout": _at_least(0),
    "lock_timeout": _at_least(0),
    "log_lines": _at_least(0),
    "replicas": _at_least(0),
    "revision": _at_least(0),
    "history_max": _at_least(0),
    "recover_after": _at_least(0),
    "keep": _at_least(0),
    "duration": _at_least(1),
    "pod_selector": _check_selector,
    "node_selector": _check_selector,
}
