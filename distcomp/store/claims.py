"""How runs share a cache: each says which artefacts it uses, and which it is building."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from distcomp.core.errors import DistcompError
from distcomp.store.artefact import read_stamped, sealed
from distcomp.store.keys import digest
from distcomp.store.location import DamagedError, Location
from distcomp.store.locks import lock_at, waiting_for
from distcomp.store.run_folder import RunFolder

CLAIMS = "runs"
_PAUSE = 1.0


def exclusive(store: Location) -> AbstractContextManager[None]:
    """While this is held, no run changes its claim."""
    return waiting_for(store / ".lock")


def read_claims(store: Location) -> dict[Location, dict[str, Any]]:
    """One that cannot be read is empty."""
    claims: dict[Location, dict[str, Any]] = {}
    for name in (store / CLAIMS).files():
        if name.endswith(".json"):
            claims[place := store / CLAIMS / name] = {}
            with suppress(DamagedError):
                claims[place] = read_stamped(place)
    return claims


def is_active(claim: Location) -> bool:
    return lock_at(Location(f"{claim}.lock")).is_held()


class Claim:
    """One command's. Artefacts are named `KIND/KEY`."""

    def __init__(self, store: Location, run: RunFolder, say: Callable[[str], None]) -> None:
        self._store, self._say = store, say
        self._place = store / CLAIMS / f"{digest([run.root.url, run.identity])}.json"
        self._content: dict[str, Any] = {"run": run.root.url, "id": run.identity, "building": []}
        self._changing = threading.Lock()  # steps claim from threads of their own
        self._content["uses"] = sorted(run.names(cached=True))

    def active(self) -> AbstractContextManager[None]:
        return waiting_for(Location(f"{self._place}.lock"))

    def use(self, artefacts: Collection[str]) -> None:
        """From now on `gc` leaves these alone."""
        with exclusive(self._store):
            self._write(uses=sorted(artefacts))

    @contextmanager
    def building(self, missing: Callable[[], Collection[str]]) -> Iterator[None]:
        """Wait until no other command is building any of what is missing, and claim it.

        The claims of steps that overlap add up.
        """
        said = ""
        while wanted := set(missing()):
            with self._changing, exclusive(self._store):
                if not (rival := self._rival(wanted)):
                    self._write(building=sorted(wanted.union(self._content["building"])))
                    break
            if rival != said:
                self._say(f"waiting for {rival}, which is building the same in the cache")
            said = rival
            time.sleep(_PAUSE)
        try:
            yield
        finally:
            if wanted:
                with (
                    self._changing,
                    suppress(DistcompError),
                ):  # a claim ends with its command anyway
                    self._write(building=sorted(set(self._content["building"]) - wanted))

    def _rival(self, wanted: set[str]) -> str:
        for place, claim in read_claims(self._store).items():
            if (
                place != self._place
                and wanted & set(claim.get("building", ()))
                and is_active(place)
            ):
                return str(claim["run"])
        return ""

    def _write(self, **changes: Any) -> None:
        self._content.update(changes)
        self._place.write_json(sealed(self._content), durable=True)
