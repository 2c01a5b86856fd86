"""reduce: each kind of space names its artefacts, and says how they are built."""

from distcomp.pipeline.plan import Plan
from distcomp.pipeline.session import Session
from distcomp.spaces.encoder import ENCODER


def declare(plan: Plan) -> None:
    for name, kind in plan.config.space_kinds.items():
        kind.declare(plan, name)


def check(plan: Plan) -> None:
    """Refuse a space that cannot work, as soon as the shape of the counts is known."""
    # Damage can take either of the two and leave the other.
    if all(name in plan and plan[name].finished for name in ("words", "contexts")):
        for kind in plan.config.space_kinds.values():
            kind.check(plan["words"].info["words"], plan["contexts"].info["contexts"])


def check_encoder(plan: Plan) -> None:
    """A wrong name should not come to light after an hour of counting."""
    if plan.encoder and any(ENCODER in name.split("/") for name in plan.unfinished()):
        plan.encoder.folder()


def build(plan: Plan, session: Session) -> None:
    for name in plan.unfinished("reduce"):
        if not all(source.finished for source in plan[name].inputs):
            plan[name].scratch.remove()  # made from a source that has since been lost
    for name in plan.unfinished("reduce"):
        if not (into := plan[name]).finished:  # under another name
            into.commit(plan.builders[name](into, session))


def summary(plan: Plan) -> list[str]:
    return [f"{name}: {kind.summary(plan[name])}" for name, kind in plan.config.space_kinds.items()]
