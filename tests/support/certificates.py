"""Certificates for servers on loopback."""

import subprocess

_REQUEST = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"


def self_signed(folder, name="test", subject="IP:127.0.0.1"):
    """The files of a certificate and of its key."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    options = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}", "-out", certificate, "-keyout", key]
    subprocess.run([*_REQUEST.split(), *options], check=True, capture_output=True)
    return certificate, key
