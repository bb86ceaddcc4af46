"""An authority of the cluster's own, and the one certificate that its members show each other."""

import datetime
import os
import secrets
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from orchestrator.core.errors import InputError, unless_disk_full
from orchestrator.execute.cluster.addresses import AUTHORITY, CERTIFICATE, KEY

_PEM = serialization.Encoding.PEM


def write_certificates(folder: Path, days: int) -> None:
    """The authority's key is thrown away, so that nothing else can ever be signed with it."""
    if taken := [name for name in (AUTHORITY, CERTIFICATE, KEY) if os.path.lexists(folder / name)]:
        raise InputError(f"{folder / taken[0]} exists, and a cluster may depend on it; name another folder")
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer, now = _name(f"matrix cluster {secrets.token_hex(4)}"), datetime.datetime.now(datetime.timezone.utc)

    def signed(subject: x509.Name, holder: ec.EllipticCurvePrivateKey) -> bytes:
        # A day back, for machines whose clocks lag.
        period = (now - datetime.timedelta(1), now + datetime.timedelta(days))
        builder = x509.CertificateBuilder(issuer, subject, holder.public_key(), x509.random_serial_number(), *period)
        builder = builder.add_extension(x509.BasicConstraints(ca=holder is signer, path_length=None), critical=True)
        return builder.sign(signer, hashes.SHA256()).public_bytes(_PEM)

    files = {
        AUTHORITY: signed(issuer, signer),
        CERTIFICATE: signed(_name("matrix member"), key),
        KEY: key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    }
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not os.listdir(folder):
            (folder / ".gitignore").write_text("*\n")
        for name, data in files.items():
            with open(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(data)
    except OSError as error:
        refusal = InputError(f"cannot write to {folder}: {error.strerror}; name another folder")
        raise unless_disk_full(error, refusal) from None


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])
