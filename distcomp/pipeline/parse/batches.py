"""Cut text into batches, and parse one.

A batch is named by a hash of its text and the model, so a file that exists is up to date.
"""

import gzip
import heapq
import json
import os
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

import xxhash

from distcomp.core.errors import InputError
from distcomp.corpus.files import CorpusFile
from distcomp.corpus.raw.cleaning.hyphens import Spellings
from distcomp.corpus.raw.cleaning.tally import Tally
from distcomp.corpus.raw.fields import kept_fields
from distcomp.corpus.raw.passages import read_passages
from distcomp.corpus.raw.spacy_conllu import Parser, Passage
from distcomp.corpus.raw.texts import TextSettings, read_documents
from distcomp.files.zstd import zstd
from distcomp.pipeline.parse_folder import ParseFolder, Text, batch_key, checksum
from distcomp.store.keys import digest

EXAMPLES = 3
_VERSION = 2  # raise it when the same passages would be written differently
_PASSAGES_SAMPLED, _CHARACTERS_SAMPLED = 15, 200


class Input(NamedTuple):
    """A text, and the file from which it can be read now."""

    text: Text
    file: CorpusFile


class _Sourced(NamedTuple):
    path: str  # of the text that the passage is from
    passage: Passage


@dataclass(frozen=True)
class Recipe:
    """All that decides how a text is cut and parsed."""

    reading: TextSettings
    parser: Parser
    batch_size: int
    words: int | None

    @property
    def key(self) -> str:
        return digest(
            [_VERSION, vars(self.reading), self.parser.fingerprint, self.batch_size, self.words]
        )


@dataclass
class Cut:
    """What came of cutting some inputs together."""

    texts: list[Text] = field(default_factory=list)  # those that --words reached
    names: list[str] = field(default_factory=list)
    samples: dict[str, list[str]] = field(default_factory=dict)  # of each text's unparsed part
    documents: int = 0
    cleaned: Tally = field(default_factory=Tally)
    empty: int = 0
    first_empty: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the readers guessed or left out


def cut_inputs(
    recipe: Recipe, folder: ParseFolder, parsed: Container[str | None], inputs: list[Input]
) -> Cut:
    """Put the text of each batch among the folder's work, unless its key is in `parsed`."""
    cut, within = Cut(), Passage("")
    first_name = os.path.basename(inputs[0].text.origin).partition(".")[0]
    stem = re.sub(r"\W+", "-", first_name)[:40].strip("-") or "text"
    passages = _passages(inputs, recipe.reading, cut)
    if recipe.words:
        passages = _first(passages, recipe.words)
    for number, sourced in enumerate(_batched(passages, recipe.batch_size)):
        batch = [passage for _, passage in sourced]
        continued = Passage("") if batch[0].document else within._replace(text="")
        batch_hash = digest([_VERSION, recipe.parser.fingerprint, continued, batch])
        name = f"{stem}-{number:05}-{batch_hash}.conllu.gz"
        cut.names.append(name)
        if batch_key(name) not in parsed:
            text = json.dumps([continued, *batch]).encode()
            (folder.work / f"{name}.text").write_bytes(zstd.compress(text))
            _add_to_samples(cut.samples, sourced)
        within = next((passage for passage in reversed(batch) if passage.document), within)
    return cut


def _add_to_samples(samples: dict[str, list[str]], batch: list[_Sourced]) -> None:
    """The smallest hashes choose passages from all over a text, and the same ones each time."""
    for path, passages in groupby(batch, key=lambda sourced: sourced.path):
        candidates = {sourced.passage.text[:_CHARACTERS_SAMPLED] for sourced in passages}
        candidates.update(samples.get(path, []))
        samples[path] = heapq.nsmallest(
            _PASSAGES_SAMPLED, candidates, key=lambda text: xxhash.xxh3_64_intdigest(text.encode())
        )


def _passages(inputs: list[Input], reading: TextSettings, cut: Cut) -> Iterator[_Sourced]:
    for text, file in inputs:
        cut.texts.append(text)
        for passage in _passages_of(file, text.name, reading, cut):
            yield _Sourced(text.path, passage)
        file.check_unchanged()


def _passages_of(file: CorpusFile, name: str, reading: TextSettings, cut: Cut) -> Iterator[Passage]:
    spellings = Spellings()
    for document in read_documents(file.path, replace(reading, known_as=name)):
        cut.notes += document.notes
        passages = read_passages(document, reading, cut.cleaned, spellings)
        if first := next(passages, None):
            cut.documents += 1
            yield Passage(first, document.id, document.title, kept_fields(document.fields, name))
            yield from map(Passage, passages)
        else:
            cut.empty += 1
            cut.first_empty = [*cut.first_empty, document.place][:EXAMPLES]


def _first(passages: Iterator[_Sourced], words: int) -> Iterator[_Sourced]:
    for sourced in passages:
        yield sourced
        words -= len(sourced.passage.text.split())
        if words <= 0:
            return


def _batched(passages: Iterator[_Sourced], size: int) -> Iterator[list[_Sourced]]:
    batch, length = [], 0
    for sourced in passages:
        batch.append(sourced)
        length += len(sourced.passage.text)
        if length >= size:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def parse_batch(parser: Parser, folder: ParseFolder, name: str) -> tuple[int, int]:
    """Returns the numbers of sentences and tokens."""
    text = folder.work / f"{name}.text"
    if not text.exists():
        raise InputError(
            f"a worker cannot find {text}.\n"
            "Give -o a folder that all workers see at the same path, and repeat the command."
        )
    within, *passages = [Passage(*row) for row in json.loads(zstd.decompress(text.read_bytes()))]
    sentences = list(parser.sentences(passages, digest(name)[:12], within))
    conllu = "".join(lines for lines, _ in sentences).encode()
    content = gzip.compress(conllu, compresslevel=6, mtime=0)
    folder.checksum_of(name).write_bytes(checksum(content))
    # Written among the work, so that what a killed worker leaves goes away with the rest of it.
    written = folder.work / f"{name}.{os.urandom(8).hex()}"
    written.write_bytes(content)
    os.replace(written.path, (folder.root / name).path)
    return len(sentences), sum(tokens for _, tokens in sentences)
