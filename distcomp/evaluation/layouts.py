"""How each published task's file is laid out."""

from collections.abc import Iterator
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt
from distcomp.core.phrase import Phrase
from distcomp.core.tree import Branch
from distcomp.evaluation.choice import MultipleChoice, Question
from distcomp.evaluation.similarity import Compositionality, Landmarks, Similarity, gather
from distcomp.evaluation.task import Task, Term, Typed, Word
from distcomp.evaluation.user_tasks import parse_number
from distcomp.files.streams import read_text

_HEADERS = ("participant", "word1", "pair")
_TURNEY_MIN_COUNT = 20


class Line(NamedTuple):
    place: str
    fields: list[str]

    def number(self, column: int) -> float:
        return parse_number(self.fields[column], self.place)

    def choice(self, column: int, meanings: dict[str, str]) -> str:
        if (found := self.fields[column].lower()) not in meanings:
            raise InputError(
                f"{self.place}: {excerpt(found)} should be one of {', '.join(meanings)}."
            )
        return meanings[found]


def _lines(path: str, width: int, separator: str | None = None) -> Iterator[Line]:
    count = 0
    for number, text in enumerate(read_text(path).split("\n"), 1):
        fields = [field.strip() for field in text.strip().split(separator)]
        if text.strip() and text[0] != "#" and fields[0].lower() not in _HEADERS:
            if len(fields) != width:
                raise InputError(
                    f"{path}, line {number}: {excerpt(text)} should have {width} fields, as the "
                    "published file has.\nA task of your own needs a kind and a path instead."
                )
            count += 1
            yield Line(f"{path}, line {number}", fields)
    if not count:
        raise InputError(f"{path} holds no items.")


def _tagged(text: str) -> Word:
    return Word(text[:-2], text[-1]) if text[-2:-1] == "-" else Word(text)


def read_ml2010(path: str) -> Task:
    relations = {"adjectivenouns": "AN", "compoundnouns": "NN", "verbobjects": "VO"}
    lines = ((line.choice(1, relations), line.fields, line.number(7)) for line in _lines(path, 8))
    return Similarity(
        "ml2010", gather((Phrase(r, *f[3:5]), Phrase(r, *f[5:7]), r, n) for r, f, n in lines)
    )


def read_ml2008(path: str) -> Task:
    groups = {"high": "high", "low": "low"}
    lines = ((line.fields, line.choice(5, groups), line.number(4)) for line in _lines(path, 6))
    return Landmarks(
        "ml2008",
        gather((Phrase("SV", f[2], f[1]), Phrase("SV", f[2], f[3]), g, n) for f, g, n in lines),
    )


def read_gs2011(path: str) -> Task:
    def clause(subject: str, verb: str, object_: str) -> Branch:
        return Branch("SV", subject, Branch("VO", object_, verb))

    groups = {"high": "high", "low": "low"}
    lines = ((line.fields, line.choice(6, groups), line.number(5)) for line in _lines(path, 7))
    pairs = ((clause(f[2], f[1], f[3]), clause(f[2], f[4], f[3]), g, n) for f, g, n in lines)
    return Landmarks("gs2011", gather(pairs))


def read_turney(path: str) -> Task:
    questions = [
        Question(Typed(fields[2], fields[3], nominal=True), list(map(Word, fields[1:])))
        for _, fields in _lines(path, 8, "|")
    ]
    return MultipleChoice("turney2012", questions, _TURNEY_MIN_COUNT)


def read_men(path: str) -> Task:
    pairs = (
        (_tagged(line.fields[0]), _tagged(line.fields[1]), None, line.number(2))
        for line in _lines(path, 3)
    )
    return Similarity("men-dev", gather(pairs))


def read_simlex(path: str) -> Task:
    lines = ((line, line.choice(2, {"a": "j", "n": "n", "v": "v"})) for line in _lines(path, 10))
    pairs = (
        (Word(line.fields[0], pos), Word(line.fields[1], pos), None, line.number(3))
        for line, pos in lines
    )
    return Similarity("simlex999", gather(pairs))


def read_bird(path: str) -> Task:
    def term(text: str, relation: str | None) -> Term:
        if len(words := text.split()) != 2:
            return Word(text)
        return Phrase(relation, *words) if relation else Typed(words[0], words[1], nominal=True)

    pairs = (
        (
            term(line.fields[1], line.choice(7, {"a-n": "AN", "n-n": "NN"})),
            term(line.fields[2], None),
            line.choice(3, {"bigram": "phrase", "unigram": "word"}),
            line.number(6),
        )
        for line in _lines(path, 8, "\t")
    )
    return Similarity("bird", gather(pairs), "pearson")


def read_reddy(path: str) -> Task:
    """Every word is tagged as a noun, adjectives too, so the corpus decides."""
    items: list[tuple[Term, list[float]]] = [
        (
            Typed(_tagged(line.fields[0]).text, _tagged(line.fields[1]).text, nominal=True),
            [line.number(6)],
        )
        for line in _lines(path, 9)
    ]
    return Compositionality("reddy2011", items)
