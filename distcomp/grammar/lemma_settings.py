"""The settings under `vocabulary.lemmas`."""

from distcomp.core.settings import Count, Factor, Settings, Share


class LemmaSettings(Settings):
    """When the corpus's counts overrule its lemmatiser. docs/corpora.md gives the rules."""

    repair: bool = True
    min_count: Count = 10  # of a form with one lemma and class, for it to be doubted
    rare: Share = 0.1  # a lemma written at most this often for each use of the form is doubted
    absent: Share = 0.01  # and one written at most this often is taken for no word
    lead: Factor = 10.0  # how many times commoner than the doubted lemma its rival must be
    usual_ending: Share = 0.003  # of a class's inflected forms, for an ending to lead to a rival
    shortest_stem: Count = 3  # in letters, of what is left without that ending
    main_form: Share = 0.9  # of a lemma's tokens, for a form to be the only one that it has
    uninflected: Share = 0.5  # of a class's tokens, for its lemmas to be expected in the text
    whole_verbs: Share = 0.33  # of verbs with a particle, to join them in an unknown language
