"""What the names on a page mean. Only those that the page uses are listed."""

from collections.abc import Iterable

from distcomp.composition.catalogue import description_of
from distcomp.files.shipped import shipped_data
from distcomp.results.tables import Table
from distcomp.store.record import VariantRecord


def key(variants: Iterable[VariantRecord], tables: Iterable[Table]) -> dict[str, dict[str, str]]:
    """Models, and then terms, each with its meaning."""
    models, used = {"add": _meaning("add")}, {"addition"}
    for variant in variants:
        models[variant.label] = _meaning(variant.model)
        used |= {variant.space, variant.training or ""}
    for table in tables:
        cells = (cell for row in table.rows for cell in row if isinstance(cell, str))
        used |= {*table.header, *cells}
    used |= {meaning.rpartition(". ")[2] for meaning in models.values()}  # whom each one cites
    terms = shipped_data("formats/glossary")
    return {"Models": models, "Terms": {name: terms[name] for name in terms if name in used}}


def _meaning(model: str) -> str:
    found = description_of(model)
    if not found["formula"]:
        return found["summary"] or "A model from a plug-in."
    return "{summary}: {formula}. {citation}".format(**found)
