"""Users' own tasks, as CSV or TSV."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Literal, get_args

from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.phrase import Phrase, Relation
from distcomp.evaluation.choice import MultipleChoice, Question
from distcomp.evaluation.probe import Probe
from distcomp.evaluation.similarity import Compositionality, Similarity, gather
from distcomp.evaluation.task import Task, Term, Typed, Word
from distcomp.files.spreadsheet import Line, Sheet, keyword, read_sheet

Kind = Literal[
    "word-similarity", "phrase-similarity", "multiple-choice", "compositionality", "classification"
]
_SIDES = ("word", "phrase", "term", "item")
_HEADINGS = {
    "first": [f"{side}{mark}" for side in _SIDES for mark in "1a"],
    "second": [f"{side}{mark}" for side in _SIDES for mark in "2b"],
    "phrase": ["phrase", "compound", "expression", "question", "stem", "query"],
    "dependent": ["dependent", "modifier"],
    "head": ["head"],
    "score": [
        "score",
        "rating",
        "similarity",
        "sim",
        "relatedness",
        "gold",
        "compositionality",
        "mean",
    ],
    "answer": ["answer", "correct", "correct answer"],
    "label": ["label", "class", "category"],
    "relation": ["relation", "rel"],
}
_COLUMNS = {
    "word-similarity": ["first", "second", "score"],
    "phrase-similarity": ["first", "second", "score"],
    "multiple-choice": ["phrase", "answer"],
    "compositionality": ["phrase", "score"],
    "classification": ["phrase", "label"],
}
_ONE_PHRASE = ("compositionality", "classification")
_FOIL = re.compile(r"(foil|distractor|choice|option|wrong|candidate)s?\w{0,2}")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


def find_kind(given: str) -> str:
    kinds = {keyword(kind): kind for kind in get_args(Kind)} | {"probe": "classification"}
    if keyword(given) not in kinds:
        raise InputError(f"unknown kind of task {given!r}. {suggest(given, get_args(Kind))}")
    return str(kinds[keyword(given)])


def parse_number(text: str, place: str) -> float:
    plain = text.replace("\u2212", "-")
    if not _NUMBER.fullmatch(plain) or not math.isfinite(value := float(plain.replace(",", "."))):
        raise InputError(
            f"{place}: the score {excerpt(text)} is not a number. Mend or remove the line."
        )
    return value


def read_user_task(
    name: str, kind: str, path: str, relations: Mapping[str, Relation]
) -> tuple[Task, list[str]]:
    """The task, and notes on its file."""
    wanted = _COLUMNS[kind]
    headings = dict(_HEADINGS)
    if kind in ("classification", "word-similarity"):  # where it means a semantic relation
        headings["meaning"] = headings.pop("relation")
    splits = [{"dependent", "head"}, {"first", "second"}] if "phrase" in wanted else []
    needs = [set(wanted), *({*pair, *wanted[1:]} for pair in splits)]
    needs += [needed - {"label"} | {"meaning"} for needed in needs if "label" in needed]
    sheet = read_sheet(path, headings, needs)
    if not sheet.columns:
        _name_by_place(sheet, kind)
    if "meaning" in sheet.columns:
        sheet.columns.setdefault("label", sheet.columns["meaning"])
    scores = [name for name in sheet.names if name in _HEADINGS["score"]]
    if "score" in wanted and len(scores) > 1:
        raise InputError(
            f"{path} has {len(scores)} columns that could be the score: {', '.join(scores)}.\n"
            "Keep one. Give each person's rating a line of its own."
        )
    if not sheet.lines:
        raise InputError(f"{path} holds no items.")
    reader, task = _Reader(sheet, relations), Task(name)
    if kind == "multiple-choice":
        task = MultipleChoice(
            name, [Question(reader.stem(line), reader.choices(line)) for line in sheet.lines]
        )
    elif kind == "classification":
        labels = {
            reader.stem(line, words=2): reader.cell(line, "label").casefold()
            for line in sheet.lines
        }
        if clash := [
            line
            for line in sheet.lines
            if labels[reader.stem(line)] != reader.cell(line, "label").casefold()
        ]:
            raise sheet.error(clash[0], "a later line gives this phrase another label. Keep one.")
        task = Probe(name, list(labels.items()))
    elif kind == "compositionality":
        ratings: dict[Term, list[float]] = defaultdict(list)
        for line in sheet.lines:
            ratings[reader.stem(line, words=2)].append(reader.score(line))
        task = Compositionality(name, list(ratings.items()))
    else:
        whole = kind == "word-similarity"
        pairs = (
            (
                reader.term(line, "first", whole),
                reader.term(line, "second", whole),
                reader.relation(line),
                reader.score(line),
            )
            for line in sheet.lines
        )
        task = Similarity(name, gather(pairs))
    return task, sheet.notes


def _name_by_place(sheet: Sheet, kind: str) -> None:
    """Without a known header, the columns must be just the expected ones, in order."""
    wanted = _COLUMNS[kind]
    if wanted[0] == "phrase" and kind != "multiple-choice" and sheet.width == 3:
        wanted = ["first", "second", wanted[1]]
    if (
        "score" in wanted
        and len(sheet.lines) > 1
        and not any(map(_NUMBER.fullmatch, sheet.lines[0].cells))
    ):
        sheet.passed_over.append(sheet.lines.pop(0))  # a header in the user's own words
    known = {keyword(name) for names in _HEADINGS.values() for name in names} | {"text", "type"}
    for line in sheet.lines:
        fits = len(line.cells) == len(wanted) or (kind == "multiple-choice" and not sheet.spaced)
        words = line.cells[: len(wanted) - (kind != "multiple-choice")]
        numbered = all(map(_NUMBER.fullmatch, (each.cells[0] for each in sheet.lines[:5])))
        named = [
            name for name in map(keyword, line.cells[1:]) if name in known or _FOIL.fullmatch(name)
        ]
        is_header = line is sheet.lines[0] and named and "score" not in wanted
        if (
            not fits
            or numbered
            or is_header
            or (len(wanted) == 3 and kind in _ONE_PHRASE and " " in "".join(words))
        ):
            names = {"first": f"{kind.split('-')[0]}1", "second": f"{kind.split('-')[0]}2"}
            header = ", ".join(names.get(column, column) for column in _COLUMNS[kind])
            raise sheet.error(
                line,
                f"it is unclear what the cells of {excerpt(' '.join(line.cells))} are.\n"
                f"Separate them by tabs or commas, under a header that names: {header}"
                + ", foil1, foil2, …"
                * (kind == "multiple-choice"),
            )
    sheet.columns = {column: place for place, column in enumerate(wanted)}


class _Reader:
    def __init__(self, sheet: Sheet, relations: Mapping[str, Relation]) -> None:
        self.sheet = sheet
        self.relations = relations

    def cell(self, line: Line, column: str) -> str:
        if not (text := line.cells[self.sheet.columns[column]]):
            raise self.sheet.error(line, f"cell {self.sheet.columns[column] + 1} is empty.")
        return text

    def score(self, line: Line) -> float:
        return parse_number(self.cell(line, "score"), f"{self.sheet.path}, line {line.number}")

    def relation(self, line: Line) -> str | None:
        place = self.sheet.columns.get("relation")
        if place is None or not (given := line.cells[place]):
            return None
        names = {keyword(name): name for name in self.relations}
        if keyword(given) not in names:
            raise self.sheet.error(
                line, f"unknown relation {excerpt(given)}. {suggest(given, self.relations)}"
            )
        return names[keyword(given)]

    def term(self, line: Line, column: str, whole: bool = False) -> Term:
        text = self.cell(line, column)
        return Word(text) if whole else self._parse(line, text.split())

    def stem(self, line: Line, words: int | None = None) -> Term:
        if "phrase" in self.sheet.columns:
            parts = self.cell(line, "phrase").split()
        elif "head" in self.sheet.columns:
            parts = [self.cell(line, "dependent"), self.cell(line, "head")]
            if relation := self.relation(line):
                return Phrase(relation, *parts)
        else:
            parts = [self.cell(line, "first"), self.cell(line, "second")]
        if words and len(parts) != words:
            raise self.sheet.error(line, f"{excerpt(' '.join(parts))} should be two words.")
        return self._parse(line, parts)

    def choices(self, line: Line) -> list[Term]:
        sheet, answer = self.sheet, self.cell(line, "answer")
        places = [place for place, name in enumerate(sheet.names) if _FOIL.fullmatch(name)]
        later = range(sheet.columns["answer"] + 1, len(line.cells))
        places = places or [p for p in later if p not in sheet.columns.values()]
        foils = [text for p in places if (text := line.cells[p]) and text.lower() != answer.lower()]
        if not foils or (len(answer) == 1 and len(foils[0]) > 1):
            raise sheet.error(
                line, "a question needs its answer written out, and at least one foil."
            )
        return [self._parse(line, text.split(), stated=False) for text in (answer, *foils)]

    def _parse(self, line: Line, words: list[str], stated: bool = True) -> Term:
        if len(words) > 2:
            raise self.sheet.error(line, f"{excerpt(' '.join(words))} has more than two words.")
        if len(words) == 1:
            return Word(words[0])
        if stated and (relation := self.relation(line)):
            return Phrase(relation, *self.relations[relation].in_typed_order(*words))
        return Typed(words[0], words[1])
