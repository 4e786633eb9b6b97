"""Generates key pairs. This module is slow to import, so it is loaded only when needed."""

from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID


def generate(kind: str, now: datetime) -> tuple[str, str]:
    """A new (public key, private key) pair."""
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    if kind == "ssh":
        form = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
        public = key.public_key().public_bytes(*form)
    else:
        name = x509.Name.from_rfc4514_string("CN=hearth")
        valid = now - timedelta(days=1), now + timedelta(days=3650)
        draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        client = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
        signed = draft.add_extension(client, critical=False).sign(key, hashes.SHA256())
        public = signed.public_bytes(pem)
    plain = serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    return public.decode(), key.private_bytes(pem, *plain).decode()
