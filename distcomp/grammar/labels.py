"""What the dependency labels of a shard mean in its label scheme."""

from collections.abc import Iterable

import numpy as np

from distcomp.core.arrays import Array
from distcomp.grammar.schemes import LabelScheme, matcher
from distcomp.store.shard import Shard


class Labels:
    """A shard's labels, and after them three that the extractor of arcs gives.

    Each method returns a flag for every one of them, so the codes of labels index the result.
    """

    def __init__(self, shard: Shard, scheme: LabelScheme | None) -> None:
        self._scheme = scheme or LabelScheme(roles={})
        self._spellings = [(label, self._scheme.type_of(label)) for label in shard.label_names]
        # The subject of a passive verb chain; and, without a parse, a word beside its head.
        self.passive, self.before_head, self.after_head = range(len(self))[-3:]

    def __len__(self) -> int:
        return len(self._spellings) + 3

    def named(self, names: Iterable[str]) -> Array:
        """Flag the labels that a relation names, by their roles or as they are written."""
        names = list(names)
        pattern = matcher(label for name in names for label in self._scheme.roles.get(name, [name]))
        flags = np.zeros(len(self), bool)
        flags[: self.passive] = [any(map(pattern.fullmatch, each)) for each in self._spellings]
        flags[self.passive] = "passive-subject" in names
        return flags

    def playing(self, role: str) -> Array:
        """Flag the labels of a role, whether the scheme has it under `roles` or under `arcs`."""
        roles = [name for name in self._scheme.roles if name == role]
        if role == "modifier":  # so that a user's scheme gives arcs with nothing under `arcs`
            roles += [name for name in self._scheme.roles if name.endswith("-modifier")]
        return self.named([*roles, *self._scheme.arcs.get(role, ())])
