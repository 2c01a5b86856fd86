"""The settings of the questions to a corpus. docs/settings.md says how each is used."""

from typing import Annotated

from pydantic import Field

from distcomp.core.settings import Count, Factor, Settings, Share, Width


class SenseSettings(Settings):
    """How a word's uses are divided into senses, and how a sense is described."""

    sample: Width = 1_500  # the uses that are drawn
    group_sample: Width = 400  # and those of each group, to find its shares
    lower_case: Share = 0.33  # if more of them are in lower case, those with a capital are left out

    clusters: Width = 24  # for each word class, before any are merged
    attempts: Width = 4  # of k-means, of which the best is kept
    rounds: Width = 15  # in each attempt
    same: Share = 0.5  # the cosine of two clusters' contexts from which they are one sense
    smallest_share: Share = 0.025  # of the uses, that a sense needs
    smallest_class: Share = 0.05  # that a word class needs, since a rarer one is often mistagged
    fewest_uses: Count = 5  # that a sense needs, however small the sample

    good_example: Factor = 0.33  # of a sentence's rating, beside how typical it is of its sense
    candidates: Width = 3_000  # the words most like the word, among which substitutes are sought
    topic: Factor = 1.5  # of a substitute's cosine with the words around the sense
    contrast: Share = 0.7  # how much of what stands around all senses is taken from those words


class IdiomSettings(Settings):
    """How far from literal a phrase is taken to be, and how it is worded."""

    kinship: Factor = 0.3  # of the cosine of its two words, which speaks for a literal phrase
    unseen: Factor = 0.35  # the score of a phrase that the corpus lacks; half of it without slots
    plausible: Factor = 0.015  # of such a phrase's plausibility, which is taken from that score
    fewest_to_fit: Count = 40  # phrases from which the expected cosines are fitted
    both_figurative: Share = 0.03  # how near a second word's shortfall must be to the first's

    sample: Width = 20  # the lines from which its wording is taken
    usual_form: Share = 0.8  # of those lines, that must have a form for it to be shown
    usual_wording: Share = 0.25  # of those lines, that a wording must exceed to be shown
    longest_wording: Count = 4  # tokens


class SketchSettings(Settings):
    """How collocates of like meaning are grouped."""

    alike: Share = 0.28  # the mean cosine with a group at which a collocate joins it
    grouped: Width = 200  # the best collocates of a relation; each later one stands alone


class ContrastSettings(Settings):
    """How two sets of documents are compared."""

    excess: Factor = 2.0  # the higher, the more a keyword's ratio counts beside its G²
    sequences: Width = 50_000  # the commonest, among which the best key sequences are sought

    trend: Factor = 1.0  # the log ratio from which a collocate came or went: twice as often
    trend_g2: Factor = 6.63  # and the G² that it needs, which is that of p = .01

    fewest_documents: Width = 10  # with the word, that each side needs for a p
    documents: Annotated[Count, Field(ge=2, le=2_000)] = 150  # the most that are drawn on each side
    uses: Width = 4  # the most that are drawn from each document
    shuffles: Annotated[Count, Field(ge=100, le=100_000)] = 1_000
    tail: Share = 0.05  # the highest shuffles, from which a smaller p is extrapolated

    candidates: Width = 20_000  # the commonest words, among which neighbours are sought
    pull: Factor = 1.2  # how far a side's contexts draw its neighbours from the word's own
    good_example: Factor = 0.33  # of a sentence's rating, beside how typical it is of its side
    shared: Share = 0.7  # how much of what all sides' contexts share is taken from them
