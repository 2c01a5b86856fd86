"""What a run's folder says of itself: all that opening it needs to know."""

from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from distcomp.core.phrase import Relation


class _Recorded(BaseModel):
    model_config = ConfigDict(defer_build=True, protected_namespaces=())


class Planned(NamedTuple):
    stage: str
    kind: str
    key: str


class InputFile(_Recorded):
    path: str
    size: int
    modified: str | None


class VariantRecord(_Recorded):
    """A model in a space. `fits` (by relation) and `scores` (by task) hold artefacts' names."""

    space: str
    training: str | None
    label: str
    seed: int
    model: str = ""
    settings: dict[str, Any] = {}
    normalise: bool = False
    code: str | None = None
    fits: dict[str, str] = {}
    scores: dict[str, str] = {}


class EncoderRecord(_Recorded):
    label: str
    scores: dict[str, str]
    against: str | None = None  # the space of the addition that it was tested against


class RunRecord(_Recorded):
    """One command's plan."""

    given: dict[str, Any] = {}  # the settings that were not defaults
    settings: dict[str, Any] = {}
    corpus: list[str] = []
    files: list[InputFile] = []  # of the corpus, vectors or counts
    lists: list[InputFile] = []  # of phrases, compounds, triples and the user's own tasks
    relations: dict[str, Relation] = {}
    relations_in_use: list[str] = []
    spaces: list[str] = []
    artefacts: dict[str, Planned] = {}
    variants: list[VariantRecord] = []
    encoder: EncoderRecord | None = None
    default: int | None = None  # the place of the recommended variant
    warnings: list[str] = []
    failures: dict[str, str] = {}
    unbuilt: list[str] = []  # what its command ended without; any other missing artefact was lost

    @property
    def recommended(self) -> VariantRecord | None:
        return None if self.default is None else self.variants[self.default]


class RunFile(_Recorded):
    latest: RunRecord  # of the last command
    completed: RunRecord | None = None  # what queries answer from
    built: list[str] = []  # the stages that were ever finished
    timings: dict[str, float] = {}
    id: str | None = None
    bundle: bool = False
