"""What a token is to the reader: one of the classes of arcs, or one of these."""

from distcomp.core.arcs import CLASSES

NOUN, VERB, ADJECTIVE, ADVERB = range(len(CLASSES))
# OTHER is an operator or a particle. Only the tokens up to that class are parts of a tree.
OTHER, PREPOSITION, POSTPOSITION, ARTICLE, PRONOUN, AUXILIARY, FUNCTION, TOKEN_CLASSES = range(
    len(CLASSES), len(CLASSES) + 8
)
