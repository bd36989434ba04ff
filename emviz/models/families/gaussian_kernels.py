"""Ways to pass over Gaussian data: fast ones, and one that is accurate whatever θ is."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from emviz.arrays import Array
from emviz.models.families.base import EMPTY, LinearKernel
from emviz.models.rowwise import Block, Kernel

# Shared features lose a factor of this size to cancellation. Up to here 12 digits remain.
MAX_CANCELLATION = 2e3


class Moments(NamedTuple):
    """Each component's expected count, mean and covariance under q.

    A mean is kept as an origin and a shift, since their sum drops digits at large offsets.
    """

    sizes: Array
    origins: Array
    shifts: Array
    spreads: Array

    @classmethod
    def about(cls, origins: Array, sizes: Array, first: Array, second: Array) -> "Moments":
        """From weighted sums of y − origin, and of its outer square."""
        divisor = np.maximum(sizes, EMPTY)[:, None]
        shifts = first / divisor
        return cls(sizes, origins, shifts, second / divisor[:, None] - _outer(shifts))

    @property
    def means(self) -> Array:
        return np.asarray(self.origins + self.shifts)

    def spread_about(self, means: Array) -> Array:
        return np.asarray(self.spreads + _outer(self.origins - means + self.shifts))


class Whitening(NamedTuple):
    matrices: Array  # W, with W Σ Wᵀ = I
    precisions: Array
    log_peaks: Array  # each log-density at its own mean

    @classmethod
    def of(cls, covariances: Array, structure: str = "full") -> "Whitening":
        matrices: Array
        if structure in ("diag", "spherical"):
            factors = np.sqrt(covariances)
            matrices = np.eye(factors.shape[1]) / factors.diagonal(axis1=1, axis2=2)[:, None]
        elif structure == "tied":
            factor = np.linalg.cholesky(covariances[:1])
            factors, matrices = (
                m.repeat(len(covariances), 0) for m in (factor, np.linalg.inv(factor))
            )
        else:
            matrices = np.linalg.inv(factors := np.linalg.cholesky(covariances))
        log_sds = np.log(factors.diagonal(axis1=1, axis2=2) * np.sqrt(2 * np.pi))
        return cls(matrices, matrices.mT @ matrices, -log_sds.sum(axis=1))


class SharedFeatures:
    """The features 1, y and yyᵀ about the data's centre, which serve all components at once."""

    def __init__(self, x: Array, structure: str) -> None:
        self.x, self.diagonal = x, structure in ("diag", "spherical")
        self.tied = structure == "tied"
        self.centre = x.mean(axis=1)
        d = len(x)
        self.first, self.second = np.diag_indices(d) if self.diagonal else np.triu_indices(d)
        self.halves = np.where(self.first == self.second, -0.5, -1.0)

    def kernel(self, means: Array, whitening: Whitening, offsets: Array) -> Kernel:
        shifts = means - self.centre
        magnitudes = abs(shifts)
        cancellation = (
            magnitudes[:, None] @ abs(whitening.precisions) @ magnitudes[..., None]
        ).max()
        too_many = len(self.first) > 1.5 * means.size + 20
        if cancellation > MAX_CANCELLATION or (too_many and not self.tied):
            return _WhitenedKernel(self.x, means, whitening, offsets)
        linear = (whitening.precisions @ shifts[..., None])[..., 0]
        constant = whitening.log_peaks - (linear * shifts).sum(axis=1) / 2
        if too_many:
            return _TiedKernel(self, whitening.matrices[0], linear, constant + offsets)
        quadratic = whitening.precisions[:, self.first, self.second] * self.halves
        coefficients = np.concatenate([constant[:, None], linear, quadratic], axis=1)
        return _SharedKernel(coefficients, offsets, self._features, self)

    def _features(self, rows: slice) -> Array:
        d = len(self.x)
        features = np.empty((1 + d + len(self.first), rows.stop - rows.start))
        features[0] = 1
        y = np.subtract(self.x[:, rows], self.centre[:, None], out=features[1 : 1 + d])
        products = features[1 + d :]
        if self.diagonal:
            np.square(y, out=products)
        else:
            for i in range(d):
                np.multiply(y[i], y[i:], out=products[: d - i])
                products = products[d - i :]
        return features


@dataclass(frozen=True, eq=False)
class _SharedKernel(LinearKernel):
    shared: SharedFeatures

    def statistics(self, moments: Array) -> Moments:
        d, i, j = len(self.shared.x), self.shared.first, self.shared.second
        second = np.zeros((len(moments), d, d))
        second[:, i, j] = second[:, j, i] = moments[:, 1 + d :]
        return Moments.about(self.shared.centre, moments[:, 0], moments[:, 1 : 1 + d], second)


class _ResidualKernel(Kernel):
    """Takes moments about `origins`, one for each component or one for all."""

    def __init__(self, x: Array, origins: Array, n_components: int) -> None:
        self.x, self.origins = x, origins
        self.width = n_components * (len(x) + 2) + origins.size

    def statistics(self, moments: Array) -> Moments:
        d = len(self.x)
        second = moments[:, 1 + d :].reshape(-1, d, d)
        symmetric = (second + second.mT) / 2
        return Moments.about(self.origins, moments[:, 0], moments[:, 1 : 1 + d], symmetric)

    @staticmethod
    def _moments(residuals: Array, weights: Array) -> Array:
        # A matrix times its own transpose takes BLAS half the time of any other product.
        roots = np.sqrt(weights)[:, None]
        scaled = residuals * roots
        first, second = scaled @ roots.mT, scaled @ scaled.mT
        return np.column_stack([weights.sum(axis=1), first[..., 0], second.reshape(len(roots), -1)])


class _WhitenedKernel(_ResidualKernel):
    """Works with each component's own residuals, so nothing large is ever subtracted."""

    def __init__(self, x: Array, means: Array, whitening: Whitening, offsets: Array) -> None:
        super().__init__(x, means, len(means))
        self.matrices, self.log_peaks = whitening.matrices, whitening.log_peaks + offsets

    def block(self, rows: slice) -> Block:
        residuals = self.x[:, rows] - self.origins[..., None]
        white = self.matrices @ residuals
        logs = np.einsum("kdn,kdn->kn", white, white)
        logs *= -0.5
        logs += self.log_peaks[:, None]
        return Block(logs, partial(self._moments, residuals))


class _TiedKernel(_ResidualKernel):
    """With one covariance, the quadratic term of the log-density is the same for all."""

    def __init__(self, shared: SharedFeatures, matrix: Array, linear: Array, constant: Array):
        super().__init__(shared.x, shared.centre, len(linear))
        self.matrix, self.linear, self.constant = matrix, linear, constant

    def block(self, rows: slice) -> Block:
        y = self.x[:, rows] - self.origins[:, None]
        white = self.matrix @ y
        logs = self.linear @ y + self.constant[:, None]
        logs -= np.einsum("dn,dn->n", white, white) / 2
        return Block(logs, partial(self._moments, y))


def _outer(vectors: Array) -> Array:
    return np.asarray(vectors[:, :, None] * vectors[:, None, :])
