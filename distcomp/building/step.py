"""The one protocol for all that a run builds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

from distcomp.building.workers import Workers
from distcomp.store.artefact import Artefact


class Planner(Protocol):
    """What a step below the pipeline sees of a plan: its settings, steps and artefacts."""

    @property
    def config(self) -> Any: ...
    @property
    def steps(self) -> Mapping[str, "AnyStep"]: ...
    def __getitem__(self, name: str) -> Artefact: ...
    def add(
        self, step: "AnyStep", name: str, kind: str, settings: Any, inputs: Sequence[Artefact]
    ) -> Artefact: ...
    def alias(self, name: str, original: str) -> None: ...


PlanT = TypeVar("PlanT", bound=Planner, contravariant=True)
WorkersT = TypeVar("WorkersT", bound=Workers, contravariant=True)


class Step(Generic[PlanT, WorkersT]):
    """A piece of work that makes one artefact, or several that are best made together.

    A step keeps no state. It may be built as soon as the steps that make its inputs, and whatever
    else it `reads`, have ended. It must count on no other order: other steps are built
    meanwhile, in other threads.
    """

    name: str  # no other step of a run has it
    stage: str  # `--until` builds it with this stage, and `status` counts it there
    needs_workers = True  # if not, no cluster is started for it

    @property
    def label(self) -> str:
        """The heading of its lines in the log, and of its tasks in Dask."""
        return self.stage

    def declare(self, plan: PlanT) -> None:
        """Add its artefacts to the plan. A step that adds none is no part of the run."""
        raise NotImplementedError

    def reads(self, plan: PlanT) -> Iterable[Artefact]:
        """Name what it opens besides its inputs and all that they were made from."""
        return ()

    def check_ahead(self, plan: PlanT) -> None:
        """Refuse what cannot work, before any step of the run is built."""

    def build(self, plan: PlanT, workers: WorkersT) -> None:
        """Make and commit its missing artefacts, of which there is at least one."""
        raise NotImplementedError

    def check(self, plan: PlanT) -> None:
        """Stop the run if its artefacts, new or stored, show that something is wrong."""

    def summary(self, plan: PlanT) -> list[str]:
        """Say what its artefacts hold. The first line is shown with the time that they took."""
        raise NotImplementedError


AnyStep = Step[Any, Any]
