"""The report's plots, as SVG to go inside the page."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from distcomp.files.shipped import shipped_data
from distcomp.query.contents import RunContents
from distcomp.results.tables import Row, heading
from distcomp.web.facts import Fit

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_DASHES = ("-", "--", ":", "-.")
_BANDS = {"1": 1, "2–5": 5, "6–20": 20, "21–100": 100, "101–999": 999, "1000": np.inf}
_SHADES = ("#08519c", "#4292c6", "#b3d3ea", "#fdd9b4", "#f5934a", "#b3440a")
_WIDTH = 11.0  # inches, as are the margins below


@contextmanager
def styled() -> Iterator[None]:
    """Plots are drawn within this, whatever the user's own matplotlibrc says."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(shipped_data("formats/plots"))
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        yield


def _panels(
    titles: Sequence[str], columns: int, height: float, labels: Sequence[str] = ()
) -> tuple[Figure, list[Axes]]:
    """With labels, they name the lines of every panel. Fixed margins spare a layout pass."""
    lines = ceil(len(titles) / columns)
    left = 0.25 + 0.085 * max(map(len, labels), default=4)
    gap, total = 0.3 if labels else 0.65, 0.45 + lines * (height + 0.65)
    width = min(5.5, (_WIDTH - left - 0.3 - gap * (columns - 1)) / columns)
    figure, panels = Figure(figsize=(_WIDTH, total)), []
    for number, title in enumerate(titles):
        line, column = divmod(number, columns)
        x, y = left + column * (width + gap), 0.35 + (lines - 1 - line) * (height + 0.65)
        axes = figure.add_axes((x / _WIDTH, y / total, width / _WIDTH, height / total))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.xaxis.set_major_locator(MaxNLocator(4))
        if labels:
            axes.set_ylim(len(labels) - 0.5, -0.5)
            named = [] if column else labels
            axes.set_yticks(range(len(named)), named)
        panels.append(axes)
    return figure, panels


def _svg(figure: Figure, legend: dict[str, dict[str, Any]]) -> str:
    if legend:
        handles = [Line2D([], [], **style) for style in legend.values()]
        columns = ceil(len(legend) / ceil(sum(8 + len(name) for name in legend) / 130))
        figure.legend(handles, list(legend), loc="upper left", ncols=columns, frameon=False)
    text = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=metadata)
    svg = text.getvalue()
    # Every plot numbers its groups alike, and its style sheet would apply to the whole page.
    return re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])


def _short(label: str) -> str:
    return label if len(label) <= 32 else f"{label[:20]}…{label[-11:]}"


def _series(item: Row) -> str:
    return f"{item['space']}, {item['training']}"


def _models(items: Sequence[Row], column: str) -> list[str]:
    seeded = len({item["seed"] for item in items}) > 1
    return [item[column] + f", seed {item['seed']}" * seeded for item in items]


def intervals(rows: Sequence[Row]) -> str:
    """One task's scores: a panel for each, a line for each model, a colour for each space."""
    names = _models(rows, "model")
    models, series, titles = (
        list(dict.fromkeys(each)) for each in (names, map(_series, rows), map(heading, rows))
    )
    height = len(models) * (0.15 + 0.06 * len(series)) + 0.1
    figure, panels = _panels(titles, min(4, len(titles)), height, [*map(_short, models)])
    places = [
        models.index(name) + 0.8 * ((series.index(_series(row)) + 0.5) / len(series) - 0.5)
        for name, row in zip(names, rows, strict=True)
    ]
    legend: dict[str, dict[str, Any]] = {}
    for title, axes in zip(titles, panels, strict=True):
        axes.grid(axis="x")
        for stripe in range(0, len(models), 2):
            axes.axhspan(stripe - 0.5, stripe + 0.5, color="#f4f6f8", lw=0, zorder=0)
        for number, name in enumerate(series):
            own = [
                (y, row["value"], row["low"], row["high"], row["published"])
                for y, row in zip(places, rows, strict=True)
                if (heading(row), _series(row)) == (title, name)
            ]
            y, value, low, high, published = np.array(own, float).reshape(-1, 5).T
            colour = _COLOURS[number % len(_COLOURS)]
            legend[name] = {"color": colour, "marker": "o", "ms": 4}
            known = ~np.isnan(low + high)
            axes.hlines(y[known], low[known], high[known], colour, lw=1.3)
            axes.plot(value, y, ls="", **legend[name])
            axes.plot(published, y, "x", color=colour, ms=4.5)
    if any(row["published"] is not None for row in rows):
        legend["published"] = {"color": "#555555", "marker": "x", "ls": ""}
    return _svg(figure, legend)


def rank_distributions(run: RunContents) -> str | None:
    """For each model, the share of the phrases that it covers in each band of ranks."""
    variants, shares = [], []
    for number, variant in enumerate(run.record.variants):
        if (ranked := run.ranks(number)) and len(ranks := ranked[1][~np.isnan(ranked[1])]):
            bands = np.searchsorted(list(_BANDS.values()), ranks)
            variants.append(vars(variant))
            shares.append(100 * np.bincount(bands, minlength=len(_BANDS)) / len(ranks))
    if not variants:
        return None
    names = _models(variants, "label")
    models, series = list(dict.fromkeys(names)), list(dict.fromkeys(map(_series, variants)))
    height = 0.24 * len(models) + 0.1
    figure, panels = _panels(series, min(4, len(series)), height, [*map(_short, models)])
    for name, axes in zip(series, panels, strict=True):
        own = [n for n, variant in enumerate(variants) if _series(variant) == name]
        y, widths = [models.index(names[n]) for n in own], np.array(shares)[own].T
        for width, end, shade in zip(widths, widths.cumsum(axis=0), _SHADES, strict=True):
            axes.hlines(y, end - width, end, shade, lw=12)
        axes.set_xlim(0, 100)
        axes.set_xticks([25, 50, 75], ["25%", "50%", "75%"])
    legend = {
        f"rank {band}": {"color": shade, "marker": "s", "ms": 9, "ls": ""}
        for band, shade in zip(_BANDS, _SHADES, strict=True)
    }
    return _svg(figure, legend)


def training_curves(fits: Sequence[Fit]) -> str | None:
    """A panel for each model and space, since their losses have different scales."""
    groups: dict[str, list[Fit]] = {}
    for fit in fits:
        if len(fit.curve) > 1:
            groups.setdefault(f"{fit.variant.label}, {fit.variant.space}", []).append(fit)
    if not groups:
        return None
    drawn = [fit for group in groups.values() for fit in group]
    relations = dict.fromkeys(fit.relation for fit in drawn)
    sets = dict.fromkeys(fit.variant.training for fit in drawn)
    colours = {name: _COLOURS[n % len(_COLOURS)] for n, name in enumerate(relations)}
    dashes = {name: _DASHES[n % len(_DASHES)] for n, name in enumerate(sets)}
    figure, panels = _panels([*map(_short, groups)], min(4, max(2, len(groups))), 1.6)
    for group, axes in zip(groups.values(), panels, strict=True):
        for variant, relation, _, curve in group:
            axes.plot(curve, color=colours[relation], ls=dashes[variant.training], lw=1.2)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_formatter("{x:.3g}")
        axes.grid(axis="y")
    legend: dict[str, dict[str, Any]] = {name: {"color": c} for name, c in colours.items()}
    if len(dashes) > 1:
        legend |= {f"{name} set": {"color": "#555555", "ls": d} for name, d in dashes.items()}
    return _svg(figure, legend)
