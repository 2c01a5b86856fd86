"""Take a configuration through the stages, building only what is missing."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import xxhash

from distcomp.cluster.profile import INLINE
from distcomp.core.errors import FitError, InputError, plural, suggest
from distcomp.corpus.files import changed_files, missing_files
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.planning import plan_run
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.record import record_of
from distcomp.pipeline.session import Session, resolve_cluster
from distcomp.pipeline.sources import shown
from distcomp.pipeline.steps import ingest, reduce
from distcomp.store.artefact import in_parallel
from distcomp.store.claims import Claim
from distcomp.store.integrity import clear_if_damaged, fault_of, made_from, read_report, suspects
from distcomp.store.keys import digest, keyed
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
        _declare(plan, session, remember=False)
    return plan


def execute(request: Request, write_report: Callable[[Location], None], quiet: bool) -> None:
    stages, folder, where, plan = request.stages, request.folder, request.where(), request.plan()
    progress = Progress(folder.progress, quiet, folder.check_lock)
    logs = request.logs(getattr(where, "logs", None))
    performance = folder.performance if request.performance_report else None
    session = Session(where, request.workers, progress, logs, performance)
    claim = Claim(plan.store, folder, progress.say) if plan.config.cache else None
    with folder.locked(), claim.active() if claim else nullcontext(), session:
        folder.begin(plan.task_files)
        for note in plan.notes:
            progress.say(note)
        for repairs_left in range(_REPAIRS, -1, -1):
            try:
                _build(plan, session, folder, stages, claim, write_report)
                break
            except DamagedError as error:
                if not repairs_left:
                    raise
                progress.say(f"warning: {str(error).splitlines()[0]}")
                plan = request.plan()
    progress.stage = ""
    for warning in [*plan.warnings, *_changed_files(plan)]:
        progress.say(f"warning: {warning}")
    if plan.failures:
        causes = (f"  {name.partition('/')[2]}: {cause}" for name, cause in plan.failures.items())
        count = f"{len(plan.failures):,} of the fits and scores failed; the others are finished."
        raise FitError("\n".join([count, *causes]))


def _build(
    plan: Plan,
    session: Session,
    folder: RunFolder,
    stages: tuple[str, ...],
    claim: Claim | None,
    write_report: Callable[[Location], None],
) -> None:
    # First, since a plan remembers what it has found finished.
    if removed := _clear_suspects(plan.store, claim):
        for artefact in folder.needed():  # damage seldom comes alone
            if artefact.finished:
                fault_of(artefact)
        removed += _clear_suspects(plan.store, claim)
        session.progress.say(f"removed {plural(removed, 'artefact')} for damage")
    _declare(plan, session, remember=True)
    if claim:
        claim.use({*folder.names(cached=True), *(each.name for each in plan.values())})
    in_parallel(lambda each: each.finished, list(plan.values()))
    reduce.check_encoder(plan)
    with folder.attempt(record_of(plan)):
        for stage in stages:
            if stage != "report" and stage in plan.stages.values():
                _run_stage(plan, session, folder, stage, claim)
    if not folder.end(record_of(plan).model_copy(update={"unbuilt": plan.unfinished()})):
        session.progress.say("queries answer from the earlier settings until these get as far")
    if "report" in stages:
        _report(plan, session.progress, folder, write_report)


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


def _modules(plan: Plan) -> dict[str, ModuleType]:
    """Vectors and counts that are given take the place of the first stages."""
    names = {stage: stage for stage in STAGES if stage != "report"}
    if plan.config.vectors or plan.config.counts:
        names["ingest"] = "imported_vectors" if plan.config.vectors else "imported_counts"
        for stage in ("vocabulary", "count", *["weight"] * bool(plan.config.vectors)):
            del names[stage]
    return {s: import_module(f"distcomp.pipeline.steps.{name}") for s, name in names.items()}


def _declare(plan: Plan, session: Session, remember: bool) -> None:
    first, *later = _modules(plan).values()
    first.declare(plan, session, remember)
    for module in later:
        module.declare(plan)
    described = {"settings": keyed(plan.config, "blocks", "cache"), "warnings": plan.warnings}
    plan.add("report", "report", "report", {"run": digest(described)}, [plan["comparison"]])


def _run_stage(
    plan: Plan, session: Session, folder: RunFolder, name: str, claim: Claim | None
) -> None:
    stage, progress = _modules(plan)[name], session.progress
    progress.stage = name
    with ExitStack() as stack:
        if claim:
            progress.note(step="", done=0, total=0)
            stack.enter_context(
                claim.building(lambda: [plan[n].name for n in plan.unfinished(name)])
            )
        started = time.time()
        _drop_orphans(plan, name, progress)
        if work := plan.unfinished(name):
            progress.stage = "cluster"
            session.start()
            progress.stage = name
            progress.note(step="", done=0, total=0)
            with session.span(name):
                stage.build(plan, session)
            folder.note_time(name, time.time() - started)
    if stage is ingest:
        ingest.check(plan)
        ingest.check_relations(plan)
    first, *rest = stage.summary(plan)
    progress.say(f"{first} [{f'{time.time() - started:.1f} s' if work else 'up to date'}]")
    for line in rest:
        progress.say(line)
    if name in ("ingest", "vocabulary"):
        reduce.check(plan)


def _drop_orphans(plan: Plan, stage: str, progress: Progress) -> None:
    """What was made from a basis, dictionary or fit that is now to be built again."""
    if orphans := made_from([plan[name] for name in plan.unfinished(stage)], plan.store):
        for artefact in [*orphans, *plan.values()]:
            if artefact in orphans:  # the plan's own objects remember being finished
                artefact.discard()
        if any(each.kind not in ("comparison", "report") for each in orphans):
            progress.say(f"removed {plural(len(orphans), 'artefact')} whose source was lost")


def _report(
    plan: Plan, progress: Progress, folder: RunFolder, write: Callable[[Location], None]
) -> None:
    """The report reads the finished run, so a layer above this one writes it."""
    report, progress.stage = plan["report"], "report"
    if not report.finished:
        progress.note(step="", done=0, total=0)
        write(report / "report.html")
        if not plan.failures:
            report.commit({"xxh3": xxhash.xxh3_64_hexdigest(read_report(report))})
    page = read_report(report)
    if not folder.report.exists() or folder.report.read_bytes() != page:
        folder.report.write_bytes(page)
    progress.say(os.path.join(folder.shown, folder.report.name))
