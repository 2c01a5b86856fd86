"""Say when what was found in a corpus is far less than its tags promise, and what would mend it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from distcomp.core.phrase import Relation
from distcomp.grammar.lexicon import Lexicon
from distcomp.grammar.schemes import matcher
from distcomp.grammar.word_order import head_comes_first
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.steps import ingest
from distcomp.store.shard import Shard

_WORDS = 0.55  # of the tokens, at least
_FEWEST, _RARE = 5, 0.05  # tokens of the rarer class, and the share of them in the relation


def doubts(plan: Plan) -> list[str]:
    tokens, words = ingest.totals(plan)["tokens"], plan["words"].info["word_tokens"]
    found = []
    if words < _WORDS * tokens:
        found.append(
            f"{1 - words / tokens:.0%} of the tokens are no words, but numbers, marks or single "
            "letters; check ingest.columns, or try vocabulary.key=form"
        )
    for name, relation in plan.relations.items():
        if relation.labels:
            found += _of_relation(plan, name, relation)
    return found


def _of_relation(plan: Plan, name: str, relation: Relation) -> Iterator[str]:
    count, sizes, largest = plan["phrases"].info["occurrences"][name], [0, 0], None
    is_nominal = relation.parts_of_speech == ("n", "n")
    for file in ingest.portions(plan):
        if (
            (own := file.annotation).tagset
            and file.info["tokens"]
            and (own.scheme or relation.adjacent)
        ):
            for side, classes in enumerate((relation.dependent, relation.head)):
                tags = matcher(
                    tag for each in classes for tag in own.tagset.classes.get(each, [each])
                )
                sizes[side] += sum(
                    n for t, n in file.info["seen"][own.column].items() if tags.fullmatch(t)
                )
            if not largest or file.info["tokens"] > largest[0].info["tokens"]:
                largest = file, own
    if not largest or min(sizes) < _FEWEST or (largest[1].scheme and count > _RARE * min(sizes)):
        return
    shard = Shard.read(largest[0].artefact / next(iter(largest[0].info["shards"])))
    lexicon = Lexicon(shard.lexicon, largest[1])
    if not largest[1].scheme:
        could_turn = relation.typed == "dependent-first" and not is_nominal
        if could_turn and head_comes_first(shard, lexicon, relation):
            yield f"in {name} the head mostly comes first; set relations.{name}.typed=head-first"
        return
    if is_nominal and plan.config.known_language.links:
        return
    is_dependent = lexicon.is_of(relation.dependent)[shard.words]
    is_head = lexicon.is_of(relation.head)[shard.words]
    heads = np.repeat(shard.starts[:-1], np.diff(shard.starts)) + shard.heads - 1
    joined = Counter(shard.labels[is_dependent & (shard.heads > 0) & is_head[heads]].tolist())
    labels = [shard.label_names[label] for label, _ in joined.most_common(3)]
    remedy = (
        f"their commonest labels are {', '.join(labels)}, which relations.{name}.labels can name"
    )
    if labels or not is_nominal:
        yield (
            f"{name} occurs {count:,} times, though {min(sizes):,} tokens have the tags for it; "
            + (remedy if labels else "no arc joins two of them, so check ingest.columns")
        )
