"""How often a run reads English rightly, with its own reader and with spaCy's.

python jobs/score_reader.py RUN en_ewt-ud-dev.conllu TASKS [--parser en_core_web_sm] [--errors N]

RUN is built from a corpus with Penn tags, and TASKS holds ks2013.txt and relpron-dev.txt.
One edition of the treebank has too few two-word clauses, so each en_ewt-*-dev.conllu in its
folder adds its own.
"""

import argparse
import random
import re
import warnings
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import distcomp
from distcomp.grammar.tree import Branch, Tree, bracketed, head_word
from distcomp.store.shard import Shard
from distcomp.text.texts import from_conllu

CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV"}
TRIPLES, PAIRS = 200, 200


class Item(NamedTuple):
    text: str
    tree: Tree | None = None
    heads: tuple[str, ...] = ()  # if only the head is known: the words that may stand for it


def treebank_phrases(path: Path) -> Iterator[Item]:
    """Every unbroken subtree of 3 to 8 words under a content word. Any part of a name heads it."""
    for sentence in path.read_text().strip().split("\n\n"):
        (lines,) = from_conllu(sentence)
        forms = written(sentence)
        below = [[place] for place in range(len(lines))]
        for place, line in enumerate(lines):
            while line.head:
                below[line.head - 1].append(place)
                line = lines[line.head - 1]
        for place, (head, span) in enumerate(zip(lines, below, strict=True)):
            words = sum(lines[at].pos != "PUNCT" for at in span)
            if head.pos in CONTENT and 3 <= words <= 8 and max(span) - min(span) < len(span):
                own = [x for x in lines if x.head == place + 1 and x.label.startswith("flat")]
                heads = tuple(word for x in (head, *own) for word in (x.form, x.lemma))
                yield Item("".join(forms[min(span) : max(span) + 1]).strip(), heads=heads)


def two_word_clauses(paths: list[Path]) -> list[Item]:
    """A noun and the verb that it is the subject of, where only adverbs stand between them."""
    texts = set()
    for lines in (lines for path in paths for lines in from_conllu(path.read_text())):
        for place, noun in enumerate(lines, 1):
            if noun.label == "nsubj" and noun.pos in ("NOUN", "PROPN") and noun.head > place:
                *between, verb = lines[place : noun.head]
                is_full_verb = verb.pos == "VERB" and verb.lemma != "be"
                if is_full_verb and all(word.pos == "ADV" for word in between):
                    texts.add(f"{noun.form} {verb.form}")
    if len(texts) < PAIRS:
        raise SystemExit(f"only {len(texts)} two-word clauses, not {PAIRS}. Add a treebank.")
    chosen = random.Random(0).sample(sorted(texts), PAIRS)
    return [Item(text, Branch("SV", "", "")) for text in chosen]


def two_word_phrases(path: Path, label: str, relation: str) -> list[Item]:
    """A word and its head, likewise. These show whether clauses are read at the cost of others."""
    classes = {"NN": ("NOUN", "NOUN"), "VO": ("VERB", "NOUN")}[relation]
    texts = {
        f"{first.form} {second.form}"
        for lines in from_conllu(path.read_text())
        for place, (first, second) in enumerate(pairwise(lines), 1)
        if (first.pos, second.pos) == classes
        and (
            (first.label, first.head) == (label, place + 1)
            or (second.label, second.head) == (label, place)
        )
    }
    return [Item(text, Branch(relation, "", "")) for text in sorted(texts)]


def written(sentence: str) -> list[str]:
    """Each word of a CoNLL-U sentence, with the space that follows it in the text, if one does."""
    forms, end_of_token = [], 0
    for line in sentence.splitlines():
        number, form, *_ = [*line.split("\t"), ""]
        is_spaced = "SpaceAfter=No" not in line
        if range_of_words := re.fullmatch(r"\d+-(\d+)", number):
            end_of_token, is_token_spaced = int(range_of_words[1]), is_spaced
        elif number.isdigit():
            if int(number) <= end_of_token:
                is_spaced = int(number) == end_of_token and is_token_spaced
            forms.append(f"{form} " if is_spaced else form)
    return forms


def clauses(path: Path) -> Iterator[Item]:
    for line in path.read_text().splitlines()[1:]:
        a, subject, *verbs, b, object_ = line.split()[2:8]
        for verb in verbs:
            tree = Branch("VO", Branch("AN", b, object_), verb)
            yield Item(
                f"{a} {subject} {verb} {b} {object_}", Branch("SV", Branch("AN", a, subject), tree)
            )


def relative_clauses(path: Path) -> Iterator[Item]:
    for line in path.read_text().splitlines():
        gap, _, *tagged = line.split()
        head, _, first, second = words = [word.rsplit("_", 1)[0] for word in tagged]
        tree = Branch("subject-of", Branch("VO", second, first), head)
        if gap == "OBJ":
            tree = Branch("object-of", Branch("SV", first, second), head)
        yield Item(" ".join(words), tree)


def shape(tree: Tree) -> object:
    """The relations alone: a lemma may be spelt otherwise, and some first words are nouns."""
    if isinstance(tree, str) or tree.relation == "particle":
        return ""
    return tree.relation.replace("NN", "AN"), shape(tree.dependent), shape(tree.head)


def score(run: distcomp.Run, items: list[Item], parser: str | None, errors: int) -> str:
    reader, wrong, asked = run.contents.reader(run.space().name, parser), [], 0
    for item in items:
        found = reader.readings([item.text])[0]
        if found.unknown or found.tree is None:
            continue
        asked += 1
        if item.tree:
            is_right = shape(found.tree) == shape(item.tree)
        else:
            uses = filter(None, (reader.use(found, word) for word in item.heads))
            is_right = any(use.key == head_word(found.tree) for use in uses)
        if not is_right:
            wrong.append(f"  {item.text}: {bracketed(found.tree, run.space().links)}")
    for line in random.Random(0).sample(wrong, min(errors, len(wrong))):
        print(line)
    return f"{1 - len(wrong) / asked:.1%} of {asked:,} ({len(items) - asked} have an unknown word)"


def triples(run: distcomp.Run) -> list[tuple[str, str, str, str]]:
    """Clauses of the corpus: as they are, in the passive, with the nouns exchanged, and negated."""
    file = run.contents.artefacts["corpus/0"]
    shard = Shard.read(file / next(iter(file.info["shards"])))
    entries = shard.lexicon.sort_by("count").to_pylist()
    forms = {(e["lemma"], e["tag"]): e["form"].lower() for e in entries}
    entries, found = shard.lexicon.to_pylist(), set()
    for start, stop in zip(shard.starts[:20_000], shard.starts[1:], strict=False):
        arguments: dict[int, dict[str, str]] = {}
        for at in range(start, stop):
            if (entry := entries[shard.words[at]])["pos"] == "NOUN":
                own = arguments.setdefault(start + int(shard.heads[at]) - 1, {})
                own[shard.label_names[shard.labels[at]]] = entry["lemma"].lower()
        for at, own in arguments.items():
            verb, nouns = entries[shard.words[at]]["lemma"], (own.get("nsubj"), own.get("dobj"))
            active, passive = forms.get((verb, "VBZ")), forms.get((verb, "VBN"))
            if (
                active
                and passive
                and all(n and n in run.space() for n in nouns)
                and len({*nouns}) > 1
            ):
                s, o = nouns
                found.add(
                    (
                        f"{s} {active} {o}",
                        f"the {o} was {passive} by a {s}",
                        f"{o} {active} {s}",
                        f"{s} does not {verb} {o}",
                    )
                )
    return random.Random(0).sample(sorted(found), TRIPLES)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "treebank", "tasks"):
        options.add_argument(name, type=Path)
    options.add_argument("--parser")
    options.add_argument("--errors", type=int, default=0, help="show so many of each kind")
    given = options.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    run = distcomp.open(given.run)
    editions = given.treebank.parent.glob("en_ewt-*-dev.conllu")
    kinds = {
        "heads of treebank phrases": treebank_phrases(given.treebank),
        "two-word clauses": two_word_clauses([given.treebank, *editions]),
        "two-word compounds": two_word_phrases(given.treebank, "compound", "NN"),
        "verbs with objects": two_word_phrases(given.treebank, "obj", "VO"),
        "ks2013": clauses(given.tasks / "ks2013.txt"),
        "relpron-dev": relative_clauses(given.tasks / "relpron-dev.txt"),
    }
    for name, items in kinds.items():
        print(f"{name}: {score(run, list(dict.fromkeys(items)), given.parser, given.errors)}")
    cosines = [
        [run.similarity(active, other, parser=given.parser) for other in others]
        for active, *others in triples(run)
    ]
    nearer = sum(passive > reverse + 1e-6 for passive, reverse, _ in cosines)
    print(f"nearer to the passive than to the reverse: {nearer / len(cosines):.1%}")
    passive, reverse, negation = map(median, zip(*cosines, strict=True))
    print(f"median cosine: passive {passive:.3f}, reverse {reverse:.3f}, negation {negation:.3f}")


if __name__ == "__main__":
    main()
