"""The methods in plain Python, sharing no code with distcomp."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple


class Token(NamedTuple):
    form: str
    lemma: str
    pos: str
    tag: str
    head: int
    label: str


def read_conllu(text):
    sentences = []
    for block in text.split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if re.match(r"\d+\t", line)]
        if rows:
            sentences.append([Token(*row[1:5], int(row[6]), row[7]) for row in rows])
    return sentences


def written_tokens(block):
    """Give each word of a sentence the number and the form of the token that it was written in."""
    rows = [line.split("\t") for line in block.split("\n") if re.match(r"[\d-]+\t", line)]
    tokens = {int(row[0]): (int(row[0]), row[1]) for row in rows if row[0].isdigit()}
    for row in rows:
        if "-" in row[0]:
            first, last = map(int, row[0].split("-"))
            tokens |= dict.fromkeys(range(first, last + 1), (first, row[1]))
    return list(tokens.values())


def write_conllu(sentences):
    return "".join(
        "".join(
            f"{n}\t{t.form}\t{t.lemma}\t{t.pos}\t{t.tag}\t_\t{t.head}\t{t.label}\t_\t_\n"
            for n, t in enumerate(sentence, 1)
        )
        + "\n"
        for sentence in sentences
    )


def key_of(token, key="lemma", lowercase=True):
    word = (
        token.form if key == "form" or token.lemma in ("_", "", "<unknown>", "--") else token.lemma
    )
    word = unicodedata.normalize("NFC", word)
    word = word.lower() if lowercase else word
    if len(word) < 2 or not any(letter.isalnum() for letter in word):
        return None
    letters = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "j", "ADV": "r"}
    return f"{word}-{letters.get(token.pos, 'x')}" if key == "lemma-pos" else word


def phrases_of(sentence):
    for at, token in enumerate(sentence):
        if not token.head:
            continue
        arc = (token.pos, token.label, sentence[token.head - 1].pos)
        if arc == ("ADJ", "amod", "NOUN"):
            yield "AN", at, token.head - 1
        elif arc in (("NOUN", "compound", "NOUN"), ("NOUN", "nn", "NOUN")) and at < token.head - 1:
            yield "NN", at, token.head - 1
        elif arc[::2] == ("NOUN", "VERB") and arc[1] in ("obj", "dobj", "nsubj:pass", "nsubjpass"):
            yield "VO", at, token.head - 1
        elif arc == ("NOUN", "nsubj", "VERB"):
            yield "SV", at, token.head - 1


def count(sentences, min_count, contexts, window=None, rows=None, **style):
    """Cells of the word matrix and of the phrase matrix."""
    keyed = [[key_of(token, **style) for token in sentence] for sentence in sentences]
    frequency = Counter(key for keys in keyed for key in keys if key)
    candidates = {key for key, n in frequency.items() if n >= min_count}
    kept = set(sorted(candidates, key=lambda key: (-frequency[key], key))[:rows])

    def company(keys, own):
        for at, key in enumerate(keys):
            near = window is None or any(abs(at - place) <= window for place in own)
            if near and at not in own and key in candidates:
                yield key

    words = Counter(
        (key, other)
        for keys in keyed
        for at, key in enumerate(keys)
        if key in kept
        for other in company(keys, [at])
    )
    totals = Counter()
    for (_, other), n in words.items():
        totals[other] += n
    columns = set(sorted(candidates, key=lambda key: (-totals[key], key))[:contexts])
    phrases = Counter(
        ((relation, keys[u], keys[v]), other)
        for sentence, keys in zip(sentences, keyed, strict=True)
        for relation, u, v in phrases_of(sentence)
        if keys[u] in kept and keys[v] in kept
        for other in company(keys, [u, v])
    )
    return tuple({c: n for c, n in cells.items() if c[1] in columns} for cells in (words, phrases))
