"""Part of the reduce stage: an encoder supplies the vectors of the words and phrases."""

from distcomp.core.arrays import Matrix
from distcomp.core.phrase import Phrase, typed_text
from distcomp.pipeline.plan import Plan
from distcomp.spaces.encoder import ENCODER, Encoder
from distcomp.spaces.stored import StoredSpace, read_phrases, read_vocabulary

KINDS = ("encoded", "phrase-encoded")


def declare(plan: Plan) -> None:
    settings = {"encoder": plan.encoder_identity}
    plan.add("reduce", ENCODER, KINDS[0], settings, [plan["words"]])
    plan.add("reduce", f"{ENCODER}/phrases", KINDS[1], settings, [plan["words"], plan["phrases"]])


def check(plan: Plan) -> None:
    """A wrong name should not come to light after an hour of counting."""
    needing = [*plan.encoder_scores.values(), *(a for a in plan.values() if a.kind in KINDS)]
    if plan.encoder and not all(artefact.finished for artefact in needing):
        plan.encoder.folder()


def encode(encoder: Encoder, space: StoredSpace, of_phrases: bool, span: tuple[int, int]) -> Matrix:
    vocabulary = read_vocabulary(space.words)
    if not of_phrases:
        return encoder([vocabulary.untagged(key) for key in vocabulary.keys[slice(*span)]])
    texts = (
        typed_text(Phrase(relation, *map(vocabulary.untagged, words)), space.relations)
        for relation, *words in read_phrases(space.phrases, vocabulary)[slice(*span)]
    )
    return encoder(list(texts))
