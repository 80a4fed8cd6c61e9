"""Which module runs on which server, and the arguments that its EXAMPLES give it."""

import base64
import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.kubeapi.ops.plugins.module_utils._conversion.lineages import forerunners, successors
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.examples import NAMESPACE as NAMESPACE
from ansible_collections.kubeapi.ops.plugins.module_utils._features.generate.modules import PREFIX
from ansible_collections.kubeapi.ops.plugins.module_utils._formats.names import snake_case
from generator import ROOT
from generator.catalog import puppet_tasks
from generator.modules import BuiltIn, collect
from sandbox import CURRENT, OLDEST
from tests.support.workspace import qualified

MODULES = {module.name: module for module in collect()}
# A log comes from a kubelet, which these servers lack.
ON_A_NODE = "swagger_k8s_read_core_v1_namespaced_pod_log"
# The collection or the server treats these unlike other kinds.
KINDS_APART = ("Binding", "ComponentStatus", "Namespace", "Secret")
_UID = "0b7e4d52-8f65-4c0e-9d0e-0d9c7a3f1a11"
# The newest server, with the beta and alpha versions of the kinds that became stable after it.
GATED = f"{CURRENT}-gated"
_EARLY_VERSIONS = {
    "admissionregistration.k8s.io": "v1beta1",
    "certificates.k8s.io": "v1beta1",
    "resource.k8s.io": "v1alpha3",
    "storagemigration.k8s.io": "v1alpha1",
}
_GATES = "ClusterTrustBundle DRADeviceTaints MutatingAdmissionPolicy PodCertificateRequest StorageVersionMigrator"
GATED_FLAGS = [
    f"--feature-gates={','.join(f'{gate}=true' for gate in _GATES.split())}",
    "--runtime-config=certificates.k8s.io/v1alpha1=true",
    *(f"--runtime-config={group}/{version}=true" for group, version in _EARLY_VERSIONS.items()),
]

_BY_OPERATION = {(m.operation.verb, m.operation.resource, m.operation.all_namespaces): m for m in MODULES.values()}


@dataclass(frozen=True)
class Case:
    module: BuiltIn
    release: str

    def __str__(self):
        return f"{self.module.name.removeprefix(PREFIX)}-{self.release}"

    @property
    def twin(self):
        """The module that does the same in a version which the server has: the module itself, another, or None."""
        operation = self.module.operation
        if self.release in self.module.served_by:
            return self.module
        if self.release == GATED:
            return _in_early_version(self.module)
        return operation.resource and self._served(operation.verb, operation.resource, operation.all_namespaces)

    @property
    def shape(self):
        """Cases of one shape take the same way through the collection, with other names and fields."""
        operation, resource = self.module.operation, self.module.operation.resource
        if not resource:
            return None
        kind = resource.kind if resource.kind in KINDS_APART or resource.kind.endswith("Review") else None
        return operation.verb, operation.all_namespaces, resource.namespaced, resource.subresource, kind

    @property
    def creator(self):
        """The module whose example makes the object that this case acts on, in a version which the server has."""
        resource = self.module.operation.resource
        if resource and resource.kind == "Binding":
            return MODULES["swagger_k8s_create_core_v1_namespaced_pod"]
        if self.release == GATED:
            return _in_early_version(_BY_OPERATION["create", resource.parent, False])
        return resource and self._served("create", resource.parent)

    def _served(self, verb, resource, all_namespaces=False):
        modules = (_BY_OPERATION.get((verb, each, all_namespaces)) for each in (resource, *successors(resource)))
        return next((module for module in modules if module and self.release in module.served_by), None)


def _in_early_version(module):
    resource = module.operation.resource
    version = "v1alpha1" if resource.kind == "PodCertificateRequest" else _EARLY_VERSIONS[resource.group]
    (early,) = (one for one in forerunners(resource) if one.api_version == f"{resource.group}/{version}")
    operation = replace(module.operation, resource=early)
    return replace(module, operation=operation, path=module.path.replace("/v1/", f"/{version}/"))


def sampled(cases, shape=lambda case: case.shape):
    """The cases as parameters. Only the first of each shape runs without --all."""
    first = {shape(case): case for case in reversed(cases)}
    return [
        pytest.param(case, id=str(case), marks=() if first[shape(case)] is case else pytest.mark.slow) for case in cases
    ]


def example(module, cluster):
    """The arguments of the module's documented example, aimed at `cluster` and with its variables filled in."""
    variables = {
        "vault_token": cluster.token,
        "token_to_check": cluster.users["user-0"],
        "vault_password": "first-password",
        "vault_new_password": "second-password",
        "csr_base64": _signing_request(),
        "certificate_base64": base64.b64encode(Path(cluster.ca_file).read_bytes()).decode(),
        "ca_certificates": Path(cluster.ca_file).read_text().replace("\n", "\\n"),
        "request_base64": _signing_request(),
        **dict.fromkeys(("pod_uid", "service_account_uid", "node_uid"), _UID),
    }
    text = re.sub(
        r"\{\{ (\w+) \}\}",
        lambda match: variables[match[1]],
        _examples(getattr(module, "file", None) or _our_file(module)),
    )
    (task,) = yaml.load(text, Loader=yaml.CSafeLoader)
    aim = {"kube_api": cluster.url, "ca_file": cluster.ca_file}
    return {"token": cluster.token} | _for_alpha(task[qualified(module.name)]) | aim


def _for_alpha(arguments):
    """Two alpha versions need what the stable ones no longer have, and no conversion can make up."""
    for spec in filter(None, (arguments.get("spec"), arguments.get("body", {}).get("spec"))):
        if spec.pop("stubPKCS10Request", None):
            spec |= _proof_of_key()
        if spec.get("resource") == {"group": "", "resource": "secrets"}:
            spec["resource"]["version"] = "v1"
    return arguments


@functools.cache
def _proof_of_key():
    key = ec.generate_private_key(ec.SECP256R1())
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    fields = {"pkixPublicKey": public, "proofOfPossession": key.sign(_UID.encode(), ec.ECDSA(hashes.SHA256()))}
    return {name: base64.b64encode(value).decode() for name, value in fields.items()}


def body(module, cluster):
    """The fields of the object that the module's example sends, by their names in the API."""
    arguments = example(module, cluster)
    options = {name: module.operation.renamed.get(name, snake_case(name)) for name in module.operation.fragments}
    return arguments.get("body", {}) | {name: arguments[each] for name, each in options.items() if each in arguments}


def _our_file(module):
    return ROOT / "plugins/modules" / f"{module.name}.py"


@functools.cache
def _examples(file):
    source = file.read_text()
    return re.search(r'^EXAMPLES = r"""(.*?)^"""', source, re.DOTALL | re.MULTILINE)[1]


@functools.cache
def _signing_request():
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name.from_rfc4514_string("CN=alice"))
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    return base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()


_CURRENT = [module for module in MODULES.values() if CURRENT in module.served_by and module.name != ON_A_NODE]
_NEWER = [module for module in MODULES.values() if not {OLDEST, CURRENT} & set(module.served_by)]
_REMOVED = [module for module in MODULES.values() if CURRENT not in module.served_by and module not in _NEWER]

ON_CURRENT = [Case(module, CURRENT) for module in _CURRENT]
ON_THEIR_OWN_RELEASE = [Case(module, module.served_by[-1]) for module in _REMOVED]
# The old server has rules of its own for writes, and the Puppet tasks were made for it.
WRITES_ON_OLDEST = [
    Case(MODULES[name], OLDEST)
    for name in puppet_tasks()
    if CURRENT in MODULES[name].served_by and MODULES[name].method != "GET"
]
CONVERTED = [case for module in _REMOVED if (case := Case(module, CURRENT)).twin]
# The alpha version of a DeviceTaintRule has no status.
NEVER_RUN = [one for one in _NEWER if not one.operation.resource or "device_taint_rule_status" in one.name]
THROUGH_FORERUNNERS = [Case(module, GATED) for module in _NEWER if module not in NEVER_RUN]
ENDED = [case for module in _REMOVED if module.operation.resource and not (case := Case(module, CURRENT)).twin]
