"""List the corpus's documents with their fields. No vector depends on this step."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow.compute as pc

from distcomp.core.errors import plural, some
from distcomp.corpus.documents.catalogue import joined, name_below, typed
from distcomp.corpus.documents.headings import read_headings
from distcomp.corpus.documents.metadata_table import add_fields, read_metadata
from distcomp.corpus.documents.stretches import SourceFile, Stretches, stretches_of
from distcomp.corpus.files import CorpusFile
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.pipeline.steps import ingest
from distcomp.store.artefact import Artefact
from distcomp.store.keys import digest
from distcomp.store.shard import HEADINGS
from distcomp.store.tables import read_table

_FIELDS_NAMED = 12


class _Portion(NamedTuple):
    """What a worker needs to know of some files that were read as one text."""

    tokens: Artefact
    info: Mapping[str, Any]
    files: list[SourceFile]


class DocumentsStep(RunStep):
    name = "documents"
    stage = "ingest"
    label = "documents"

    def declare(self, plan: Plan) -> None:
        if not plan.config.corpus:
            return
        tables = [
            [CorpusFile.at(entry.path).content_hash(), entry.key] for entry in plan.config.metadata
        ]
        settings = {"names": digest(_names(plan)), "metadata": digest(tables)}
        plan.add(self, "documents", "documents", settings, [file for _, file in ingest.files(plan)])

    def check_ahead(self, plan: Plan) -> None:
        for entry in plan.config.metadata:
            read_metadata(entry.path, entry.key)

    def build(self, plan: Plan, session: Session) -> None:
        names = _names(plan)
        portions = [
            _Portion(
                portion.artefact,
                portion.info,
                [SourceFile(number, names[number], start) for number, _, start in portion.members],
            )
            for portion in ingest.portions(plan)
        ]
        tasks = [list(group) for _, group in groupby(portions, lambda portion: portion.tokens)]
        results = session.map("listing documents", _stretches, tasks)
        catalogue, notes = joined([part for parts in results for part in parts]), []
        for entry in plan.config.metadata:
            fields, table_notes = add_fields(catalogue.fields, read_metadata(entry.path, entry.key))
            catalogue = catalogue._replace(fields=fields)
            notes += table_notes
        catalogue, type_notes = typed(catalogue)
        catalogue.commit(plan["documents"], [*notes, *type_notes])

    def summary(self, plan: Plan) -> list[str]:
        info = plan["documents"].info
        fields = some(list(info["kinds"]), _FIELDS_NAMED).replace("; ", ", ")
        return [f"{plural(info['documents'], 'document')}, with {fields}", *info["notes"]]


def _names(plan: Plan) -> list[str]:
    return [name_below(source.file.path, [source.origin]) for source in plan.sources]


def _stretches(portions: Sequence[_Portion]) -> list[Stretches]:
    stretches = []
    for tokens, info, files in portions:
        headings = []
        for shard, start in info["headings"].items():
            lines = read_table(tokens / shard / HEADINGS)
            positions = pc.add(lines["position"], start)
            headings.append(read_headings(lines.set_column(0, "position", positions)))
        stretches.append(stretches_of(files, headings, info["tokens"]))
    return stretches
