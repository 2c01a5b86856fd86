"""Tell what kind of task a file holds, whatever it is called."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress

from distcomp.core.errors import InputError
from distcomp.core.phrase import Relation
from distcomp.evaluation import layouts
from distcomp.evaluation.published import PUBLISHED
from distcomp.evaluation.task import Task
from distcomp.evaluation.user_tasks import (
    KINDS,
    SIMILARITY_KINDS,
    WORD_IN_CONTEXT,
    is_yes_or_no,
    read_task_sheet,
    read_user_task,
)
from distcomp.files.shipped import shipped_data
from distcomp.files.spreadsheet import LOOK_AHEAD, is_number, keyword, read_lines
from distcomp.files.tables import Sheet, usual_width

_MOST_LINES = 0.9


def read_any_task(
    name: str, path: str, relations: Mapping[str, Relation]
) -> tuple[Task, list[str]]:
    """The task, and notes that say what it was taken for."""
    if published := read_as_published(name, path):
        return published
    task, notes = read_user_task(name, kind := _kind_of(path), path, relations)
    return task, [f"{path} was taken for {kind}; --kind names another.", *notes]


def read_as_published(name: str, path: str) -> tuple[Task, list[str]] | None:
    """Read a file that is a published task, or has the layout of one."""
    texts = read_lines(path)[0]
    checksums = [hashlib.sha256(end.join(texts).encode()).hexdigest() for end in ("\n", "\r\n")]
    if same := next((task for task in PUBLISHED.values() if task.sha256 in checksums), None):
        return same.read(path), [f"{path} is the published task {same.name}."]
    if layout := _published_layout([text.strip() for text in texts if text.strip()][:LOOK_AHEAD]):
        task: Task = getattr(layouts, f"read_{layout}")(name, path)
        return task, [f"{path} was read in the published layout of {layout}."]
    return None


def _published_layout(texts: list[str]) -> str | None:
    rows = [text for text in texts[len(texts) > 1 :] if not text.startswith("#")]
    for layout, line in shipped_data("evaluation/layouts").items():
        pattern = line.replace("<w>", r"[^\s,;]+").replace("<n>", r"[-\d.]+").replace(" ", r"\s+")
        if rows and sum(bool(re.fullmatch(pattern, row)) for row in rows) >= _MOST_LINES * len(
            rows
        ):
            return str(layout)
    return None


def _has_labelled_texts(sheet: Sheet) -> bool:
    """Say whether most lines have two texts, not both single words, and a yes or a no."""
    if not sheet.meanings and usual_width(sheet.lines) != 3:
        return False
    columns = sheet.columns or {"first": 0, "second": 1, "score": 2}
    labelled = [
        is_yes_or_no(line.cell(columns["score"]))
        and " " in line.cell(columns["first"]) + line.cell(columns["second"])
        for line in sheet.lines
    ]
    return sum(labelled) > len(labelled) / 2


def _kind_of(path: str) -> str:
    """By its header, or else by which of its columns hold numbers."""
    sheets = {}
    for kind in KINDS:
        with suppress(InputError):
            sheets[kind] = read_task_sheet(path, kind)
    if WORD_IN_CONTEXT in sheets and sheets[WORD_IN_CONTEXT].meanings:
        return WORD_IN_CONTEXT
    pairs = sheets.get("word-similarity")
    has_known_header = any(sheet.meanings for sheet in sheets.values())
    if pairs and (pairs.meanings or not has_known_header) and _has_labelled_texts(pairs):
        return "phrase-similarity"
    columns_named = sheets["classification"].meanings if "classification" in sheets else []
    if "label" in columns_named and "score" not in columns_named:
        # Two words and a label are a phrase and its class, even if there are only two classes.
        sheets = {kind: sheet for kind, sheet in sheets.items() if kind not in SIMILARITY_KINDS}
        pairs = None
    named = [kind for kind, sheet in sheets.items() if sheet.meanings]
    if pairs and pairs.lines and (pairs.meanings or not named):
        lines, columns = pairs.lines, pairs.columns or {"first": 0, "second": 1, "score": 2}
        three = bool(pairs.meanings) or usual_width(lines) == 3
        scores = [line.cell(columns["score"]) for line in lines]
        texts = (line.cell(columns[name]) for line in lines for name in ("first", "second"))
        if three and sum(map(is_number, scores)) > len(lines) / 2:
            return "phrase-similarity" if any(" " in text for text in texts) else "word-similarity"
        if three and len(set(scores)) <= len(lines) / 3:
            return "classification"
    header = sheets[named[0]].header if named else None  # a score may be headed by its kind
    named = [kind for kind in named if header and kind in map(keyword, header.cells)] or named
    if len(named) == 1:
        return named[0]
    raise InputError(
        f"it is unclear what kind of task {path} is. Give its --kind: {', '.join(named or KINDS)}."
        + "\nA list of phrases with no ratings goes to `distcomp run --phrases`." * (not named)
    )
