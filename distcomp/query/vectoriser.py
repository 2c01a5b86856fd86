"""Texts to vectors, as a step of a scikit-learn pipeline."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from distcomp.core.arrays import Array, Matrix, unit
from distcomp.core.errors import InputError
from distcomp.query.run import Run


class Vectoriser(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives what `Run.embed` does. `run` is a run or a bundle, or its path; `fit` only opens it."""

    def __init__(
        self,
        run: Run | str | os.PathLike[str] | None = None,
        *,
        model: str | None = None,
        space: str | None = None,
        normalise: bool = True,
    ) -> None:
        self.run = run
        self.model = model
        self.space = space
        self.normalise = normalise

    def fit(self, X: Any = None, y: Any = None) -> Self:
        if self.run is None:
            raise InputError("a Vectoriser needs a run or a bundle.")
        self.run_ = self.run if isinstance(self.run, Run) else Run(self.run)
        self.dimensions_ = self.run_.embed([], model=self.model, space=self.space).shape[1]
        return self

    def transform(self, X: Iterable[str]) -> Matrix:
        """Texts, or a table with one column of them."""
        check_is_fitted(self)
        found = self.run_.ask(self.run_.embed, X, model=self.model, space=self.space)
        return unit(found.warned()) if self.normalise else found.warned()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array([f"vectoriser{n}" for n in range(self.dimensions_)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags
