"""The sentences that hold a word, a phrase or a pattern with a gap."""

from distcomp.core.errors import InputError, plural, suggest
from distcomp.index.matching import ORDERS
from distcomp.index.uses import Line, lines
from distcomp.query.answer import Answer
from distcomp.query.contents import RunContents
from distcomp.query.patterns import Patterns
from distcomp.text.texts import Text


class Concordance(list[Line]):
    """A page of lines. `total` counts all, unless very common words make that slow."""

    total: int | None = None


def concordance(
    run: RunContents,
    text: Text,
    k: int,
    relation: str | None,
    offset: int,
    order: str | None,
    seed: int | None,
    parser: str | None,
) -> Answer[Concordance]:
    order = order or ("corpus" if seed is None else "random")
    if order not in ORDERS:
        raise InputError(f"lines cannot be in the order {order!r}. {suggest(order, ORDERS)}")
    if k < 1 or offset < 0:
        raise InputError(f"k is {k} and the offset {offset}, but they should be at least 1 and 0.")
    hits, tree, notes = Patterns(run, parser).find(text, relation)
    most = 1 << 62
    quoted = lines(run.index, hits.page(order, min(offset, most), min(k, most - 1), seed or 0))
    page = Concordance(quoted)
    page.total = hits.quick_total()
    count = "many lines" if page.total is None else plural(page.total, "line")
    shown = f"{offset + 1:,} to {offset + len(page):,} of " * bool(page)
    return Answer(page, [*notes, *quoted.notes, shown + count], trees=[tree] if tree else [])
