"""Users' lists of phrases, and of triples: two words and the one key that stands for both."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from distcomp.core.errors import InputError, excerpt, suggest
from distcomp.core.phrase import ANY_RELATION, Phrase, Relation
from distcomp.files.key_escapes import unescape
from distcomp.files.spreadsheet import Line, Sheet, keyword, read_sheet

_HEADINGS = {
    "relation": ("relation", "rel"),
    "dependent": ("dependent", "dependant", "modifier", "Modifikator"),
    "head": ("head", "Kopf"),
    "first": ("word1",),
    "second": ("word2",),
    "phrase": ("phrase", "phrases", "compound", "compounds", "expression", "Kompositum"),
    "split": ("split",),
}
_PAIRS = [{"dependent", "head"}, {"first", "second"}]
_SPLITS = {"train": "train", "training": "train", "test": "test", "dev": "dev", "validation": "dev"}


class Listed(NamedTuple):
    phrase: Phrase
    whole: str | None = None  # of a triple: the key whose vector is the observed one
    split: str | None = None
    typed: bool = False  # the words are known only by their order, not by their roles

    def readings(self, relations: Mapping[str, Relation]) -> Iterator[Phrase]:
        """A phrase of no stated relation is looked for in each."""
        yield self.phrase
        if self.phrase.relation == ANY_RELATION and self.whole is None:
            words = self.phrase.words
            for name, relation in relations.items():
                yield Phrase(name, *(relation.in_typed_order(*words) if self.typed else words))


def read_list(
    path: str, relations: Mapping[str, Relation], relation: str, triples: bool = False
) -> tuple[list[Listed], list[str]]:
    """The phrases, and notes on the file. `relation` serves for lines that name none."""
    sheet = read_sheet(path, _HEADINGS, [*_PAIRS, *([] if triples else [{"phrase"}])])
    if not sheet.lines:
        raise InputError(f"{path} lists no phrases.")
    names = {keyword(name): name for name in relations}
    columns = sheet.columns or _columns_by_place(sheet, names, triples)
    if triples and "phrase" not in columns:
        raise InputError(
            f"{path} needs a column `phrase`, with the key that stands for both words."
        )
    listed, width = [], sheet.width
    for line in sheet.lines:
        if not sheet.columns and len(line.cells) != width:
            found = excerpt(" ".join(line.cells))
            raise sheet.error(line, f"{found} should have {width} cells, as other lines do.")
        cells = {column: unescape(line.cells[number]) for column, number in columns.items()}
        given = cells.get("relation") or relation
        if (name := given if given in relations else names.get(keyword(given))) is None:
            hint = f"{suggest(given, relations)} New ones are defined under `relations`."
            raise sheet.error(line, f"unknown relation {excerpt(given)}. {hint}")
        words, typed = _words(sheet, line, cells)
        if relations[name].typed == "head-first" and not (
            sheet.columns or sheet.spaced or triples or "phrase" in columns
        ):
            raise sheet.error(
                line,
                f"it is unclear which word of this {name} phrase is the head.\n"
                "Add a header that names the columns `dependent` and `head`.",
            )
        if triples and not cells["phrase"]:
            raise sheet.error(line, "the phrase's own key is missing.")
        split = cells.get("split") or None
        if split and (split := _SPLITS.get(keyword(split))) is None:
            raise sheet.error(
                line, f"the split {excerpt(cells['split'])} is not train, test or dev."
            )
        phrase = Phrase(name, *(relations[name].in_typed_order(*words) if typed else words))
        listed.append(Listed(phrase, cells["phrase"] if triples else None, split, typed))
    return listed, sheet.notes


def _columns_by_place(sheet: Sheet, relations: Mapping[str, str], triples: bool) -> dict[str, int]:
    full = [line.cells for line in sheet.lines if len(line.cells) == sheet.width]
    places, columns = list(range(sheet.width)), {}

    def mostly(place: int, pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, cells[place])) for cells in full) > len(full) / 2

    whole = [place for place in places if mostly(place, r"\S+ \S+") and not triples]
    for place in (0, sheet.width - 1):
        named = sum(keyword(cells[place]) in relations for cells in full) > len(full) / 2
        # "an" is a word too, so a lower-case one needs the phrase to be complete without it.
        if named and (whole or sheet.width > 2 + triples):
            columns["relation"] = places.pop(place)
            break
    numbers = [place for place in places if mostly(place, r"[-+]?\d+([.,]\d+)?")]
    if len(whole) == 1 and len(places) - len(numbers) == 1:
        return {**columns, "phrase": whole[0]}
    layouts = [["first", "second", "phrase"]] if triples else [["first", "second"], ["phrase"]]
    for layout in layouts:
        if len(layout) == len(places) and not (whole or numbers):
            return {**columns, **dict(zip(layout, places, strict=True))}
    wanted = "dependent, head and phrase" if triples else "dependent and head, or phrase"
    raise sheet.error(
        sheet.lines[0],
        f"it is unclear what the {sheet.width} cells of {excerpt(' '.join(full[0]))} are.\n"
        f"Add a header that names the columns: {wanted}; and relation, if there is one.",
    )


def _words(sheet: Sheet, line: Line, cells: dict[str, str]) -> tuple[list[str], bool]:
    """The two words, and whether they are in typed order."""
    by_role = {"dependent", "head"} <= cells.keys()
    if by_role or {"first", "second"} <= cells.keys():
        words = [
            cells[name] for name in (("dependent", "head") if by_role else ("first", "second"))
        ]
    else:
        words = cells["phrase"].split()
    if len(words) != 2 or not all(words):
        raise sheet.error(line, f"{excerpt(' '.join(line.cells))} does not give two words.")
    return words, not by_role
