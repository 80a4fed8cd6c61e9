"""Makes each module's example task from the sample of its kind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.examples import (
    LABEL_SELECTOR,
    LABELS,
    NAMESPACE,
)
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import GeneratedModule
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.wording import summary
from ansible_collections.kubeapi.ops.plugins.module_utils._formats.names import snake_case
from ansible_collections.kubeapi.ops.plugins.module_utils._objects.resource import Resource

from . import HERE, GeneratorError

CONNECTION = {"kube_api": "https://cluster.example.org:6443", "token": "{{ vault_token }}", "ca_file": "ca.crt"}

Fields = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    resource: Resource
    parts: Mapping[str, Any]

    @property
    def name(self) -> str | None:
        return self.parts.get("name")

    @property
    def can_be_created(self) -> bool:
        return "create" in self.parts

    def part(self, key: str) -> Fields:
        if key not in self.parts:
            raise GeneratorError(f"The sample of {self.resource.kind} in generator/samples.yml needs `{key}`.")
        return dict(self.parts[key])


def sample(resource: Resource) -> Sample:
    version = resource.api_version.rpartition("/")[2]
    for key in (f"{resource.kind} {resource.api_version}", f"{resource.kind} {version}", resource.kind):
        if key in _samples():
            return Sample(resource, _samples()[key])
    raise GeneratorError(f"{resource.kind} ({resource.api_version}) is a new kind: add it to generator/samples.yml.")


def example(module: GeneratedModule) -> Fields:
    operation = module.operation
    arguments: Fields = dict(CONNECTION)
    name = None
    if operation.resource:
        found = sample(operation.resource)
        if operation.resource.namespaced and not operation.all_namespaces:
            arguments["namespace"] = NAMESPACE
        if "{name}" in module.path:
            arguments["name"] = found.name
        name = found.name
        arguments |= {snake_case(field): value for field, value in _fields(operation.verb, found).items()}
    task = {"name": summary(module, name), f"kubeapi.ops.{module.name}": arguments}
    asks = module.method == "GET" or name is None or module.path.endswith("/token")
    return {**task, "register": "reply"} if asks else task


def merge(base: Fields, change: Fields) -> Fields:
    """Dictionaries are merged; everything else in `change` takes the place of what `base` has."""
    return base | {
        key: merge(base[key], value) if isinstance(value, dict) and key in base else value
        for key, value in change.items()
    }


def _fields(verb: str, found: Sample) -> Fields:
    if verb in ("read", "delete"):
        return {}
    if verb in ("list", "delete_collection"):
        return {"labelSelector": LABEL_SELECTOR} if found.can_be_created else {}
    if found.resource.subresource:
        return found.part(found.resource.subresource)
    if verb == "patch":
        return found.part("change")
    if verb == "replace":
        return merge({"metadata": {"labels": LABELS}, **found.part("create")}, found.part("change"))
    if found.name is None:
        return found.part("create")
    labels = {"labels": LABELS} if "change" in found.parts else {}  # A Binding is not kept, so it takes none.
    return {"metadata": {"name": found.name, **labels}, **found.part("create")}


@cache
def _samples() -> dict[str, Fields]:
    samples: dict[str, Fields] = yaml.safe_load((HERE / "samples.yml").read_text(encoding="utf-8"))
    return samples
