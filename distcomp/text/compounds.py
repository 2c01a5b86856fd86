"""Split a closed compound into words by their frequency, after Koehn and Knight (2003)."""

import re
from math import log

from distcomp.core.language import Language
from distcomp.core.vocabulary import fold
from distcomp.grammar.spacing import UNSPACED
from distcomp.text.senses import Sense, Senses

_ANY_LANGUAGE = Language(links=["", "s", "es", "n", "en", "e"])
_UNSPACED, _LONGEST_WORD = re.compile(f"[{UNSPACED}]"), 12
_SHORTEST, _LONGEST, _MOST_PARTS = 3, 64, 5
_PART_COST = 1.5  # in mean log frequency; short words are common, and would always win
_COMMON_SHARE, _COMMON_WORDS = 0.05, 1_000  # the shortest parts are among these


def split_compound(word: str, senses: Senses) -> list[Sense]:
    """Its parts; or none, if it is likelier a misspelling of a word than made of these."""
    if not 2 * _SHORTEST <= len(form := fold(word)) <= _LONGEST:
        return []
    # For each place in the word, the best way to reach it with each number of parts.
    ways: list[dict[int, list[Sense]]] = [{0: []}, *({} for _ in form)]
    for start in range(len(form)):
        for stop in range(start + _SHORTEST, len(form) + 1) if ways[start] else ():
            if part := _part(form[start:stop], stop < len(form), senses):
                for count, before in ways[start].items():
                    if count < _MOST_PARTS:
                        rivals = [*before, part], ways[stop].get(count + 1)
                        ways[stop][count + 1] = max(filter(None, rivals), key=_merit)
    parts = max((way for way in ways[-1].values() if len(way) > 1), key=_merit, default=[])
    if parts and senses.nearest_slip(word) > min(part.frequency for part in parts):
        return []
    return parts


def segment(text: str, senses: Senses) -> list[str]:
    """In a script without spaces: the fewest known words that make it up, the commonest of them."""
    if not _UNSPACED.search(text):
        return []
    best: list[tuple[int, int, float, list[str]]] = [(0, 0, 0.0, [])]
    for stop in range(1, len(text) + 1):
        ways = []
        for start in range(max(0, stop - _LONGEST_WORD), stop):
            (unknown, count, rarity, words), known = best[start], senses.recorded(text[start:stop])
            rarity -= log(known[0].frequency) if known else 0
            unknown += (stop - start) * (not known)
            ways.append((unknown, count + 1, rarity, [*words, text[start:stop]]))
        best.append(min(ways))
    return best[-1][3]


def _merit(parts: list[Sense]) -> float:
    return sum(log(part.frequency) for part in parts) / len(parts) - _PART_COST * len(parts)


def _part(text: str, linked: bool, senses: Senses) -> Sense | None:
    vocabulary, found = senses.vocabulary, []
    common = max(_COMMON_WORDS, _COMMON_SHARE * len(vocabulary))
    language = vocabulary.language if vocabulary.language.links else _ANY_LANGUAGE
    for stem in language.stems(text) if linked else [text] * (text not in language.suffixes):
        if len(stem) >= _SHORTEST:
            for sense in (senses.recorded(stem) or senses.inflected(stem))[:1]:
                usable = len(stem) > _SHORTEST or vocabulary.rows[sense.key] < common
                if usable and sense.is_content and (linked or sense.pos != "v"):
                    found.append(sense._replace(frequency=senses.of_key(sense.key)[0].frequency))
    return max(found, key=lambda sense: sense.frequency, default=None)
