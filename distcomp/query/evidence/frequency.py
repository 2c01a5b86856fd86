"""How often the corpus has each word or sequence, each pattern, or each thing that one matches."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from distcomp.core.arcs import class_letter
from distcomp.core.errors import InputError, excerpt, plural, suggest
from distcomp.core.vocabulary import KeyStyle
from distcomp.index.frequencies import (
    CountedAs,
    Sequences,
    Unit,
    commonest,
    documents_with,
    matched,
    token_total,
)
from distcomp.index.matching import Hits
from distcomp.query.answer import Answer
from distcomp.query.contents import RunContents
from distcomp.query.patterns import Found, Patterns
from distcomp.text.texts import Text, check_length, words_of

UNITS = ("form", "lemma")
MOST_WORDS = 12


class Frequency(NamedTuple):
    """One row of a list of frequencies."""

    item: str
    count: int  # type: ignore[assignment]
    per_million: float  # tokens, punctuation included
    documents: int


class Counting(NamedTuple):
    """What is to be counted, in the terms of `Run.frequency`."""

    patterns: Sequence[Text]
    of: str | None
    pos: str | None
    words: int | None
    exact: bool


def frequency(
    run: RunContents, counting: Counting, k: int, plot: str | os.PathLike[str] | None
) -> Answer[list[Frequency]]:
    if plot is None:
        return _counted(run, counting, k)
    from distcomp.results.charts import chart_format, save_bars

    output = run.output(plot)
    chart_format(output)  # so that a wrong name is refused before the count
    answer = _counted(run, counting, k)
    bars = [(row.item, row.per_million) for row in answer.value]
    warnings = save_bars(output, bars, "per million tokens")
    return Answer(answer.value, [*answer.notes, *warnings], [*answer.warnings, *warnings])


def _counted(run: RunContents, counting: Counting, k: int) -> Answer[list[Frequency]]:
    texts, of, pos, words, exact = counting
    if exact and not texts:
        raise InputError("only a pattern can be exact. For a list of forms, count by `form`.")
    if k < 0:
        raise InputError(f"k is {k}, but should be at least 1, or 0 for every row.")
    if words is not None and texts:
        raise InputError("give either patterns or a number of words. A pattern has its own length.")
    index, sequences = run.index, _sequences(run, of, pos, words)
    found, notes = _find(run, counting)
    if texts and of is None:
        counts = [
            (words_of(text), hits.total, documents_with(index, hits))
            for text, hits in zip(texts, found, strict=True)
        ]
    else:
        unit = sequences.unit
        table = matched(index, found, unit, k) if texts else commonest(index, sequences, k)
        counts = list(zip(*table.to_pydict().values(), strict=True))
        notes.append("counted lemmas" if unit.is_lemma else "counted forms")
        if k and len(counts) == k:
            notes[-1] += f"; these are the commonest {k:,}, and -k 0 lists all"
    tokens = token_total(index)
    rows = [Frequency(item, n, 1e6 * n / tokens, documents) for item, n, documents in counts]
    return Answer(rows, [*notes, f"the corpus has {plural(tokens, 'token')}"])


def find_item(run: RunContents, counting: Counting, item: str, among: Found | None) -> Found:
    """Find what one row counted: a row of a list, or of the table of what was found."""
    check_length(item)
    sequences = _sequences(run, counting.of, counting.pos, counting.words)
    hits = Hits(run.index, CountedAs(item, sequences, among.hits.pattern if among else None))
    unit = "lemma" if sequences.unit.is_lemma else "form"
    notes = [f"only the lines that count as the {unit} {excerpt(item)}"]
    return Found(hits, None, [*notes, *(among.notes if among else ())])


def _sequences(run: RunContents, of: str | None, pos: str | None, words: int | None) -> Sequences:
    if words is not None and not 1 <= words <= MOST_WORDS:
        raise InputError(f"a sequence has 1 to {MOST_WORDS} words, and not {words}.")
    return Sequences(_unit(run, of, words or 1), words or 1, class_letter(pos) if pos else None)


def _find(run: RunContents, counting: Counting) -> tuple[list[Hits], list[str]]:
    """Return the hits of each pattern, and the notes on how each was read."""
    texts, hits, notes = counting.patterns, [], []
    for text in texts:
        found = Patterns(run).find(text, exact=counting.exact, pos=counting.pos)
        hits.append(found.hits)
        start = f"{excerpt(words_of(text))}: " if len(texts) > 1 else ""
        notes += [start + note for note in found.notes]
    return hits, notes


def _unit(run: RunContents, of: str | None, words: int) -> Unit:
    """By default single words are counted as their lemmas, and sequences as they are written."""
    if of not in (None, *UNITS):
        raise InputError(
            f"words cannot be counted by {excerpt(str(of))}. {suggest(str(of), UNITS)}"
        )
    settings = run.record.settings["vocabulary"]
    style = KeyStyle(settings["key"], settings["lowercase"], run.index.vocabulary.language.dotless)
    if style.key != "form":
        return Unit(of == "lemma" or (of is None and words == 1), style)
    if of == "lemma" and "lemma" not in run.index.attributes:
        raise InputError(
            f"this index has no lemmas. Add them with `distcomp run -o {run.folder.shown}`."
        )
    return Unit(of == "lemma", style)
