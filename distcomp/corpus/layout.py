"""What a user can say about a corpus file, and what the scanner needs to know of it."""

import codecs
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from distcomp.core.errors import suggest
from distcomp.core.settings import Count, Names, Settings

Format = Literal[
    "auto", "conllu", "conllx", "conll2008", "conll2009", "corenlp", "wacky", "vertical", "bnc",
    "text",
]  # fmt: skip
FIELDS = ("index", "form", "lemma", "pos", "tag", "head", "label")
FIELD_ALIASES = {"id": "index", "word": "form", "upos": "pos", "xpos": "tag", "deprel": "label"}


class ReadSettings(Settings):
    """The settings that decide which tokens a file yields."""

    format: Format = "auto"
    columns: Names[str] | dict[str, Count] | None = None
    breaks: Names[str] | None = None
    encoding: str | None = None
    max_line: Annotated[Count, Field(le=1 << 28)] = 1 << 20
    max_sentence: Annotated[Count, Field(le=65_535)] = 5_000

    @field_validator("columns")
    @classmethod
    def _name_fields(cls, columns: Any) -> Any:
        if not columns:
            return None
        names = [FIELD_ALIASES.get(name.lower(), name.lower()) for name in columns]
        for name in names:
            if name not in (*FIELDS, "_", "lempos"):
                raise ValueError(f"no column is called {name!r}. {suggest(name, [*FIELDS, '_'])}")
            if name != "_" and names.count(name) > 1:
                raise ValueError(f"should name {name} only once")
        if "form" not in names or ("head" in names) != ("label" in names):
            raise ValueError("should include form, and either both head and label or neither")
        if isinstance(columns, dict):
            return dict(zip(names, columns.values(), strict=True))
        return names

    @field_validator("encoding")
    @classmethod
    def _name_encoding(cls, encoding: str | None) -> str | None:
        try:
            b"".decode(encoding or "utf-8")
            name = codecs.lookup(encoding or "utf-8").name
        except LookupError:
            raise ValueError("should be an encoding such as latin-2 or cp1251") from None
        return None if name.startswith("utf-8") else name


@dataclass(frozen=True)
class Layout:
    """Columns count from 0; -1 is a field that the file lacks."""

    format: str
    width: int = 1
    wider: bool = False  # further columns may follow
    index: int = -1
    form: int = 0
    lemma: int = -1
    pos: int = -1
    tag: int = -1
    head: int = -1
    label: int = -1
    spaced: bool = False  # runs of spaces separate the columns
    breaks: tuple[str, ...] = ("s",)  # elements whose start and end also end a sentence
    blank_breaks: bool = True
    final_tags: tuple[str, ...] = ()  # that end a sentence, in a file with no other breaks
    lempos: bool = False  # lemmas look like `player-n`

    @property
    def comments(self) -> bool:
        """Whether a line that starts with `#` is a comment even if it holds a tab."""
        return self.index == 0
