"""Structure that a parser gave: a sentence in CoNLL-U, or a spaCy `Doc` or `Span`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from distcomp.core.arcs import CLASSES
from distcomp.core.arrays import offsets
from distcomp.core.errors import InputError, excerpt
from distcomp.core.phrase import Relation
from distcomp.grammar import schemes
from distcomp.grammar.token_classes import OTHER
from distcomp.text.assembly import Parsed
from distcomp.text.parser.profiles import key_for
from distcomp.text.senses import Senses
from distcomp.text.spelling import find_key
from distcomp.text.tokens import Token

_FARTHEST = 10_000  # characters of comments before the first token
_FIRST_TOKEN = re.compile(r"^\ufeff?\s*1\t.*\t.*\t", re.MULTILINE)


class Line(NamedTuple):
    form: str
    lemma: str
    pos: str
    tag: str
    head: int  # from 1 within the sentence
    label: str


def is_conllu(text: str) -> bool:
    return "\t" in (start := text[:_FARTHEST]) and bool(_FIRST_TOKEN.search(start))


def is_doc(given: Any) -> bool:
    return hasattr(given, "vocab") and hasattr(given, "sents")


def from_conllu(text: str) -> list[list[Line]]:
    sentences: list[list[Line]] = []
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        cells = line.strip().split("\t")
        if not line.strip() or cells[0][0] == "#" or re.fullmatch(r"\d+[-.]\d+", cells[0]):
            continue
        if cells[0] == "1" or not sentences:
            sentences.append([])
        in_turn = cells[0] == str(len(sentences[-1]) + 1)
        if len(cells) < 8 or not (in_turn and cells[6].isdecimal() and cells[1]):
            raise InputError(
                f"line {number} of the CoNLL-U, {excerpt(line)}, should be token "
                f"{len(sentences[-1]) + 1}, with a head in its seventh column and a label after it."
            )
        sentences[-1].append(Line(cells[1], cells[2], cells[3], cells[4], int(cells[6]), cells[7]))
    for lines in sentences:
        if wrong := next((line for line in lines if line.head > len(lines)), None):
            raise InputError(f"the head of {excerpt(wrong.form)} is outside its sentence.")
    return sentences


def from_doc(given: Any) -> list[list[Line]]:
    """In a span, a word whose head lies outside it has none."""
    if len(given) and not given[0].doc.has_annotation("DEP"):
        raise InputError("the spaCy Doc has no parse. Use a model with a parser, or pass its text.")
    lines = []
    for t in given:
        head = t.head.i - given[0].i + 1
        head *= t.head.i != t.i and 0 < head <= len(given)
        lines.append(Line(t.text, t.lemma_, t.pos_, t.tag_, head, t.dep_))
    return [lines]


def analyse(
    sentences: Sequence[Sequence[Line]],
    senses: Senses,
    relations: Mapping[str, Relation],
    settings: Mapping[str, Any],
) -> list[Parsed]:
    """By the same rules as the corpus's own sentences."""
    import pyarrow as pa

    from distcomp.grammar.corpus_lemmas import CorpusLemmas
    from distcomp.grammar.lexicon import Lexicon
    from distcomp.grammar.particles import with_particles
    from distcomp.grammar.skeleton import find_skeleton, link_names
    from distcomp.store.shard import Shard

    if not (lines := [line for sentence in sentences for line in sentence]):
        return []
    columns = dict(zip(Line._fields, map(list, zip(*lines, strict=True)), strict=True))
    labels, heads = columns.pop("label"), np.array(columns.pop("head"), np.uint16)
    table, codes = (
        pa.table({**columns, "count": [1] * len(lines)}),
        np.arange(len(lines), dtype="i4"),
    )
    shard = Shard(table, labels, offsets(np.array([*map(len, sentences)])), codes, heads, codes)
    annotation = _annotation(lines, settings)._replace(
        particles=senses.vocabulary.language.particles,
        corpus_lemmas=CorpusLemmas.behind(senses.artefact),
    )
    lexicon, names = (
        Lexicon((shard := with_particles(shard)).lexicon, annotation),
        link_names(relations),
    )
    found = find_skeleton(shard, lexicon, relations)
    by_form = settings.get("vocabulary", {}).get("key") == "form"
    words, lemmas = [], columns["form"] if by_form else lexicon.lemmas.take(shard.words).to_pylist()
    for line, lemma, kind, parent, link, marker in zip(lines, lemmas, *found, strict=True):
        recorded = senses.recorded(line.form)
        key = find_key(lemma, senses.vocabulary, CLASSES[kind] if kind < OTHER else None)
        key = key or key_for(line.form, recorded, kind, senses.vocabulary)
        is_silent = kind > OTHER and not line.form[0].isalnum()
        token = Token(line.form, senses.of_key(key) if key else (), is_silent=bool(is_silent))
        words.append(Parsed(token, kind <= OTHER, key, int(parent), names[link], int(marker)))
    return words


def _annotation(lines: Sequence[Line], settings: Mapping[str, Any]) -> schemes.Annotation:
    tagsets = {name: schemes.Tagset(**own) for name, own in settings.get("tagsets", {}).items()}
    labels = {n: schemes.LabelScheme(**own) for n, own in settings.get("label_schemes", {}).items()}
    seen = {
        name: Counter(getattr(line, name) for line in lines) for name in ("pos", "tag", "label")
    }
    found = schemes.annotate(
        seen, schemes.shipped_tagsets() | tagsets, schemes.shipped_schemes() | labels
    )
    if not found.scheme:
        raise InputError(
            f"the parse cannot be used: it has {found.description}. "
            "Describe them under tagsets and label_schemes, or give plain text."
        )
    return found
