"""A document's fields, as its parse keeps them."""

import posixpath
from collections.abc import Mapping
from itertools import count

from distcomp.corpus.raw.document import one_line


def kept_fields(fields: Mapping[str, str], file: str) -> list[tuple[str, str]]:
    """`file` and `folder`, and then the fields that have a value, each fit for one comment.

    A field whose name is taken gets a number, as in `file_1`.
    """
    file = one_line(file)
    kept = {"file": file, "folder": posixpath.dirname(file) or "."}
    given = [(one_line(key).replace("=", "_") or "_", value) for key, value in fields.items()]
    given_keys = {key for key, _ in given}
    for key, value in given:
        if key in kept:
            numbered = (f"{key}_{number}" for number in count(1))
            key = next(name for name in numbered if name not in kept and name not in given_keys)
        kept[key] = one_line(value)
    return [(key, value) for key, value in kept.items() if value]
