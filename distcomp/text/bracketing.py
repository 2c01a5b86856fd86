"""Find the likeliest tree over some words, from how the corpus uses them.

A tree's score adds up, in logarithms, the share of each word's sense, the chance that each
dependent is one in its relation, and a bonus for each pair that was observed.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from math import inf, log
from operator import add, itemgetter
from typing import Any, NamedTuple

from distcomp.core.phrase import ANY_RELATION, Relation
from distcomp.core.space import Observed
from distcomp.core.vocabulary import PREPOSITION, fold
from distcomp.grammar.tree import Branch, Tree
from distcomp.text.senses import Sense
from distcomp.text.tokens import Token

AT_ONCE = 8  # words; a longer text is bracketed in pieces, which are then joined
_BEAM, _TIE = 5, 1e-9
_USUAL_ROLE, _UNRELATED, _MISFIT = log(0.05), log(1e-5), log(1e-3)
_OBSERVED_WEIGHT = 0.5
_RARE_ORDER = 0.15
_CLAUSE = 1.5  # for a verb with both its subject and its object
_DEEP_MODIFIER = -0.2  # other things equal, "purple sports car" is a purple car


class Slot(NamedTuple):
    """A content word."""

    senses: Sequence[Sense]
    after: str | None = None  # the part of speech of the function word before it
    tree: Tree | None = None  # of a compound that was split


class Sides(NamedTuple):
    """A word's best score and key for each rule, in either place of a pair."""

    as_first: Sequence[float]
    first_keys: Sequence[str]
    as_second: Sequence[float]
    second_keys: Sequence[str]
    alone: float
    keys: set[str]
    partners: set[str]


class _Item(NamedTuple):
    score: float
    tree: Tree
    head: Sense
    arguments: tuple[str, ...] = ()  # the relations in which its head has one
    closed: bool = False  # it has a dependent on its left, so takes no more on its right


class _Rule(NamedTuple):
    name: str
    dependent: str | None
    head: str | None
    head_first: bool
    is_argument: bool
    in_parses: bool
    share: float  # of the relation's phrases that are in this order

    @classmethod
    def of(cls, name: str, relation: Relation, head_first: float | None) -> list["_Rule"]:
        """One for each order that the corpus has, the commoner first."""
        first = float(relation.typed == "head-first") if head_first is None else head_first
        facts = relation.predicate == "head", bool(relation.head)
        orders = sorted([(first, True), (1 - first, False)], reverse=True)
        return [
            cls(
                name,
                *relation.parts_of_speech,
                order,
                *facts,
                share if min(orders)[0] > _RARE_ORDER else 1,
            )
            for share, order in orders
            if share > _RARE_ORDER
        ]

    def parts(self, first: Tree, second: Tree) -> tuple[str, Tree, Tree]:
        """A branch's fields from its sides in typed order. A plain tuple is faster to look up."""
        return (self.name, second, first) if self.head_first else (self.name, first, second)


class Bracketer:
    def __init__(
        self,
        relations: Mapping[str, Relation],
        in_use: Sequence[str],
        observed: Observed,
        head_first: Mapping[str, float],
    ) -> None:
        self._all = {name: _Rule.of(name, r, head_first.get(name)) for name, r in relations.items()}
        self._rules = [rule for name in in_use for rule in self._all[name]]
        self._printed = [_Rule.of(name, relations[name], None)[0] for name in in_use]
        counts = observed.counts.tolist()
        self._counts: dict[Any, int] = dict(zip(observed.phrases, counts, strict=True))
        self._fitting = cache(self._find_fitting)

    def observed(self, typed: Sequence[str], relation: str | None) -> Branch | None:
        """Two keys that the corpus has as a phrase are that phrase, in its commonest relation."""
        for rules in (self._all[relation] if relation else self._rules, self._printed):
            own = [(rule.parts(*typed), rule) for rule in rules if relation in (None, rule.name)]
            if seen := {p: self._counts[p] * rule.share for p, rule in own if p in self._counts}:
                return Branch(*max(seen, key=seen.__getitem__))
        return None

    def pair(self, first: Token, second: Token, relation: str | None) -> Tree | None:
        """Counts read two words as well as a parser, if each relation has its usual order."""
        tree = self.tree(
            [Slot(token.senses, None, token.tree) for token in (first, second)], relation
        )
        if tree not in self._counts and not (first.tree or second.tree):
            seen = {
                phrase: self._counts[phrase] * a.share * b.share * rule.share
                for a, b in product(first.senses, second.senses)
                for rule, _, misfits in self._fitting(a.pos, b.pos, None, relation)
                if not misfits and (phrase := rule.parts(a.key, b.key)) in self._counts
            }
            tree = Branch(*max(seen, key=seen.__getitem__)) if seen else tree
        is_sure = self._rules == self._printed and tree[0] != ANY_RELATION
        return tree if is_sure or tree in self._counts else None

    def sides(self, word: str, token: Token) -> Sides | None:
        """All that a word brings to a pair that was never observed, if counts can read those."""
        if self._rules != self._printed or not self._rules:
            return None
        places: tuple[list[tuple[float, str]], ...] = [], []
        for rule, is_head in product(self._rules, (False, True)):
            options = [
                (log(sense.share) + (0 if is_head else _role(rule, sense)), sense.key)
                for sense in token.senses
                if not _differ(sense.pos, rule.head if is_head else rule.dependent)
            ]
            best = max(options, key=itemgetter(0), default=(-inf, ""))
            places[is_head != rule.head_first].append(best)
        keys = {word, fold(word), *(sense.key for sense in token.senses)}
        partners = set[str]().union(*(self._partners.get(key, ()) for key in keys))
        alone = max(log(sense.share) for sense in token.senses) + _UNRELATED / 2
        (a, first), (b, second) = (zip(*own, strict=True) for own in places)
        return Sides(a, first, b, second, alone, keys, partners)

    def unseen_pair(self, first: Sides, second: Sides) -> Branch | None:
        """What `pair` gives, many times as fast; None unless that is beyond doubt."""
        if not first.partners.isdisjoint(second.keys):
            return None
        scores = list(map(add, first.as_first, second.as_second))
        at = scores.index(best := max(scores))
        scores[at] = first.alone + second.alone
        if best - max(scores) < _TIE:
            return None
        return Branch(*self._rules[at].parts(first.first_keys[at], second.second_keys[at]))

    @cached_property
    def _partners(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for _, dependent, head in self._counts:
            found[dependent].append(head)
            found[head].append(dependent)
        return found

    def goes_before(self, first: Sense, second: Sense | None) -> bool:
        """Whether the corpus has these two senses as a phrase, in this order."""
        return second is not None and any(
            rule.parts(first.key, second.key) in self._counts
            for rule, _, _ in self._fitting(first.pos, second.pos, None, None)
        )

    def tree(self, slots: Sequence[Slot], relation: str | None = None) -> Tree:
        """`relation` is that of the outermost branch."""
        if len(slots) > AT_ONCE:
            # Near the middle, and before a function word if there is one.
            cut = min(
                range(2, len(slots) - 1),
                key=lambda at: abs(at - len(slots) / 2) + 3 * (slots[at].after is None),
            )
            sides = self.tree(slots[:cut]), self.tree(slots[cut:])
            return Branch(
                *(self._all[relation][0].parts(*sides) if relation else (ANY_RELATION, *sides))
            )
        chart = {
            (at, at + 1): [_Item(log(s.share), slot.tree or s.key, s) for s in slot.senses]
            for at, slot in enumerate(slots)
        }
        for width in range(2, len(slots) + 1):
            forced = relation if width == len(slots) else None
            for start in range(len(slots) - width + 1):
                items = [
                    item
                    for cut in range(start + 1, start + width)
                    for left in chart[start, cut]
                    for right in chart[cut, start + width]
                    for item in self._joined(left, right, slots[cut].after, forced)
                ]
                if width == len(slots):
                    return max(items, key=itemgetter(0)).tree
                chart[start, start + width] = _best(items)
        return chart[0, 1][0].tree

    def _find_fitting(
        self, left: str | None, right: str | None, between: str | None, forced: str | None
    ) -> list[tuple[_Rule, bool, int]]:
        """The rules for these parts of speech, whether each is turned round, and its misfits."""
        found = []
        for rule in self._all[forced] if forced else self._rules:
            # "cost of living" is a living cost.
            turned = between == PREPOSITION and rule.dependent == rule.head == "n"
            head, dependent = (left, right) if rule.head_first or turned else (right, left)
            misfits = _differ(dependent, rule.dependent) + _differ(head, rule.head)
            # An object may follow a preposition ("fought in a war"), but a verb not its subject.
            bridges = rule.is_argument and (rule.head_first or between != PREPOSITION)
            misfits += bool(between and not (bridges or turned))
            if forced or not misfits:
                found.append((rule, turned, misfits))
        return found

    def _joined(
        self, left: _Item, right: _Item, between: str | None, forced: str | None
    ) -> Iterator[_Item]:
        for rule, turned, misfits in self._fitting(left.head.pos, right.head.pos, between, forced):
            head, dependent = (left, right) if rule.head_first or turned else (right, left)
            taken = rule.name in head.arguments or (rule.head_first and head.closed)
            if forced or not taken:
                yield self._attached(rule, dependent, head, turned, misfits + taken)
        if not forced:
            head, other = (left, right) if between or right.head.pos == "r" else (right, left)
            tree = Branch(ANY_RELATION, other.tree, head.tree)
            yield _Item(left.score + right.score + _UNRELATED, tree, *head[2:])

    def _attached(
        self, rule: _Rule, dependent: _Item, head: _Item, turned: bool, misfits: int
    ) -> _Item:
        score = dependent.score + head.score + misfits * _MISFIT + log(rule.share)
        score += _USUAL_ROLE if turned else _role(rule, dependent.head)
        if (count := self._counts.get((rule.name, dependent.head.key, head.head.key))) is not None:
            score += _OBSERVED_WEIGHT * log(2 + count)
        arguments = head.arguments
        if rule.is_argument:
            score += _CLAUSE * bool(arguments and head.head.pos)
            arguments += (rule.name,)
        elif not isinstance(dependent.tree, str):
            score += _DEEP_MODIFIER
        tree = Branch(rule.name, dependent.tree, head.tree)
        return _Item(score, tree, head.head, arguments, head.closed or not rule.head_first)


def _role(rule: _Rule, dependent: Sense) -> float:
    is_recorded = rule.in_parses and dependent.pos
    return dependent.roles.get(rule.name, _USUAL_ROLE) if is_recorded else _USUAL_ROLE


def _differ(pos: str | None, wanted: str | None) -> bool:
    return bool(pos and wanted and pos != wanted)


def _best(items: list[_Item]) -> list[_Item]:
    """Of those that can go on in the same ways, only the best matters."""
    kept: dict[tuple[Any, ...], _Item] = {}
    for item in sorted(items, key=itemgetter(0), reverse=True):
        kept.setdefault((*item.head[:2], item.arguments, item.closed), item)
        if len(kept) == _BEAM:
            break
    return list(kept.values())
