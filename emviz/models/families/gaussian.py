"""Normal distributions in any dimension."""

from typing import NamedTuple

import numpy as np

from emviz.arrays import Array, Indices
from emviz.models.base import Flag, Option, flags
from emviz.models.covariance import STRUCTURES, Covariance, require_spread, resolution_floor
from emviz.models.families.base import EMPTY, Family
from emviz.models.families.gaussian_kernels import Moments, SharedFeatures, Whitening
from emviz.models.kmeans import standardise
from emviz.models.parameters import Held, Parameter, Theta
from emviz.models.rowwise import Kernel

COVARIANCE = Option("covariance", "Covariance", "full", choices=STRUCTURES)


class _Factored(NamedTuple):
    covariances: Array
    whitening: Whitening


class Gaussian(Family):
    def __init__(self, x: Array, names: tuple[str, ...], n_components: int, structure: str) -> None:
        self.x, self.n_components = x, n_components
        diagonal = structure in ("diag", "spherical")
        self.require_distinct_rows()
        require_spread(x, names, independent=not diagonal)
        self.sds = np.array([values.std() for values in x])
        self.floor = np.array([resolution_floor(values) for values in x])
        labels = [f"μ {name}" for name in names]
        self.means = Parameter("means", (n_components, len(x)), labels, scale=1.5 * self.sds)
        self.covariances = Covariance.over("covariances", names, n_components, structure)
        self.parameters = (self.means, self.covariances)
        self._features = SharedFeatures(x, diagonal)
        self._latest: _Factored | None = None

    def kernel(self, theta: Theta, offsets: Array) -> Kernel:
        return self._features.kernel(theta["means"], self._whitening(theta), offsets)

    def sizes(self, stats: Moments) -> Array:
        return stats.sizes

    def maximise(self, stats: Moments, theta: Theta, held: Held) -> tuple[Theta, tuple[Flag, ...]]:
        """μ_k = Σ_i q_ik y_i / N_k, then Σ_k = Σ_i q_ik (y_i − μ_k)(y_i − μ_k)ᵀ / N_k."""
        empty = stats.sizes < EMPTY
        means = self.means.hold(held["means"] | empty, theta["means"], stats.means)
        best = self.covariances.estimate(stats.spread_about(means), stats.sizes)
        best, at_floor = self.covariances.raise_to(self.floor, best)
        kept = held["covariances"] | (empty & (self.covariances.structure != "tied"))
        covariances = self.covariances.hold(kept, theta["covariances"], best)
        return {"means": means, "covariances": covariances}, flags("collapsed", at_floor & ~kept)

    def expected_log(self, stats: Moments, theta: Theta) -> Array:
        """N_k (log |Σ_k⁻¹ / 2π| − tr Σ_k⁻¹ S_k) / 2, where S_k is the spread about μ_k."""
        whitening = self._whitening(theta)
        distance = np.einsum("kij,kij->k", whitening.precisions, stats.spread_about(theta["means"]))
        return np.asarray(stats.sizes * (whitening.log_peaks - distance / 2))

    def points(self) -> Array:
        return standardise(self.x)

    def around(self, rows: Indices, rng: np.random.Generator) -> Theta:
        spreads = np.repeat(np.diag(self.sds**2)[None], len(rows), axis=0)
        covariances = self.covariances.estimate(spreads, np.ones(len(rows)))
        return {"means": self.x[:, rows].T, "covariances": covariances}

    def _whitening(self, theta: Theta) -> Whitening:
        # An iteration needs the same factorisation three times, and on small data it dominates.
        latest, covariances = self._latest, theta["covariances"]
        if latest is None or latest.covariances is not covariances or covariances.flags.writeable:
            latest = self._latest = _Factored(covariances, Whitening.of(covariances))
        return latest.whitening
