"""The settings of the model `context`. docs/models.md has the formulas that they stand in."""

from distcomp.core.settings import Count, Divisor, Factor, Settings, Share, Width


class ContextWeights(Settings):
    """How a word is read in its place, and how the words of a text are summed."""

    # The score of a substitute, in a space with slots.
    candidates: Width = 50  # the words most like the target, which are scored
    pool: Width = 20_000  # the commonest words of its class, among which those are sought
    likeness: Factor = 1.0  # of its cosine with the target
    demands: Factor = 0.7  # of how alike the two are in what they expect of other words
    frequency: Factor = 0.03  # of the logarithm of its count
    expected: Factor = 0.1  # of how well the target's partners expect it
    expecting: Factor = 0.08  # of how well it expects those partners
    topic: Factor = 1.0  # of its cosine with those partners
    temperature: Divisor = 0.1  # the lower, the more the best substitutes count in their mean

    # How far a word moves towards that mean.
    strength: Factor = 0.8  # in a space with slots
    company: Factor = 0.4  # in any other space

    # The sum.
    rarity: Divisor = 0.001  # a word with this share of the corpus counts half (Arora et al. 2017)
    weighted_from: Count = 4  # content words; in a shorter sentence they all count alike
    marked_from: Count = 3  # content words; from this size on, only verbs move
    same_word: Factor = 0.8  # the mark that rewards the very same word
    same_arc: Factor = 0.65  # the mark that rewards the same two words in the same relation
    unknown: Factor = 1.0  # the length of the mark that stands for a word with no vector
    negation: Share = 0.4  # the share of a negated word's signs that are flipped
    preposition: Factor = 0.7  # beside the weight that it has by its frequency

    # Where a phrase meets a word.
    gap: Factor = 1.2  # what the verb of a relative clause expects in the gap
    other_gap: Factor = 1.0  # what the clause's other argument expects there

    # The neighbours of a phrase, which should reflect all its words.
    shortlist: Width = 1_000  # the nearest by the cosine, among which they are chosen
    balance: Factor = 1.0  # of a neighbour's cosine with the second nearest word of the phrase
    variety: Factor = 0.5  # of how near its own words are to the phrase's, and how telling

    # One use of a word.
    use_topic: Factor = 1.4  # the length of the part for the words around it
    use_slot: Factor = 1.0  # the length of the part for what its partners expect
    use_rarity: Divisor = 0.0002  # as `rarity`, for the words around it
    use_partners: Factor = 1.0  # how much more a partner counts among the words around it
    use_pull: Factor = 1.2  # how far the words around it draw its neighbours their way
    use_window: Count = 10  # the content words on each side that are around it

    def only_word_weights(self) -> "ContextWeights":
        """Return the same weights of words, with every other term of the sum turned off."""
        return self.model_copy(update=dict.fromkeys(TERMS_OF_THE_SUM, 0.0))


TERMS_OF_THE_SUM = (
    "strength", "company", "same_word", "same_arc", "unknown", "negation", "preposition", "gap",
    "other_gap",
)  # fmt: skip
