"""A small certificate authority. Its keys are elliptic, because those take no time to make."""

import datetime
import ipaddress
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID


class Authority:
    """The authority whose ca.crt and ca.key are in `folder`. It issues STEM.crt and STEM.key, and returns both."""

    def __init__(self, folder: Path) -> None:
        self.ca_file = folder / "ca.crt"
        key = serialization.load_pem_private_key((folder / "ca.key").read_bytes(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self._key = key
        self._name = x509.load_pem_x509_certificate(self.ca_file.read_bytes()).subject

    @classmethod
    def create(cls, folder: Path) -> Self:
        key, name = write_key(folder / "ca.key"), _name("sandbox-ca")
        signing = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        certificate = (
            _draft(name, name, key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(signing, critical=True)
            .sign(key, hashes.SHA256())
        )
        (folder / "ca.crt").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
        return cls(folder)

    def server(self, stem: Path, *hosts: str) -> tuple[Path, Path]:
        hosts = hosts or ("127.0.0.1", "localhost")
        names = x509.SubjectAlternativeName([_host(host) for host in hosts])
        return self._issue(stem, _name(hosts[0]), x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), names)

    def client(self, stem: Path, user: str, *groups: str) -> tuple[Path, Path]:
        return self._issue(stem, _name(user, *groups), x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH]))

    def _issue(self, stem: Path, subject: x509.Name, *extensions: x509.ExtensionType) -> tuple[Path, Path]:
        cert_file, key_file = Path(f"{stem}.crt"), Path(f"{stem}.key")
        draft = _draft(subject, self._name, write_key(key_file))
        for extension in (x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), *extensions):
            draft = draft.add_extension(extension, critical=False)
        cert_file.write_bytes(draft.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
        return cert_file, key_file


def write_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = ec.generate_private_key(ec.SECP256R1())
    path.touch(mode=0o600)
    path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
    )
    return key


def _draft(subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(hours=1))
        .not_valid_after(now + datetime.timedelta(days=30))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _name(common_name: str, *groups: str) -> x509.Name:
    organizations = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
    return x509.Name([*organizations, x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
