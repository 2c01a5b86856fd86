"""CQL, typed words and wildcards, against plain and slow matchers over real treebanks."""

import json
import random
import re

import pytest
from reference import Token, read_conllu, write_conllu

import distcomp
from distcomp import InputError
from distcomp.index import sequences
from distcomp.query.patterns import Patterns

QUICK = {"models": ["add"], "tasks": [], "svd.dimensions": 2, "reader.tokens": 0}
FIELDS = {"word": "form", "lemma": "lemma", "tag": "tag", "pos": "pos", "deprel": "label"}


def indexed(corpus, folder, **settings):
    settings = QUICK | {"vocabulary.lemmas.repair": False} | settings
    return distcomp.run(
        corpus=corpus, output=folder / "run", settings=settings, until="train", cluster="inline"
    )


@pytest.fixture(scope="module", params=["en_ewt", "de_gsd"])
def treebank(request, data, tmp_path_factory):
    """A run with several segments, its sentences, and their texts."""
    path = data / f"corpora/{request.param}-ud-dev.conllu"
    blocks = {"blocks.bytes": 500_000, "blocks.tokens": 8_000}
    run = indexed(path, tmp_path_factory.mktemp("patterns"), **blocks)
    assert len(run.contents.index.segments) > 1
    content = path.read_text()
    return run, read_conllu(content), re.findall(r"(?m)^# text = (.*)", content)


def places(run, pattern):
    """Each hit as its sentence, and the tokens at which it starts and stops."""
    hits, rows, first = Patterns(run.contents).find(pattern).hits, [], 0
    for number, segment in enumerate(hits.index.segments):
        matches, sentences = hits.of_segment(number), hits.sentences(number)
        starts = segment.text.starts[sentences]
        rows += zip(first + sentences, matches.starts - starts, matches.stops - starts, strict=True)
        first += len(segment.text.starts) - 1
    assert len(rows) == hits.total
    return rows


def value_of(token, attribute):
    value = getattr(token, FIELDS[attribute])
    return {"lemma": token.form, "tag": token.pos}.get(attribute, "_") if value == "_" else value


def drawn_condition(chance, token, depth=0):
    """The text of a condition, and a function that tests a token for it."""
    kind = chance.random() if depth < 2 else 1
    if kind < 0.3:
        (left, first), (right, second) = (drawn_condition(chance, token, depth + 1) for _ in "ab")
        if kind < 0.15:
            return f"({left} & {right})", lambda t: first(t) and second(t)
        return f"!({left} | {right})", lambda t: not (first(t) or second(t))
    attribute = chance.choice(list(FIELDS))
    value = value_of(token, attribute)
    if not value.isalpha():
        attribute, value = "pos", token.pos
    expression = chance.choice([value, value, value[:2] + ".*", rf"\w+{value[-1]}", value + "|ADJ"])
    flag, operator = chance.choice(["", "", "%c"]), chance.choice(["=", "=", "=", "!="])
    matches = re.compile(expression, re.IGNORECASE if flag else 0).fullmatch
    text = f'{attribute}{operator}"{expression}"{flag}'
    return text, lambda t: bool(matches(value_of(t, attribute))) == (operator == "=")


def drawn_row(chance, tokens, depth=0):
    """The text of a pattern, and a function from a sentence and some starts to all the stops."""
    parts = [drawn_element(chance, token, depth) for token in tokens]

    def stops(sentence, reached):
        for _, step in parts:
            reached = step(sentence, reached)
        return reached

    return " ".join(text for text, _ in parts), stops


def drawn_element(chance, token, depth):
    if depth < 2 and chance.random() < 0.2:
        rows = [drawn_row(chance, [token] * chance.randint(1, 2), depth + 1) for _ in "ab"]
        text = f"({rows[0][0]} | {rows[1][0]})"

        def once(sentence, reached):
            return rows[0][1](sentence, reached) | rows[1][1](sentence, reached)
    else:
        inside, test = drawn_condition(chance, token) if chance.random() < 0.8 else ("", bool)
        text = f"[{inside}]"

        def once(sentence, reached):
            return {at + 1 for at in reached if at < len(sentence) and test(sentence[at])}

    repeats = [("?", 0, 1), ("*", 0, 200), ("+", 1, 200), ("{0,2}", 0, 2), ("{2,}", 2, 200)]
    sign, least, most = chance.choice(repeats) if chance.random() < 0.35 else ("", 1, 1)

    def stops(sentence, reached):
        for _ in range(least):
            reached = once(sentence, reached)
        every = set(reached)
        for _ in range(most - least):
            if not (reached := once(sentence, reached) - every):
                break
            every |= reached
        return every

    return text + sign, stops


@pytest.mark.slow
def test_cql_finds_the_shortest_match_from_each_token(treebank):
    (run, sentences, _), chance, matched = treebank, random.Random(0), 0
    for _ in range(40):
        sentence = chance.choice(sentences)
        start = chance.randrange(len(sentence))
        pattern, stops = drawn_row(chance, sentence[start : start + chance.randint(1, 3)])
        if stops([], {0}):
            with pytest.raises(InputError, match="every token is optional"):
                run.concordance(pattern)
            continue
        checked = set(chance.sample(range(len(sentences)), 150))
        expected = [
            (number, start, min(ends))
            for number in sorted(checked)
            for start in range(len(sentences[number]))
            if (ends := stops(sentences[number], {start}))
        ]
        assert [row for row in places(run, pattern) if row[0] in checked] == expected, pattern
        matched += bool(expected)
    assert matched > 15


@pytest.mark.slow
def test_typed_words_find_what_a_text_search_finds(treebank):
    (run, sentences, texts), chance = treebank, random.Random(1)
    texts = [text.replace("’", "'").lower() for text in texts]
    # A match begins and ends with a token, so "mail" is not found within the token "e-mail".
    within_tokens = {
        part
        for sentence in sentences
        for token in sentence
        if not token.form.isalnum()
        for part in re.findall(r"\w+", token.form.lower())
    }
    checked = 0
    while checked < 60:
        words = chance.choice(texts).split()
        start = chance.randrange(len(words))
        phrase = " ".join(words[start : start + chance.randint(1, 4)])
        edges = re.findall(r"^\w+|\w+$", phrase)
        if not re.fullmatch(r"\w([\w ,'-]*\w)?", phrase) or within_tokens & set(edges):
            continue
        checked += 1
        search = re.compile(rf"(?<!\w)(?={re.escape(phrase)}(?!\w))")
        expected = [(text, hit.start()) for text in texts for hit in search.finditer(text)]
        exact, wide = (
            [
                (line.sentence.replace("’", "'").lower(), line.spans[0][0])
                for line in run.concordance(phrase, 0, exact=is_exact)
            ]
            for is_exact in (True, False)
        )
        assert exact == expected, phrase
        assert set(expected) <= set(wide), phrase


@pytest.mark.parametrize("sort", ["left", "right", "match"])
@pytest.mark.slow
def test_pages_are_cut_from_all_the_lines_sorted(treebank, sort):
    run, sentences, _ = treebank
    pattern = '[pos="ADJ"] []? [pos="NOUN"]'
    rows, lines = places(run, pattern), run.concordance(pattern, 0)

    def context(number):
        sentence, start, stop = rows[number]
        forms = [token.form.lower().replace("’", "'") for token in sentences[sentence]]
        return {"left": forms[:start][::-1], "right": forms[stop:], "match": forms[start:stop]}[
            sort
        ]

    expected = [lines[number] for number in sorted(range(len(rows)), key=context)]
    assert run.concordance(pattern, 0, sort=sort) == expected
    assert run.concordance(pattern, 7, offset=100, sort=sort) == expected[100:107]
    sample = run.concordance(pattern, 50, seed=1)
    assert sorted(run.concordance(pattern, 50, seed=1, sort=sort)) == sorted(sample)


PARSES = [
    "develop>developing/VERB/2/amod country>countries/NOUN/0/root",
    "develop>developing/VERB/2/amod country/NOUN/0/root",
    "develop>developed/VERB/2/amod country>countries/NOUN/0/root",
    "develop/VERB/0/root the/DET/3/det country/NOUN/1/obj",
    "plant/VERB/0/root tree>trees/NOUN/1/obj",
    "tree>trees/NOUN/3/nsubj:pass be>were/AUX/3/aux:pass plant>planted/VERB/0/root",
    "plant>plants/NOUN/0/root",
    "development/NOUN/2/compound goal>goals/NOUN/0/root",
    "Development/PROPN/2/compound Goals/PROPN/0/root",
    "development/NOUN/2/compound goal/NOUN/0/root",
    "charge>charged/VERB/0/root money/NOUN/1/obj for/ADP/4/case it/PRON/1/obl",
    "charge/VERB/0/root money/NOUN/1/obj",
    "charge>charged/VERB/0/root a/DET/3/det fee/NOUN/1/obj for/ADP/5/case it/PRON/1/obl",
    "charge>charged/VERB/0/root a/DET/3/det fee/NOUN/1/obj to/ADP/5/case it/PRON/1/obl",
    "go/VERB/0/root 5/NUM/3/nummod km/NOUN/1/obl in/ADP/6/case to/ADP/6/case it/PRON/1/obl",
    "well/ADV/3/advmod -/PUNCT/3/punct know>known/VERB/4/amod gate/NOUN/0/root",
    "know>knows/VERB/0/root security/NOUN/1/obj well/ADV/1/advmod",
    "secure>secured/VERB/0/root door>doors/NOUN/1/obj",
    "find>found/VERB/0/root gate/NOUN/1/obj",
    "find>found/VERB/0/root",
    "found>founded/VERB/0/root",
    "I/PRON/4/nsubj can>ca/AUX/4/aux not>n't/PART/4/advmod go/VERB/0/root",
    "I/PRON/4/nsubj can/AUX/4/aux not/PART/4/advmod go/VERB/0/root",
]


@pytest.fixture(scope="module")
def little_run(tmp_path_factory):
    def token(text):
        word, pos, head, label = text.split("/")
        return Token(word.split(">")[-1], word.split(">")[0], pos, "_", int(head), label)

    folder = tmp_path_factory.mktemp("little")
    (folder / "c").write_text(write_conllu([list(map(token, each.split())) for each in PARSES]))
    return indexed(folder / "c", folder, **{"vocabulary.min_count": 1})


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        ("developing countries", {}, ["developing countries", "developing country"]),
        ("plant trees", {}, ["plant trees", "trees were planted"]),
        ("Plant Trees", {"exact": True}, ["plant trees"]),
        ("plant", {"pos": "noun"}, ["plants"]),
        ("goal", {}, ["goals", "Goals", "goal"]),
        ("development goal", {}, ["development goals", "Development Goals", "development goal"]),
        ("charge * for", {}, ["charged money for", "charged a fee for"]),
        ("charge * for", {"relation": "VO"}, ["charged money for", "charged a fee for"]),
        ("cannot", {}, ["can not"]),
        ("I cannot go", {"exact": True}, ["I can not go"]),
        ("5km", {}, ["5 km"]),
        ("into", {}, []),
        ("well-known", {}, ["well-known"]),
        ("well-*", {}, ["well-known"]),
        ("can’t", {}, ["can't"]),
        ("secur*", {}, ["security", "secured"]),
        ("gate|door", {}, ["gate", "doors", "gate"]),
        ("gate|door", {"exact": True}, ["gate", "gate"]),
        ("=found", {}, ["founded"]),
        ('"DÉVELOP"%cd "the" within s;', {}, ["develop the"]),
    ],
)
def test_what_a_pattern_finds(little_run, pattern, options, expected):
    lines = little_run.concordance(pattern, 0, **options)
    assert [line.in_context()[1] for line in lines] == expected


def test_a_multiword_token_is_found_as_it_is_written(tmp_path):
    sentence = (
        "1\tva\taller\tVERB\t_\t_\t0\troot\t_\t_\n{}"
        "2\tà\tà\tADP\t_\t_\t4\tcase\t_\t_\n"
        "3\tle\tle\tDET\t_\t_\t4\tdet\t_\t_\n"
        "4\tmarché\tmarché\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No\n"
        "5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"
    )
    fused = sentence.format("2-3\tau" + "\t_" * 8 + "\n")
    (tmp_path / "c").write_text(fused * 2 + sentence.format(""))
    run = indexed(tmp_path / "c", tmp_path, **{"vocabulary.min_count": 1})
    for pattern in ("au marché", "AU", "va au *"):
        assert [line.sentence for line in run.concordance(pattern)] == ["va au marché."] * 2
    assert run.concordance("à le marché", exact=True).total == 1
    assert run.concordance("à le marché").total == run.concordance('"à" "le"').total == 3


def test_marked_spacing_tells_a_cut_word_from_two(tmp_path):
    sentence = (
        "1\tcan\tcan\tAUX\t_\t_\t3\taux\t_\t{}\n"
        "2\tnot\tnot\tPART\t_\t_\t3\tadvmod\t_\t_\n"
        "3\tgo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    )
    (tmp_path / "c").write_text(sentence.format("SpaceAfter=No") + sentence.format("_"))
    run = indexed(tmp_path / "c", tmp_path, **{"vocabulary.min_count": 1})
    for pattern in ("cannot", "can not"):
        lines = run.concordance(pattern, exact=True)
        assert [line.sentence for line in lines] == [f"{pattern} go"]


def test_senses_say_that_their_lines_are_rejoined(little_run, cli):
    assert cli("senses", little_run.path, "country").stderr.count("rejoined") == 1


def test_notes_and_the_command(little_run, cli):
    assert "is a form of 'find'" in cli("concordance", little_run.path, "=found").stderr
    lacking = cli("concordance", little_run.path, "plant treees", "--json")
    assert (lacking.returncode, json.loads(lacking.stdout)) == (0, [])
    assert "has no 'treees'. Did you mean 'tree'" in lacking.stderr
    assert "no token has the pos 'NN'" in cli("concordance", little_run.path, '[pos="NN"]').stderr
    table = cli("concordance", little_run.path, "gate|door", "--sort", "match", "--latex").stdout
    assert table.index("& doors &") < table.index("& gate &")
    assert "at character 5" in cli("sketch", little_run.path, "two *").stderr


@pytest.mark.parametrize(
    ("pattern", "place", "problem"),
    [
        ('[lema="go"]', 2, "Did you mean 'lemma'"),
        ("[lemma=go]", 8, "a value in quotes"),
        ('[lemma="go"', 12, "expected ]"),
        ('[word="go] []', 7, "never closed"),
        ('[word="a)|(b"]', 7, "no regular expression"),
        ('[word="go"%x]', 11, "the flags are"),
        ('[word="go"] home', 13, "not 'home'"),
        ('<s> [word="go"]', 1, "structures"),
        ("[]{3,1}", 3, "smaller count"),
        ("([]{50}){50}", 9, "limit is 200 tokens"),
        ("gate| door", 5, "need letters"),
    ],
)
def test_a_refusal_gives_its_place(little_run, pattern, place, problem):
    with pytest.raises(InputError, match=f"at character {place} .*{re.escape(problem)}"):
        little_run.concordance(pattern)


def test_a_search_is_stopped_at_its_limit(treebank, monkeypatch):
    monkeypatch.setattr(sequences, "MOST_TESTS", 50_000)
    assert treebank[0].concordance('[pos="ADJ"] [pos="NOUN"]')
    with pytest.raises(InputError, match="limit of 50,000 tests"):
        treebank[0].concordance('[]+ []* [pos="PUNCT"]')
