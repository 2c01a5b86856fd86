"""Tables and JSON. Users' text is never read as markup."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from distcomp.core.credentials import redacted


def print_json(content: Any) -> None:
    print(json.dumps(redacted(content), indent=1, allow_nan=False))


def print_note(*texts: str) -> None:
    for text in texts:
        print(redacted(printable(text)), file=sys.stderr)


def printable(text: str) -> str:
    """A corpus or a list must not send commands to the terminal."""
    return re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, prose: bool = False
) -> None:
    """The first `left` columns are text, and the rest figures; with `prose`, all but the last."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, title in enumerate(header):
        is_text = number < left or (prose and number == len(header) - 1)
        table.add_column(Text(title), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
