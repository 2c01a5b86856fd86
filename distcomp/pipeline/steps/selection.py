"""Choose and store the training sets."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distcomp.core.arrays import Array
from distcomp.core.errors import plural
from distcomp.core.phrase import ANY_RELATION, EVERY_RELATION, SIDES, Phrase
from distcomp.core.vocabulary import Vocabulary, fold
from distcomp.counting import training_sets
from distcomp.counting.training_sets import SPLITS, UNASSIGNED
from distcomp.grammar.tree import branches
from distcomp.pipeline.plan import Plan, RunStep
from distcomp.pipeline.session import Session
from distcomp.spaces.stored import read_phrases, read_vocabulary
from distcomp.store.artefact import Artefact
from distcomp.store.keys import digest
from distcomp.store.tables import read_table, write_table
from distcomp.text.phrase_lists import Listed
from distcomp.text.spelling import find_phrase, spellings

_WORDS_WITHOUT_TASKS = 700


class TrainingSetsStep(RunStep):
    name = "training-sets"
    stage = "train"
    needs_workers = False

    def declare(self, plan: Plan) -> None:
        config = plan.config
        for name, chosen in config.training_sets.items():
            settings = {
                "method": chosen.method,
                "size": None if chosen.method == "listed" else config.training.size,
                "listed": digest(plan.training_lists.get(name, [])),
                "split": config.training.split,
                "disjoint": chosen.disjoint,
                "seed": config.seed,
                "barred": digest(
                    sorted(phrase for task in plan.tasks for phrase in task.phrases())
                ),
            }
            plan.add(self, f"training/{name}", "training-set", settings, [plan["phrases"]])

    def reads(self, plan: Plan) -> list[Artefact]:
        """The tasks' texts are read, since no model may learn from their phrases."""
        if not any(task.texts for task in plan.tasks):
            return []
        return [*plan.among("forms", "reader"), *plan.space(plan.config.space_names[0]).artefacts]

    def build(self, plan: Plan, session: Session) -> None:
        for name in plan.config.training_sets:
            if not plan[f"training/{name}"].finished:
                _select(plan, name)

    def summary(self, plan: Plan) -> list[str]:
        return [_describe(plan, name) for name in plan.config.training_sets]


def _select(plan: Plan, name: str) -> None:
    config, into = plan.config, plan[f"training/{name}"]
    chosen, random = config.training_sets[name], np.random.default_rng(config.seed)
    table = read_table(plan["phrases"] / "phrases.parquet")
    vocabulary = read_vocabulary(plan["words"])
    phrases = read_phrases(plan["phrases"], vocabulary)
    words = np.stack([table["dependent"].to_numpy(), table["head"].to_numpy()], axis=1)
    allowed = _in_no_task(plan, vocabulary, phrases)
    if chosen.method == "listed":
        rows, splits = _find_listed(plan, plan.training_lists[name], vocabulary, phrases)
    else:
        rows = np.flatnonzero(table["count"].to_numpy() >= plan["phrases"].info["min_count"])
        splits = np.full(len(rows), UNASSIGNED)
    eligible, left_out = len(rows), {"in a task": int(np.sum(~allowed[rows]))}
    rows, splits = rows[allowed[rows]], splits[allowed[rows]]
    if chosen.method != "listed":
        if chosen.method == "balanced":
            rows = rows[
                training_sets.balance(words[rows], config.training.size, _needed(plan), random)
            ]
        rows = rows[: config.training.size]
        splits = np.full(len(rows), UNASSIGNED)

    relations, open_ = table["relation"].to_numpy()[rows], splits == UNASSIGNED
    if chosen.disjoint:
        splits = training_sets.split_by_word(words[rows], config.training.split, random)
        left_out["across word-disjoint splits"] = int(np.sum(splits == UNASSIGNED))
        rows, relations, splits = (part[splits != UNASSIGNED] for part in (rows, relations, splits))
    else:
        splits[open_] = training_sets.split_at_random(
            relations[open_], config.training.split, random
        )
    columns = {
        "row": rows,
        "relation": pa.array(relations, pa.string()),
        **{
            role: pa.array([phrases[row].words[side] for row in rows], pa.string())
            for side, role in enumerate(SIDES)
        },
        "split": pa.array(SPLITS).take(splits),
    }
    write_table(into / "phrases.parquet", pa.table(columns))
    parts = {
        r: (splits == 0) & ((relations == r) | (r == EVERY_RELATION))
        for r in {*relations, EVERY_RELATION}
    }
    into.commit(
        {
            "splits": {split: int(np.sum(splits == n)) for n, split in enumerate(SPLITS)},
            "examples": {relation: int(part.sum()) for relation, part in parts.items()},
            "words": {
                relation: len(np.unique(words[rows[part]])) for relation, part in parts.items()
            },
            "dependents": training_sets.describe(words[rows, 0]),
            "heads": training_sets.describe(words[rows, 1]),
            "eligible": eligible,
            "left_out": left_out,
        }
    )


def _needed(plan: Plan) -> tuple[int, int]:
    """How many dependents and how many heads the tasks use."""
    pairs = [phrase.words for task in plan.tasks for phrase in task.phrases()]
    dependents, heads = (
        len({pair[side] for pair in pairs}) or _WORDS_WITHOUT_TASKS for side in (0, 1)
    )
    return dependents, heads


def _find_listed(
    plan: Plan, listed: Sequence[Listed], vocabulary: Vocabulary, phrases: Sequence[Phrase]
) -> tuple[Array, Array]:
    """A line that fits several relations stands for the commonest."""
    known = {phrase: row for row, phrase in enumerate(phrases)}
    found: dict[int, int] = {}
    for each in listed:
        readings = (r for r in each.readings(plan.relations) if r.relation in plan.relations)
        keyed = (find_phrase(reading, vocabulary, plan.relations) for reading in readings)
        if (row := min((known[p] for p in keyed if p in known), default=None)) is not None:
            found.setdefault(row, SPLITS.index(each.split) if each.split else UNASSIGNED)
    return np.fromiter(found, int), np.fromiter(found.values(), int)


def _in_no_task(plan: Plan, vocabulary: Vocabulary, phrases: Sequence[Phrase]) -> Array:
    """A task's two words are barred in any relation, and however they are spelt."""
    barred, unordered = set(), set()
    asked = [phrase.words for task in plan.tasks for phrase in task.phrases()]
    if texts := [term.text for task in plan.tasks for term in task.texts]:
        reader = plan.reader(plan.space(plan.config.space_names[0]).open())
        trees = filter(None, (each.known_part(vocabulary) for each in reader.readings(texts)))
        read = (branch for tree in trees for branch in branches(tree))
        asked += [
            (vocabulary.plain(u), vocabulary.plain(v)) for _, u, v in (b.phrase for b in read)
        ]
    for dependent, head in asked:
        pairs = {(fold(u), fold(v)) for u in spellings(dependent) for v in spellings(head)}
        barred |= pairs
        unordered |= pairs | {pair[::-1] for pair in pairs}
    plain = vocabulary.plain
    # Without a relation, it is not known which word is the head.
    return np.array(
        [
            (plain(u), plain(v)) not in (unordered if r == ANY_RELATION else barred)
            for r, u, v in phrases
        ],
        bool,
    )


def read_split(training: Artefact, split: str, relation: str = EVERY_RELATION) -> Array:
    """The rows, among the observed phrases, of one split."""
    table = read_table(training / "phrases.parquet").filter(pc.field("split") == split)
    if relation != EVERY_RELATION:
        table = table.filter(pc.field("relation") == relation)
    rows: Array = table["row"].to_numpy()
    return rows


def _describe(plan: Plan, name: str) -> str:
    info = plan[f"training/{name}"].info
    splits = ", ".join(f"{count:,} {split}" for split, count in info["splits"].items())
    sides = (
        "{distinct:,} {side} ({mean:.1f} ± {sd:.1f} phrases each)".format(side=side, **info[side])
        for side in ("heads", "dependents")
    )
    lost = (f"; left out {plural(n, 'phrase')} {why}" for why, n in info["left_out"].items() if n)
    return f"{name}: {splits}; {', '.join(sides)}{''.join(lost)}"
