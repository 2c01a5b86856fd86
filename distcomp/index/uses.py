"""What stands around some occurrences: as text for people, and as words and arcs for vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, offsets, ranges
from distcomp.grammar.spacing import pieces
from distcomp.index.documents import Value
from distcomp.index.matching import Hit
from distcomp.index.segment import CorpusIndex, Ends, Segment

_REJOINED = "lines are rejoined from tokens, so their spacing may differ from the text"
_UNMARKED = f"{_REJOINED}: the corpus does not mark it"
_OUTDATED = f"{_REJOINED}; repeat the run's command to keep any spacing that the corpus marks"


class Line(NamedTuple):
    sentence: str
    spans: list[tuple[int, int]]  # where the words that were asked for start and stop
    file: str
    document: str | None
    title: str | None
    metadata: dict[str, Value]  # the fields of its document

    def in_context(self) -> tuple[str, str, str]:
        """What comes before those words, from the first to the last of them, and after."""
        start, stop = self.spans[0][0], self.spans[-1][1]
        return self.sentence[:start], self.sentence[start:stop], self.sentence[stop:]

    def pieces(self) -> list[str]:
        """Other text and those words, by turns."""
        return pieces(self.sentence, self.spans)


class Lines(list[Line]):
    """Some lines, with what their reader should know of them."""

    notes: Sequence[str] = ()


class Uses(NamedTuple):
    """Other words are rows, and those without one are left out.

    A role is twice the number of a relation in `RelationNames`, plus 1 for the head.
    """

    classes: Array  # of each use's first word
    ratings: Array
    near: Array  # rows of: a use, a word, its class, and its distances to the first and nearest
    arcs: Array  # rows of: a use, which of its words, that word's role, and the partner
    linked: Array  # for each column of `near`, whether an arc joins it to the first word


def _by_segment(index: CorpusIndex, hits: Sequence[Hit]) -> Iterator[tuple[Segment, Array, Array]]:
    """Group the hits of one segment and size, and give their numbers and a row for each."""
    alike = defaultdict(list)
    for number, hit in enumerate(hits):
        alike[hit.segment, len(hit.positions)].append(number)
    for (segment, _), numbers in sorted(alike.items()):
        positions = np.array([hits[number].positions for number in numbers])
        yield index.segments[segment], np.array(numbers), positions


def lines(index: CorpusIndex, hits: Sequence[Hit]) -> Lines:
    """Quote the sentence of each hit. A note says so if any could not be quoted as written."""
    by_hit, is_rejoined = {}, False
    for segment, numbers, positions in _by_segment(index, hits):
        text = segment.text
        bounds, tokens, codes = text.around(positions[:, 0])
        quotes = text.quote(bounds, codes)
        origins = index.documents.origins(segment.start + positions[:, 0])
        is_rejoined |= quotes.is_rejoined
        for at, quoted in enumerate(quotes.sentences.to_pylist()):
            spans = quotes.spans(bounds[at] + positions[at] - tokens[bounds[at]])
            by_hit[numbers[at]] = Line(quoted, spans, *origins[at])
    in_order = Lines(by_hit[at] for at in range(len(hits)))
    if is_rejoined:
        in_order.notes = [_OUTDATED if index.predates_spacing else _UNMARKED]
    return in_order


def uses(index: CorpusIndex, hits: Sequence[Hit], keys: Sequence[str]) -> Uses:
    """`keys` are those of the hits' words."""
    classes, ratings = np.zeros((2, len(hits)), int)
    near, arcs, linked = [np.zeros((5, 0), int)], [np.zeros((4, 0), int)], [np.zeros(0, bool)]
    for segment, own, positions in _by_segment(index, hits):
        text = segment.text
        bounds, tokens, codes = text.around(positions[:, 0])
        places = np.repeat(np.arange(len(own)), np.diff(bounds))
        distances, words = abs(tokens[:, None] - positions[places]), text.ids[codes]
        classes[own] = text.classes[codes[distances[:, 0] == 0]]
        ratings[own] = text.ratings[text.sentences(positions[:, 0])]
        is_linked = np.zeros(len(tokens), bool)
        for column, key in enumerate(keys):
            ends, wanted = segment.ends(key), positions[:, column].astype(np.uint32)
            first, last = (np.searchsorted(ends.positions, wanted, s) for s in ("left", "right"))
            ends = Ends(*(each[ranges(first, last - first)] for each in ends))
            at, others = np.repeat(np.arange(len(own)), last - first), ends.partner_positions
            is_linked[bounds[at] + others - tokens[bounds[at]]] |= not column
            kept = (positions[at] != others[:, None]).all(axis=1)
            kept &= ends.partners < len(index.vocabulary)
            roles = 2 * segment.main_relations[ends.types] + ends.sides
            table = np.stack([own[at], np.full(len(at), column), roles, ends.partners])
            arcs.append(table[:, kept])
        kept = (words >= 0) & (words < len(index.vocabulary)) & distances.all(axis=1)
        table = np.stack(
            [own[places], words, text.classes[codes], distances[:, 0], distances.min(1)]
        )
        near.append(table[:, kept])
        linked.append(is_linked[kept])
    return Uses(classes, ratings, np.hstack(near), np.hstack(arcs), np.concatenate(linked))


def capitalised(index: CorpusIndex, hits: Sequence[Hit]) -> tuple[Array, Array]:
    """Say whether each hit's first word has a capital, and whether it begins its sentence."""
    has_capital, is_first = np.zeros((2, len(hits)), bool)
    for segment, numbers, positions in _by_segment(index, hits):
        bounds, tokens, codes = segment.text.around(positions[:, 0])
        places = positions[:, 0] - tokens[bounds[:-1]]
        forms = segment.text.forms.take(codes[bounds[:-1] + places]).to_pylist()
        has_capital[numbers] = [form[:1].isupper() for form in forms]
        is_first[numbers] = places == 0
    return has_capital, is_first


def stretches(index: CorpusIndex, hits: Sequence[Hit]) -> list[tuple[list[str], bool]]:
    """The forms from each hit's first word to its last, and whether its head begins them."""
    found = []
    for segment, _, positions in _by_segment(index, hits):
        firsts, lengths = positions.min(axis=1), np.ptp(positions, axis=1) + 1
        forms = segment.text.forms.take(segment.text.codes(ranges(firsts, lengths))).to_pylist()
        bounds, begins = pairwise(offsets(lengths).tolist()), (firsts == positions[:, 0]).tolist()
        found += [(forms[a:b], own) for (a, b), own in zip(bounds, begins, strict=True)]
    return found
