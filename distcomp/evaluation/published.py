"""The published tasks: where each file is, and how to get it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from distcomp.core.errors import InputError
from distcomp.evaluation import layouts
from distcomp.evaluation.task import Task
from distcomp.store.location import Location

_HOST = "https://raw.githubusercontent.com"


class TaskUnavailableError(InputError):
    """The task's file is not here and cannot be downloaded."""


class Published(NamedTuple):
    address: str  # repository, commit and path
    sha256: str
    read: Callable[[str], Task]


_REPEVAL = "mbatchkarov/repeval2016/f637d6a645f2b81c2971cf062e4912a62292869a/similarity-data"
PUBLISHED = {
    "turney2012": Published(
        f"{_REPEVAL}/turney-2012-jair-phrasal.txt",
        "c53e1d7326ce2093236abfd30bbed241d423c5cd0f223336baf17f4c8c8501c9",
        layouts.read_turney,
    ),
    "ml2008": Published(
        f"{_REPEVAL}/mitchell-lapata/ACL2008.csv",
        "fb1028e418d1601adb1e4bdb7a8fb4a0845bc4d2f691da5a6ce8e656250f5cc8",
        layouts.read_ml2008,
    ),
    "ml2010": Published(
        "Eroica/gensense/cc50b389a41dabfe12073eeb05afef6480df1057/share/share.html",
        "dfe02577b0aa0b85a2c9d26e94d224d52d10e32fafa467dbc4f4c65f9d089800",
        layouts.read_ml2010,
    ),
    "gs2011": Published(
        "aaronlolo326/TCSfromDMRS/3a63b75c9ca4a06811e34b0234b33d3189aa0641/eval_data_sets/"
        "GS2011/GS2011data.txt",
        "e733f60f0a10d9bd6feabe76470445f8baf2aa2c07e804eac9ea26cf8537e961",
        layouts.read_gs2011,
    ),
    "men-dev": Published(
        f"{_REPEVAL}/MEN/MEN_dataset_lemma_form.dev",
        "d7b1b92001d901dc152fa6ab019f061e6494115141f96215ed0bc88dd98f65c1",
        layouts.read_men,
    ),
    "simlex999": Published(
        f"{_REPEVAL}/SimLex-999/SimLex-999.txt",
        "ca00ff8515a36cde32d13c2b83def23f5a167b67db93ebfcfb7dae039ba22c0b",
        layouts.read_simlex,
    ),
    "bird": Published(
        "sasaadi/BiRD/5ac54e4963452f93802748f034dd8e18eb3669e3/BiRD.txt",
        "3ff0481c6c9b0060a53e441b2b4726f155b114184c4f7b8bc604c599e8a5d23c",
        layouts.read_bird,
    ),
    "reddy2011": Published(
        "prajitdhar/Compounding/189b343e76d16c585bf5d013ef28ad4551f67fe9/data/"
        "MeanAndDeviations.clean.txt",
        "7554f410a4898bd5c49ea42a3514751d234d37a7968da4c1af17c9bed055a516",
        layouts.read_reddy,
    ),
}


def locate(name: str, kept_copy: Location) -> Location:
    """In $DISTCOMP_DATA; else the run's own copy; else downloaded once into the user's cache."""
    file = f"{name}.txt"
    folder = os.environ.get("DISTCOMP_DATA")
    if folder and (supplied := Path(folder).expanduser() / file).is_file():
        return Location(str(supplied))
    if kept_copy.exists():
        return kept_copy

    import pooch

    task, cache = PUBLISHED[name], pooch.os_cache("distcomp")
    cause = "DISTCOMP_OFFLINE is set"
    if (cache / file).is_file() or os.environ.get("DISTCOMP_OFFLINE", "0") in ("", "0"):
        pooch.get_logger().setLevel("ERROR")
        url = f"{os.environ.get('DISTCOMP_MIRROR', _HOST)}/{task.address}"
        downloader = pooch.HTTPDownloader(timeout=10)
        try:
            return Location(pooch.retrieve(url, task.sha256, file, cache, downloader=downloader))
        except ValueError:
            cause = "the download does not match its SHA-256"
        except OSError:
            cause = "it could not be downloaded"
    if folder:
        cause = f"DISTCOMP_DATA ({folder}) has no {file}, and {cause}"
    raise TaskUnavailableError(
        f"{name} is not scored: {cause}. Save {_HOST}/{task.address} as {file} in a folder, "
        "set DISTCOMP_DATA to that folder, and repeat the command."
    )
