"""A word's collocates for each relation and role, and how two words differ in them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from distcomp.core.arrays import Array, descending, unit
from distcomp.core.errors import InputError
from distcomp.core.evidence_settings import SketchSettings
from distcomp.core.links import USUAL
from distcomp.core.phrase import SIDES
from distcomp.core.space import Space
from distcomp.files.shipped import shipped_data
from distcomp.index.collocations import Collocations, collocations, key_of
from distcomp.index.segment import CorpusIndex
from distcomp.query.answer import Answer
from distcomp.query.contents import RunContents
from distcomp.query.patterns import Patterns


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


def sketch(
    run: RunContents, word: str, other: str | None, k: int, relation: str | None, min_count: int
) -> Answer[list[Collocate] | list[Contrast]]:
    if k < 1:
        raise InputError(f"k is {k}, but should be at least 1.")
    patterns, index = Patterns(run), run.index
    typed = [word] if other is None else [word, other]
    keys = list(map(patterns.key, typed))
    tables = [collocations(index, key) for key in keys]
    wanted = patterns.relation(relation) if relation else None
    roles = _roles_to_list(index, tables, wanted)
    least = min_count if other is None else 1
    parts = [
        (index.name_of(role // 2), SIDES[role % 2], [_of_role(t, role, least) for t in tables])
        for role in roles
    ]
    notes = [
        f"took {text!r} for {key!r}" for text, key in zip(typed, keys, strict=True) if text != key
    ]
    notes += [f"{key} occurs {index.count(key):,} times" for key in keys]
    if not any(len(table.roles) for table in tables):
        notes.append("no arc of the corpus joins it to another word; `concordance` shows its lines")
    if other is None:
        rows = [row for name, role, (own,) in parts for row in _best(run, name, role, own, k)]
        return Answer(rows, notes, trees=keys)
    contrasts = [
        row for name, role, own in parts for row in _contrasts(run, name, role, own, k, min_count)
    ]
    return Answer(contrasts, notes, trees=keys)


def _roles_to_list(index: CorpusIndex, tables: list[Collocations], wanted: str | None) -> list[int]:
    """Put the run's relations first, and the commonest first. Leave out a kind that they cover."""
    both = Collocations(*map(np.hstack, zip(*tables, strict=True)))
    sizes = np.bincount(both.roles, both.counts)
    is_listed = both.roles // 2 == index.names.number_of(wanted) if wanted else ~both.repeats
    roles: list[int] = np.unique(both.roles[is_listed]).tolist()
    return sorted(roles, key=lambda role: (role // 2 not in index.names.of_relations, -sizes[role]))


def _of_role(table: Collocations, role: int, min_count: int) -> Collocations:
    own = np.arange(*np.searchsorted(table.roles, [role, role + 1]))
    return Collocations(*(column[own[table.counts[own] >= min_count]] for column in table))


def _best(run: RunContents, name: str, role: str, own: Collocations, k: int) -> Iterator[Collocate]:
    places = list(islice(descending(own.scores), min(k, len(own.scores))))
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


def _contrasts(
    run: RunContents, name: str, role: str, tables: list[Collocations], k: int, min_count: int
) -> Iterator[Contrast]:
    partners = np.union1d(tables[0].partners, tables[1].partners)
    counts: Array = np.zeros((2, len(partners)), int)
    scores = np.full((2, len(partners)), -np.inf)
    for side, own in enumerate(tables):
        places = np.searchsorted(partners, own.partners)
        counts[side, places], scores[side, places] = own.counts, own.scores
    differences = -np.diff(scores.clip(0), axis=0)[0]
    often = np.flatnonzero(counts.max(axis=0) >= min_count)
    ranks = np.argsort(np.argsort(-scores[:, often], kind="stable"))  # each word's best, by turns
    best = often[np.argsort(ranks.min(axis=0), kind="stable")[:k]]
    for at in sorted(best, key=lambda at: -differences[at]):
        first, second = (float(scores[side, at]) if counts[side, at] else None for side in (0, 1))
        own_count, other_count = counts[:, at].tolist()
        key = key_of(run.index, int(partners[at]))
        yield Contrast(
            name, role, key, own_count, first, other_count, second, float(differences[at])
        )


def heading(relation: str, role: str, word: str) -> str:
    """In a lexicographer's words."""
    titles = shipped_data("formats/sketch")
    listed = titles.get(USUAL.get(relation, relation))
    by_role = listed or titles["preposition" if relation.islower() else "other"]
    return str(by_role[role]).replace("WORD", word).replace("NAME", relation)
