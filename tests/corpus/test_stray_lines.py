"""Comments that run over several lines, and columns of ids before the words."""

import random

import pytest
from helpers import cells_of

from distcomp.pipeline.inspection import inspect

SENTENCE = "1\tOld\told\tADJ\t_\t_\t2\tamod\t_\t_\n2\tmills\tmill\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
TAGGED = [("Tall", "tall", "jj", "JJ"), ("ships", "ship", "nn2", "NNS"), (".", ".", "y", ".")]


def inspected(tmp_path, text):
    (tmp_path / "corpus").write_text(text)
    return inspect(None, {"corpus": str(tmp_path / "corpus")})


def test_line_breaks_in_a_treebanks_comments_change_nothing(data, build, tmp_path):
    treebank, chance, lines = data / "corpora/en_ewt-ud-dev.conllu", random.Random(0), []
    for line in treebank.read_text().split("\n"):
        if line.startswith("# text"):
            gaps = ["\n", "\n\n", "\r\n", " ", " ", " "]
            line = "".join(word + chance.choice(gaps) for word in line.split(" "))
        lines.append(line)
    (tmp_path / "broken").write_text("\n".join(lines))
    broken = build(tmp_path / "broken", "count", "a", tasks=[], blocks__bytes=50_000)
    assert cells_of(broken) == cells_of(build(treebank, "count", "b", tasks=[]))


def test_a_comment_may_have_more_lines_than_its_sentence(tmp_path):
    found = inspected(tmp_path, f"# text = Old\n1 or\n2\n\nmills\n{SENTENCE}" * 3)
    assert (found["sentences"], found["skipped"], found["relations"]["AN"]) == (3, 0, 3)


@pytest.mark.parametrize("damaged", [SENTENCE.replace("\t", " "), "1\tOld\n\n"])
def test_a_damaged_sentence_is_no_comment(tmp_path, damaged):
    found = inspected(tmp_path, f"{SENTENCE * 3}# text = Old mills\n{damaged}{SENTENCE}")
    assert (found["sentences"], [fault["line"] for fault in found["faults"]]) == (4, [11])


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("512\t@@512\t\tfo\n", "512\t{0}\t{1}\t{2}\n"),
        ("textID\tword\tlemma\tPoS\n512\t##512\t\t\n512\t<p>\t<p>\tnull\n", "512\t{0}\t{1}\t{2}\n"),
        ("", "512\t{0}\t{1}\t{2}\n"),
        ("", "512\t{0}\t{3}\t{1}\n"),
        ("", "512\t77\t{0}\t{1}\t{3}\n"),
    ],
)
def test_ids_before_the_words_are_no_words(tmp_path, start, row):
    found = inspected(tmp_path, start + "".join(row.format(*word) for word in TAGGED) * 5)
    assert (found["tokens"], found["sentences"]) == (15, 5)
    assert found["commonest"]["AN"] == [{"key": "tall ship", "count": 5}]
