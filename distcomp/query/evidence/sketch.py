"""A word's collocates for each relation and role, and how two words or periods differ in them."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arcs import class_letter
from distcomp.core.arrays import Array, descending, unit
from distcomp.core.errors import InputError, excerpt, plural
from distcomp.core.evidence_settings import ContrastSettings, SketchSettings
from distcomp.core.links import LINKS, PARTICLE, USUAL
from distcomp.core.phrase import SIDES
from distcomp.core.space import Space
from distcomp.files.shipped import shipped_data
from distcomp.grammar.tree import Branch, Tree, typed_words
from distcomp.index.collocations import Collocations, Headword, collocations, key_of
from distcomp.index.documents import Selection
from distcomp.index.segment import CorpusIndex
from distcomp.query.answer import Answer
from distcomp.query.conditions import Where, notes_on, selected
from distcomp.query.contents import RunContents
from distcomp.query.likelihood import STAYED, TRENDS, Counts
from distcomp.query.patterns import Patterns, check_no_pattern
from distcomp.query.sides import sides_of

_BELOW_ANY_SCORE = 100  # logDice lies between about -50 and 14


class Collocate(NamedTuple):
    relation: str
    role: str  # that the word itself plays
    collocate: str
    count: int  # type: ignore[assignment]
    logdice: float
    group: int  # collocates of like meaning share it, from 0 in each relation and role
    total: int  # the word's count in this relation and role


class Contrast(NamedTuple):
    relation: str
    role: str
    collocate: str
    count: int  # type: ignore[assignment]
    logdice: float | None
    other_count: int
    other_logdice: float | None
    difference: float  # of the two scores, each at least 0


class Shift(NamedTuple):
    """A collocate of one word in some documents, and in the `other` ones that are set against."""

    relation: str
    role: str
    collocate: str
    count: int  # type: ignore[assignment]
    logdice: float | None
    other_count: int
    other_logdice: float | None
    difference: float
    trend: str  # came, stayed, went or unclear


def sketch(
    run: RunContents,
    word: str,
    other: str | None,
    k: int,
    relation: str | None,
    min_count: int | None,
    pos: str | None,
    where: Where = None,
    against: Where = None,
) -> Answer[list[Collocate] | list[Contrast] | list[Shift]]:
    if k < 0:
        raise InputError(f"k is {k}, but should be at least 1, or 0 for every collocate.")
    patterns, index = Patterns(run), run.index
    typed = [word] if other is None else [word, other]
    words = [_headword(run, patterns, text, pos) for text in typed]
    trees = list(map(_tree_of, words))
    if against and other is not None:
        raise InputError("a sketch sets a word against another word, or documents against others.")
    selections, notes = _selections(run, where, against)
    tables = [collocations(index, each, within) for each in words for within in selections]
    for text, tree in zip(typed, trees, strict=True):
        if text != written(tree):
            notes.append(f"took {text!r} for {written(tree)!r}")
        hits = patterns.of_tree(tree, pos if against else None)
        totals = [hits.narrowed(within).total for within in selections]
        times = ", against ".join(plural(total, "time") for total in totals)
        notes.append(f"{written(tree)} occurs {times}")
    if pos:
        notes[-1] += f" as {pos}" if against else f" in all classes; the sketch has only the {pos}"
    if not any(len(table.roles) for table in tables):
        notes.append("no arc of the corpus joins it to another word; `concordance` shows its lines")
    if min_count is None:
        min_count = 1
        if k and max(np.count_nonzero(table.counts > 1) for table in tables) >= k:
            min_count = 2
            notes.append("left out the collocates seen once; --min-count 1 lists them last")

    k = k or sys.maxsize
    rows: list[Any] = []
    for role in _roles_to_list(index, tables, patterns.relation(relation) if relation else None):
        name, side = index.name_of(role // 2), SIDES[role % 2]
        lists = [_of_role(table, role) for table in tables]
        if against:
            rows += _shifts(run, name, side, lists, totals, k, min_count)
        elif other is None:
            rows += _best(run, name, side, lists[0], k, min_count)
        else:
            rows += _contrasts(run, name, side, lists, k, min_count)
    return Answer(rows, notes, trees=trees)


def _selections(
    run: RunContents, where: Where, against: Where
) -> tuple[list[Selection | None], list[str]]:
    """Give the one or two sets of documents in which the word is sketched, and notes on them."""
    if against:
        target, reference, notes = sides_of(run, where, against)
        return [target, reference], notes
    within = selected(run, where)
    return [within], notes_on(within)


def headword_tree(run: RunContents, text: str, pos: str | None) -> Tree:
    """Say which key or phrasal verb a sketch takes a text for."""
    return _tree_of(_headword(run, Patterns(run), text, pos))


def _headword(run: RunContents, patterns: Patterns, text: str, pos: str | None) -> Headword:
    """Read one word, or a verb and its particle."""
    letter = class_letter(pos) if pos else None
    if letter and not all(each.types.classes[1:].all() for each in run.index.segments):
        raise InputError(
            "the index of this run does not know its words' classes.\n"
            f"Build it again with `distcomp run -o {run.folder.shown}`."
        )
    if isinstance(text, str) and len(parts := text.split()) == 2:
        check_no_pattern(text)
        verbs, particles = (_possible_keys(run, patterns, part) for part in parts)
        readings = [Headword(verb, letter, each) for verb in verbs for each in particles]
        totals = [patterns.of_tree(_tree_of(reading)).total for reading in readings]
        if any(totals):
            return readings[totals.index(max(totals))]
        try:
            return Headword(patterns.key(text), letter)  # a key may hold a space
        except InputError:
            raise InputError(
                f"{excerpt(text)} should be one word, or a verb and a particle that it has in the "
                "corpus.\nFor a verb's preposition, give that as the relation."
            ) from None
    key, vocabulary = patterns.key(text), run.index.vocabulary
    if letter and (usual := vocabulary.parts_of_speech) and not text.startswith("="):
        # As a noun, "leaves" is a form of `leaf`, and not of `leave`.
        known = [each for each in _possible_keys(run, patterns, text) if each in vocabulary.rows]
        key = next((each for each in known if usual[vocabulary.rows[each]] == letter), key)
    return Headword(key, letter)


def _possible_keys(run: RunContents, patterns: Patterns, word: str) -> list[str]:
    """List the keys that a word may be a form of, the likeliest first."""
    keys = run.reader(run.space().name).keys_for(word.strip())
    with suppress(InputError):
        keys = [patterns.key(word), *keys]
    return list(dict.fromkeys(keys))


def _tree_of(word: Headword) -> Tree:
    return word.key if word.particle is None else Branch(PARTICLE, word.particle, word.key)


def written(headword: Tree) -> str:
    """Write out one of the `trees` of a sketch's answer."""
    return " ".join(typed_words(headword, LINKS))


def _roles_to_list(index: CorpusIndex, tables: list[Collocations], wanted: str | None) -> list[int]:
    """Put the run's relations first, and the commonest first. Leave out a kind that they cover."""
    sizes, listed = Counter[int](), set()
    for table in tables:
        for first in np.flatnonzero(np.diff(table.roles, prepend=-1)).tolist():
            role = int(table.roles[first])
            sizes[role] += int(table.totals[first])
            if role // 2 == index.names.number_of(wanted) if wanted else not table.repeats[first]:
                listed.add(role)
    relations = index.names.of_relations
    return sorted(listed, key=lambda role: (role // 2 not in relations, -sizes[role], role))


def _of_role(table: Collocations, role: int) -> Collocations:
    start, stop = np.searchsorted(table.roles, [role, role + 1])
    return Collocations(*(column[start:stop] for column in table))


def _merits(counts: Array, scores: Array) -> Array:
    """One chance meeting with a rare word has a high logDice, so it comes after all the others."""
    return np.where(counts > 1, scores, scores - _BELOW_ANY_SCORE)


def _best(
    run: RunContents, name: str, role: str, own: Collocations, k: int, min_count: int
) -> Iterator[Collocate]:
    often = np.flatnonzero(own.counts >= min_count)
    places = often[list(islice(descending(_merits(own.counts[often], own.scores[often])), k))]
    keys = [key_of(run.index, partner) for partner in own.partners[places].tolist()]
    pos = run.space().classes_in(name)[role == "dependent"]
    groups = grouped(run.space(), keys, pos, run.settings_of("sketch", SketchSettings))
    for at, key, group in zip(places, keys, groups, strict=True):
        count, total = int(own.counts[at]), int(own.totals[at])
        yield Collocate(name, role, key, count, float(own.scores[at]), group, total)


def grouped(
    space: Space, keys: Sequence[str], pos: str | None, settings: SketchSettings
) -> list[int]:
    """Each joins the earlier group that it is most like on average, if it is like enough."""
    known = [key for key in keys[: settings.grouped] if key in space.vocabulary.rows]
    vectors = unit(space.lookup(known, [pos] * len(known)))
    cosines = dict(zip(known, (vectors @ vectors.T).tolist(), strict=True))
    places, members, groups = {key: n for n, key in enumerate(known)}, dict[int, list[int]](), []
    count = 0
    for key in keys:
        own = cosines.get(key)
        means = {g: sum(own[at] for at in m) / len(m) for g, m in members.items()} if own else {}
        group = max(means, key=means.__getitem__, default=count)
        groups.append(group := group if means.get(group, 0) >= settings.alike else count)
        count += group == count
        if own:
            members.setdefault(group, []).append(places[key])
    return groups


class _Aligned(NamedTuple):
    """The partners of two lists in one role, with a row of counts and of scores for each list."""

    partners: Array
    counts: Array
    scores: Array

    @classmethod
    def of(cls, tables: list[Collocations], min_count: int) -> "_Aligned":
        partners = np.union1d(tables[0].partners, tables[1].partners)
        counts: Array = np.zeros((2, len(partners)), int)
        scores = np.full((2, len(partners)), -np.inf)
        for side, table in enumerate(tables):
            places = np.searchsorted(partners, table.partners)
            counts[side, places], scores[side, places] = table.counts, table.scores
        is_often = counts.max(axis=0) >= min_count
        return cls(partners[is_often], counts[:, is_often], scores[:, is_often])

    def contrast(self, index: CorpusIndex, name: str, role: str, at: int) -> Contrast:
        count, other_count = self.counts[:, at].tolist()
        score, other_score = self.scores[:, at].tolist()
        figures = count, score if count else None, other_count, other_score if other_count else None
        difference = max(score, 0.0) - max(other_score, 0.0)
        return Contrast(name, role, key_of(index, int(self.partners[at])), *figures, difference)


def _contrasts(
    run: RunContents, name: str, role: str, tables: list[Collocations], k: int, min_count: int
) -> list[Contrast]:
    both = _Aligned.of(tables, min_count)
    ranks = np.argsort(np.argsort(-_merits(both.counts, both.scores), kind="stable"))
    best = np.argsort(ranks.min(axis=0), kind="stable")[:k]  # each word's best, by turns
    rows = [both.contrast(run.index, name, role, at) for at in best.tolist()]
    return sorted(rows, key=lambda row: -row.difference)


def _shifts(
    run: RunContents,
    name: str,
    role: str,
    tables: list[Collocations],
    totals: list[int],
    k: int,
    min_count: int,
) -> Iterator[Shift]:
    """List the k best collocates of each trend, given how often each side has the word."""
    both = _Aligned.of(tables, min_count)
    counts = Counts(both.counts[0], both.counts[1], totals[0], totals[1])
    trends = counts.trends(run.settings_of("contrast", ContrastSettings))
    merits = _merits(both.counts, both.scores)
    for trend in TRENDS:
        merit = merits.min(axis=0) if trend == STAYED else merits.max(axis=0)
        places = np.flatnonzero(trends == trend)
        for at in places[np.argsort(-merit[places], kind="stable")[:k]].tolist():
            yield Shift(*both.contrast(run.index, name, role, at), trend)


def heading(relation: str, role: str, word: str) -> str:
    """In a lexicographer's words."""
    titles = shipped_data("formats/sketch")
    listed = titles.get(USUAL.get(relation, relation))
    by_role = listed or titles["preposition" if relation.islower() else "other"]
    return str(by_role[role]).replace("WORD", word).replace("NAME", relation)
