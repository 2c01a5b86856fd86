"""Tasks about a word in its sentence, and tasks with two labels."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import distcomp
from distcomp import InputError
from distcomp.evaluation import metrics
from distcomp.evaluation.measures import rated
from distcomp.evaluation.recognise import read_any_task
from distcomp.evaluation.user_tasks import read_user_task
from distcomp.grammar.schemes import shipped_relations

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SENTENCES = [
    "The dogs chased a cat.",
    "A clerk stole the red cat!",
    "The old cat drove a truck.",
    "Big cats chased the van.",
    "The cat stole an old violin.",
    "A dog chased the big cat.",
    "The clerk chased cats.",
]
PAIRS = [(a, b) for a in SENTENCES for b in SENTENCES if a < b]
LABELS = np.random.default_rng(0).integers(2, size=len(PAIRS)).tolist()


@pytest.fixture
def table(tmp_path):
    def write(header, rows):
        lines = [header.split(), *rows] if header else rows
        (path := tmp_path / "mine.tsv").write_text("\n".join("\t".join(map(str, x)) for x in lines))
        return str(path)

    return write


def rows_by_model(run, path):
    return {row["model"]: row for row in run.ask(run.evaluate, path).rows}


@pytest.mark.parametrize("seed", range(5))
def test_auc_is_scikit_learns_with_ties_and_weights(seed):
    random = np.random.default_rng(seed)
    labels, values = random.integers(2, size=60), random.integers(9, size=60) / 8
    weights = random.integers(4, size=(7, 60))
    expected = [roc_auc_score(labels, values, sample_weight=row) for row in weights]
    assert metrics.auc(labels, values, weights) == pytest.approx(expected)


def test_auc_has_an_interval_and_a_paired_test():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=300)
    guesses = [signal * labels + random.normal(size=300) for signal in (1.5, 0)]
    good, blind = (rated("all", "auc", values, labels[:, None]) for values in guesses)
    samples = random.integers(300, size=(300, 300))
    oracle = [roc_auc_score(labels[each], guesses[0][each]) for each in samples]
    row, test = good.row(), good.against(blind)
    assert [row["low"], row["high"]] == pytest.approx(np.percentile(oracle, [2.5, 97.5]), abs=0.015)
    gain = roc_auc_score(labels, guesses[0]) - roc_auc_score(labels, guesses[1])
    assert test["difference"] == pytest.approx(gain) and test["p"] < 0.01
    assert good.value(labels == 1) is None


def test_uses_are_compared_and_addition_compares_the_sentences(small_run, table):
    lines = [("cat", *pair, "FT"[label]) for pair, label in zip(PAIRS, LABELS, strict=True)]
    rows = rows_by_model(small_run, table("word sentence1 sentence2 label", lines))
    for model, options in (("default", {"word": "cat"}), ("add", {"model": "add"})):
        cosines = np.round([small_run.similarity(*pair, **options) for pair in PAIRS], 5)
        assert (rows[model]["metric"], rows[model]["coverage"]) == ("auc", 1)
        assert rows[model]["value"] == pytest.approx(roc_auc_score(LABELS, cosines))


def test_each_sentence_may_have_its_own_word(small_run, table):
    pairs = [(SENTENCES[0], other) for other in SENTENCES[1:]]
    lines = [("dogs", "cat", *pair, score) for score, pair in enumerate(pairs)]
    row = rows_by_model(small_run, table("word1 word2 sentence1 sentence2 score", lines))["default"]
    cosines = [small_run.similarity(*pair, word=["dogs", "cat"]) for pair in pairs]
    assert row["value"] == pytest.approx(spearmanr(cosines, range(len(pairs))).statistic)


def test_a_word_taken_for_grammar_is_found_and_an_absent_one_is_named(small_run, table):
    lines = [("the", SENTENCES[0], SENTENCES[1], 1), ("cat", *PAIRS[0], 0), ("piano", *PAIRS[1], 0)]
    row = rows_by_model(small_run, table("word sentence1 sentence2 label", lines))["default"]
    assert row["n"] == 2 and "in 2 of the task's 6 sentences, such as 'piano'" in row["note"]


@pytest.mark.parametrize("header", ["sentence1 sentence2 label", "text1 text2 score", ""])
@pytest.mark.parametrize("names", ["01", "FT", ("no", "Yes"), ("FALSE", "TRUE")])
def test_two_labels_are_scored_by_auc(table, header, names):
    lines = [(*pair, names[label]) for pair, label in zip(PAIRS, LABELS, strict=True)]
    task, _ = read_any_task("mine", table(header, lines), shipped_relations())
    assert (task.statistic, [item.ratings[0] for item in task.items]) == ("auc", LABELS)


def test_two_words_and_a_label_are_still_classification(table):
    path = table("word1 word2 label", [("red", "car", 1), ("old", "van", 0)])
    assert "taken for classification" in read_any_task("mine", path, shipped_relations())[1][0]
    assert read_user_task("mine", "word-similarity", path, {})[0].statistic == "auc"


def test_a_ranking_with_its_ones_and_zeros_is_no_similarity_task(table):
    lines = [(*pair, label) for pair, label in zip(PAIRS, LABELS, strict=True)]
    notes = read_any_task("mine", table("query item relevant", lines), shipped_relations())[1]
    assert "taken for ranking" in notes[0]


def test_a_label_among_scores_is_refused(table):
    path = table("text1 text2 score", [(*PAIRS[0], 3), (*PAIRS[1], "yes"), (*PAIRS[2], 2)])
    with pytest.raises(InputError, match="'yes' is a label among scores"):
        read_any_task("mine", path, shipped_relations())


@pytest.mark.parametrize(
    ("name", "kind", "statistic", "items"),
    [
        ("raw-c.csv", "word-in-context", "spearman", 672),
        ("mcl-wic-dev.tsv", "word-in-context", "auc", 1_000),
        ("paws-dev.tsv", "phrase-similarity", "auc", 2_000),
    ],
)
@pytest.mark.slow
def test_real_files_are_read_as_they_are(data, name, kind, statistic, items):
    task, notes = read_any_task("mine", str(data / "user-tasks" / name), shipped_relations())
    assert f"taken for {kind};" in notes[0]
    assert (task.statistic, len(task.items)) == (statistic, items)


@pytest.mark.slow
def test_a_run_scores_and_reports_it(small_corpus, table, tmp_path):
    lines = [("cat", *pair, label) for pair, label in zip(PAIRS, LABELS, strict=True)]
    path = table("word sentence1 sentence2 label", lines)
    run = distcomp.run(
        corpus=small_corpus,
        output=tmp_path / "run",
        models=["add", "context"],
        tasks=[{"kind": "word-in-context", "path": path}],
        settings={"svd.dimensions": 20},
        cluster="inline",
    )
    stored = next(row for row in run.contents.rows() if row["model"] == "context")
    assert stored["value"] == pytest.approx(rows_by_model(run, path)["context"]["value"])

    page = (tmp_path / "run/report.html").read_text()
    assert "area under the ROC curve" in page and "Mistakes on mine" in page
