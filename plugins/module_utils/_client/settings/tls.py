# Copyright (c) the kubeapi.ops contributors
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""Whom a TLS connection trusts, and the certificate that it shows."""

from __future__ import annotations

import os
import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

from ..._errors import InputError
from ..._system.private_file import private_file

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----", re.ASCII)
# Named in the ssl module from Python 3.10. As for kubectl, an intermediate CA is then enough to trust.
_PARTIAL_CHAIN = 0x80000


@dataclass(frozen=True)
class Trust:
    verify: bool = True
    # PEM text. Without it the system's roots count, which SSL_CERT_FILE and SSL_CERT_DIR may move.
    authorities: str | None = field(default=None, repr=False)
    roots_file: str | None = None
    roots_directory: str | None = None
    server_name: str | None = None


@dataclass(frozen=True)
class Certificate:
    """A client's certificate chain and its key, as PEM text."""

    chain: str = field(repr=False)
    key: str = field(repr=False)


def make_context(trust: Trust, certificate: Certificate | None = None) -> ssl.SSLContext:
    # Not create_default_context(): from Python 3.13 it refuses the CAs of many older clusters.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags |= _PARTIAL_CHAIN
    if not trust.verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif trust.authorities is not None:
        _load_authorities(context, trust.authorities)
    else:
        _load_system_roots(context, trust)
    if certificate:
        _load_certificate(context, certificate)
    return context


def make_proxy_context(trust: Trust) -> ssl.SSLContext:
    """A proxy may be signed by the cluster's CA, as kubectl expects, or by one of the system's roots."""
    context = make_context(trust)
    if trust.verify and trust.authorities is not None:
        _load_system_roots(context, trust)
    return context


def bundled_roots() -> str:
    """The file of roots that comes with requests."""
    from requests.certs import where  # type: ignore[attr-defined]

    return str(where())


def warm_up() -> None:
    """OpenSSL loads its algorithms at the first handshake of a process. This begins one that goes nowhere."""
    with suppress(ssl.SSLError):
        make_context(Trust(verify=False)).wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO()).do_handshake()


def certificates_in(pem: str) -> str:
    return "".join(f"{certificate}\n" for certificate in _CERTIFICATE.findall(pem))


def _load_authorities(context: ssl.SSLContext, pem: str) -> None:
    try:
        # Bundles often have comments between the certificates, and cadata takes only ASCII.
        context.load_verify_locations(cadata=certificates_in(pem))
    except (ssl.SSLError, ValueError):
        raise InputError(
            "ca_file, or the kubeconfig's certificate authority, is not a valid PEM certificate."
        ) from None


def _load_system_roots(context: ssl.SSLContext, trust: Trust) -> None:
    system = ssl.get_default_verify_paths()
    bundle = trust.roots_file or system.openssl_cafile
    directory = trust.roots_directory or system.openssl_capath
    if not (trust.roots_file or trust.roots_directory or os.path.isfile(bundle) or os.path.isdir(directory)):
        # Some builds of Python, as on macOS, know of no system store.
        bundle = bundled_roots()
    # A store that cannot be read trusts nobody, and the handshake says so.
    with suppress(OSError):
        context.load_verify_locations(cafile=bundle)
    with suppress(OSError):
        context.load_verify_locations(capath=directory)


def check_certificate(certificate: Certificate, role: str) -> None:
    """Fails unless both parts are PEM and belong together. `role` is the word by which errors call them."""
    _load_certificate(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), certificate, role)


def _load_certificate(context: ssl.SSLContext, certificate: Certificate, role: str = "client") -> None:
    """The ssl module loads keys only from paths."""
    chain_text, key_text = f"{certificate.chain}\n".encode(), f"{certificate.key}\n".encode()
    try:
        with private_file(chain_text) as chain, private_file(key_text) as key:
            context.load_cert_chain(chain.path, key.path, password=lambda: _refuse_passphrase(role))
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise InputError(f"The {role} key does not belong to the {role} certificate.") from None
        raise InputError(f"The {role} certificate or its key is not valid PEM, or is too weak for TLS.") from None
    except OSError as error:
        raise InputError(f"Cannot load the {role} certificate: {error.strerror}.") from None


def _refuse_passphrase(role: str) -> NoReturn:
    # OpenSSL would otherwise ask on the terminal.
    raise InputError(f"The {role} key has a passphrase: remove it, and keep the key in Ansible Vault instead.")
