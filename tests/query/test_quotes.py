"""Sentences are quoted as they were written, or the answer says that they are not."""

import random
import re

import pytest
from reference import read_conllu, written_tokens

from distcomp.index.matching import Hit
from distcomp.index.uses import lines

ALL = 10**6
QUICK = {"svd__dimensions": 1, "reader__tokens": 0, "tasks": [], "vocabulary__min_count": 1}


def every_word(run):
    """Give a line for each token of the corpus, in its order."""
    index = run.contents.index
    hits = [
        Hit(number, [position])
        for number, segment in enumerate(index.segments)
        for position in range(segment.text.starts[-1])
    ]
    return lines(index, hits)


@pytest.mark.parametrize("name", ["en_ewt-ud-dev", "de_gsd-ud-dev"])
def test_every_quoted_sentence_of_a_treebank_is_its_text(build, data, name):
    path = data / f"corpora/{name}.conllu"
    blocks = path.read_text().strip().split("\n\n")
    texts = [re.search("^# text = (.*)", block, re.MULTILINE)[1] for block in blocks]
    cuts = {"blocks__bytes": 150_000, "blocks__tokens": 8_000, "phrases__min_count": 1}
    run = build(path, "train", **QUICK, **cuts)

    quoted = every_word(run)
    expected = [
        (text, token)
        for text, block in zip(texts, blocks, strict=True)
        for _, token in written_tokens(block)
    ]
    assert [(line.sentence, line.in_context()[1]) for line in quoted] == expected
    assert not quoted.notes

    spans = {(line.sentence, *line.spans) for line in quoted}
    short = {t for t, b in zip(texts, blocks, strict=True) if len(read_conllu(b)[0]) <= 26}
    rows = range(len(run.space().observed.phrases))
    examples = [example for row in rows for example in run.contents.examples.of(row)]
    assert sum(example.sentence in short for example in examples) > 300
    whole = "\n".join(texts)
    for sentence, its_spans in examples:
        assert sentence in whole  # a long one is cut
        assert sentence not in short or all((sentence, span) in spans for span in its_spans)

    word = "have" if name.startswith("en") else "in"
    of_senses = [line.sentence for sense in run.senses(word, 50) for line in sense.examples]
    assert of_senses and set(of_senses) <= set(texts)


def conllu(*rows):
    """Each row has an id, a form and perhaps a MISC column."""
    cells = ([*row.split(" "), "_"] for row in rows)
    return "".join(f"{c[0]}\t{c[1]}\t_\tNOUN\t_\t_\t0\tdep\t_\t{c[2]}\n" for c in cells) + "\n"


def vertical(*tokens):
    return "".join(f"{t}\n" if t[0] == "<" else f"{t}\tNN\n" for t in ("<s>", *tokens, "</s>"))


FRENCH = conllu("1 Il", "2 va", "3-4 au", "3 à", "4 le", "5 marché", "6 .")
CORPORA = {
    "ranges alone": (FRENCH, "Il va au marché.", True),
    "no marks": (vertical("He", "said", '"', "do", "n't", '"', "."), 'He said "don\'t".', True),
    "spaces after": (
        conllu(
            "1-2 Zum SpacesAfter=\\s\\s",
            "1 Zu",
            "2 dem",
            "3 Ziel Gloss=goal|SpacesAfter=\\u00A0",
            "4 ! SpacesAfter=\\r\\n\\s",
            "5 So CorrectSpaceAfter=No",
            "6 ist SpaceAfter=No|Gloss=is",
            "7 's SpacesAfter=\\n",
        ),
        "Zum  Ziel\u00a0! So ist's",
        False,
    ),
    "glue": (vertical("rock", "<g/>", "'n", "<g />", "'", "roll", "!"), "rock'n' roll !", False),
    "glue in XML": (
        '<text><s><w>rock</w><g/><w>n</w>\n<w>roll</w><g ref="#x"/><pc>!</pc></s></text>',
        "rockn roll !",
        False,
    ),
    "join": (
        '<TEI><s><w join="right">l\'</w>\n<w>eau</w><pc join="both">/</pc><w>vin</w>'
        '<pc join="no">!</pc><pc join="left">»</pc></s></TEI>',
        "l'eau/vin !»",
        False,
    ),
    "bnc": (
        '<bncDoc><s><w c5="PNP">I </w><w c5="VVG">gon</w><w c5="TO0">na </w><c c5="PUN">- </c>'
        '<w c5="VVI">go</w><c c5="PUN">.</c></s></bncDoc>',
        "I gonna - go.",
        False,
    ),
    "XML with no spaces": ("<text><s><w>We</w><w>go</w><pc>.</pc></s></text>", "We go.", True),
}


@pytest.mark.parametrize("name", CORPORA)
def test_each_format_keeps_its_marks(build, tmp_path, name):
    content, sentence, is_rejoined = CORPORA[name]
    (tmp_path / "corpus").write_text(content * 3)
    quoted = every_word(build(tmp_path / "corpus", "train", **QUICK))
    assert {line.sentence for line in quoted} == {sentence}
    assert bool(quoted.notes) == is_rejoined


def test_a_concordance_says_that_its_lines_are_rejoined(build, tmp_path, cli):
    (tmp_path / "corpus").write_text(FRENCH * 3)
    run = build(tmp_path / "corpus", "train", **QUICK)
    done = cli("concordance", run.path, "marché")
    assert done.stdout.count("Il va au «marché».") == 3
    assert "rejoined" in done.stderr and "the corpus does not mark" in done.stderr
    index = run.contents.index
    assert lines(index, [Hit(0, [3, 2])])[0].pieces() == ["Il va ", "au", " marché."]


def test_small_files_keep_their_own_spacing_when_read_together(build, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    expected = []
    for number, is_marked in enumerate(random.Random(0).choices([True, False], k=210)):
        first = "1 Oh SpaceAfter=No" if is_marked else "1 Oh"
        (folder / f"{number:03}.conllu").write_text(conllu(first, "2 ,", f"3 w{number}", "4 !"))
        expected += [f"Oh, w{number} !" if is_marked else f"Oh, w{number}!"] * 4
    assert [line.sentence for line in every_word(build(folder, "train", **QUICK))] == expected
