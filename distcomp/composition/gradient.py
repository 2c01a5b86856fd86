"""The base of models that are trained by gradient."""

from functools import partial

import numpy as np

from distcomp.composition.formulas import Differentiable
from distcomp.composition.protocol import Parameters, TrainingData
from distcomp.native.devices import on_device


class GradientModel(Differentiable):
    """Write `weights(self, d)`, which gives shapes, and `forward(self, xp, w, u, v)`."""

    def learn(self, data: TrainingData) -> Parameters:
        from distcomp.composition.trainer import train

        u, v, _ = data.examples.inputs
        length = float(np.sqrt(np.mean(u.astype(float) ** 2 + v**2) * u.shape[1] / 2))
        self._facts["scale"] = 1.0 if self.unit_inputs else length or 1.0
        return on_device(partial(train, self, data))
