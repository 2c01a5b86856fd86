import csv
from types import SimpleNamespace

import numpy as np
import pytest

import distcomp
from distcomp.composition.registry import model_class
from distcomp.core.errors import FitError
from distcomp.files.output import Output
from distcomp.query.contents import RESULT_COLUMNS, RunContents
from distcomp.results import tables
from distcomp.results.published import with_published
from distcomp.store.record import RunRecord, VariantRecord
from distcomp.web import verdict
from distcomp.web.report import Contents, write_report, write_tables

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x$", "$\\bad{$", "--></svg><img>", "_under"]


def row(model="cadd", **given):
    usual = {"task": "ml2010", "subset": "all", "metric": "spearman", "space": "svd", "seed": 0}
    usual |= {"training": "unbalanced", "value": 0.4, "low": 0.35, "high": 0.45}
    usual |= {"coverage": 1.0, "n": 300, "model": model, "formula": model}
    return {**dict.fromkeys(RESULT_COLUMNS), **usual, **given}


def answer_to(*rows, model="cadd"):
    variant = VariantRecord(label=model, model=model, space="svd", training="unbalanced", seed=0)
    default = [{**each, "model": "default"} for each in rows if each["model"] == model]
    record = RunRecord(default=0, variants=[variant])
    run = SimpleNamespace(record=record, rows=lambda: [*rows, *default])
    found = verdict.answer(run, verdict.compared_rows(run))
    return " ".join([found.headline, found.confidence, *found.points])


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if the page asks for more, complains or shows a dialog."""
    page, trouble, opened = browser.new_page(offline=True), [], set()
    page.on("request", lambda request: request.url in opened or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        opened.add(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def awkward_run(tmp_path_factory):
    """From vectors, with words that look like markup, and the same in every other name."""
    folder, random = tmp_path_factory.mktemp("awkward"), np.random.default_rng(0)
    triples = [(u, v, f"{u}+{v}") for u in AWKWARD for v in AWKWARD]
    keys = [*AWKWARD, *(triple[2] for triple in triples)]
    lines = (" ".join([key, *map(str, random.normal(size=6))]) for key in keys)
    (folder / "vectors.txt").write_text("\n".join([f"{len(keys)} 6", *lines, ""]))
    (folder / "triples.txt").write_text("".join(" ".join(triple) + "\n" for triple in triples))
    distcomp.run(
        output=folder / "run",
        vectors=folder / "vectors.txt",
        triples=folder / "triples.txt",
        settings={"models": ["add"], "tasks": ["rank"], "training.split": [50, 50, 0]},
        cluster="inline",
    )
    run = RunContents(folder / "run")
    rows = run.rows() + [
        row(model, task=task, subset=task, space=task, value=None if model == "=1+1" else 0.4)
        for task in AWKWARD
        for model in AWKWARD
    ]
    run.rows = lambda: rows
    run.record.warnings.append("<b>a warning</b>")
    run.record.failures["fit/<i>"] = "<u>diverged</u>"
    return run


def test_the_page_opens_with_the_answer(small_run, visit):
    page = visit(small_run.path / "report.html")
    default = next(r for r in small_run.result_rows() if r["model"] == "default")
    assert page.inner_text("h1") == f"Use {default['formula']} in the space svd"
    assert "only rank was scored" in page.inner_text(".confidence")
    assert page.locator("tr.recommended td").first.inner_text() == default["formula"]
    for section in ("scores", "phrases", "training"):
        assert page.locator(f"#{section} svg").count() == 1
    for words in ("Best phrases", "Worst phrases", "Training sets", "Timings", "svd.dimensions"):
        assert words in page.text_content("main")
    assert "published 46.14" in page.inner_text("#scores")


def test_tables_sort_and_filter(small_run, visit):
    page = visit(small_run.path / "report.html")
    table = page.locator("#scores table").first
    for descending in (True, False):
        table.get_by_role("button", name="Q3").click()
        shown = table.locator("td:nth-child(4) > span").all_inner_texts()
        figures = [float(text) for text in shown if text != "-"]
        assert len(set(figures)) > 1
        assert figures == sorted(figures, reverse=descending)
    table.get_by_role("button", name="model").click()
    models = table.locator("td:first-child").all_inner_texts()
    assert models == sorted(models)
    page.fill("#filter", "wadd")
    assert table.locator("tr:visible td:first-child").all_inner_texts() == ["wadd"]


def test_markup_stays_text_in_the_page(awkward_run, visit, tmp_path):
    write_report(awkward_run, Output(tmp_path / "report.html"))
    page = visit(tmp_path / "report.html")
    assert page.locator("script").count() == 1
    assert page.locator("img, i, u").count() == 0
    in_plots = page.locator("#scores svg text").all_text_contents()
    for word in AWKWARD:
        assert word in in_plots
        assert f"{word}, unbalanced" in in_plots
        assert word in page.inner_text("#phrases")
        assert word in page.locator("#scores h3").all_inner_texts()
    assert "<b>a warning</b>" in page.inner_text("#problems")
    assert "fit/<i>: <u>diverged</u>" in page.inner_text("#problems")

    table = page.locator("#task-2 table").first
    for _ in range(2):
        table.locator("th").nth(1).click()
        assert table.locator("td:nth-child(2) > span").last.inner_text() == "-"


def test_markup_stays_text_in_the_tables(awkward_run, tmp_path):
    write_tables(Contents(awkward_run), Output(tmp_path))
    assert len(list(tmp_path.glob("scores-*.csv"))) == 1 + len(AWKWARD)
    cells = {
        cell
        for path in tmp_path.glob("*.csv")
        for line in csv.reader(path.read_text().splitlines())
        for cell in line
    }
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "--")) for cell in cells)
    latex = "".join(path.read_text() for path in tmp_path.glob("*.tex"))
    assert r"\$x\$" in latex
    assert not any(word in latex for word in ("$x$", "<script>", r"\bad"))


def test_the_command(cli, small_run, tmp_path):
    page, folder = tmp_path / "new" / "page.html", tmp_path / "tables"
    done = cli("report", small_run.path, "-o", page, "--tables", folder)
    assert (done.returncode, done.stdout) == (0, f"{page}\n")
    assert page.read_bytes() == (small_run.path / "report.html").read_bytes()
    assert len(list(folder.glob("*.csv"))) == len(list(folder.glob("*.tex")))
    saved = csv.DictReader((folder / "scores-rank.csv").read_text().splitlines())
    addition = next(line for line in saved if line["model"] == "add")
    assert float(addition["Q2 low"]) <= float(addition["Q2"]) <= float(addition["Q2 high"])
    assert float(addition["Q2 published"]) == 7
    refused = cli("report", small_run.path, "-o", tmp_path)
    assert refused.returncode == 2
    assert "is a folder" in refused.stderr


def test_a_run_with_no_tasks_and_no_phrases(build, tmp_path):
    (tmp_path / "vectors.txt").write_text("2 2\ncat 1 0\ndog 0 1\n")
    run = build(vectors=str(tmp_path / "vectors.txt"), tasks=[], until="report")
    page = (run.path / "report.html").read_text()
    assert "No task was scored" in page
    assert "offers no evidence" in page


def test_a_run_from_counts(build, tmp_path):
    (tmp_path / "core.sm").write_text("cat purr 3\ncat eat 1\ndog bark 2\ndog eat 2\n")
    run = build(counts=str(tmp_path / "core.sm"), spaces=["ppmi"], tasks=[], until="report")
    assert "Use add in the space ppmi" in (run.path / "report.html").read_text()


def test_a_recommended_model_that_failed_is_not_recommended(
    build, small_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(model_class("wadd"), "fit", lambda *_, **__: 1 / 0)
    with pytest.raises(FitError):
        build(small_corpus, "report", models=["add", "wadd"], recommend="wadd", svd__dimensions=5)
    page = (tmp_path / "run" / "report.html").read_text()
    assert "<h1>The recommended model, wadd, failed to train</h1>" in page
    assert "ZeroDivisionError" in page


def test_the_answer_follows_the_paired_tests():
    better, worse = row(subset="AN", difference=0.1, p=0.01), row(difference=-0.1, p=0.01)
    unclear = row(subset="VO", difference=0.1, p=0.3)
    assert "supports that: it beats addition on 1 of 2" in answer_to(better, unclear)
    assert "Cannot be told apart from addition on ml2010 (VO)" in answer_to(better, unclear)
    assert "speaks against" in answer_to(worse, unclear)
    assert "mixed" in answer_to(better, worse)
    assert "cannot confirm" in answer_to(unclear)
    rival = row("fadd", difference=0.1, p=0.01)
    assert "another model beats it on 1 of 1" in answer_to(row("add"), rival, model="add")
    assert tables.standing(row(metric="q2", difference=-3, p=0.01)) == "better"


def test_no_model_is_crowned_by_rank_or_by_skipping_items():
    ranked = {"task": "rank", "metric": "within_5", "difference": 5, "p": 0.01}
    said = answer_to(row(**ranked), row("fadd", value=60, **ranked))
    assert said.startswith("Use cadd")
    assert "cannot confirm" in said
    assert "fadd leads on rank. That alone is no reason" in said
    ahead = {"value": 0.6, "low": 0.5, "high": 0.7}
    assert "fadd is clearly ahead" in answer_to(row(), row("fadd", **ahead))
    assert "ahead" not in answer_to(row(), row("obs", **ahead), row("mul", coverage=0.3, **ahead))


def test_published_figures_match_only_their_own_setting():
    turney = {"task": "turney2012", "subset": "constrained"}
    rows = [
        row("wadd", metric="precision_an", **turney),
        row("wadd", metric="precision", **turney),
        row("wadd", metric="precision_an", space="vectors", **turney),
        row("fulllex", task="rank", metric="within_5", space="vectors"),
    ]
    assert [each["published"] for each in with_published(rows)] == [0.432, None, None, 72.82]


def test_word_tasks_have_a_line_for_each_space():
    rows = [row(m, space=s, words_only=True) for m in ("add", "mul") for s in ("svd", "nnse")]
    assert [line[0] for line in tables.task_tables(rows)[0].rows] == ["svd", "nnse"]


def test_a_long_latex_table_breaks_across_pages():
    assert r"\begin{longtable}" in tables.as_latex([row(f"m{n}") for n in range(52)])


def test_two_metrics_of_a_task_are_never_set_against_each_other():
    tested = {"task": "gs2011", "difference": 0.1, "p": 0.01}
    high = {"metric": "substitution", "value": 0.8, "low": 0.7, "high": 0.9, **tested}
    said = answer_to(row(**tested), row(**high), row("fadd", **high))
    assert "clearly ahead" not in said
    assert "Better than addition on gs2011 (spearman, substitution)" in said
