"""The address of Dask's dashboard, and how it reaches the run's owner and nobody else."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from distcomp.core.secret_paths import address_on_hub
from distcomp.files.private import private_file

GUARD = "distcomp.cluster.guard"  # the module that every scheduler and worker preloads
GUARD_ARGUMENTS = ("--preload", GUARD)
METADATA_KEY = "distcomp-dashboard"
_SUFFIX = ".dashboard"


class Dashboard(NamedTuple):
    link: str
    host: str  # the machine that serves it


def find_dashboard(client: Any) -> Dashboard:
    """Ask the scheduler. One that was started without the guard has Dask's usual address."""
    from distributed.utils import format_dashboard_link

    link = client.dashboard_link
    guarded = client.get_metadata(METADATA_KEY, None)
    if guarded is None:
        return Dashboard(link, socket.gethostname())
    if ipaddress.ip_address(guarded["address"]).is_loopback:
        # Dask names the host at which workers reach the scheduler, where no dashboard listens.
        link = format_dashboard_link(guarded["address"], guarded["port"])
    root = link.removesuffix("status").removesuffix("/")
    return Dashboard(f"{root}/{guarded['secret']}/status", guarded["host"])


def link_on_hub(dashboard: Dashboard) -> str | None:
    """Return its address behind JupyterHub's proxy, which reaches only this machine's ports."""
    address = urlsplit(dashboard.link)
    if address.port is None or dashboard.host != socket.gethostname():
        return None
    return address_on_hub(address.port, address.path)


@contextmanager
def saved_link(link: str, folder: Path) -> Iterator[Path]:
    """Keep the link for `status` in a private file, since others may read the run's folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with private_file(link, _SUFFIX, folder) as path:
        yield path


def read_saved_link(path: str) -> str | None:
    """Return None to another user, and on a machine that does not see the file."""
    if not path.endswith(_SUFFIX):  # the path comes from a file that others may have written
        return None
    try:
        return Path(path).read_text(encoding="utf-8")
    except OSError:
        return None
