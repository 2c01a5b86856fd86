"""Models that learn from the two words alone, by rebuilding them."""

from typing import Any

import numpy as np

from distcomp.composition.formulas import Backend, Tensor, Weight, Weights, layer, layer_weights
from distcomp.composition.gradient import GradientModel
from distcomp.composition.protocol import Inputs
from distcomp.composition.registry import register
from distcomp.core.arrays import Matrix, cosines


@register("rae")
class Autoencoder(GradientModel):
    """Squeeze both words into one vector that can rebuild them: p = tanh(W[u;v] + b).

    It needs no observed phrases. Its vectors compare with each other, not with words.

    Socher, Pennington, Huang, Ng and Manning (2011).
    """

    supervised = False

    def weights(self, d: int) -> dict[str, Weight]:
        return {**layer_weights("", d, 2 * d), **layer_weights("_out", 2 * d, d)}

    def forward(self, xp: Backend, w: Weights, u: Tensor, v: Tensor) -> Tensor:
        return xp.tanh(layer(w, "", [u, v], xp))

    def decode(self, xp: Backend, w: Weights, p: Tensor) -> Tensor:
        return layer(w, "_out", [p], xp)

    def attempt(
        self, xp: Backend, w: Weights, u: Tensor, v: Tensor, p: Tensor
    ) -> tuple[Tensor, Tensor]:
        return self.decode(xp, w, self.forward(xp, w, u, v)), xp.hstack([u, v])

    def merit(self, inputs: Inputs, p: Matrix) -> float:
        """It is judged by what it rebuilds, since it is not meant to match observed phrases."""
        joined = np.hstack([self.scaled(inputs.u), self.scaled(inputs.v)])
        return float(cosines(self.rebuild(inputs.u, inputs.v), joined).mean())

    def rebuild(self, u: Any, v: Any) -> Matrix:
        """[u;v] as the decoder recovers it from the phrase."""
        rebuilt: Matrix = self.decode(
            Backend(np), self._parameters, self.predict(u, v) / self.scale
        )
        return rebuilt * self.scale


@register("rae.deep")
class DeepAutoencoder(Autoencoder):
    """The same with one more layer: p = tanh(W·tanh(W₁[u;v] + b₁) + b).

    As `rae`, with room for what is not linear.

    Socher, Huang, Pennington, Ng and Manning (2011).
    """

    def weights(self, d: int) -> dict[str, Weight]:
        outer = {**layer_weights("1", 2 * d, 2 * d), **layer_weights("_last", 2 * d, 2 * d)}
        return {**outer, **super().weights(d)}

    def forward(self, xp: Backend, w: Weights, u: Tensor, v: Tensor) -> Tensor:
        return xp.tanh(layer(w, "", [xp.tanh(layer(w, "1", [u, v], xp))], xp))

    def decode(self, xp: Backend, w: Weights, p: Tensor) -> Tensor:
        return layer(w, "_last", [xp.tanh(super().decode(xp, w, p))], xp)
