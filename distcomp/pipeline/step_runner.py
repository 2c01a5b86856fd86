"""Build steps in turn, each with a claim, a progress and a clock of its own."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from distcomp.building.step import AnyStep, Rest
from distcomp.core.errors import plural
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.store.claims import Claim
from distcomp.store.integrity import made_from
from distcomp.store.run_folder import RunFolder


class StepRunner:
    def __init__(
        self, plan: Plan, session: Session, folder: RunFolder, claim: Claim | None
    ) -> None:
        self._plan, self._session, self._folder, self._claim = plan, session, folder, claim
        self._periods: list[tuple[str, float, float]] = []  # each step's stage, start and end

    def run(self, steps: Iterable[AnyStep]) -> None:
        """A step that leaves a task running is waited for only when another needs it."""
        underway: dict[str, ExitStack] = {}
        with ExitStack() as all_begun:
            for step in steps:
                for name in self._plan.needs(step):
                    if name in underway:
                        underway.pop(name).close()
                begun = all_begun.enter_context(ExitStack())
                has_work_left = begun.enter_context(self._running(step))
                if has_work_left:
                    underway[step.name] = begun
                else:
                    begun.close()

    @contextmanager
    def _running(self, step: AnyStep) -> Iterator[bool]:
        """Entering builds the step, and says whether a task is left. Leaving waits for that."""
        plan = self._plan
        progress = self._session.progress.under(step.stage, step.label)
        with ExitStack() as held:
            if self._claim:
                progress.note_idle()
                held.enter_context(self._claim.building(lambda: self._missing(step)))
            started = time.time()
            self._drop_orphans(step, progress)
            if plan.unfinished(step):
                rest = self._build(step, held.enter_context(self._session.under(progress)))
                yield rest is not None
                if rest:
                    rest()
                ended = time.time()
                self._note_time(step.stage, started, ended)
                took = f"{ended - started:.1f} s"
            else:
                yield False
                took = "up to date"
        step.check(plan)
        if lines := step.summary(plan):
            progress.say("\n".join([f"{lines[0]} [{took}]", *lines[1:]]))

    def _missing(self, step: AnyStep) -> list[str]:
        """Name the step's unfinished artefacts as a cache knows them."""
        return [self._plan[name].name for name in self._plan.unfinished(step)]

    def _build(self, step: AnyStep, session: Session) -> Rest | None:
        if step.needs_workers:
            session.start()
        session.progress.note_idle()
        with session.span(step.label) if step.needs_workers else nullcontext():
            return step.build(self._plan, session)

    def _drop_orphans(self, step: AnyStep, progress: Progress) -> None:
        """Remove what was made from a basis, dictionary or fit that is now to be built again."""
        plan = self._plan
        orphans = made_from([plan[name] for name in plan.unfinished(step)], plan.store)
        for artefact in [*orphans, *plan.values()]:
            if artefact in orphans:  # the plan's own objects remember being finished
                artefact.discard()
        if any(each.kind not in ("comparison", "report") for each in orphans):
            progress.say(f"removed {plural(len(orphans), 'artefact')} whose source was lost")

    def _note_time(self, stage: str, started: float, ended: float) -> None:
        """A stage lasts from its first start to its last end, since its steps may overlap."""
        self._periods.append((stage, started, ended))
        moments = [moment for name, *period in self._periods if name == stage for moment in period]
        self._folder.note_time(stage, max(moments) - min(moments))
