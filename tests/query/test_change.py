"""Changes of use, on Wikipedia articles that were split at random, with some changes planted."""

import csv
import io
import json
import lzma
import random
from itertools import islice

import numpy as np
import pytest

import distcomp
from distcomp import InputError
from distcomp.query.contrast import scan

LINES = 1_300_000
# On side b, each also stands for a noun that many of these few articles have.
PLANTED = {"river": "word", "church": "number", "water": "century"}
SPLITS = 2


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("planted"), random.Random(0)
    replaced = {old: new for new, old in PLANTED.items()}
    with lzma.open(data / "wikipedia/part-0.conllu.xz", "rt") as source:
        lines = list(islice(source, LINES))
    with (folder / "planted.conllu").open("w") as corpus:
        for line in lines[: len(lines) - lines[::-1].index("\n")]:
            cells = line.split("\t")
            if line.startswith("# newdoc"):
                side = generator.choice("ab")
                year = generator.randrange(1970, 1990) + 20 * (side == "b")
                line += f"# meta::side = {side}\n# meta::year = {year}\n"
                line += "".join(f"# meta::s{n} = {generator.choice('ab')}\n" for n in range(SPLITS))
            elif len(cells) > 3 and cells[2] in replaced and cells[3] == "NOUN" and side == "b":
                line = "\t".join([cells[0], *[replaced[cells[2]]] * 2, *cells[3:]])
            corpus.write(line)
    settings = {"svd.dimensions": 64, "vocabulary.contexts": 2_000, "reader.tokens": 100_000}
    settings |= {"blocks.bytes": 20_000_000, "blocks.tokens": 500_000}
    options = {"models": ["add"], "tasks": [], "cluster": "inline", "quiet": True, "until": "train"}
    return distcomp.run(corpus=corpus.name, output=folder / "run", settings=settings, **options)


@pytest.fixture(scope="module")
def changes(run):
    return run.change(where="side=b", k=0, quiet=True)


@pytest.mark.slow
def test_planted_changes_come_first_with_their_evidence(run, changes):
    assert len(changes) > 1_000
    assert {row.item for row in changes[:8]} >= PLANTED.keys()
    (river,) = (row for row in changes if row.item == "river")
    assert river.q < 0.001
    planted = {key for key, _ in run.neighbours(PLANTED["river"], k=60, among="words")}
    assert len(planted & {*river.neighbours}) > len(planted & {*river.reference_neighbours})
    for side, examples in (("b", river.examples), ("a", river.reference_examples)):
        assert [line.metadata["side"] for line in examples] == [side] * 3
        assert len({line.document for line in examples}) == 3
        assert all(line.in_context()[1].lower().startswith("river") for line in examples)


def test_counts_are_those_of_lines(run, changes):
    for row in [*changes[:4], *random.Random(0).sample(changes, 10)]:
        ours, theirs = (run.frequency(f"={row.item}", where=f"side={s}")[0] for s in "ba")
        assert (row.count, row.documents) == (ours.count, ours.documents)
        assert (row.reference_count, row.reference_documents) == (theirs.count, theirs.documents)
    shifts = run.sketch(changes[0].item, k=0, where="side=b", against="others")
    came = {(*row[:4], row.other_count) for row in shifts if row.trend == "came"}
    assert changes[0].collocates
    assert set(changes[0].collocates) <= came


def test_a_word_alone_gets_what_it_gets_in_a_scan(run, changes):
    rows = [changes[0], *random.Random(1).sample(changes, 8)]
    alone = run.change([f"={row.item}" for row in rows], where="side=b")
    assert [row.score for row in alone] == pytest.approx([row.score for row in rows], abs=1e-3)
    assert [row.p for row in alone] == pytest.approx([row.p for row in rows], rel=0.05)
    assert alone[0][5:] == changes[0][5:]


def test_workers_and_the_size_of_tasks_change_nothing(run, changes, client, monkeypatch):
    monkeypatch.setattr(scan, "_USES_IN_A_TASK", 50_000)
    on_workers = run.change(where="side=b", k=5, cluster=client, quiet=True)
    assert [row.item for row in on_workers] == [row.item for row in changes[:5]]
    assert [row.score for row in on_workers] == pytest.approx([r.score for r in changes[:5]], 1e-4)


@pytest.mark.slow
def test_a_random_split_shows_no_change(run):
    splits = [run.change(where=f"s{n}=a", k=0, quiet=True) for n in range(SPLITS)]
    assert all(sum(row.q < 0.05 for row in rows) <= 1 for rows in splits)
    by_count = sorted((row for rows in splits for row in rows), key=lambda row: row.count)
    for third in np.array_split([row.p for row in by_count], 3):
        assert 0.02 < np.mean(third < 0.05) <= 0.07


def test_a_phrase_or_a_pattern_is_what_a_concordance_finds(run):
    for text in ("united states", "large number", '[lemma="war|battle"]', "univers*"):
        (row,) = run.ask(run.change, text, where="side=a").value
        totals = [run.concordance(text, where=f"side={side}").total for side in "ab"]
        assert [row.item, row.count, row.reference_count] == [text, *totals]
        assert len(row.neighbours) == 8
        assert not set(text.split()) & set(row.neighbours)


@pytest.mark.slow
def test_a_class_is_that_of_each_use(run):
    verbs = {row.item: row for row in run.change(where="side=a", pos="verb", k=0, quiet=True)}
    totals = [run.concordance("=form", pos="verb", where=f"side={side}").total for side in "ab"]
    assert [verbs["form"].count, verbs["form"].reference_count] == totals
    usual = dict(zip(words := run.space().vocabulary, words.parts_of_speech, strict=True))
    assert {usual[word] for word in verbs} > {"v"}
    answer = run.ask(run.sketch, "form", pos="verb", where="side=a", against="others")
    assert f"form occurs {totals[0]} times, against {totals[1]} times as verb" in answer.notes


def test_an_empty_plot_is_a_warning(run, tmp_path):
    for options in ({"by": "decade"}, {"where": "side=a"}):
        answer = run.ask(run.change, "zzyzx", plot=tmp_path / "none.png", **options)
        assert "nothing to draw" in answer.warnings[-1]
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_too_few_documents_get_no_p(run):
    names = [row.document for row in run.documents(k=4)]
    with pytest.warns(UserWarning, match="too few documents.*there are 4.*newdoc"):
        rows = run.change(where="id=" + ",".join(names), k=5, quiet=True)
    assert [(row.p, row.q) for row in rows] == [(None, None)] * 5
    with pytest.warns(UserWarning, match="too few documents"):
        assert run.change(where=f"id={names[0]}") == []
    with pytest.warns(UserWarning, match="too few documents"):
        one, unknown = run.change("state", "zzyzx", where=f"id={names[0]}")
    assert (one.score, one.p, unknown.count, unknown.examples) == (None, None, 0, [])
    assert one.neighbours and one.examples
    with pytest.warns(UserWarning, match="'anarchism' is in too few documents"):
        rare, common = run.change("anarchism", "state", where="side=a")
    assert (rare.p, rare.q, common.q) == (None, None, common.p)


def test_a_history_shows_when_a_word_changed(run, tmp_path):
    answer = run.ask(run.change, "water", by="decade", plot=tmp_path / "water.svg")
    rows = answer.value
    counted = run.frequency("=water", by="decade")
    assert [(r.group, r.count, r.documents) for r in rows] == [
        (r.group, r.count, r.documents) for r in counted
    ]
    assert rows[0].score is None
    assert max(rows[1:], key=lambda row: row.score).group == 1990
    assert all(line.metadata["decade"] == row.group for row in rows for line in row.examples)
    drawn = (tmp_path / "water.svg").read_text()
    assert len(neighbours := {track.neighbour for track in rows.tracks}) == 6
    assert all(f">{word}<" in drawn for word in neighbours)
    with pytest.raises(InputError, match="name one"):
        run.change(by="decade")


def test_a_planted_sense_has_its_share_only_where_it_was_planted(run, tmp_path):
    senses = run.senses("river", number=2, by="side", plot=tmp_path / "river.png")
    assert [sense[:7] for sense in senses] == list(map(tuple, run.senses("river", number=2)))
    shares = np.array([[share.share for share in sense.groups] for sense in senses])
    assert shares.sum(axis=0) == pytest.approx([1, 1])
    of_planted = shares[shares[:, 0].argmin()]
    assert of_planted[0] < 0.15 < 0.5 < of_planted[1]
    assert (tmp_path / "river.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "question",
    [
        ("change", "river", "zzyzx", "--where=side=b", "--against=side=a"),
        ("change", "river", "--by=decade"),
        ("keywords", "--where=side=b", "-k", "3"),
        ("senses", "river", "--by=decade"),
        ("sketch", "river", "--where=side=b", "--against=others"),
    ],
    ids=" ".join,
)
@pytest.mark.slow
def test_the_commands_print_every_form(run, question, cli):
    def printed(*flags):
        done = cli(question[0], run.path, *question[1:], *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    rows = json.loads(printed("--json"))
    first = next(iter(rows[0].values()))
    assert len(list(csv.DictReader(io.StringIO(printed("--csv"))))) >= len(rows) > 0
    assert r"\toprule" in printed("--latex")
    assert (first if isinstance(first, str) else "sense 1") in printed()
