"""Charts that are saved as files, and the style of all plots."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

import matplotlib
from matplotlib.figure import Figure

from distcomp.core.errors import InputError, printable
from distcomp.files.output import Output
from distcomp.files.shipped import shipped_data

FORMATS = ("pdf", "png", "svg")
MOST_BARS = 100
_LONGEST_LABEL = 40


@contextmanager
def styled() -> Iterator[None]:
    """Plots are drawn within this, whatever the user's own matplotlibrc says."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(shipped_data("formats/plots"))
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        yield


def chart_format(output: Output) -> str:
    """Tell a chart's format from its name, and check that it may be written."""
    suffix = PurePath(output.checked().name).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"{output.name} should end in .pdf, .png or .svg.")
    return suffix


def save_bars(output: Output, bars: Sequence[tuple[str, float]], measure: str) -> list[str]:
    """Draw a bar for each label and value, and return warnings on what the chart cannot show."""
    format_, shown = chart_format(output), bars[:MOST_BARS]
    labels = [_shortened(printable(" ".join(label.split()))) for label, _ in shown]
    content = io.BytesIO()
    with styled(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        figure = Figure(figsize=(6, 0.8 + 0.22 * max(len(shown), 1)))
        axes = figure.add_subplot()
        axes.barh(range(len(shown)), [value for _, value in shown], color="#0072b2")
        axes.set_yticks(range(len(shown)), labels)
        axes.set_ylim(max(len(shown), 1) - 0.5, -0.5)
        axes.set_xlabel(measure)
        axes.grid(axis="x")
        figure.savefig(content, format=format_, dpi=200, bbox_inches="tight")
    with output.writing() as file:
        file.write(content.getvalue())
    notes = []
    if len(bars) > MOST_BARS:
        notes.append(f"{output.name} shows only the first {MOST_BARS} rows")
    if format_ != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        notes.append(f"the font of {output.name} lacks some letters; an .svg file has them all")
    return notes


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
