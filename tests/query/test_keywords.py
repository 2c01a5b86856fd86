"""Keywords and shifts of collocates equal a plain computation on the documents."""

import json
import math
import random
from collections import Counter

import pytest
from groups import Dealt, write_corpus

import distcomp
from distcomp import InputError


def sequences(document, length):
    for sentence in document.sentences:
        forms = [row[1].lower() for row in Dealt("", {}, [sentence]).tokens]
        for start in range(len(forms) - length + 1):
            if all(form.isalpha() for form in forms[start : start + length]):
                yield " ".join(forms[start : start + length])


def plain_keywords(target, reference, length):
    """Every figure, for the sequences of letters that are commoner in the target."""
    sides = [
        [(Counter(sequences(d, length)), len(d.tokens)) for d in s] for s in (target, reference)
    ]
    c, d = (sum(size for _, size in side) for side in sides)
    totals = [sum((counts for counts, _ in side), Counter()) for side in sides]
    rows = {}
    for item, a in totals[0].items():
        b = totals[1][item]
        if a * d <= b * c:
            continue
        g2 = 2 * sum(
            n * math.log(n / (size * (a + b) / (c + d))) for n, size in ((a, c), (b, d)) if n
        )
        scatter = sum(
            (counts[item] - rate * size) ** 2
            for side, rate in zip(sides, (a / c, b / d), strict=True)
            for counts, size in side
        )
        spreads = [sum(item in counts for counts, _ in side) for side in sides]
        log_ratio = math.log2((a / c) / ((b or 0.5) / d))
        score = g2 / max(1, scatter / (a + b)) * max(0, 1 - 2**-log_ratio) ** 2
        rows[item] = (a, b, log_ratio, g2, *spreads, score)
    return rows


def assert_same(rows, expected):
    found = {row.item: row[1:] for row in rows if row.item.replace(" ", "").isalpha()}
    assert found.keys() == expected.keys()
    for item, figures in expected.items():
        assert found[item] == pytest.approx(figures, abs=1e-8), item
    assert [row.score for row in rows] == sorted((row.score for row in rows), reverse=True)


def small_run(folder, documents, **settings):
    corpus = write_corpus(folder / "corpus.conllu", documents)
    options = {"models": ["add"], "tasks": [], "cluster": "inline", "quiet": True, "until": "train"}
    settings |= {"svd.dimensions": 5, "reader.tokens": 0}
    return distcomp.run(corpus=corpus, output=folder / "run", settings=settings, **options)


@pytest.mark.parametrize(("seed", "length"), [(0, 1), (1, 1), (2, 2), (3, 3)])
def test_every_figure_is_that_of_a_plain_count(dealt_run, dealt, seed, length):
    scores = random.Random(seed).sample(range(1, 13), 8)
    ours, theirs = (
        scores[:3],
        scores[3:] if seed % 2 else [n for n in range(13) if n not in scores[:3]],
    )
    where = "score=" + ",".join(map(str, ours))
    against = "score=" + ",".join(map(str, theirs)) if seed % 2 else None
    rows = dealt_run.keywords(where, against, of="form", words=length, k=0)
    sides = ([d for d in dealt if d.fields["score"] in side] for side in (ours, theirs))
    assert_same(rows, plain_keywords(*sides, length))
    assert dealt_run.keywords(where, against, of="form", words=length, k=12) == rows[:12]


def test_another_run_is_a_reference_like_any_documents(dealt_run, dealt, tmp_path, cli):
    red = [d for d in dealt if d.fields.get("party") == "red"]
    late = [d for d in dealt if d.fields["score"] > 6]
    run = small_run(tmp_path, red)
    rows = run.keywords(against="score=7..", reference=dealt_run, of="form", k=0)
    assert_same(rows, plain_keywords(red, late, 1))
    printed = cli("keywords", run.path, "--reference", dealt_run.path, "--words=2", "--json")
    assert json.loads(printed.stdout) == [
        row._asdict() for row in run.keywords(reference=dealt_run.path, words=2)
    ]


@pytest.mark.slow
def test_a_word_that_fills_one_document_is_no_keyword(dealt, tmp_path):
    def saying(word, times):
        return [[f"1\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_"]] * times

    documents = [
        Dealt(d.id, {"side": n % 2}, d.sentences + saying("spread", n % 2 and n < 40))
        for n, d in enumerate(dealt[:100])
    ]
    documents[1].sentences.extend(saying("burst", 300))
    rows = small_run(tmp_path, documents).keywords("side=1", k=0)
    assert max(rows, key=lambda row: row.g2).item == "burst"
    assert rows[0].item == "spread"
    assert "burst" not in [row.item for row in rows[:50]]  # which is what a plain call shows


def test_a_document_is_never_on_both_sides(dealt_run):
    answer = dealt_run.ask(dealt_run.keywords, "party=red", "score=1..6")
    assert answer.value == dealt_run.keywords("party=red", ["score=1..6", "party!=red"])
    assert any("meet both conditions" in note for note in answer.notes)
    with pytest.raises(InputError, match="none is left"):
        dealt_run.keywords("score=1..12")
    with pytest.raises(InputError, match="--where"):
        dealt_run.keywords()
    with pytest.warns(UserWarning, match="only 1 document.*newdoc"):
        assert dealt_run.keywords("id=doc3")


def test_collocates_come_stay_and_go_by_their_lines(dealt_run):
    where, against = "score=1..4", "score=7..12"
    for word in ("have", "good", "go"):
        rows = dealt_run.sketch(word, k=0, min_count=1, where=where, against=against)
        for side, columns in ((where, slice(3, 5)), (against, slice(5, 7))):
            alone = dealt_run.sketch(word, k=0, min_count=1, where=side)
            counted = {row[:3]: row[columns] for row in rows if row[columns][0]}
            assert {row[:3]: row[3:5] for row in alone}.items() <= counted.items()
        c, d = (dealt_run.concordance(f"={word}", where=side).total for side in (where, against))
        for row in rows:
            is_level = row.other_count and 0.5 < (row.count / c) / (row.other_count / d) < 2
            assert (row.trend == "stayed") == bool(is_level)
    others = dealt_run.sketch("have", where=where, against="others")
    assert others == dealt_run.sketch("have", where=where, against="score=5..")
    with pytest.raises(InputError, match="another word"):
        dealt_run.sketch("have", "go", where=where, against=against)


@pytest.mark.parametrize("key", ["form", "lemma-pos"])
@pytest.mark.slow
def test_a_corpus_has_no_keywords_against_itself_whatever_its_keys(dealt, tmp_path, key):
    one = small_run(tmp_path / "one", dealt[:40])
    other = small_run(tmp_path / "other", dealt[:40], **{"vocabulary.key": key})
    for first, second in ((one, other), (other, one)):
        assert first.keywords(reference=second, of="form") == []
        assert all(row.g2 < 4 for row in first.keywords(reference=second, of="lemma"))


def test_a_corpus_without_tags_says_so(dealt_run, dealt, tmp_path, build):
    lines = (" ".join(row[1] for row in d.tokens) + "\n" for d in dealt[:40])
    (corpus := tmp_path / "plain.txt").write_text("".join(lines))
    run = build(corpus, "train", tasks=[])
    with pytest.raises(InputError, match="--of form"):
        run.keywords(reference=dealt_run)
    with pytest.raises(InputError, match="no tags"):
        run.keywords(reference=dealt_run, of="form", pos="noun")
