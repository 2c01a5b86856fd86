"""What a corpus holds, found by the first steps of a run in a folder that is thrown away."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from distcomp.cluster.profile import INLINE
from distcomp.core.errors import InputError
from distcomp.core.phrase import typed_text
from distcomp.corpus.formats.reader import TOTALS
from distcomp.pipeline.config_files import load_config
from distcomp.pipeline.plan import Plan, Portion
from distcomp.pipeline.planning import hash_inputs, start_plan
from distcomp.pipeline.progress import Progress
from distcomp.pipeline.session import Session
from distcomp.pipeline.sources import shown
from distcomp.pipeline.steps import ingest, observed_phrases, vocabulary
from distcomp.pipeline.steps.doubts import doubts
from distcomp.spaces.stored import read_phrases, read_vocabulary
from distcomp.store.location import Location
from distcomp.store.tables import read_table

_WORTH_A_CLUSTER = 20 << 20
_COMMONEST = 10


def inspect(
    source: str | os.PathLike[str] | None, overrides: Mapping[str, Any], workers: int | None = None
) -> dict[str, Any]:
    every_phrase = {"vocabulary.min_count": 1, "phrases.min_count": 1, "phrases.compounds": False}
    config, given = load_config(source, {**overrides, **every_phrase})
    if not config.corpus:
        raise InputError("there is no corpus. Name one, or a configuration with --config.")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="distcomp-"))
        plan = start_plan(config, Location(folder), given)
        small = sum(file.size for file in plan.files) < _WORTH_A_CLUSTER and not workers
        session = stack.enter_context(Session(INLINE if small else None, workers, Progress()))
        hash_inputs(plan, session, remember=False)
        for step in (ingest.TokensStep(), vocabulary.WordsStep(), observed_phrases.PhrasesStep()):
            step.declare(plan)
        plan.steps["tokens"].build(plan, session)
        ingest.check_relations(plan)
        totals = ingest.totals(plan)
        try:
            ingest.check_reading(plan)
        except InputError as error:
            if not totals["sentences"]:
                raise
            plan.notes.append(f"a run would stop: {str(error).splitlines()[0]}")
        if not totals["tokens"]:
            plan.notes.append("no token was found; ingest.format says how to read the files")
        files = [file for each in ingest.portions(plan) for file in _files(plan, each)]
        return {
            **totals,
            "language": plan.config.language,
            **_phrases(plan, session),
            "formats": ingest.kinds(plan),
            "files": [file for _, file in sorted(files)],
            "faults": ingest.faults(plan),
            "notes": ingest.notes(plan) + plan.notes,
        }


def _files(plan: Plan, portion: Portion) -> Iterator[tuple[int, dict[str, Any]]]:
    """Small files that were read together have no faults."""
    info = portion.info
    ends = [*portion.members[1:], (0, info["sentences"], info["tokens"])]
    for (number, sentence, token), end in zip(portion.members, ends, strict=True):
        yield (
            number,
            {
                "path": shown(plan.sources[number].file.path),
                "format": info["layout"]["format"],
                "annotation": portion.annotation.description,
                **{name: 0 if sentence else info[name] for name in TOTALS},
                "sentences": end[1] - sentence,
                "tokens": end[2] - token,
            },
        )


def _phrases(plan: Plan, session: Session) -> dict[str, Any]:
    relations = plan.relations
    commonest: dict[str, list[dict[str, Any]]] = {name: [] for name in relations}
    if not ingest.totals(plan)["tokens"]:
        return {"relations": dict.fromkeys(relations, 0), "commonest": commonest}
    for name in ("words", "phrases"):
        plan.maker(name).build(plan, session)
    plan.notes += observed_phrases.notes(plan) + doubts(plan)
    phrases = read_phrases(plan["phrases"], read_vocabulary(plan["words"]))
    counts = read_table(plan["phrases"] / "phrases.parquet")["count"].to_pylist()
    for phrase, count in zip(phrases, counts, strict=True):
        if len(listed := commonest[phrase.relation]) < _COMMONEST:
            listed.append({"key": typed_text(phrase, relations), "count": count})
    return {"relations": plan["phrases"].info["occurrences"], "commonest": commonest}
