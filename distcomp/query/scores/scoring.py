"""Score a finished run on another task. Nothing is refitted, reselected or stored."""

import os
from collections import Counter
from functools import partial
from pathlib import Path

from distcomp.composition.context.models import WEIGHTED_ADDITION
from distcomp.core.errors import InputError, excerpt, plural, suggest
from distcomp.evaluation.encoded import measure_encoder
from distcomp.evaluation.measures import Row, common_items, compare
from distcomp.evaluation.published import PUBLISHED, locate
from distcomp.evaluation.rank import RANK
from distcomp.evaluation.recognise import read_any_task
from distcomp.evaluation.task import Candidate, Task, rows_of
from distcomp.evaluation.user_tasks import find_kind, read_user_task
from distcomp.grammar.tree import branches
from distcomp.query.contents import RunContents
from distcomp.spaces.encoder import ENCODER, Encoder, is_folder_name
from distcomp.store.tables import read_table


def evaluate(
    run: RunContents,
    name: str,
    kind: str | None,
    encoder: str | None = None,
    train: str | None = None,
    parser: str | None = None,
) -> tuple[list[Row], list[str]]:
    """The rows, and warnings. An `encoder` takes the place of the run's own."""
    if kind is None and name == RANK:
        if rows := [row for row in run.rows() if row["task"] == RANK]:
            return rows, []
        raise InputError(
            "rank needs held-out phrases. Add it to `tasks` and repeat `distcomp run`."
        )
    task, notes = load_task(run, name, kind, train)
    variants, asking = run.record.variants, partial(run.candidate, parser=parser)
    usable = [
        number
        for number, variant in enumerate(variants)
        if not run.record.failures.keys() & set(variant.fits.values())
        and not (task.needs_observed and variant.model == "obs")
        and variant.model != WEIGHTED_ADDITION
    ]
    measured = {number: task.measure(asking(run.composer(number))) for number in usable}
    added = {
        space: task.measure(asking(run.untrained("add", space))) for space in run.record.spaces
    }
    chosen = _encoder(run, encoder)
    if chosen and task.needs_observed:
        notes.append(f"{task.name} needs observed phrases, so {chosen.label} is not scored on it.")
        chosen = None
    first = run.record.spaces[0]
    encoded, own_rows = measure_encoder(task, chosen, run.reader(first)) if chosen else ([], [])
    common = common_items([*measured.values(), encoded])
    rows = []
    for label, n in run.labelled():
        if measures := measured.get(n):
            own = rows_of(measures, asking(run.composer(n)), task)
            tested = zip(own, compare(measures, added[variants[n].space], common), strict=True)
            rows += [run.row(label, variants[n], task.name, *each) for each in tested]
    for space in run.record.spaces if task.has_sentences else ():
        weighted = asking(run.untrained(WEIGHTED_ADDITION, space))
        measures = task.measure(weighted)
        variant = run.extra_variant(WEIGHTED_ADDITION, space, model=WEIGHTED_ADDITION)
        tested = zip(
            rows_of(measures, weighted, task), compare(measures, added[space], common), strict=True
        )
        rows += [run.row(WEIGHTED_ADDITION, variant, task.name, *each) for each in tested]
    if chosen:
        variant = run.extra_variant(chosen.label, ENCODER)
        tested = zip(own_rows, compare(encoded, added[first], common), strict=True)
        rows += [run.row(chosen.label, variant, task.name, *each) for each in tested]
    candidate = asking(run.untrained("add", first))
    return rows, [
        *notes,
        *_passed_over(candidate, task),
        *_guesses(candidate, task),
        *_overlaps(run, candidate, task),
    ]


def _encoder(run: RunContents, name: str | None) -> Encoder | None:
    if name and is_folder_name(name, Path.cwd()):
        name = os.path.abspath(os.path.expanduser(name))
    name = name or run.record.settings.get("encoder")
    return Encoder(name) if name else None


def load_task(
    run: RunContents, name: str, kind: str | None, train: str | None = None
) -> tuple[Task, list[str]]:
    if kind is not None or train:
        return read_user_task(
            Path(name).stem, find_kind(kind or "classification"), name, run.relations, train
        )
    if name in PUBLISHED:
        own = run.record.settings.get("language")
        if own not in (None, PUBLISHED[name].language):
            raise InputError(
                f"{name} is in the language {PUBLISHED[name].language}, and the run in {own}. "
                "To score it all the same, name its file."
            )
        return PUBLISHED[name].read(str(locate(name, run.folder.task_copy(name)))), []
    if not (os.path.exists(os.path.expanduser(name)) or "://" in name):
        raise InputError(f"unknown task {name!r}. {suggest(name, [*PUBLISHED, RANK])}")
    return read_any_task(Path(name).stem, name, run.relations)


def _passed_over(candidate: Candidate, task: Task) -> list[str]:
    """A warning if some texts were scored without a word that bears meaning."""
    texts = dict.fromkeys(task.texts)
    readings = map(candidate.reading, texts)
    lacking = [words for reading in readings if (words := reading.passed_over)]
    if not lacking:
        return []
    commonest = Counter(word.lower() for words in lacking for word in words).most_common(5)
    some = ", ".join(excerpt(word) for word, _ in commonest)
    return [
        f"{len(lacking):,} of the {plural(len(texts), 'text')} of {task.name} have a negation or "
        f"a word with no vector, which `add` and most other models leave out: {some}"
    ]


def _guesses(candidate: Candidate, task: Task) -> list[str]:
    pairs = map(candidate.pair, {term for term in task.texts if not term.stated})
    relations = candidate.space.relations  # a number or a preposition is no guess
    counts = Counter(pair.relation for pair in pairs if pair and pair.relation in relations)
    found = ", ".join(f"{count:,} {relation}" for relation, count in sorted(counts.items()))
    if not found:
        return []
    return [f"{task.name} gives no relations, so its phrases were read as {found}."]


def _overlaps(run: RunContents, candidate: Candidate, task: Task) -> list[str]:
    trees, warnings = filter(None, map(candidate.locate, task.terms())), []
    pairs = {branch.phrase.words for tree in trees for branch in branches(tree)}
    for name, artefact in run.artefacts.items():
        if name.startswith("training/") and artefact.finished:
            table = read_table(artefact / "phrases.parquet").to_pylist()
            learnt = {(row["dependent"], row["head"]) for row in table if row["split"] != "test"}
            if shared := sorted(pairs & learnt):
                warnings.append(
                    f"{task.name} overlaps the training set {name.removeprefix('training/')} in "
                    f"{len(shared):,} of its {plural(len(pairs), 'phrase')} "
                    f"({' '.join(shared[0])}, …), "
                    "which flatters trained models. Add it to `tasks` and repeat `distcomp run` to "
                    "train without them."
                )
    return warnings
