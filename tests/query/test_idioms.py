import csv
import io
import json
import re

import numpy as np
import pytest
from reference import Token, read_conllu, write_conllu, written_tokens
from scipy.stats import spearmanr

from distcomp import InputError
from distcomp.corpus.generated import demo_examples


def cosines_to_addition(space):
    added = np.array([space[u] + space[v] for _, u, v in space.observed.phrases], float)
    observed = np.array(space.observed.vectors, float)
    lengths = np.linalg.norm(added, axis=1) * np.linalg.norm(observed, axis=1)
    return np.sum(added * observed, axis=1) / lengths


def test_the_planted_idioms_come_first(demo_run):
    planted = {text for _, text in demo_examples().idioms}
    found = [idiom.phrase for idiom in demo_run.idioms(10_000)]
    assert found[0] in planted
    assert planted <= set(found[: len(found) // 50])


def test_the_score_is_what_frequency_does_not_account_for(demo_run):
    space, found = demo_run.space(), demo_run.idioms(10_000, relation="AN")
    cosines = dict(zip(space.observed.phrases, cosines_to_addition(space), strict=True))
    counts = dict(zip(space.words, space.vocabulary.counts, strict=True))
    pairs = [idiom.keys.words for idiom in found]
    own = np.array([cosines["AN", u, v] for u, v in pairs])
    logs = np.log(
        [[i.observed, counts[u], counts[v], np.e] for i, (u, v) in zip(found, pairs, strict=True)]
    )
    expected = logs @ np.linalg.solve(logs.T @ logs, logs.T @ own) - own
    assert [idiom.score for idiom in found] == pytest.approx(expected, abs=1e-5)
    assert all(np.diff(expected) < 1e-5)
    assert spearmanr(own, logs[:, 0]).pvalue < 0.001  # so there was something to correct


def test_filters_and_forms_of_output(cli, demo_run):
    rows = json.loads(cli("idioms", demo_run.path, "--word", "Dogs", "--json").stdout)
    assert rows[0]["phrase"] == "hot dog"
    assert all("dog" in row["phrase"].split() for row in rows)
    arguments = "--relation", "vo", "--min-count", 50, "-k", 3, "--csv"
    rows = list(csv.DictReader(io.StringIO(cli("idioms", demo_run.path, *arguments).stdout)))
    assert [(row["relation"], int(row["count"]) >= 50) for row in rows] == [("VO", True)] * 3
    assert "bucket" in rows[0]["example_3"]
    assert re.search(
        r"red tape +AN +[a-z, ]+\d+ +0\.\d\d +.*red tape", cli("idioms", demo_run.path).stdout
    )
    assert "No observed phrase" in cli("idioms", demo_run.path, "--min-count", 10**9).stderr
    with pytest.raises(InputError, match="obs gives no vector"):
        demo_run.idioms(model="obs")


def test_examples_are_sentences_of_the_corpus(real_run, data):
    text = (data / "corpora/en_ewt-ud-dev.conllu").read_text()
    forms = {
        (written, word.lemma.lower())
        for block in text.strip().split("\n\n")
        for word, (_, written) in zip(read_conllu(block)[0], written_tokens(block), strict=True)
    }
    found = real_run.idioms(1_000)
    assert len(found) > 200
    for idiom in found:
        assert 1 <= len(idiom.examples) <= min(3, idiom.count)
        for sentence, spans in idiom.examples:
            assert sentence in text
            for start, stop in spans:
                assert {(sentence[start:stop], lemma) for lemma in idiom.keys.words} & forms


def test_examples_do_not_depend_on_how_the_corpus_is_cut(cut_run, build, cut_corpus):
    whole = build(cut_corpus, "train", svd__dimensions=20, tasks="rank")
    examples = [{i.phrase: i.examples for i in run.idioms(1_000)} for run in (whole, cut_run)]
    assert len(examples[0]) > 200 and all(examples[0].values())
    assert examples[0] == examples[1]


def test_a_corpus_cannot_command_a_terminal_or_a_spreadsheet(cli, build, tmp_path):
    sentences = [
        [
            Token("=cmd\x1b[2J", f"w{n % 5}", "X", "X", 3, "dep"),
            Token("[b]red", f"red{n % 2}", "ADJ", "JJ", 3, "amod"),
            Token("car", f"car{n % 3}", "NOUN", "NN", 0, "root"),
        ]
        for n in range(0, 200, 7)
    ]
    (tmp_path / "c.conllu").write_text(write_conllu(sentences))
    run = build(tmp_path / "c.conllu", "train", svd__dimensions=2, tasks=[])
    assert "=cmd\ufffd[2J [b]red car" in cli("idioms", run.path).stdout
    assert ",'=cmd" in cli("idioms", run.path, "--csv").stdout
    bare = build(tmp_path / "c.conllu", "train", svd__dimensions=2, tasks=[], phrases__examples=0)
    assert [idiom.examples for idiom in bare.idioms(2)] == [[], []]


def test_the_ranking_is_scored_beside_two_baselines(cli, demo_run, tmp_path):
    chosen = demo_run.idioms(1_000, relation="AN")[::10]
    ratings = np.random.default_rng(0).random(len(chosen)).round(3)
    lines = [f"{idiom.phrase},{rating}\n" for idiom, rating in zip(chosen, ratings, strict=True)]
    (tmp_path / "r.csv").write_text("phrase,score\npurple car,1\n" + "".join(lines))
    scores = (
        demo_run.evaluate_idioms(tmp_path / "r.csv")
        .query("subset == 'observed'")
        .set_index("method")
    )
    for method, values in {
        "idioms": [-idiom.score for idiom in chosen],
        "cosine to addition": [idiom.cosine for idiom in chosen],
        "frequency alone": [idiom.observed for idiom in chosen],
    }.items():
        assert scores.value[method] == pytest.approx(spearmanr(values, ratings).statistic)
        assert scores.coverage[method] == pytest.approx(len(chosen) / (len(chosen) + 1))
    assert (
        "frequency alone" in cli("idioms", demo_run.path, "--evaluate", tmp_path / "r.csv").stdout
    )


@pytest.mark.parametrize(
    ("header", "row", "column"),
    [
        ("", "{u}_{v} {rating}", None),
        ("", "{u}_{v}\t{rating}\tseen", None),
        ("", "{u} {v},{other},{rating}", 3),
        ("", "{u}\t{v}\t{rating}\t{other}", "3"),
        ("Expr,Literal,notes", "{u}_{v},{rating},", None),
        ("id,Expr,Literal,notes", "{n},{u}_{v},{rating},to check", None),
        ("compound_lemma\thead\tmean\tcompositionality", "{u}_{v}\t{other}\t1\t{rating}", None),
        ("compound;relation;rating;sd", "{u} {v};MADE OF;{rating};{other}", None),
        ("compound,score,second round", "{u}_{v},{other},{rating}", "Second round"),
        ("NC,avgHead,avgWhole", "{u}_{v},{other},{rating}", "avgWhole"),
        ("#word\tmeans", "{u}-n {v}-n\t1 1 1 1 {rating} 1 {other}", None),
    ],
)
def test_ratings_are_read_as_they_are_published(demo_run, tmp_path, header, row, column):
    chosen = demo_run.idioms(1_000, relation="AN")[::10]
    ratings, others = np.random.default_rng(0).random((2, len(chosen))).round(3)
    lines = [
        row.format(n=n + 1, u=each.keys[1], v=each.keys[2], rating=ratings[n], other=others[n])
        for n, each in enumerate(chosen)
    ]
    (tmp_path / "r.txt").write_text("\n".join([header, *lines]).strip())
    rows = demo_run.ask(demo_run.evaluate_idioms, tmp_path / "r.txt", column=column).rows
    expected = spearmanr([-idiom.score for idiom in chosen], ratings).statistic
    assert (rows[0]["value"], rows[0]["coverage"]) == (pytest.approx(expected), 1)


def test_ratings_are_not_guessed_among_several_numbers(cli, demo_run, tmp_path):
    (tmp_path / "r.csv").write_text("NC,avgHead,avgWhole\nred_tape,1,2\nred_car,5,4\n")
    command = "idioms", demo_run.path, "--evaluate", tmp_path / "r.csv"
    assert "the ratings: 2 ('avgHead'), 3 ('avgWhole')" in cli(*command).stderr
    assert "Did you mean 'avgWhole'" in cli(*command, "--column", "avgWhol").stderr
    assert "no column 4" in cli(*command, "--column", 4).stderr


def test_a_list_of_the_users_own(cli, best_run, tmp_path):
    (tmp_path / "l.txt").write_text("red car\nRed tape\nzzz car\npurple car\n")
    done = cli("idioms", best_run.path, "kicked the bucket", "--list", tmp_path / "l.txt", "--json")
    rows = {row["phrase"]: row for row in json.loads(done.stdout)}
    assert list(rows)[-1] == "zzz car" and rows["zzz car"]["score"] is None
    assert rows["Red tape"]["score"] > rows["red car"]["score"] < rows["kicked the bucket"]["score"]
    assert set(rows["Red tape"]["figurative"]) & {"red", "tape"}
    assert (rows["purple car"]["count"], rows["purple car"]["cosine"]) == (0, None)
    assert np.isfinite(rows["purple car"]["score"]) and "the score is unsure" in done.stderr
    (listed,) = [each for each in best_run.idioms(1_000) if each.phrase == "red tape"]
    assert rows["Red tape"]["score"] == pytest.approx(listed.score)


def test_phrases_print_as_people_write_them(build, tmp_path):
    def sentence(n):
        verb, article = ("kicked", "kicks")[n % 2], Token("the", "the", "DET", "DT", 5, "det")
        return [
            Token("United", "unite", "ADJ", "JJ", 2, "amod"),
            Token("States", "state", "NOUN", "NN", 3, "nsubj"),
            Token(verb, "kick", "VERB", "VB", 0, "root"),
            article,
            Token(*[("bucket", "ball", "can")[n % 3]] * 2, "NOUN", "NN", 3, "obj"),
            Token(*[f"w{n % 4}"] * 2, "ADV", "RB", 3, "advmod"),
        ]

    (tmp_path / "c").write_text(write_conllu(map(sentence, range(24))))
    found = build(tmp_path / "c", "train", svd__dimensions=3, tasks=[], reader__tokens=0).idioms()
    assert {("united states", "United States"), ("kick bucket", "kick the bucket")} <= {
        (each.phrase, each.written) for each in found
    }
