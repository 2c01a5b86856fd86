"""Tasks of any length, in files of any name."""

import shutil

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

from distcomp import InputError
from distcomp.evaluation.published import PUBLISHED
from distcomp.evaluation.recognise import read_any_task
from distcomp.grammar.schemes import shipped_relations

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SENTENCES = [
    "The dogs chased a cat.",
    "A clerk stole the red car!",
    "old violins",
    "the cat drove a truck",
]


@pytest.fixture
def scored(small_run, tmp_path):
    def score(text, subset="all", **options):
        (tmp_path / "t.tsv").write_text(text)
        rows = small_run.ask(small_run.evaluate, tmp_path / "t.tsv", **options).rows
        return next(row for row in rows if (row["model"], row["subset"]) == ("default", subset))

    return score


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_sentences_with_an_unknown_word_are_scored_as_queries_are(small_run, scored):
    texts = [text.replace(".", " zzqx.") for text in SENTENCES]
    pairs = [(a, b) for a in texts for b in texts if a < b]
    row = scored("".join(f"{a}\t{b}\t{n}\n" for n, (a, b) in enumerate(pairs)))
    expected = spearmanr([small_run.similarity(*pair) for pair in pairs], range(6)).statistic
    assert (row["value"], row["coverage"]) == (pytest.approx(expected), 1)


def test_ranking_is_scikit_learns_average_precision(small_run, scored):
    relevant = {"dog": [1, 0, 1, 0], "van": [0, 1, 0, 1]}
    expected = [
        average_precision_score(own, [small_run.similarity(query, text) for text in SENTENCES])
        for query, own in relevant.items()
    ]
    lines = [
        (q, text, r) for q, own in relevant.items() for text, r in zip(SENTENCES, own, strict=True)
    ]
    judged = "query\titem\trelevant\n" + "".join("{}\t{}\t{}\n".format(*x) for x in lines)
    pooled = "query\titem\n" + "".join(f"{q}\t{text}\n" for q, text, r in lines if r)
    assert [scored(text)["value"] for text in (judged, pooled)] == pytest.approx(
        [np.mean(expected)] * 2
    )


def test_a_split_is_honoured(scored, tmp_path):
    """The test items' labels are turned round, so a classifier that never saw them fails."""
    cars, violins = ["car", "truck", "van"], ["violin", "guitar", "piano"]
    train = [f"old {word}\t{'ab'[word in cars]}" for word in cars + violins]
    test = [f"big {word}\t{'ba'[word in cars]}" for word in cars + violins]
    lines = [*(f"{x}\ttrain" for x in train), *(f"{x}\ttest" for x in test), "red car\ta\tdev"]
    (tmp_path / "train.tsv").write_text("\n".join(train))
    for row in (
        scored("\n".join(["phrase\tlabel\tsplit", *lines]), "concatenated"),
        scored("\n".join(test), "concatenated", train=tmp_path / "train.tsv"),
    ):
        assert (row["value"], row["n"], row["coverage"]) == (0, 6, 1)


def test_tagged_words_are_found_and_unknown_ones_are_named(scored):
    lines = "car{0}\ttruck{0}\t9\ncar{0}\tdog{0}\t1\ndog{0}\tcat{0}\t8\n"
    tagged = scored(lines.format("-n"), kind="word-similarity")
    assert (tagged["value"], tagged["note"]) == (scored(lines.format(""))["value"], None)
    assert (
        "4 of the task's 4 words and phrases have a word with no vector"
        in scored(lines.format("zz"))["note"]
    )


def test_a_value_is_the_score_only_if_nothing_else_is(scored):
    lines = "car\ttruck\t9\t1\ncar\tdog\t1\t9\n"
    assert scored("word1\tword2\tscore\tvalue\n" + lines)["value"] == pytest.approx(1)
    assert scored("word1\tword2\tid\tvalue\n" + lines)["value"] == pytest.approx(-1)


def test_an_unclear_file_asks_for_its_kind(scored):
    with pytest.raises(InputError, match="--kind: compositionality, plausibility"):
        scored("phrase\tscore\nred car\t3\n")


@pytest.mark.slow
def test_published_files_are_known_under_any_name(data, tmp_path):
    for name in PUBLISHED.keys() & {path.stem for path in (data / "tasks").iterdir()}:
        shutil.copyfile(data / f"tasks/{name}.txt", copy := tmp_path / "mine")
        expected = PUBLISHED[name].read(str(copy))
        found = read_any_task("mine", str(copy), shipped_relations())[0]
        assert (type(found), [*found.terms()]) == (type(expected), [*expected.terms()]), name
        if not name.startswith("sp10k"):  # which has the shape of any pairs of words
            copy.write_bytes(b"".join(copy.read_bytes().splitlines(keepends=True)[:80]))
            assert type(read_any_task("mine", str(copy), shipped_relations())[0]) is type(
                expected
            ), name


@pytest.mark.parametrize(
    ("name", "kind", "terms"),
    [
        ("de-gur350.txt", "word-similarity", 700),
        ("de-simlex.txt", "word-similarity", 1_900),
        ("de-wordsim353.txt", "word-similarity", 690),
        ("de-stsb-dev.csv", "phrase-similarity", 2_900),
        ("dtfit-triples.tsv", "plausibility", 700),
        ("tratz-lexical-val.tsv", "classification", 1_000),
        ("coinco-phrases.tsv", "substitution", 40_000),
    ],
)
@pytest.mark.slow
def test_users_files_are_read_as_they_are(data, name, kind, terms):
    task, notes = read_any_task("mine", str(data / "user-tasks" / name), shipped_relations())
    assert f"taken for {kind};" in notes[0] or f"published task {name[:-4]}" in notes[0]
    assert len([*task.terms()]) >= terms


@pytest.mark.parametrize("header", ["", "phrase1,phrase2,score\n"])
def test_scores_with_exponents_are_numbers(tmp_path, header):
    rows = "red car,blue van,6.5E+00\nred car,old violin,1e-1\nold violin,blue van,2\n"
    (path := tmp_path / "mine.csv").write_text(header + rows)
    task, _ = read_any_task("mine", str(path), shipped_relations())
    assert [item.ratings for item in task.items] == [[6.5], [0.1], [2]]
