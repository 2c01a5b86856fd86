"""A matrix on its way to a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Block = Any  # dense, or sparse if the matrix names its columns
_CELLS = 1 << 22


@dataclass
class Keyed:
    """A matrix with a key for each row. Only a sparse one has named columns."""

    keys: Sequence[str]
    width: int
    blocks: Iterable[Block]
    columns: Sequence[str] | None = None
    facts: dict[str, Sequence[Any]] = field(default_factory=dict)  # more about each row

    def pieces(self) -> Iterator[tuple[slice, Block]]:
        """Blocks small enough to make dense, each with its rows."""
        first, step = 0, max(1, _CELLS // self.width)
        for block in self.blocks:
            for start in range(0, block.shape[0], step):
                piece = block[start : start + step]
                yield slice(first, first + piece.shape[0]), piece
                first += piece.shape[0]
