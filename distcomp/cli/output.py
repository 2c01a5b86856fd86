"""Tables and JSON. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from distcomp.core.credentials import redacted


def print_json(content: Any) -> None:
    print(json.dumps(redacted(content), indent=1, allow_nan=False))


def print_note(text: str) -> None:
    print(redacted(text), file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns are text, and the rest figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, title in enumerate(header):
        table.add_column(Text(title), justify="left" if number < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
