"""Many small files are read together, with the results of reading each alone."""

import gzip

import numpy as np
import pytest
from helpers import artefacts, random_sentences
from reference import write_conllu

import distcomp
from distcomp import InputError
from distcomp.pipeline.inspection import inspect
from distcomp.pipeline.steps import ingest

PENN = {"NOUN": "NN", "ADJ": "JJ", "VERB": "VB", "DET": "DT", "ADP": "IN", "PUNCT": "."}


@pytest.fixture
def folder(tmp_path, cut_corpus, monkeypatch):
    monkeypatch.setattr(ingest, "_LOT_BYTES", 60_000)
    (folder := tmp_path / "corpus").mkdir()
    sentences = cut_corpus.read_text().split("\n\n")
    for number in range(220):
        text = "\n\n".join(sentences[3 * number : 3 * number + 3])  # with no line end
        rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
        if number % 50 == 1:  # other layouts, and the same one with other tags
            text = "".join(f"{row[1]}\t{PENN.get(row[3], 'DT')}\t{row[2]}\n" for row in rows)
        elif number % 50 == 2:
            for coarse, fine in PENN.items():
                text = text.replace(f"\t{coarse}\t", f"\t{fine}\t")
        elif number % 50 == 3:
            text = "".join(f"{row[1]}\t{PENN.get(row[3], 'DT')}\t{row[2]}-n\n" for row in rows)
        elif number == 204:  # several blocks long
            text = "\n\n".join(sentences[:600])
        saved = ("\ufeff" + text.replace("\n", "\r\n") if number % 7 == 0 else text).encode()
        (folder / f"{number:03}").write_bytes(gzip.compress(saved) if number % 2 else saved)
    (folder / "100").write_text("# nothing\n")
    (folder / "110").write_text(f"{sentences[0]}\n\n{sentences[1]}\n9\tbroken\n\n{sentences[2]}\n")
    return folder


def test_the_results_are_those_of_each_file_alone(folder, build, monkeypatch):
    quick = {"svd__dimensions": 5, "reader__tokens": 0, "tasks": []}
    together, described = build(folder, "train", **quick), inspect(None, {"corpus": str(folder)})
    monkeypatch.setattr(ingest, "_MANY", 10**6)
    alone = build(folder, "train", "alone", **quick)
    assert sum(name.startswith("corpus/") for name in artefacts(together)) < 20
    assert described == inspect(None, {"corpus": str(folder)})
    assert [(f["file"][-3:], f["line"] > 5) for f in described["faults"]] == [("110", True)]
    assert list(together.space().words) == list(alone.space().words)
    assert not (together.space("counts").vectors != alone.space("counts").vectors).nnz
    assert together.space().observed.phrases == alone.space().observed.phrases
    lines = [sorted(map(repr, run.concordance("the", k=1_000))) for run in (together, alone)]
    assert lines[0] == lines[1]
    assert len(lines[0]) > 200


def test_a_new_file_has_few_others_read_again(folder, build):
    def read():
        return {
            path for name, path in artefacts(build(folder, "ingest")).items() if "corpus/" in name
        }

    before = read()
    (folder / "050a").write_text(write_conllu(random_sentences(0, 3)))
    assert len(before - read()) == 1


def test_a_file_that_is_no_corpus_is_named(folder, build):
    (folder / "077").write_bytes(np.arange(200, dtype=np.uint8).tobytes())
    with pytest.raises(InputError, match="077 is not a text file"):
        distcomp.run(corpus=folder, output=folder.with_name("run"), cluster="inline")


@pytest.mark.parametrize(
    "sentence", ["the old dog ran {} miles .\n", "dog\tNN\nran\tVBD\n{}\tCD\n\n"]
)
def test_no_text_is_lost_or_joined_at_the_end_of_a_file(tmp_path, monkeypatch, sentence):
    monkeypatch.setattr(ingest, "_MANY", 3)
    sizes = [3, 17_000, 2, 5, 2, 4]
    for number, size in enumerate(sizes):
        (tmp_path / f"{number}").write_text("".join(map(sentence.format, range(size))).rstrip())
    assert [f["sentences"] for f in inspect(None, {"corpus": str(tmp_path)})["files"]] == sizes
