"""Check a configuration's models, files and lists, before any work starts."""

import os
from collections.abc import Mapping
from typing import Any

from distcomp.core.credentials import redacted
from distcomp.core.errors import InputError, suggest
from distcomp.core.phrase import ANY_RELATION, COMPOUND
from distcomp.corpus.files import CorpusFile
from distcomp.corpus.languages import language_of
from distcomp.evaluation.published import PUBLISHED, TaskFiles
from distcomp.evaluation.rank import RANK
from distcomp.evaluation.user_tasks import find_kind, read_user_task
from distcomp.pipeline.config import Config, ListEntry, TaskEntry
from distcomp.pipeline.config_files import INPUT_KEYS, load_config
from distcomp.pipeline.model_list import list_models
from distcomp.pipeline.plan import Plan
from distcomp.pipeline.record import changes
from distcomp.pipeline.session import Session
from distcomp.pipeline.sources import content_hashes, find_sources
from distcomp.pipeline.word_order import in_order_of_tags
from distcomp.spaces.dissect_reader import dissect_files
from distcomp.store.claims import read_claims
from distcomp.store.location import Location
from distcomp.store.run_folder import RunFolder
from distcomp.store.upgrade import restored_settings
from distcomp.text.phrase_lists import Listed, read_phrase_list

_FILES_SAMPLED = 3


def plan_run(
    source: str | os.PathLike[str] | Mapping[str, Any] | None,
    overrides: Mapping[str, Any],
    folder: RunFolder,
) -> Plan:
    bare = source is None and not overrides.keys() & set(INPUT_KEYS)
    before = folder.read() if bare and folder.exists() else folder.last()
    last = before.latest if before else None
    # A command that names its input stands by itself, so it means the same in any folder.
    resumed = last and bare
    config, given = load_config(last.given if last and resumed else source, overrides)
    if not (config.corpus or config.vectors or config.counts):
        raise InputError(
            "there is no corpus. Name one with --corpus PATH, or in the configuration."
        )
    if config.metadata and not config.corpus:
        raise InputError("metadata describes the documents of a corpus, and this run has none.")
    models = list_models(config)
    if config.recommend and config.recommend not in models:
        raise InputError(
            f"recommend: the run has no model {config.recommend!r}. "
            + suggest(config.recommend, models)
        )
    store = folder.store(config.cache)
    if config.cache and (store == folder.store(None) or RunFolder(config.cache).exists()):
        raise InputError(f"cache: {config.cache} is a run. Give a cache a folder of its own.")
    if any(Location.given(c.path) == folder.root for c in config.corpus if "://" not in c.path):
        raise InputError(f"{folder.shown} is the corpus. Give the run a folder of its own.")
    if read_claims(folder.store(None)):
        raise InputError(f"{folder.shown} is a cache. Give the run a folder of its own.")
    folder.check_ours()
    try:
        plan = start_plan(config, store, given)
    except InputError as error:
        origin = f"\nThe inputs are those of the last command on {folder.shown}." * bool(resumed)
        raise InputError(f"{error}{origin}") from None
    plan.given, plan.models = given, models
    _load_tasks(plan, folder)
    if last and (changed := _changed_settings(last.settings, plan.config)):
        plan.notes.append(f"changed since the last command: {'; '.join(changed)}")
    return plan


def _changed_settings(stored: Mapping[str, Any], config: Config) -> list[str]:
    # The language is detected, so it has no default for a record that does not name it.
    before = restored_settings(Config, {"language": config.language, **stored})
    return list(changes(before, redacted(config.model_dump(mode="json"))))


def start_plan(config: Config, store: Location, given: Mapping[str, Any]) -> Plan:
    sources, notes = find_sources(config)
    largest = sorted(sources, key=lambda source: -source.file.size)[:_FILES_SAMPLED]
    code = config.language or language_of((s.file.path, s.description.reading) for s in largest)
    config, order_notes = in_order_of_tags(config.in_language(code, given), largest, given)
    plan = Plan(config, store, sources=sources, notes=[*notes, *order_notes])
    plan.files = [source.file for source in plan.sources]
    plan.listed = _read(plan, config.phrases.lists, ANY_RELATION, triples=False)
    plan.triples = [
        *_read(plan, config.compounds, COMPOUND, triples=True),
        *_read(plan, config.triples, ANY_RELATION, triples=True),
    ]
    listed = plan.triples or list(plan.listed)
    for name, chosen in config.training_sets.items():
        if chosen.path:
            entry = ListEntry(path=chosen.path, relation=chosen.relation)
            plan.training_lists[name] = _read(plan, [entry], ANY_RELATION, triples=False)
            if chosen.disjoint and any(each.split for each in plan.training_lists[name]):
                raise InputError(
                    f"{chosen.path} has a split of its own, so it cannot be made disjoint."
                )
            plan.listed += plan.training_lists[name] if config.corpus else []
        elif chosen.method == "listed":
            plan.training_lists[name] = listed
            if config.corpus and not listed:
                raise InputError(
                    "training.sets: `listed` needs phrases.lists, compounds or a path."
                )
    return plan


def hash_inputs(plan: Plan, session: Session, remember: bool) -> None:
    """Note the content of the corpus, vectors or counts, since the first steps' keys hash it."""
    for matrix in [*(entry.path for entry in plan.config.vectors), *plan.config.counts]:
        plan.files += map(CorpusFile.at, dissect_files(matrix).values())
    hashes = content_hashes(plan.files, plan.store, session, remember)
    plan.hashes = {file.path: content for file, content in zip(plan.files, hashes, strict=True)}


def _load_tasks(plan: Plan, folder: RunFolder) -> None:
    known = [*PUBLISHED, RANK]
    entries = plan.config.task_entries
    for name, entry in entries.items():
        if not entry.path and name not in known:
            raise InputError(
                f"tasks: unknown task {name!r}. {suggest(name, known)}\n"
                "A task of your own is written {kind: KIND, path: PATH}."
            )
    if code := plan.config.language:
        published = (
            name for name, entry in entries.items() if name in PUBLISHED and not entry.path
        )
        if foreign := [name for name in published if PUBLISHED[name].language != code]:
            plan.notes.append(
                f"the language is {code}, so these are left out: {', '.join(foreign)}"
            )
            own = {name: TaskEntry(name=name) for name in plan.config.known_language.tasks}
            entries = {
                name: entry for name, entry in (own | entries).items() if name not in foreign
            }
    task_files = TaskFiles()
    for name, entry in entries.items():
        if entry.kind and entry.path:
            task, notes = read_user_task(
                name, find_kind(entry.kind), entry.path, plan.config.known_relations
            )
            plan.tasks.append(task)
            plan.notes += notes
        elif name in PUBLISHED:
            path = task_files.find(name, folder.task_copy(name))
            if path:
                plan.tasks.append(PUBLISHED[name].read(str(path)))
                plan.task_files[name] = path.read_bytes()
    if warning := task_files.warning():
        plan.warnings.append(warning)


def _read(plan: Plan, entries: list[ListEntry], relation: str, triples: bool) -> list[Listed]:
    known, found = plan.config.known_relations, []
    for entry in entries:
        if entry.relation and entry.relation not in known:
            hint = suggest(entry.relation, known)
            raise InputError(f"unknown relation {entry.relation!r} for {entry.path}. {hint}")
        listed, notes = read_phrase_list(entry.path, known, entry.relation or relation, triples)
        found += listed
        plan.notes += notes
    return found
