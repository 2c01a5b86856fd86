"""Notice a text that was both moved and edited, whose old parse would be counted beside the new."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from distcomp.files.streams import as_file, decode, open_text

_SENTENCE = b"# text = "
_OPENING = 20  # characters; a shorter sentence, such as a heading, occurs in unrelated texts


def repeated_texts(samples: Mapping[str, Sequence[str]], parses: Sequence[str]) -> list[str]:
    """The texts of which most sampled passages begin with a sentence of the files in `parses`."""
    telling_samples = {}
    for path, sample in samples.items():
        long_passages = [passage for passage in sample if len(passage) >= _OPENING]
        telling_samples[path] = long_passages or sample
    by_opening = defaultdict(set)
    for sample in telling_samples.values():
        for passage in sample:
            by_opening[passage[:_OPENING]].add(passage)
    if not by_opening:
        return []
    seen = set()
    for sentence in _sentences(parses):
        for passage in by_opening.get(sentence[:_OPENING], ()):
            if passage.startswith(sentence[: len(passage)]):
                seen.add(passage)
    return [
        path
        for path, sample in telling_samples.items()
        if sample and len(seen.intersection(sample)) >= len(sample) / 2
    ]


def _sentences(parses: Sequence[str]) -> Iterator[str]:
    for path in parses:
        with open_text(path) as stream:
            for line in as_file(stream):
                if line.startswith(_SENTENCE):
                    yield decode(line.removeprefix(_SENTENCE)).strip()
