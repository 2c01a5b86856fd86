"""Real sentences, dealt at random into documents with fields."""

import random
from typing import NamedTuple


class Dealt(NamedTuple):
    id: str
    fields: dict
    sentences: list  # each is its lines of CoNLL-U

    @property
    def tokens(self):
        rows = (line.split("\t") for sentence in self.sentences for line in sentence)
        return [row for row in rows if row[0].isdigit()]

    def as_conllu(self):
        fields = "".join(f"# meta::{key} = {value}\n" for key, value in self.fields.items())
        body = "".join("\n".join(sentence) + "\n\n" for sentence in self.sentences)
        return f"# newdoc id = {self.id}\n{fields}{body}"


def sentences_of(path):
    blocks = path.read_text().strip().split("\n\n")
    return [
        [x for x in block.split("\n") if x[0] != "#" or x.startswith("# text =")]
        for block in blocks
    ]


def deal(sentences, seed=0, longest=25):
    """Every document has a `date` and a `score`, and most have a `party`."""
    generator, documents = random.Random(seed), []
    while sentences:
        size = generator.randint(1, longest)
        year, month = generator.randint(1970, 2009), generator.randint(1, 12)
        fields = {"date": f"{year}-{month:02}-15", "score": generator.randint(1, 12)}
        if party := generator.choice(["red", "blue", "green, mostly", None]):
            fields["party"] = party
        documents.append(Dealt(f"doc{len(documents)}", fields, sentences[:size]))
        sentences = sentences[size:]
    return documents


def write_corpus(path, documents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(document.as_conllu() for document in documents))
    return path
