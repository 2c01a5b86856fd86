"""Take a configuration through its steps, building only what is missing."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distcomp.cluster.profile import INLINE
from distcomp.core.errors import FitError, InputError, plural, suggest
from distcomp.corpus.files import changed_files, missing_files
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.planning import hash_inputs, plan_run
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.record import record_of
from distcomp.pipeline.session import Session, resolve_cluster
from distcomp.pipeline.sources import shown
from distcomp.pipeline.step_runner import StepRunner
from distcomp.pipeline.steps.registry import all_steps
from distcomp.pipeline.steps.report import WriteReport
from distcomp.store.artefact import in_parallel
from distcomp.store.claims import Claim
from distcomp.store.integrity import clear_if_damaged, fault_of, read_report, suspects
from distcomp.store.location import DamagedError, Location
from distcomp.store.run_folder import STAGES, RunFolder

_REPAIRS = 3  # in one command; a disk that needs more is failing


@dataclass
class Request:
    """What a command asks for."""

    source: str | os.PathLike[str] | Mapping[str, Any] | None
    overrides: Mapping[str, Any]  # of the configuration, and under `cluster.` of the profile
    folder: RunFolder
    until: str | None = None
    cluster: Any = None
    workers: int | None = None
    performance_report: bool = False

    @property
    def stages(self) -> tuple[str, ...]:
        if self.until and self.until not in STAGES:
            raise InputError(f"unknown stage {self.until!r}. {suggest(self.until, STAGES)}")
        return STAGES[: STAGES.index(self.until or STAGES[-1]) + 1]

    @property
    def settings(self) -> dict[str, Any]:
        return {k: v for k, v in self.overrides.items() if not str(k).startswith("cluster.")}

    @property
    def cluster_settings(self) -> dict[str, Any]:
        own = self.overrides.keys() - self.settings.keys()
        return {k.removeprefix("cluster."): v for k, v in self.overrides.items() if k in own}

    def where(self) -> Any:
        return resolve_cluster(self.cluster, self.cluster_settings, self.workers)

    def plan(self) -> Plan:
        return plan_run(self.source, self.settings, self.folder)

    def logs(self, given: str | None) -> Path:
        """Batch jobs can write only to a disk."""
        root = self.folder.root
        return Path(given or ("distcomp-logs" if root.is_remote else root.path / "logs")).absolute()


def look_ahead(request: Request) -> Plan:
    """The plan with every artefact's key. No cluster is started, and nothing is written."""
    plan = request.plan()
    with Session(INLINE, None, Progress()) as session:
        hash_inputs(plan, session, remember=False)
    for step in all_steps(plan.config):
        step.declare(plan)
    return plan


def execute(request: Request, write_report: WriteReport, quiet: bool) -> None:
    stages, folder, where, plan = request.stages, request.folder, request.where(), request.plan()
    progress = Progress(folder.progress, quiet, folder.check_lock)
    logs = request.logs(getattr(where, "logs", None))
    performance = folder.performance if request.performance_report else None
    session = Session(where, request.workers, progress.under("cluster"), logs, performance)
    claim = Claim(plan.store, folder, progress.say) if plan.config.cache else None
    with folder.locked(), claim.active() if claim else nullcontext(), session:
        folder.begin(plan.task_files)
        for note in plan.notes:
            progress.say(note)
        for repairs_left in range(_REPAIRS, -1, -1):
            try:
                _build(plan, session, progress, folder, stages, claim, write_report)
                break
            except DamagedError as error:
                if not repairs_left:
                    raise
                progress.say(f"warning: {str(error).splitlines()[0]}")
                plan = request.plan()
    for warning in [*plan.warnings, *_changed_files(plan)]:
        progress.say(f"warning: {warning}")
    if plan.failures:
        causes = (f"  {name.partition('/')[2]}: {cause}" for name, cause in plan.failures.items())
        count = f"{len(plan.failures):,} of the fits and scores failed; the others are finished."
        raise FitError("\n".join([count, *causes]))


def _build(
    plan: Plan,
    session: Session,
    progress: Progress,
    folder: RunFolder,
    stages: tuple[str, ...],
    claim: Claim | None,
    write_report: WriteReport,
) -> None:
    # First, since a plan remembers what it has found finished.
    if removed := _clear_suspects(plan.store, claim):
        for artefact in folder.needed():  # damage seldom comes alone
            if artefact.finished:
                fault_of(artefact)
        removed += _clear_suspects(plan.store, claim)
        progress.say(f"removed {plural(removed, 'artefact')} for damage")
    hash_inputs(plan, session.under(progress.under("ingest")), remember=True)
    for step in all_steps(plan.config, write_report):
        step.declare(plan)
    if claim:
        claim.use({*folder.names(cached=True), *(each.name for each in plan.values())})
    in_parallel(lambda each: each.finished, list(plan.values()))
    for step in plan.steps.values():
        if plan.unfinished(step):
            step.check_ahead(plan)
    runner = StepRunner(plan, session, folder, claim)
    report = plan.maker("report")  # which opens the run, so the plan must have ended before it
    with folder.attempt(record_of(plan)):
        runner.run(s for s in plan.steps.values() if s.stage in stages and s is not report)
    if not folder.end(record_of(plan).model_copy(update={"unbuilt": plan.unfinished()})):
        progress.say("queries answer from the earlier settings until these get as far")
    if report.stage in stages:
        runner.run([report])
        _copy_report(plan, folder)
        progress.under(report.stage).say(os.path.join(folder.shown, folder.report.name))


def _copy_report(plan: Plan, folder: RunFolder) -> None:
    page = read_report(plan["report"])
    if not folder.report.exists() or folder.report.read_bytes() != page:
        folder.report.write_bytes(page)


def _clear_suspects(store: Location, claim: Claim | None) -> int:
    doubtful = suspects(store)
    with claim.building(lambda: [each.name for each in doubtful]) if claim else nullcontext():
        return sum(map(clear_if_damaged, doubtful))


def _changed_files(plan: Plan) -> list[str]:
    patterns = [corpus.path for corpus in plan.config.corpus]
    inputs = [*plan.files, *plan.list_files]
    paths = [*changed_files(inputs, patterns), *missing_files(inputs)]
    return [
        f"{shown(path)} has come, gone or changed meanwhile. Repeat the command to take that in."
        for path in paths[:10]
    ]
