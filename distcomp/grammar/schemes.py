"""Tagsets, label schemes and relations, which are data, and which of them a file uses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from distcomp.core.phrase import Relation
from distcomp.core.settings import Names, Settings
from distcomp.files.shipped import shipped_data

if TYPE_CHECKING:
    from distcomp.grammar.corpus_lemmas import CorpusLemmas

DEFAULT_RELATIONS = ("AN", "NN", "VO", "SV")
_ENOUGH_KNOWN = 0.6  # of a file's tags or labels, to take it for that tagset or scheme

Histogram = Mapping[str, int]


class Tagset(Settings):
    classes: dict[str, Names[str]]
    lemmas: dict[str, Names[str]] = {}
    other: Names[str] = []


class LabelScheme(Settings):
    roles: dict[str, Names[str]]
    arcs: dict[str, Names[str]] = {}  # more roles, which only arcs use
    other: Names[str] = []
    # How a subject that hangs on an auxiliary finds its verb along `verb-chain` arcs.
    verb_chains: Literal["rightwards", "auxiliaries"] | None = None
    # Whether adjective and noun both hang on the preposition that governs them.
    flat_prepositions: bool = False

    def type_of(self, label: str) -> str:
        """A subtype such as `amod:att` counts as its label, unless it is given another role."""
        while subtyped := re.fullmatch(r"(.+)[:@].*", label):
            plainer = subtyped[1]
            listed = [*self.roles.items(), *self.arcs.items()]
            roles = {role for role, labels in listed if label in labels}
            if roles and roles - {r for r, labels in listed if matcher(labels).fullmatch(plainer)}:
                break
            label = plainer
        return label


class Annotation(NamedTuple):
    """How one file's tags and labels are understood. Without a tagset it gives only words."""

    column: str = "tag"
    tagset: Tagset | None = None
    scheme: LabelScheme | None = None
    description: str = "no tags"
    particles: str | None = None  # how a key joins a verb's particle to it, if it does
    adjectives_follow: bool = False
    corpus_lemmas: "CorpusLemmas | None" = None


def shipped_tagsets() -> dict[str, Tagset]:
    return {name: Tagset(**fields) for name, fields in shipped_data("grammar/tagsets").items()}


def shipped_schemes() -> dict[str, LabelScheme]:
    return {name: LabelScheme(**own) for name, own in shipped_data("grammar/label_schemes").items()}


def shipped_relations() -> dict[str, Relation]:
    return {name: Relation(**fields) for name, fields in shipped_data("grammar/relations").items()}


def matcher(patterns: Iterable[str]) -> re.Pattern[str]:
    """Only `*` is special: tags are full of `$`, `.`, `(` and `?`."""
    choices = [re.escape(pattern).replace(r"\*", ".*") for pattern in patterns]
    return re.compile("|".join(choices) if choices else "(?!)", re.DOTALL)


def known_share(seen: Histogram, groups: Mapping[str, list[str]], other: list[str]) -> float:
    known = matcher([*other, *(pattern for group in groups.values() for pattern in group)])
    return sum(n for name, n in seen.items() if known.fullmatch(name)) / (sum(seen.values()) or 1)


def filled(seen: Histogram) -> dict[str, int]:
    return {name: count for name, count in seen.items() if name not in ("", "_")}


def annotate(
    seen: Mapping[str, Histogram],
    tagsets: Mapping[str, Tagset],
    schemes: Mapping[str, LabelScheme],
    tagset: str | None = None,
    labels: str | None = None,
) -> Annotation:
    """Choose what knows most of a file's tags and labels, unless the user has named them."""
    if labels is None:
        used = Counter[str]()
        for label, count in filled(seen["label"]).items():
            used[re.split("[:@]", label)[0] or label] += count
        shares = {
            name: max(known_share(own, s.roles, s.other) for own in (used, filled(seen["label"])))
            for name, s in schemes.items()
        }
        best = max(shares, key=shares.__getitem__)
        labels = best if shares[best] >= _ENOUGH_KNOWN else None
    scheme = schemes[labels] if labels and filled(seen["label"]) else None

    options = [
        (known_share(seen[column], candidate.classes, candidate.other), name, column)
        for name, candidate in tagsets.items()
        for column in ("pos", "tag")
        if tagset in (None, name) and filled(seen[column])
    ]
    options = [option for option in options if tagset or option[0] >= _ENOUGH_KNOWN]
    if not options:
        tagged = filled(seen["pos"]) or filled(seen["tag"])
        return Annotation(description="unknown tags" if tagged else "no tags")

    def merit(option: tuple[float, str, str]) -> tuple[bool, float, bool]:
        share, name, column = option
        # Passives in a verb chain show only in fine tags; otherwise a coarse column is the surer.
        chains = bool(scheme and scheme.verb_chains)
        apt = "participle" in tagsets[name].classes if chains else name == "universal"
        return apt and share >= 0.9, share, column == "tag"

    _, name, column = max(options, key=merit)
    parse = "unknown labels" if filled(seen["label"]) else "no parse"
    description = f"{name} tags, {f'{labels} labels' if scheme else parse}"
    return Annotation(column, tagsets[name], scheme, description)
