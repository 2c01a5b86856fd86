"""Parse passages with a spaCy model, and write them as CoNLL-U."""

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from distcomp.core.errors import InputError
from distcomp.corpus.files import CorpusFile
from distcomp.corpus.raw.prefixes import Prefixes
from distcomp.corpus.raw.spacy_speed import speed_up
from distcomp.store.keys import digest

_UNUSED = ["ner", "entity_ruler", "entity_linker", "senter", "spancat", "textcat"]
_MOST_STRINGS = 1_000_000
_loaded = threading.local()


class Passage(NamedTuple):
    """The first passage of a document carries its id, title and fields."""

    text: str
    document: str = ""
    title: str = ""
    fields: Sequence[Sequence[str]] = ()  # pairs of a key and a value, each of one line

    def comments(self, id_key: str) -> list[str]:
        """The comments that name and describe the document."""
        named = [(id_key, self.document), ("title", self.title)]
        return [f"{key} = {value}" for key, value in named if value] + self.field_comments()

    def field_comments(self) -> list[str]:
        return [f"meta::{key} = {value}" for key, value in self.fields]


@dataclass(frozen=True)
class Parser:
    model: str
    description: str
    fingerprint: str

    @classmethod
    def named(cls, model: str) -> "Parser":
        model = os.path.abspath(model) if os.path.isfile(f"{model}/config.cfg") else model
        nlp = load_model(model)
        Prefixes(nlp).keep_whole()
        speed_up(nlp)
        import spacy

        release = ".".join(spacy.about.__version__.split(".")[:2])
        description = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}, spaCy {release}"
        # A retrained model often keeps its name and version.
        files = sorted(path for path in Path(nlp.path).rglob("*") if path.is_file())
        hashes = [CorpusFile.at(str(path)).content_hash() for path in files]
        parser = cls(model, " ".join(description.split()), digest([release, hashes]))
        _loaded.parser, _loaded.nlp = parser, nlp
        return parser

    def sentences(
        self, passages: Sequence[Passage], name: str, within: Passage
    ) -> Iterator[tuple[str, int]]:
        """Each sentence's CoNLL-U, and its number of tokens. Sentence ids begin with `name`.

        `within` opened the document that an earlier file left unfinished.
        """
        nlp = self._pipeline()
        parsed = nlp.pipe((passage.text for passage in passages), batch_size=32)
        prefixes = Prefixes(nlp)
        comments, number = [f"parser = {self.description}"], 0
        if not passages[0].document:
            comments += within.comments("doc_id")
        for passage, doc in zip(passages, parsed, strict=True):
            comments += passage.comments("newdoc id")
            for sentence in doc.sents:
                number += 1
                comments += [f"sent_id = {name}-{number}", f"text = {sentence.text}"]
                lines = [f"# {comment}" for comment in comments]
                lines += [_token_line(token, sentence.start, prefixes) for token in sentence]
                yield "\n".join(lines) + "\n\n", len(sentence)
                comments = []

    def _pipeline(self) -> Any:
        """Loaded once a thread, and again now and then, because spaCy keeps every word it meets."""
        current = getattr(_loaded, "parser", None) == self
        stale = not current or len(_loaded.nlp.vocab.strings) > _MOST_STRINGS
        if stale and (found := Parser.named(self.model)) != self:
            raise InputError(
                f"a worker's {self.model} ({found.description}) is not the one that the command "
                f"began with ({self.description}).\nInstall the same model and spaCy everywhere."
            )
        return _loaded.nlp


def load_model(model: str) -> Any:
    try:
        import spacy
    except ImportError as error:
        raise InputError(
            f"parsing needs spaCy, which cannot be imported ({error}).\n"
            "Install it: pip install 'distcomp[parse]'"
        ) from None
    if not (spacy.util.is_package(model) or os.path.exists(model) or model.startswith("blank:")):
        remedy = "Check the path." if os.sep in model else f"Run: python -m spacy download {model}"
        raise InputError(f"the spaCy model {model} is not installed.\n{remedy}")
    try:
        nlp = spacy.load(model, exclude=_UNUSED)
    except Exception as error:  # a model runs code of its own as it loads
        raise InputError(
            f"{model} cannot be loaded as a spaCy model: {str(error).strip()}\n"
            "Give a model's name, or the folder that holds its config.cfg."
        ) from None
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise InputError(
            f"the spaCy model {model} has no dependency parser.\n"
            "Give one that has, such as en_core_web_sm."
        )
    return nlp


def _token_line(token: Any, start: int, prefixes: Prefixes) -> str:
    is_root = token.head.i == token.i
    joined = not token.whitespace_ and token.i + 1 < len(token.doc)
    columns = (
        str(token.i - start + 1),
        token.text,
        " ".join(prefixes.lemma(token).split()),
        token.pos_,
        token.tag_,
        str(token.morph),
        "0" if is_root else str(token.head.i - start + 1),
        token.dep_,
        "",
        "SpaceAfter=No" if joined else "",
    )
    return "\t".join(column or "_" for column in columns)
