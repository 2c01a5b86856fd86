"""What the registry says of each model, for `distcomp models` and the manual."""

import inspect
from typing import Any

from distcomp.composition.registry import registered


def summary_of(name: str) -> str:
    """A model in a few words."""
    kind = registered().get(name)
    return (kind.__doc__ or "").strip().split("\n")[0].partition(": p = ")[0] if kind else ""


def describe_models(dimensions: int, words: int) -> list[dict[str, Any]]:
    """A docstring is `Summary: p = formula.`, then when to use it, then a citation."""
    rows = []
    for name, kind in registered().items():
        model, text = kind.model_construct(), inspect.cleandoc(kind.__doc__ or "")
        first, *rest = (" ".join(part.split()) for part in text.split("\n\n"))
        required = any(field.is_required() for field in kind.model_fields.values())
        summary, _, formula = first.partition(": p = ")
        rows.append(
            {
                "name": name,
                "summary": summary,
                "formula": formula.removesuffix("."),
                "use": " ".join(rest[:-1]),
                "citation": rest[-1].removesuffix(".") if rest else "",
                "parameters": None if required else model.parameter_count(dimensions, words),
                "settings": model.model_dump(),
            }
        )
    return rows


def count_text(row: dict[str, Any]) -> str:
    return "?" if row["parameters"] is None else f"{row['parameters']:,}"


def as_markdown(rows: list[dict[str, Any]]) -> str:
    lines = ["| Model | p = | Parameters | When to use it | Source |", "|---|---|--:|---|---|"]
    template = "| `{name}` | {formula} | {count} | {use} | {citation} |"
    return "\n".join([*lines, *(template.format(**row, count=count_text(row)) for row in rows)])
