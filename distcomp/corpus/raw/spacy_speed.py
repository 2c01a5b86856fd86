"""Make a spaCy pipeline faster, without changing what it says."""

from typing import Any

import numpy as np

# What a rule may ask of a token, or set on it, if its effect is to be remembered.
_STATE = ["ORTH", "TAG", "POS", "MORPH", "LEMMA", "DEP"]
_SETTABLE = _STATE[1:]
_ASKABLE = {*_STATE, "TEXT", "LOWER", "IS_SPACE", "IS_PUNCT", "IS_DIGIT", "IS_ALPHA"}


def speed_up(nlp: Any) -> None:
    """Multiply matrices with NumPy's BLAS, and remember what each attribute ruler does."""
    from spacy.pipeline import AttributeRuler
    from thinc.api import Model, NumpyOps

    operations = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if isinstance(model := getattr(component, "model", None), Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = operations
        if type(component) is AttributeRuler and _sets_only_state(component):
            component.pipe = _RememberingRuler(component).pipe  # type: ignore[method-assign, assignment]


def _sets_only_state(ruler: Any) -> bool:
    return all(set(map(str.upper, rule["attrs"])) <= set(_SETTABLE) for rule in ruler.patterns)


class _RememberingRuler:
    """Applies a ruler's rules, of which most look at one token and so treat like tokens alike."""

    def __init__(self, ruler: Any) -> None:
        from spacy.matcher import Matcher

        self._ruler = ruler
        self._of_one_token, self._others = Matcher(ruler.vocab), Matcher(ruler.vocab)
        for number, rule in enumerate(ruler.patterns):
            for pattern in rule["patterns"]:
                is_simple = len(pattern) == 1 and set(map(str.upper, pattern[0])) <= _ASKABLE
                (self._of_one_token if is_simple else self._others).add(str(number), [pattern])
        self._outcomes: dict[tuple[int, ...], list[int]] = {}

    def pipe(self, docs: Any, **options: Any) -> Any:
        return map(self._annotate, docs)

    def _annotate(self, doc: Any) -> Any:
        if not len(doc):
            return doc
        states = list(map(tuple, doc.to_array(_STATE).tolist()))
        outcomes = list(map(self._outcomes.get, states))
        matches = self._others(doc, allow_missing=True) if len(self._others) else []
        in_company = {place for _, start, stop in matches for place in range(start, stop)}
        unknown = {place for place, outcome in enumerate(outcomes) if outcome is None} | in_company
        for place in unknown if len(self._of_one_token) else ():
            alone = self._of_one_token(doc[place : place + 1], allow_missing=True)
            matches += [(name, place, place + 1) for name, _, _ in alone]
        # Later rules have precedence, as in the ruler itself.
        numbered = sorted((int(doc.vocab.strings[match[0]]), *match) for match in matches)
        self._ruler.set_annotations(doc, numbered)

        annotated = doc.to_array(_SETTABLE)
        for place in unknown:
            outcomes[place] = outcome = annotated[place].tolist()
            if place not in in_company:
                self._outcomes[states[place]] = outcome
        return doc.from_array(_SETTABLE, np.array(outcomes, np.uint64))
