"""The words and sequences that are typical of some documents."""

import os
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.errors import InputError, plural
from distcomp.core.evidence_settings import ContrastSettings
from distcomp.index.documents import Selection
from distcomp.index.frequencies import Sequences, candidates, totals
from distcomp.query.answer import Answer
from distcomp.query.conditions import Where, notes_on, selected
from distcomp.query.contents import RunContents
from distcomp.query.evidence.frequency import Counting, sequences_of
from distcomp.query.likelihood import Counts
from distcomp.query.sides import HOW_TO_CUT, sides_of


class Keyword(NamedTuple):
    """A word or a sequence that is commoner in some documents than in the reference."""

    item: str
    count: int  # type: ignore[assignment]
    reference_count: int
    log_ratio: float
    g2: float
    documents: int
    reference_documents: int
    score: float  # G², less for an item that comes in bursts or whose rates differ little


class _Side(NamedTuple):
    """Some documents of a run, or all of them."""

    run: RunContents
    within: Selection | None

    @property
    def lengths(self) -> Array:
        """Give the tokens of each document."""
        tokens = self.run.documents.tokens
        return tokens if self.within is None else tokens[self.within.flags]

    def totals(self, sequences: Sequences, among: Array | None) -> pa.Table:
        return totals(self.run.index, sequences, self.within, among)

    def scatter(self, figures: dict[str, Array]) -> Array:
        """Sum the squares of how far each document's count is from what its length implies."""
        lengths = self.lengths.astype(np.float64)
        rates = figures["count"] / lengths.sum()
        expected_squares = rates**2 * (lengths @ lengths)
        return np.asarray(figures["squares"] - 2 * rates * figures["by_length"] + expected_squares)


def keywords(
    run: RunContents,
    counting: Counting,
    k: int,
    where: Where,
    against: Where,
    reference: RunContents | None,
    plot: str | os.PathLike[str] | None,
) -> Answer[list[Keyword]]:
    """Rank what is commoner in some documents than in others, or than in another run."""
    if k < 0:
        raise InputError(f"k is {k}, but should be at least 1, or 0 for every row.")
    output, settings = run.chart_output(plot), run.settings_of("contrast", ContrastSettings)
    sequences = sequences_of(run, counting.of, counting.pos, counting.words)
    if reference is None:
        sides = sides_of(run, where, against)
        first, second, notes = _Side(run, sides.target), _Side(run, sides.reference), sides.notes
    else:
        _check_counted_alike(run, reference, counting)
        first = _Side(run, selected(run, where))
        second = _Side(reference, selected(reference, against))
        notes = [_size(first), f"against {_size(second)}"]

    among = None
    if k and sequences.length > 1:  # nearly every sequence is different, and most occur once
        among = candidates(run.index, sequences, max(settings.sequences, k), first.within)
    ours, theirs = first.totals(sequences, among), second.totals(sequences, among)
    rows = _best(_scored(first, second, ours, theirs, settings), k)
    notes.append("counted lemmas" if sequences.unit.is_lemma else "counted forms")
    if k and len(rows) == k:
        notes[-1] += f"; these are the best {k:,}, and -k 0 lists all"
    answer = Answer(rows, notes)
    if (documents := len(first.lengths)) < settings.fewest_documents:
        few = f"with only {plural(documents, 'document')}, a keyword may be that of just one"
        answer = answer.warning([f"{few}. {HOW_TO_CUT}"])
    if output is None:
        return answer
    from distcomp.results.charts import save_bars

    bars = [(row.item, row.log_ratio) for row in rows]
    return answer.warning(save_bars(output, bars, "log ratio (each 1 is twice as often)"))


def _size(side: _Side) -> str:
    whole = f"{plural(len(side.lengths), 'document')}, with {side.lengths.sum():,} tokens"
    return f"{side.run.folder.shown}: {(notes_on(side.within) or [whole])[0]}"


def _check_counted_alike(run: RunContents, other: RunContents, counting: Counting) -> None:
    """Refuse two runs in which one word would be two items."""
    ours, theirs = (sequences_of(each, counting.of, None, counting.words) for each in (run, other))
    if ours.unit.is_lemma != theirs.unit.is_lemma:
        raise InputError(
            f"only one of {run.folder.shown} and {other.folder.shown} counts words as lemmas.\n"
            "Choose for both with --of form or --of lemma."
        )
    if ours.unit.style.lowercase != theirs.unit.style.lowercase:
        raise InputError(
            f"{run.folder.shown} and {other.folder.shown} differ in vocabulary.lowercase, so their "
            "words cannot be matched. Build one of them again with the other's setting."
        )


def _scored(
    first: _Side, second: _Side, ours: pa.Table, theirs: pa.Table, settings: ContrastSettings
) -> pa.Table:
    """Give the figures of each item that is commoner on the first side."""
    aligned = theirs.take(pc.index_in(ours["item"], theirs["item"]))
    target, reference = (
        {name: table[name].fill_null(0).to_numpy() for name in table.column_names[1:]}
        for table in (ours, aligned)
    )
    sizes = int(first.lengths.sum()), int(second.lengths.sum())
    counts = Counts(target["count"], reference["count"], *sizes)
    g2 = counts.g2()
    # G² takes every occurrence for a draw of its own. Where they come in bursts, it is too high by
    # about this factor, which is the count itself for a word that fills one document.
    scatter = first.scatter(target) + second.scatter(reference)
    bursts = scatter / (counts.target + counts.reference)
    # G² also favours very common words, such as "of", although their rates hardly differ.
    log_ratio = counts.log_ratio()
    excess = (1 - 2.0**-log_ratio).clip(0)  # the share of the count that is above the other rate
    scores = g2 / bursts.clip(1) * excess**settings.excess
    columns = [ours["item"], counts.target, counts.reference, log_ratio, g2]
    columns += [target["documents"], reference["documents"], scores]
    return pa.table(columns, names=Keyword._fields).filter(counts.is_higher())


def _best(table: pa.Table, k: int) -> list[Keyword]:
    order = [("score", "descending"), ("item", "ascending")]
    if 0 < k < len(table):
        table = table.take(pc.select_k_unstable(table, k, order))
    return list(map(Keyword, *table.sort_by(order).to_pydict().values()))
