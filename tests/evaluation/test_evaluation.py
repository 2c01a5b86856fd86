import functools
import hashlib
import http.server
import threading

import numpy as np
import pyarrow.parquet as pq
import pytest
from helpers import MadeUpSpace, artefacts, manifest_times
from scipy import stats

from distcomp.core.phrase import Phrase
from distcomp.core.space import Observed
from distcomp.evaluation import published, rank

RATINGS = """participant type ver a b c d rating
p1 adjectivenouns 1 red car blue truck 7
p2 adjectivenouns 1 red car blue truck 5
p1 adjectivenouns 1 red car old violin 2
p2 adjectivenouns 1 red car old violin 1
p1 adjectivenouns 1 older guitar old violin 6
p1 adjectivenouns 1 red unicorn old violin 3
p1 verbobjects 1 car drive violin play 1
p1 verbobjects 1 guitar play violin play 7
"""


def test_ranks_equal_a_direct_count():
    rng = np.random.default_rng(0)
    words, phrases, composed = (rng.normal(size=(n, 5)) for n in (1500, 40, 40))
    composed[:20] += 4 * phrases[:20]
    observed = Observed([Phrase("AN", "a", str(n)) for n in range(40)], phrases, np.full(40, -1))
    space = MadeUpSpace([str(n) for n in range(1500)], words, observed=observed)

    def cosine(a, b):
        return a @ b / np.linalg.norm(a, axis=-1) / np.linalg.norm(b)

    own = np.array([cosine(c, p) for c, p in zip(composed, phrases, strict=True)])
    expected = [
        min(
            1000,
            1 + np.sum(cosine(np.vstack([words, np.delete(phrases, n, 0)]), p) > own[n] + 1e-5),
        )
        for n, p in enumerate(phrases)
    ]
    rivals = rank.rival_cosines(space, np.arange(40))
    assert rank.ranks(own, rivals).tolist() == expected
    assert rank.ranks(np.full(40, np.nan), rivals).tolist() == [1000] * 40


@pytest.fixture
def supplied(tmp_path, monkeypatch):
    (tmp_path / "ml2010.txt").write_text(RATINGS)
    monkeypatch.setenv("DISTCOMP_DATA", str(tmp_path))


def test_ml2010_is_spearman_over_individual_ratings(supplied, build, small_corpus):
    run = build(small_corpus)
    space = run.space()

    def cosine(first, second):
        a, b = (sum(space[word] for word in text.split()) for text in (first, second))
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    cosines = [cosine("red car", "blue truck")] * 2 + [cosine("red car", "old violin")] * 2
    cosines.append(cosine("old guitar", "old violin"))  # "older" falls back to its lemma
    row = run.results().query("task == 'ml2010' and model == 'add' and subset == 'AN'").iloc[0]
    assert row.value == pytest.approx(stats.spearmanr([7, 5, 2, 1, 6], cosines).statistic)
    assert (row.n, row.coverage) == (3, 0.75)


def test_no_training_set_holds_a_task_phrase(supplied, build, small_corpus):
    run = build(small_corpus, phrases__min_count=1)
    phrases = run.space().observed.phrases
    rows = pq.read_table(artefacts(run)["training/unbalanced"] / "phrases.parquet")["row"]
    chosen = {phrases[row].words for row in rows.to_pylist()}
    barred = {("red", "car"), ("car", "drive"), ("violin", "play"), ("guitar", "play")}
    assert barred <= {phrase.words for phrase in phrases}
    assert not barred & chosen


def test_a_run_keeps_its_task_when_the_source_goes(supplied, build, small_corpus, monkeypatch):
    before = manifest_times(build(small_corpus).path)
    monkeypatch.delenv("DISTCOMP_DATA")
    run = build(small_corpus)
    assert manifest_times(run.path) == before
    assert "ml2010" in set(run.results().task)


def test_a_missing_task_is_named_with_its_remedy(small_run):
    assert set(small_run.results().task) == {"rank"}
    assert "ml2010.txt" in " ".join(small_run.warnings)
    assert "DISTCOMP_DATA" in small_run.warnings[0]


def test_a_download_is_checked_and_made_once(tmp_path, monkeypatch):
    (tmp_path / "served").write_text(RATINGS)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DISTCOMP_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DISTCOMP_OFFLINE", "0")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        task = published.PUBLISHED["ml2010"]._replace(address="served")
        monkeypatch.setitem(published.PUBLISHED, "ml2010", task)
        with pytest.raises(published.TaskUnavailableError, match="SHA-256"):
            published.locate("ml2010", tmp_path / "none")
        right = hashlib.sha256(RATINGS.encode()).hexdigest()
        monkeypatch.setitem(published.PUBLISHED, "ml2010", task._replace(sha256=right))
        first = published.locate("ml2010", tmp_path / "none")
        server.shutdown()
    assert published.locate("ml2010", tmp_path / "none") == first
    assert first.path.read_text() == RATINGS


@pytest.mark.parametrize("spread", [1, 1e-5, 0])
@pytest.mark.parametrize("columns", [30, 9_000])
def test_the_largest_of_tiles_are_those_of_the_whole(spread, columns):
    from distcomp.evaluation.largest import TILE, Largest

    table = np.random.default_rng(0).uniform(-spread, spread, (3, columns)).astype(np.float32)
    table[0].sort()
    largest = Largest(3, 50)
    for first in range(0, columns, TILE):
        largest.offer(slice(3), np.ascontiguousarray(table[:, first : first + TILE]))
    padded = np.pad(table, ((0, 0), (50, 0)), constant_values=-np.inf)
    assert np.array_equal(largest.ascending(), np.sort(padded, axis=1)[:, -50:])
