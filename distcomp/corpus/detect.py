"""Tell a corpus file's format from its first lines."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any, NoReturn

from distcomp.core.errors import InputError, excerpt
from distcomp.corpus.grammar import known_share, shipped_tagsets
from distcomp.corpus.layout import FIELD_ALIASES, FIELDS, Layout, ReadSettings
from distcomp.files.streams import decode, refuse_binary

SAMPLE_BYTES = 1 << 19
_SAMPLE_ROWS = 2_000
_BLOCKS = ("s", "doc", "text", "p", "head", "div", "seg", "u", "item", "file", "title")
_CONLL = {"index": 0, "form": 1, "lemma": 2, "pos": 3, "tag": 4, "head": 6, "label": 7}
_LEMPOS = re.compile(r"-[a-z]$")
BNC = Layout("bnc", width=3, lemma=1, tag=2, blank_breaks=False)
TEXT = Layout("text", spaced=True)


class _Sample:
    """The first token lines of a file, cut into columns."""

    def __init__(self, path: str, lines: list[str]) -> None:
        self.path = path
        content = [line for line in lines if line.strip(" \t")]
        self.has_gaps = any(not line.strip() for line in "\n".join(lines).strip().split("\n"))
        markup = [line.strip(" \t") for line in content if _is_markup(line)]
        self.elements = {m[1] for line in markup if (m := re.match(r"</?([\w.:-]+)", line))}
        self.marked_up = len(markup) / max(1, len(content))
        self.lines = [line for line in content if not _is_markup(line)]
        # `#` is a comment in some formats and a token in others, so it is evidence of neither.
        self.lines = [line for line in self.lines if line[0] != "#"][:_SAMPLE_ROWS]
        tabbed = [line for line in self.lines if "\t" in line.strip(" \t")]
        self.spaced = len(tabbed) * 2 < len(self.lines)
        if self.spaced:
            rows = [re.split("[ \t]+", line.strip(" \t")) for line in self.lines]
        else:
            rows = [line.rstrip(" \t").split("\t") for line in tabbed]
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.regular = widths[self.width] >= 0.6 * len(rows)
        self.rows = [row for row in rows if not re.fullmatch(r"\d+[-.]\d+", row[0])] or rows

    def column(self, number: int) -> list[str]:
        return [row[number] for row in self.rows if len(row) > number]

    def share(self, number: int, pattern: str) -> float:
        values = self.column(number)
        return sum(bool(re.fullmatch(pattern, value)) for value in values) / max(1, len(values))

    def is_numeric(self, number: int) -> bool:
        return self.share(number, r"\d+") >= 0.4 and self.may_be_heads(number)

    def may_be_heads(self, number: int) -> bool:
        return self.share(number, r"-?\d+|_|") >= 0.6

    def is_filled(self, number: int) -> bool:
        return bool(self.column(number)) and self.share(number, "_?") < 0.5

    def counts_tokens(self, number: int) -> bool:
        values = [int(v) if re.fullmatch("[0-9]{1,9}", v) else -9 for v in self.column(number)]
        steps = sum(now in (1, before + 1) for before, now in pairwise([-9, *values]))
        return bool(values) and steps >= 0.6 * len(values)

    def refuse(self, cause: str, remedy: str | None = None) -> NoReturn:
        remedy = remedy or (
            "Name its columns in order, with _ for any to ignore, as in "
            "--set ingest.columns=form,tag,lemma; or set ingest.format."
        )
        start = f" Its text begins {excerpt(self.lines[0])}." if self.lines else ""
        raise InputError(f"{self.path}: {cause}.{start}\n{remedy}")


def _is_markup(line: str) -> bool:
    line = line.strip(" \t")
    if line[:1] != "<" or line[-1:] != ">" or "\t" in line:
        return False
    return not re.fullmatch(r"<s> [^<>]+ </s>", line)


def detect(path: str, head: bytes, reading: ReadSettings) -> Layout:
    refuse_binary(path, head[:4096])
    raw_lines = head.split(b"\n")
    if len(head) >= SAMPLE_BYTES and len(raw_lines) > 1:
        raw_lines.pop()
    lines = [decode(line).lstrip("\ufeff").rstrip("\r") for line in raw_lines[: 4 * _SAMPLE_ROWS]]
    first = next((line.strip() for line in lines if line.strip()), "")
    name = reading.format
    words_in_xml = re.search(rb"<bncDoc\b|<w\s[^<>\t]*\b(c5|hw)\s*=[^<>\t]*>[^<>\t]+</w>", head)
    if name == "bnc" or (name == "auto" and first.startswith("<") and words_in_xml):
        return BNC
    if name == "text":
        return TEXT

    sample = _Sample(path, lines)
    declared = re.match(r"#\s*global\.columns\s*=(.*)", first)
    if reading.columns:
        layout = _mapped(sample, reading.columns, "vertical" if name == "auto" else name)
    elif declared and name in ("auto", "conllu"):
        layout = _declared(sample, declared[1].split())
    else:
        layout = _named(sample, _guess(sample, first) if name == "auto" else name)
    if layout is TEXT:
        return layout
    sentences = tuple(sorted(sample.elements & {"s", "sentence"}))
    breaks = tuple(reading.breaks or sentences or _BLOCKS)
    unbroken = layout.index < 0 and not (sentences or reading.breaks or sample.has_gaps)
    tags = set(sample.column(layout.tag)) if unbroken and layout.tag > 0 else set()
    return replace(
        layout,
        final_tags=tuple(sorted(tags & {"SENT", "$.", "."})),
        spaced=sample.spaced and layout.width > 1,
        breaks=breaks,
        blank_breaks=layout.index == 0 or not (sentences or reading.breaks),
    )


def _guess(sample: _Sample, first: str) -> str:
    if not sample.rows:
        if first.startswith("<") and sample.marked_up > 0.5 and "</" in first[1:]:
            sample.refuse("this is markup, but not the BNC's", "Convert it to CoNLL-U or text.")
        return "conllu"
    if sample.counts_tokens(0) and (sample.regular or sample.width > 10):
        if found := _guess_conll(sample):
            return found
        if not sample.spaced or sample.width > 3:
            sample.refuse(f"its {sample.width} numbered columns are those of no known format")
    if sample.width == 6 and sample.counts_tokens(3) and sample.may_be_heads(4):
        return "wacky"
    if not sample.spaced:
        return "vertical"
    if sample.elements and sample.regular and sample.width <= 3 and sample.marked_up < 0.7:
        return "vertical"
    _refuse_unless_tokenised(sample, first)
    return "text"


def _guess_conll(sample: _Sample) -> str | None:
    width = sample.width
    if width >= 11 and sample.is_numeric(9):
        return "conll2009"
    if width >= 10 and sample.is_numeric(8) and not sample.is_numeric(6):
        return "conll2008" if sample.is_filled(9) else "conll2009"
    if (8 <= width <= 10 and sample.may_be_heads(6)) or (width > 10 and sample.is_numeric(6)):
        tags = shipped_tagsets()["universal"]
        coarse = Counter(sample.column(3))
        return "conllu" if known_share(coarse, tags.classes, [*tags.other, "_"]) > 0.5 else "conllx"
    if width == 7 and sample.may_be_heads(5):
        return "corenlp"
    return None


def _refuse_unless_tokenised(sample: _Sample, first: str) -> None:
    as_text = "If it really holds one tokenised sentence a line, --set ingest.format=text."
    parse = f"Turn it into CoNLL-U with `distcomp parse`. {as_text}"
    tokens = [token for row in sample.rows for token in row]
    if sum(bool(re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", t)) for t in tokens) > 0.6 * len(tokens):
        sample.refuse("it holds mostly numbers, as vectors do", f"Give it as --vectors. {as_text}")
    if sum(bool(re.search(r".[/_|][A-Z$]{2,}\d?$", token)) for token in tokens) > 0.6 * len(tokens):
        remedy = f"Write a token on each line, with a tab before its tag. {as_text}"
        sample.refuse("its words seem to have their tags attached", remedy)
    if first.startswith('{"'):
        sample.refuse("this is JSON, not a corpus format", parse)
    if first.lower().startswith(("<?xml", "<!doctype", "<html")):
        sample.refuse("this is markup, but not the BNC's", as_text)
    if (
        sample.regular
        and sample.width > 1
        and len(sample.rows) > 20
        and _tag_column(sample, [1, 2])
    ):
        sample.refuse("it could be tokenised text, or columns separated by spaces")
    if sample.width == 1 and sample.regular and len(sample.rows) > 20:
        remedy = f"For one token a line, --set ingest.format=vertical. {as_text}"
        sample.refuse("each line has one word, which could be a token or a sentence", remedy)
    attached = sum(bool(re.search(r"[^\W\d_]{2}[,;?!]$|[a-z]{4}\.$", token)) for token in tokens)
    separate = sum(token in ",.;?!" for token in tokens)
    if attached > max(separate, 0.02 * len(tokens)):
        sample.refuse("punctuation sticks to its words, so it looks like raw text", parse)


def _named(sample: _Sample, name: str) -> Layout:
    def gold_or(gold: int, predicted: int) -> int:
        return gold if sample.is_filled(gold) or not sample.is_filled(predicted) else predicted

    match name:
        case "conllu" | "conllx":
            # Some writers leave out the last two columns, or add their own.
            width = sample.width if sample.width >= 8 and sample.regular else 10
            padded = any(line.count("\t") == 9 for line in sample.lines[:50]) and width < 10
            return Layout(name, 10 if padded else width, **_CONLL)  # type: ignore[arg-type]
        case "conll2008":
            # The parse is over the split tokens, which have no gold tag of their own.
            form, lemma, tag = gold_or(5, 1), gold_or(6, 2), gold_or(3, 4)
            return Layout(name, 10, True, 0, form, lemma, gold_or(7, 4), tag, head=8, label=9)
        case "conll2009":
            head = gold_or(8, 9)
            return Layout(name, 12, True, 0, 1, gold_or(2, 3), -1, gold_or(4, 5), head, head + 2)
        case "corenlp":
            return Layout(name, 7, index=0, form=1, lemma=2, tag=3, head=5, label=6)
        case "wacky":
            return Layout(name, 6, lemma=1, tag=2, index=3, head=4, label=5)
        case "vertical":
            return _vertical(sample)
    return TEXT


def _vertical(sample: _Sample) -> Layout:
    if not sample.regular or sample.share(0, r"\S+( \S+){2,}") > 0.5:
        sample.refuse("its lines hold tabs, but not the regular columns of one token a line")
    others = list(range(1, sample.width))
    if sample.width == 4 and sample.is_numeric(2) and _tag_column(sample, [1]):  # Malt-TAB
        return Layout("vertical", 4, tag=1, head=2, label=3)
    if any(map(sample.is_numeric, others)) and sample.width > 3:
        sample.refuse(f"its {sample.width} columns seem to hold a parse, in no known order")
    lemmas = [number for number in others if _resembles_forms(sample, number)]
    others = [number for number in others if number not in lemmas]
    tag = _tag_column(sample, others)
    if tag is None and len(others) == 1 and sample.share(others[0], r"\S*[A-Z]\S*") > 0.6:
        tag = others[0]
    if len(lemmas) > 1 or (others and tag is None):
        sample.refuse(
            f"it is unclear which of its {sample.width} columns are the tag and the lemma"
        )
    lemma = lemmas[0] if lemmas else -1
    lempos = bool(lemmas) and sample.share(lemma, ".+-[a-z]") > 0.7
    return Layout("vertical", max(1, sample.width), lemma=lemma, tag=tag or -1, lempos=lempos)


def _resembles_forms(sample: _Sample, number: int) -> bool:
    pairs = [
        (row[0].lower(), _LEMPOS.sub("", row[number]).lower())
        for row in sample.rows
        if len(row) > number and row[0].isalpha() and row[number] not in ("<unknown>", "_")
    ]
    return sum(form[:2] == lemma[:2] for form, lemma in pairs) > 0.45 * len(pairs) > 0


def _tag_column(sample: _Sample, numbers: list[int]) -> int | None:
    tagsets = shipped_tagsets().values()
    shares = {
        number: max(
            known_share(Counter(sample.column(number)), t.classes, t.other) for t in tagsets
        )
        for number in numbers
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= 0.6 else None


def _mapped(sample: _Sample, columns: list[str] | dict[str, int], name: str) -> Layout:
    if isinstance(columns, dict):
        places = {field: number - 1 for field, number in columns.items()}
        width = max(columns.values())
    else:
        places = {field: number for number, field in enumerate(columns) if field != "_"}
        width = len(columns)
    fields: dict[str, Any] = {"lemma" if f == "lempos" else f: n for f, n in places.items()}
    wider = isinstance(columns, dict) or sample.width > width
    return Layout(name, width, wider, lempos="lempos" in places, **fields)


def _declared(sample: _Sample, names: list[str]) -> Layout:
    fields = [FIELD_ALIASES.get(name.lower(), name.lower()) for name in names]
    places: dict[str, Any] = {field: fields.index(field) for field in FIELDS if field in fields}
    if "form" not in places and "lemma" not in places:
        sample.refuse("its global.columns has neither FORM nor LEMMA")
    places.setdefault("form", places.get("lemma"))
    if "head" not in places or "label" not in places:
        places.update(head=-1, label=-1)
    return Layout("conllu-plus", len(names), **places)
