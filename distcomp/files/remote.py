"""Other hosts and their file systems, with one kind of error for all their failures."""

import ipaddress
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from distcomp.core.credentials import HIDDEN, redacted
from distcomp.core.errors import DistcompError, InputError, StorageError

_CREDENTIALS = (
    "Give S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in ~/.aws/credentials"
)


def is_offline() -> bool:
    return os.environ.get("DISTCOMP_OFFLINE", "0") not in ("", "0")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_web_address(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def check_credentials_kept(url: str) -> None:
    """Refuse an address that comes from a record, where its credentials were blanked out."""
    if HIDDEN in url and redacted(url) == url:
        raise InputError(f"the credentials in {url} were not stored. Give the address again.")


def file_system(url: str) -> tuple[Any, str]:
    """The system that holds `url`, and its name there."""
    from fsspec.core import url_to_fs

    check_credentials_kept(url)
    if url.startswith("s3://") and "@" in url.split("/")[2] + url[5:].partition(":")[2]:
        raise InputError(f"{url} holds credentials. {_CREDENTIALS}.")
    # A remembered listing would hide what other workers have written since.
    options = {"use_listings_cache": False} if url.startswith("s3://") else {}
    try:
        system, name = url_to_fs(url, **options)
    except ImportError as error:
        advice = "Install distcomp's extra `s3`." if url.startswith("s3://") else str(error)
        raise InputError(f"{url} cannot be opened. {advice}") from None
    except ValueError as error:
        raise InputError(f"{url} cannot be opened: {error}") from None
    if (loop := getattr(system, "_loop", None)) and not loop.get_exception_handler():
        loop.set_exception_handler(_unless_disconnected)
    return system, name


def _unless_disconnected(loop: Any, context: dict[str, Any]) -> None:
    """A lost connection fails the request, and would also be logged with a traceback."""
    from aiohttp import ClientConnectionError

    if not isinstance(context.get("exception"), ClientConnectionError):
        loop.default_exception_handler(context)


def version_of(info: Mapping[str, Any]) -> str | None:
    """What changes when a remote file does, if its server says."""
    stamps = (info.get(key) for key in ("ETag", "LastModified", "Last-Modified", "mtime"))
    return next((str(stamp) for stamp in stamps if stamp), None)


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """A file's absence or presence passes as it is. An outage is never taken for either."""
    try:
        yield
    except (FileNotFoundError, FileExistsError, DistcompError):
        raise
    except Exception as error:  # each remote file system has errors of its own
        if isinstance(error, PermissionError) or "Credentials" in type(error).__name__:
            advice = _CREDENTIALS if url.startswith("s3://") else "Check your access"
            raise InputError(f"{url} is closed to you ({error}).\n{advice}.") from None
        raise StorageError(
            f"the server of {url} failed or cannot be reached ({error or type(error).__name__}).\n"
            "Repeat the command when it is back; finished work is kept."
        ) from error
