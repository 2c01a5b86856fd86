"""How to describe a run in a paper, and how to make it again."""

from importlib.metadata import version
from typing import NamedTuple

import yaml

from distcomp.composition.catalogue import description_of
from distcomp.evaluation.published import PUBLISHED
from distcomp.query.contents import RunContents
from distcomp.web.report.facts import sizes


class Citation(NamedTuple):
    method: str
    bibtex: str
    settings: str


def citation(run: RunContents, tasks: list[str]) -> Citation:
    release = version("distcomp")
    bibtex = (
        "@misc{distcomp,\n  title = {distcomp: compositional distributional semantics},\n"
        f"  key = {{distcomp}},\n  note = {{Version {release}}}\n}}"
    )
    given = {key: value for key, value in run.record.given.items() if key != "cache"}
    settings = yaml.safe_dump(given, allow_unicode=True, sort_keys=False)
    return Citation(" ".join(_method(run, tasks, release)), bibtex, settings)


def _method(run: RunContents, tasks: list[str], release: str) -> list[str]:
    size, settings = sizes(run), run.record.settings
    source = f"{size['tokens']:,} tokens" if "tokens" in size else "existing vectors or counts"
    words = f"{size['words']:,} words" if "words" in size else "words"
    sentences = [f"Vectors for {words} were built from {source} with distcomp {release}."]
    if variant := run.record.recommended:
        shape = run.artefacts[variant.space].info["shape"]
        model = description_of(variant.model)
        credit = f" ({model['citation']})" if model.get("citation") else ""
        sentences.append(
            f"Phrases were composed by the model {variant.label}{credit} in the space "
            f"{variant.space}, of {shape[1]:,} dimensions, with the seed {variant.seed}."
        )
    own = {entry["name"] for entry in settings["tasks"] if entry.get("path")}
    named = [
        f"{task} ({PUBLISHED[task].source})" if task in PUBLISHED and task not in own else task
        for task in tasks
        if task != "rank"
    ]
    if named:
        sentences.append(
            f"The tasks were {', '.join(named)}. Intervals and paired tests are from 1,000 "
            "bootstrap samples of the items, and the tests are corrected by Holm's method."
        )
    return sentences
