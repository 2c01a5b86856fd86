"""The routes that compare documents: their counts, and the process of a scan."""

import json
import random
import subprocess
import sys

import psutil
import pytest
from helpers import wait_until

import distcomp
from distcomp.web.explorer.question import Question
from distcomp.web.explorer.routes import Routes

EARLY = [{"field": "year", "high": "1989"}]


def asker(routes):
    return lambda route, **given: routes[route](Question.model_validate_json(json.dumps(given)))


@pytest.fixture(scope="module")
def ask(dealt_run):
    return asker(Routes(dealt_run, []).routes)


def drawn_choice(generator):
    """Give a choice, and a plain test of a document's fields."""
    low, high = sorted(generator.sample(range(1, 13), 2))
    parties = generator.sample(["red", "blue", "green, mostly", None], 2)
    first, last = f"{1970 + low}-06", f"{1990 + high}-03"
    choice, test = generator.choice(
        [
            (
                {"field": "score", "low": f"{low}", "high": f"{high}"},
                lambda f: low <= f["score"] <= high,
            ),
            (
                {"field": "score", "values": [f"{low}", f"{high}"]},
                lambda f: f["score"] in (low, high),
            ),
            ({"field": "party", "values": parties}, lambda f: f.get("party") in parties),
            (
                {"field": "date", "low": first, "high": last},
                lambda f: first <= f["date"][:7] <= last,
            ),
        ]
    )
    negated = generator.random() < 0.3
    return choice | {"negated": negated}, lambda fields: test(fields) != negated


def test_choices_choose_what_they_say(ask, dealt):
    generator = random.Random(0)
    for _ in range(100):
        (one, is_one), (two, is_two), (three, is_three) = (
            drawn_choice(generator) for _ in range(3)
        )
        within = {"where": [one], "without": [two, three]}
        chosen = [each for each in dealt if is_one(each.fields)]
        chosen = [each for each in chosen if not (is_two(each.fields) and is_three(each.fields))]
        if not chosen:
            with pytest.raises(distcomp.InputError, match="No document"):
                ask("sizes", within=within)
            continue
        size = ask("sizes", within=within)["size"]
        assert size["documents"] == len(chosen)
        assert size["tokens"] == sum(len(each.tokens) for each in chosen)


@pytest.mark.parametrize(
    "choice",
    [
        {"field": "score", "low": "x"},
        {"field": "score", "values": ["x"]},
        {"field": "date", "high": "x"},
    ],
)
def test_a_value_of_the_wrong_kind_is_refused(ask, choice):
    with pytest.raises(distcomp.InputError, match=choice["field"]):
        ask("sizes", within={"where": [choice]})


@pytest.mark.parametrize("options", [{}, {"of": "form", "pos": "verb"}, {"words": 2}], ids=str)
def test_a_keyword_has_its_lines(ask, options):
    second = [{"field": "party", "values": ["red", "blue"]}]  # which overlaps the first
    sides = [{"where": EARLY}, {"where": second, "without": EARLY}]
    lists = ask("keywords", first=EARLY, second=second, k=200, **options)["lists"]
    for side, answer in enumerate(lists):
        for row in random.Random(0).sample(answer["rows"], 8):
            lines = [ask("concordance", item=row["item"], within=each, **options) for each in sides]
            totals = lines[side]["total"], lines[1 - side]["total"]
            assert totals == (row["count"], row["reference_count"])


@pytest.mark.parametrize("pos", [None, "noun", "verb"])
def test_a_period_and_its_collocates_have_their_lines(ask, dealt_run, pos):
    collocates = 0
    for word in dealt_run.frequency(k=30, pos=pos or "adjective"):
        answer = ask("history", text=word.item, field="party", pos=pos)
        key = answer["key"]
        for period in answer["periods"]:
            group = {"field": "party", "values": [period["group"]]}
            sides = {"where": [group]}, {"where": [group | {"negated": True}]}
            found = ask("concordance", text=word.item, tree=key, pos=pos, within=sides[0])
            assert found["total"] == period["count"]
            for row in period["collocates"]:
                relation, role, partner = row["relation"], row["role"], row["collocate"]
                pair = [relation, partner, key] if role == "head" else [relation, key, partner]
                lines = [ask("concordance", tree=pair, pos=pos, side=role, within=s) for s in sides]
                assert [each["total"] for each in lines] == [row["count"], row["other_count"]], pair
                collocates += 1
    assert collocates


def scans_of(process):
    return [child for child in process.children() if "scan_process" in " ".join(child.cmdline())]


def test_one_scan_runs_at_a_time_and_ends_with_the_explorer(dealt_run):
    with distcomp.explore(dealt_run, port=0) as server:
        ask = asker(server.answers.routes)
        assert ask("scan", first=EARLY)["state"] == "idle" and not scans_of(psutil.Process())
        for pos in (None, None, "noun"):
            assert ask("scan", first=EARLY, pos=pos, action="start")["state"] == "running"
            assert len(scans_of(psutil.Process())) == 1
        assert ask("scan", first=EARLY) == {"state": "idle", "is_busy": True}

        scans_of(psutil.Process())[0].kill()
        wait_until(lambda: ask("scan", first=EARLY, pos="noun")["state"] == "failed")
        assert ask("scan", first=EARLY, pos="noun", action="start")["state"] == "running"
    assert not scans_of(psutil.Process())


def test_a_scan_ends_when_its_input_is_closed(dealt_run):
    """That is all that it learns of an explorer that was killed."""
    order = json.dumps([dealt_run.url, {"first": EARLY}]) + "\n"
    line = [sys.executable, "-m", "distcomp.web.explorer.scan_process"]
    ended = subprocess.run(line, input=order, capture_output=True, text=True, check=True)
    assert (ended.stdout, ended.stderr) == ("", "")
