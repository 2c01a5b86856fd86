"""The questions to a run that its sentences answer."""

from distcomp.query.answer import Answer, question
from distcomp.query.concordance import Concordance, concordance
from distcomp.query.contents import RunContents
from distcomp.query.sketch import Collocate, Contrast, sketch
from distcomp.query.word_senses import WordSense, word_senses
from distcomp.text.reader import Text


class Evidence:
    """Part of `Run`."""

    contents: RunContents

    @question
    def concordance(
        self,
        text: Text,
        k: int = 20,
        *,
        relation: str | None = None,
        offset: int = 0,
        order: str | None = None,
        seed: int | None = None,
        parser: str | None = None,
    ) -> Answer[Concordance]:
        """The sentences with a word, a phrase or a pattern such as "fight *".

        `order` is `corpus`, `best` or, as with a `seed`, `random`.
        """
        return concordance(self.contents, text, k, relation, offset, order, seed, parser)

    @question
    def sketch(
        self,
        word: str,
        other: str | None = None,
        k: int = 10,
        *,
        relation: str | None = None,
        min_count: int = 1,
    ) -> Answer[list[Collocate] | list[Contrast]]:
        """A word's k best collocates in each relation and role; with another, how they differ."""
        return sketch(self.contents, word, other, k, relation, min_count)

    @question
    def senses(
        self, word: str, k: int = 3, *, number: int | None = None, space: str | None = None
    ) -> Answer[list[WordSense]]:
        """A word's uses in clusters, each with k examples. `number` says how many to find."""
        return word_senses(self.contents, word, k, number, space)
