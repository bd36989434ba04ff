"""Ways to pass over Gaussian data: fast ones, and one that is accurate whatever θ is."""

from dataclasses import dataclass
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
        self.pools = structure == "tied" and len(x) > 3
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
        too_many = len(self.first) > 1.5 * means.size + 20 and not self.pools
        if cancellation > MAX_CANCELLATION or too_many:
            return _WhitenedKernel(self.x, means, whitening, offsets)
        linear = (whitening.precisions @ shifts[..., None])[..., 0]
        constant = whitening.log_peaks - (linear * shifts).sum(axis=1) / 2
        if self.pools:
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


class _TiedKernel(Kernel):
    """With one covariance the quadratic term is shared, and only the pooled spread matters."""

    def __init__(self, shared: SharedFeatures, matrix: Array, linear: Array, constant: Array):
        self.shared, self.matrix, self.linear, self.constant = shared, matrix, linear, constant
        self.width = 3 * len(matrix) + 2 * len(linear)

    def block(self, rows: slice) -> Block:
        y = self.shared.x[:, rows] - self.shared.centre[:, None]
        white = self.matrix @ y
        logs = self.linear @ y + self.constant[:, None]
        logs -= np.einsum("dn,dn->n", white, white) / 2

        def moments(weights: Array) -> Array:
            second = np.multiply(y, weights.sum(axis=0), out=white) @ y.T
            return np.concatenate([weights.sum(axis=1), weights @ y.T, second], axis=None)

        return Block(logs, moments)

    def statistics(self, moments: Array) -> Moments:
        k, d = self.linear.shape
        sizes, sums = moments[:k], moments[k:].reshape(k + d, d)
        shifts = sums[:k] / np.maximum(sizes, EMPTY)[:, None]
        within = (sums[k:] - shifts.T @ sums[:k]) / sizes.sum()
        pooled = np.broadcast_to((within + within.T) / 2, (k, d, d))
        return Moments(sizes, self.shared.centre, shifts, pooled)


class _WhitenedKernel(Kernel):
    """Works with each component's own residuals, so nothing large is ever subtracted."""

    def __init__(self, x: Array, means: Array, whitening: Whitening, offsets: Array) -> None:
        self.x, self.means, self.matrices = x, means, whitening.matrices
        self.log_peaks = whitening.log_peaks + offsets
        self.width = 2 * means.size + 2 * len(means)

    def block(self, rows: slice) -> Block:
        residuals = self.x[:, rows] - self.means[..., None]
        white = self.matrices @ residuals
        logs = np.einsum("kdn,kdn->kn", white, white)
        logs *= -0.5
        logs += self.log_peaks[:, None]

        def moments(weights: Array) -> Array:
            weighted = np.multiply(residuals, weights[:, None], out=white)
            second = (weighted @ residuals.mT).reshape(len(weights), -1)
            return np.column_stack([weights.sum(axis=1), weighted.sum(axis=2), second])

        return Block(logs, moments)

    def statistics(self, moments: Array) -> Moments:
        k, d = self.means.shape
        second = moments[:, 1 + d :].reshape(k, d, d)
        symmetric = (second + second.mT) / 2
        return Moments.about(self.means, moments[:, 0], moments[:, 1 : 1 + d], symmetric)


def _outer(vectors: Array) -> Array:
    return np.asarray(vectors[:, :, None] * vectors[:, None, :])
