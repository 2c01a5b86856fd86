"""One certificate that the scheduler, the workers and the driver all show and all trust."""

import os
from pathlib import Path
from typing import Any

from distcomp.core.errors import InputError

CERTIFICATE, KEY = "certificate.pem", "key.pem"


def new_certificate() -> dict[str, str]:
    """The files' texts. It is good for a year."""
    from distributed.security import Security

    made = Security.temporary()
    return {CERTIFICATE: made.tls_client_cert, KEY: made.tls_client_key}


def write_certificate(folder: Path) -> None:
    if any((folder / name).exists() for name in (CERTIFICATE, KEY)):
        raise InputError(f"{folder} has a certificate already. Choose another folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, text in new_certificate().items():
        with open(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(text)


def security_from(folder: Path) -> Any:
    from distributed.security import Security

    for name in (CERTIFICATE, KEY):
        if not (folder / name).is_file():
            raise InputError(
                f"cluster.certificates: {folder} has no {name}. "
                "Name the folder that `distcomp certificate` wrote."
            )
    files = {
        f"tls_{role}_{kind}": str(folder / name)
        for role in ("client", "scheduler", "worker")
        for kind, name in (("cert", CERTIFICATE), ("key", KEY))
    }
    return Security(require_encryption=True, tls_ca_file=str(folder / CERTIFICATE), **files)


def tls_arguments(folder: str | Path) -> list[str]:
    """For `dask scheduler` and `dask worker`."""
    certificate, key = f"{folder}/{CERTIFICATE}", f"{folder}/{KEY}"
    files = ["--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key]
    return ["--protocol", "tls", *files]
