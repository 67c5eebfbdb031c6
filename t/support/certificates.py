"""Certificates for a server on loopback, from an authority that lasts as long as the tests."""

import ssl
from datetime import datetime, timedelta, timezone
from ipaddress import ip_address
from typing import Any, NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
LOCALHOST, ADDRESS = x509.DNSName("localhost"), x509.IPAddress(ip_address("127.0.0.1"))
NAMES = x509.SubjectAlternativeName([LOCALHOST, ADDRESS])


class Holder(NamedTuple):
    certificate: x509.Certificate
    key: Any

    @property
    def key_pem(self) -> bytes:
        return bytes(self.key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))


def _issue(name: str, issuer: Holder | None, extension: x509.ExtensionType,
           days: tuple[int, int] = (-1, 90)) -> Holder:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(timezone.utc)
    subject = x509.Name([x509.NameAttribute(x509.oid.NameOID.COMMON_NAME, name)])
    return Holder(
        x509.CertificateBuilder().subject_name(subject).public_key(key.public_key())
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .serial_number(x509.random_serial_number()).add_extension(extension, critical=True)
        .not_valid_before(now + timedelta(days[0])).not_valid_after(now + timedelta(days[1]))
        .sign(issuer.key if issuer else key, hashes.SHA256()), key)


_ROOT = _issue("root", None, x509.BasicConstraints(True, None))
_INTERMEDIATE = _issue("intermediate", _ROOT, x509.BasicConstraints(True, None))


ROOT_PEM = _ROOT.certificate.public_bytes(PEM)


def pair(name: str = "server", days: tuple[int, int] = (-1, 60)) -> dict[str, bytes]:
    """The settings of [server] for a chain that is valid from and to so many days from now."""
    own = _issue(name, _INTERMEDIATE, NAMES, days)
    return {
        "tls_certificate_file":
            own.certificate.public_bytes(PEM) + _INTERMEDIATE.certificate.public_bytes(PEM),
        "tls_key_file": own.key_pem}


def self_signed(host: x509.GeneralName = ADDRESS) -> tuple[str, str]:
    """A certificate that names only this host, and its key, in PEM. The root does not know it."""
    own = _issue("warehouse", None, x509.SubjectAlternativeName([host]))
    return own.certificate.public_bytes(PEM).decode(), own.key_pem.decode()


def trusting() -> ssl.SSLContext:
    """For a client that knows only the root."""
    return ssl.create_default_context(cadata=ROOT_PEM.decode())
