import bz2
import gzip
import lzma
import pickle
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from helpers import contexts_of
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from distcomp import InputError
from distcomp.files.key_escapes import escape, unescape
from distcomp.files.zstd import zstd

KEYS = [
    "new york",
    "a\u00a0b",
    "\u00a0",
    "new_york",
    "100%",
    "a%20b",
    "route 66",
    "web 2.0",
    "7",
    "#",
    '"',
    "né",
]
VECTORS = np.random.default_rng(0).normal(size=(len(KEYS), 4)).astype(np.float32)


@pytest.fixture
def load(build, tmp_path):
    def space(content, **given):
        (tmp_path / "vectors").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return build(vectors=tmp_path / "vectors", until="ingest", **given).space()

    return space


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("embeddings.txt", {"no_header": True}),
        ("embeddings.w2v", {"binary": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("test_glove.txt", {"no_header": True}),
        ("toy-model.vec", {}),
        ("utf8-incomplete.bin", {"binary": True, "unicode_errors": "replace"}),
    ],
)
def test_real_files_read_as_gensim_reads_them(data, build, name, options):
    space = build(vectors=data / "vectors" / name, models=["add", "fadd"]).space()
    expected = KeyedVectors.load_word2vec_format(data / "vectors" / name, **options)
    assert list(space.words) == expected.index_to_key
    assert_array_equal(space.vectors, expected.vectors)


@pytest.mark.parametrize(
    "content",
    [
        "3 2\n1 0.5 1\nat the -1 2e0 \n\u00a0 3 4 \n",
        "2 2\n1 0.5 1\nat the -1 2\n\u00a0 3 4",
        "\ufeff1\t0,5\t1\r\n\r\nat the\t-1\t2\r\n\u00a0\t3\t4\r\n1\t9\t9\r\n",
        "1 0.5 1\nat the -1 2\n\u00a0 3 4\n".encode("utf-16"),
        gzip.compress(
            b"3 2 \t\n1 \0\0\0?\0\0\x80?at%20the \0\0\x80\xbf\0\0\0@\n\xc2\xa0 \0\0@@\0\0\x80@"
        ),
        "1 x 0.25\n1 y 1\nat%20the x -1\nat%20the y 2\n\u00a0 x 3\n\u00a0 y 4\n1 x 0.25\n",
    ],
)
def test_traps(load, content):
    space = load(content)
    assert list(space.words) == ["1", "at the", "\u00a0"]
    assert space.vectors.tolist() == [[0.5, 1], [-1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no vectors"),
        ("5 2\na 1 2\nb 3 4\n", "promises 5 vectors and ends after 2"),
        ("a 1 2 3\nb 3 4\nc 1 2 3\n", "line 2: 'b 3 4' should be a key and 3 numbers"),
        ("a 1 2\nb 0.5 3 4\nc 1 2\n", "line 2: .* should be a key and 2 numbers"),
        ("a 1 2 3\nb 1 x 3\nc 1 2 3\n", "line 2: 'x' should be one of 3 numbers"),
        ("a 1 2\nb nan 4\n", "line 2: the vector of 'b' holds NaN"),
        ("word 0 1 2\na 0.5 1 2\n", "line 1: this line seems to number the columns"),
        ("0.5 0.1 0.2\n0.7 0.3 0.4\n", "no keys"),
        (b"2 2\na \0\0\x80\xbf\0\0\0@b \0\0", "breaks off in vector 2 of 2"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "a fastText model"),
        (pickle.dumps({"a": 1}), "a Python pickle"),
    ],
)
def test_bad_files_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_limit_resolves_a_file_cut_on_purpose_and_repeats_are_counted(load, capsys):
    assert len(load("5 3\na 1 2 3\nb 3 4 5\na 5 6 7\n", vectors__limit=3)) == 2
    assert "kept the first of 1 repeated key" in capsys.readouterr().err


@given(st.lists(st.sampled_from([" ", "%", "20", "25", "C2", "%A0", "\xa0", "_", "\n", "é"])))
def test_escapes_are_reversible(parts):
    key = "".join(parts)
    assert unescape(escape(key)) == key
    assert escape(key).split() == ([escape(key)] if key else [])


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "dissect", "parquet", "zarr"])
def test_awkward_keys_and_every_bit_survive(build, tmp_path, format):
    lines = (f"{escape(k)} {' '.join(map(str, v))}\n" for k, v in zip(KEYS, VECTORS, strict=True))
    (tmp_path / "in").write_text("".join(lines))
    path = build(vectors=str(tmp_path / "in"), vectors__escaped=True, until="ingest").export(
        "vectors", format, tmp_path / "out"
    )[0]
    if format == "parquet":
        table = pd.read_parquet(path)
        keys, vectors = table.key, np.stack(table.vector)
    elif format == "zarr":
        opened = anndata.read_zarr(path)
        keys, vectors = opened.obs_names, opened.X
    else:
        space = build(vectors=path, until="ingest", name="again").space()
        keys, vectors = space.words, space.vectors
        loaded = KeyedVectors.load_word2vec_format(
            path, binary="binary" in format, no_header=format == "dissect"
        )
        assert list(map(unescape, loaded.index_to_key)) == KEYS
    assert list(keys) == KEYS
    assert_array_equal(vectors, VECTORS)


@pytest.mark.parametrize(
    ("name", "format"), [("svd", "word2vec"), ("svd", "word2vec-binary"), ("ppmi", "word2vec")]
)
def test_gensim_finds_the_same_neighbours(small_run, tmp_path, name, format):
    small_run.export(name, format, tmp_path / "out")
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "out", binary="binary" in format)
    for word in ("car", "violin"):
        ours, theirs = small_run.space(name).neighbours(word, 8), loaded.most_similar(word, topn=8)
        assert [key for key, _ in ours] == [key for key, _ in theirs]
        assert_allclose([value for _, value in ours], [value for _, value in theirs], atol=1e-5)


def test_anndata_and_pandas_open_the_counts(build, small_corpus, tmp_path):
    run = build(small_corpus, "count", blocks__cells=40_000)
    space = run.space("counts")
    opened = anndata.read_zarr(run.export("counts", "zarr", tmp_path / "counts.zarr")[0])
    assert (list(opened.obs_names), list(opened.var_names)) == (list(space.words), contexts_of(run))
    assert_array_equal(opened.X.toarray(), space.vectors.toarray())
    phrases = anndata.read_zarr(
        run.export("phrases", "zarr", tmp_path / "counts.zarr", space="counts")[0]
    )
    assert phrases.obs_names.is_unique
    assert (
        list(phrases.obs[["relation", "dependent", "head"]].itertuples(index=False))
        == space.observed.phrases
    )
    assert_array_equal(phrases.X.toarray(), space.observed.vectors.toarray())
    cells = pd.read_parquet(run.export("counts", "parquet", tmp_path / "counts.parquet")[0])
    assert (
        cells.query("key == 'car' and context == 'red'").value.item()
        == opened["car", "red"].X[0, 0]
    )
    with pytest.raises(InputError, match="is a part of a run"):
        run.export("counts", "zarr", run.path)


@pytest.mark.parametrize(
    ("name", "key", "format"), [("svd", "vectors", "word2vec"), ("counts", "counts", "dissect")]
)
def test_a_run_from_an_export_equals_the_original(small_run, build, tmp_path, name, key, format):
    *_, triples = small_run.export(name, format, tmp_path / "out", with_phrases=True)
    again = build(
        **{key: tmp_path / "out"}, triples=triples, models=["add", "fadd"], svd__dimensions=20
    )
    assert again.space().observed.phrases == small_run.space().observed.phrases
    assert_allclose(again.space().observed.vectors, small_run.space().observed.vectors, atol=1e-4)
    for model in ("add", "fadd"):
        query = f"model == '{model}' and metric in ('q2', 'cosine') and subset == 'all'"
        ours, original = (run.results().query(query).value.tolist() for run in (again, small_run))
        assert ours == pytest.approx(original, abs=1e-3)


def test_dissect_core_and_peripheral_counts(oracle, build, tmp_path):
    for name, prefix in (("counts", "w"), ("peripheral_counts", "p")):
        cells = [f"{prefix}{r} c{c} {oracle[name][r, c]}\n" for r, c in np.argwhere(oracle[name])]
        (tmp_path / f"{prefix}.sm").write_text("".join(cells))
    (tmp_path / "w.cols").write_text("".join(f"c{c}\n" for c in range(25)))
    (tmp_path / "triples").write_text("".join(f"w{n} w{n + 1} p{n}\n" for n in range(11)))
    given = {"counts": [tmp_path / "w", tmp_path / "p.sm"], "triples": tmp_path / "triples"}
    space = build(**given, svd__exponent=1, svd__dimensions=8).space()
    assert_allclose(np.abs(space.vectors), np.abs(oracle["svd"]["reduced"][:39]), atol=1e-5)
    assert_allclose(
        np.abs(space.observed.vectors), np.abs(oracle["svd"]["peripheral_reduced"][:11]), atol=1e-5
    )


def test_counts_keep_every_digit_and_numbered_columns_stay_columns(build, tmp_path):
    (tmp_path / "a.dm").write_text("car 123456789 5 7\nbus 1 0 2\n")
    assert build(counts=tmp_path / "a.dm", until="ingest").space("counts")["car"][0] == 123456789
    (tmp_path / "a.dm").write_text("car 1,234 5 7\nbus 1 0 2\n")
    with pytest.raises(InputError, match="'1,234' could be either"):
        build(counts=tmp_path / "a.dm")
    (tmp_path / "b.sm").write_text("".join(f"w{r} {c} 1\n" for c in range(4) for r in range(300)))
    assert build(counts=tmp_path / "b.sm", until="ingest").space("counts").vectors.shape == (300, 4)


def test_an_export_follows_its_name_and_spares_its_sibling(small_run, tmp_path):
    path = small_run.export("svd", "word2vec", tmp_path / "words.txt.gz")[0]
    assert len(KeyedVectors.load_word2vec_format(path)) == len(small_run.space())
    small_run.export("counts", "dissect", tmp_path / "x")
    with pytest.raises(InputError, match=r"x\.sm needs the same"):
        small_run.export("svd", "dissect", tmp_path / "x")


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "dissect"])
@pytest.mark.parametrize(
    ("ending", "codec"),
    [(".zst", zstd), (".ZSTD", zstd), (".GZ", gzip), (".Bz2", bz2), (".xz", lzma)],
)
def test_every_compressed_name_is_compressed(small_run, build, tmp_path, format, ending, codec):
    plain = small_run.export("svd", format, tmp_path / "plain")[0]
    packed = small_run.export("svd", format, tmp_path / f"x{ending}")[0]
    first_bytes = packed.read_bytes()
    assert packed.name.endswith(ending)
    assert codec.decompress(first_bytes) == plain.read_bytes()
    assert small_run.export("svd", format, tmp_path / f"x{ending}")[0].read_bytes() == first_bytes
    again = build(vectors=packed, until="ingest").space()
    assert_array_equal(again.vectors, small_run.space().vectors)


@pytest.mark.parametrize(
    ("format", "name"),
    [("word2vec", "x.zip"), ("word2vec", "x.tar.gz"), ("dissect", "x.LZ4"), ("zarr", "x.zarr.gz")],
)
def test_a_name_that_promises_another_packing_is_refused(small_run, tmp_path, format, name):
    with pytest.raises(InputError, match=f"{name}: this output cannot be written as"):
        small_run.export("phrases", format, tmp_path / name)
    assert not list(tmp_path.iterdir())


def read_as_the_c_tools_do(content):
    """`distance` scans two numbers, and then takes each key up to a space, without newlines."""
    header = re.match(rb"\s*(\d+)\s*(\d+)", content)
    position, size, entries = header.end(), 4 * int(header[2]), {}
    for _ in range(int(header[1])):
        space = content.index(b" ", position)
        key = content[position:space].replace(b"\n", b"")
        position = space + 1 + size
        entries[key.decode(errors="replace")] = content[space + 1 : position]
    return entries


@pytest.fixture
def spaced_run(build, tmp_path):
    """Its first values have exponents, and one of its keys has a literal `%20`."""
    (tmp_path / "in").write_text("red car 1e-30 2\nbus 3 4\nmy%20page -3e20 6\nold van 0 8\n")
    return build(vectors=tmp_path / "in", until="ingest")


def test_the_c_tools_read_every_entry(spaced_run, tmp_path):
    content = spaced_run.export("vectors", "word2vec-binary", tmp_path / "x")[0].read_bytes()
    entries = read_as_the_c_tools_do(content)
    assert list(entries) == ["red%20car", "bus", "my%2520page", "old%20van"]
    assert b"".join(entries.values()) == spaced_run.space().vectors.tobytes()


def test_text_has_single_spaces_and_reads_back_in_any_order(spaced_run, load, tmp_path):
    text = spaced_run.export("vectors", "word2vec", tmp_path / "x")[0].read_text()
    header, *lines = text.splitlines()
    assert header == "4 2"
    assert all(re.fullmatch(r"\S+ \S+ \S+", line) for line in lines)
    space = load("\n".join([*reversed(lines), "their%20key 1e-05 2"]), name="again")
    assert list(space.words) == ["old van", "my%20page", "bus", "red car", "their%20key"]
    assert_array_equal(space.vectors[3::-1], spaced_run.space().vectors)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (b"2 1\na%20b \0\0\x80\xbf\nc%20d \0\0\x80\xbf\n", "{}%20{}"),
        (b"2 1\na%20b \0\0\x80\xbfc%20d \0\0\x80\xbf", "{}%20{}"),
        (b"2 3\na%20b 1 2 3 \nc%20d 1e-07 2 3 \n", "{}%20{}"),
        (b"2 3 \t\na%20b 1 2 3\nc%20d 1 2 3\n", "{} {}"),
    ],
)
def test_unmarked_keys_stay_unless_a_release_marked_the_header(load, content, key):
    assert list(load(content).words) == [key.format("a", "b"), key.format("c", "d")]
