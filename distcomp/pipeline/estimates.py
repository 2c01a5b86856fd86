"""Rough sizes of what is not built yet. What is finished supplies its own figures."""

from functools import cached_property
from typing import Any, NamedTuple

from distcomp.counting.vocabulary import default_min_count
from distcomp.files.streams import expansion
from distcomp.pipeline.decomposition import MAX_GRAM_COLUMNS
from distcomp.pipeline.plan import Plan, Source
from distcomp.pipeline.stages import ingest
from distcomp.pipeline.stages.reduce import usual_dimensions
from distcomp.pipeline.stages.train import WORKER_ITSELF, fits_of

_SAMPLE_BYTES, _SAMPLE_FILES = 1 << 20, 3


class Cost(NamedTuple):
    disk: float = 0
    memory: float = WORKER_ITSELF  # of one worker
    scratch: float = 0  # disk that is freed when the artefact is finished


class Estimates:
    """The growth laws were fitted to English corpora of 25 thousand to 2.9 billion tokens."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._config = plan, plan.config

    def _known(self, name: str, key: str) -> Any:
        artefact = self._plan.get(name)
        return artefact.info.get(key) if artefact and artefact.finished else None

    @cached_property
    def _density(self) -> float:
        """Tokens for each byte of the files that are yet to be read."""
        unread = [source for source, file in ingest.files(self._plan) if not file.finished]
        sample = sorted(unread, key=lambda source: -source.file.size)[:_SAMPLE_FILES]
        return sum(map(_tokens_in_a_byte, sample)) / max(1, len(sample))

    def _tokens_of(self, number: int) -> float:
        known = self._known(f"corpus/{number}", "tokens")
        return float(
            self._plan.sources[number].file.size * self._density if known is None else known
        )

    @cached_property
    def shape(self) -> dict[str, int]:
        config, settings = self._config, self._config.vocabulary
        tokens = sum(map(self._tokens_of, range(len(self._plan.sources))))
        given = sum(file.size for file in self._plan.files) * (not config.corpus)
        least = (
            default_min_count(int(tokens)) if settings.min_count == "auto" else settings.min_count
        )
        frequent = 1.7 * (tokens / least) ** 0.7 + given / 2_000 + 1
        words = self._known("words", "words") or min(frequent, settings.max_rows)
        contexts = self._known("contexts", "contexts") or min(words, settings.contexts)
        window = 12 if config.count.window == "sentence" else min(12, config.count.window)
        pairs = 0.17 * window * tokens + given / 15 + 1
        cells = self._known("counts", "cells") or 1 / (1 / pairs + 1 / (0.35 * words * contexts))
        found = self._known("phrases", "phrases")
        usual = min(max(tokens / 550, min(2_000, tokens / 100)), config.phrases.limit)
        phrases = sum(found.values()) if found else usual + len(self._plan.triples)
        sizes = {"tokens": tokens, "words": words, "contexts": contexts, "cells": cells}
        return {name: round(size) for name, size in {**sizes, "phrases": phrases}.items()}

    def _dimensions(self, space: str) -> int:
        space, config = space.partition("/")[0], self._config
        if shape := self._known(space, "shape"):
            return int(shape[1])
        asked = {
            "svd": config.svd.dimensions,
            "nnse-input": config.nnse.input_dimensions,
            "nnse": config.nnse.dimensions,
        }.get(space, "auto")
        if asked != "auto":
            return int(asked)
        if space == "nnse":
            return self._dimensions("vectors" if config.vectors else "nnse-input")
        return (
            300 if config.vectors else usual_dimensions(self.shape["words"], self.shape["contexts"])
        )

    @cached_property
    def _fits(self) -> dict[str, Any]:
        return {fit.into.key: fit for fit in fits_of(self._plan)}

    def of(self, name: str) -> Cost:
        shape, blocks, artefact = self.shape, self._config.blocks, self._plan[name]
        of_phrases, kind = (
            artefact.kind.startswith("phrase-"),
            artefact.kind.removeprefix("phrase-"),
        )
        rows, columns = shape["phrases" if of_phrases else "words"], shape["contexts"]
        cells = min(0.4 * shape["cells"], rows * columns) if of_phrases else shape["cells"]
        group, block = min(blocks.tokens, shape["tokens"]), min(blocks.cells, cells)
        d = self._dimensions(name)
        if kind == "tokens":
            tokens = self._tokens_of(int(name.partition("/")[2]))
            return Cost(3.4 * tokens, WORKER_ITSELF + 3 * min(blocks.bytes, 40 * tokens))
        if kind in ("words", "contexts", "phrases"):
            return Cost(12 * rows, WORKER_ITSELF + 10 * group, 0.3 * shape["tokens"])
        if kind in ("forms", "examples"):
            sentences = shape["phrases"] * self._config.phrases.examples
            return Cost(
                20 * rows if kind == "forms" else 60 * sentences, WORKER_ITSELF + 10 * group
            )
        if kind == "counts":
            partials = 3 * max(cells, 1.4 * shape["tokens"] * cells / max(1, shape["cells"]))
            return Cost(1.9 * cells, WORKER_ITSELF + 30 * group + 30 * block, partials)
        if kind == "weighted":
            return Cost(4 * cells, WORKER_ITSELF + 50 * block)
        if kind == "basis":
            square = columns * (columns if columns <= MAX_GRAM_COLUMNS else 8 * d)
            memory = WORKER_ITSELF + 10 * square + 40 * columns * d
            return Cost(4 * columns * d, memory, 2 * square * min(32, 1 + cells / 2e7))
        if kind == "dictionary":
            return Cost(4 * d * d, WORKER_ITSELF + 60 * d * (d + 1_024), 20 * d * d)
        if kind == "encoded":  # at the size of the larger of the usual models
            return Cost(4 * rows * 768, WORKER_ITSELF + (1 << 30), 4 * rows * 768)
        if kind in ("svd", "nnse", "vectors"):
            return Cost(4 * rows * d, WORKER_ITSELF + 30 * block + 8 * columns * d, 4 * rows * d)
        if kind == "fit":
            fit, examples = (
                self._fits[artefact.key],
                min(self._config.training.size, shape["phrases"]),
            )
            d, words = self._dimensions(fit.space.name), min(examples // 2, shape["words"]) + 1
            cheap = "parameter_count" in vars(type(fit.model)) or fit.model.effort > 1
            size = fit.model.parameter_count(d, words) if cheap else 2 * d * d
            return Cost(4 * size, WORKER_ITSELF + fit.model.memory_needed(d, examples // 2, words))
        if kind == "rivals":
            held_out = min(self._config.training.size, shape["phrases"]) / 10
            return Cost(4_000 * held_out, WORKER_ITSELF + 4 * d * (rows + shape["phrases"]))
        return Cost(20_000)


def _tokens_in_a_byte(source: Source) -> float:
    from distcomp.corpus.reader import open_corpus
    from distcomp.corpus.scanner import LongLineError, scan_piece

    path, reading = source.file.path, source.description.reading
    with open_corpus(path, reading) as (stream, layout):
        try:
            piece = scan_piece(stream, layout, reading, 0, _SAMPLE_BYTES)
        except LongLineError:  # the run will say where
            return 0.0
    if piece.at_end:
        return len(piece.shard.words) / max(1, source.file.size)
    markup = 3 if layout.format == "bnc" else 1  # which is scanned without its XML
    return len(piece.shard.words) / _SAMPLE_BYTES * expansion(path) / markup
