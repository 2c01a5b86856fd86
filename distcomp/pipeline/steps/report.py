"""Write the page about a finished run."""

from collections.abc import Callable, Iterable

import xxhash

from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.store.artefact import Artefact
from distcomp.store.integrity import read_report
from distcomp.store.keys import digest, keyed
from distcomp.store.location import Location

WriteReport = Callable[[Location], None]


class ReportStep(RunStep):
    """The page questions the finished run, so a layer above this one supplies its writer."""

    name = "report"
    stage = "report"
    needs_workers = False

    def __init__(self, write: WriteReport | None) -> None:
        self._write = write

    def declare(self, plan: Plan) -> None:
        described = {"settings": keyed(plan.config, "blocks", "cache"), "warnings": plan.warnings}
        plan.add(self, "report", "report", {"run": digest(described)}, [plan["comparison"]])

    def reads(self, plan: Plan) -> Iterable[Artefact]:
        return plan.values()

    def build(self, plan: Plan, session: Session) -> None:
        assert self._write, "a plan that only looks ahead is never built"
        report = plan["report"]
        self._write(report / "report.html")
        if not plan.failures:
            report.commit({"xxh3": xxhash.xxh3_64_hexdigest(read_report(report))})

    def summary(self, plan: Plan) -> list[str]:
        return []
