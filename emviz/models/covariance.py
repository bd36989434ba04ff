"""Covariance matrices as a parameter: their four structures, and the floor that bounds them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from emviz.arrays import Array, Mask
from emviz.errors import InputError
from emviz.language import for_tr, tr
from emviz.models.blocks import BLOCK_NUMBERS, map_blocks
from emviz.models.parameters import Parameter

STRUCTURES = ("full", "tied", "diag", "spherical")


@dataclass(frozen=True, eq=False)
class Covariance(Parameter):
    """Matrices of shape (K, d, d), or one of (d, d), seen as deviations σ and correlations ρ."""

    structure: str = "full"

    @classmethod
    def over(
        cls, name: str, columns: tuple[str, ...], n_components: int | None, structure: str = "full"
    ) -> "Covariance":
        d = len(columns)
        labels = ["σ"] if structure == "spherical" else [f"σ {column}" for column in columns]
        if structure in ("full", "tied"):
            labels += ["ρ"] if d == 2 else [f"ρ {a}, {b}" for a, b in combinations(columns, 2)]
        if n_components is None:
            return cls(name, (d, d), labels, structure, component_axis=None)
        return cls(name, (n_components, d, d), labels, structure)

    @property
    def requirement(self) -> str:  # type: ignore[override]
        form = {
            "tied": for_tr("symmetric and positive definite, and the same for every component"),
            "diag": for_tr("symmetric and positive definite, and diagonal"),
            "spherical": for_tr("symmetric and positive definite, and a multiple of the identity"),
        }
        return form.get(self.structure, for_tr("symmetric and positive definite"))

    @property
    def n_blocks(self) -> int:
        return 1 if self.structure == "tied" else self.n_columns

    @property
    def n_free(self) -> int:
        return len(self.labels) * self.n_blocks

    def is_valid(self, value: Array) -> bool:
        if not np.isfinite(value).all():
            return False
        try:
            np.linalg.cholesky(value)
        except np.linalg.LinAlgError:
            return False
        return True

    def accept(self, given: object) -> Array:
        value = super().accept(given)
        stack = self._stack(value)
        conforming = self.estimate((stack + stack.mT) / 2, np.ones(len(stack)))
        sds = deviations(stack)
        if (abs(conforming - stack) > 1e-8 * sds[:, :, None] * sds[:, None, :]).any():
            raise self.refusal()
        return value

    def estimate(self, spreads: Array, counts: Array) -> Array:
        """The matrices of this structure that maximise Q, given each component's own spread."""
        d = self.shape[-1]
        match self.structure:
            case "tied":
                pooled = (spreads.T @ (counts / counts.sum())).T
                return np.repeat(pooled[None], len(counts), axis=0)
            case "diag":
                return np.asarray(spreads * np.eye(d))
            case "spherical":
                return np.asarray(np.einsum("kii->k", spreads)[:, None, None] / d * np.eye(d))
        return spreads

    def raise_to(self, floor: Array, stack: Array) -> tuple[Array, Mask]:
        """Maximise Q subject to Σ ⪰ diag(floor²). Also says where the constraint binds."""
        if self.structure == "spherical":
            floor = np.full_like(floor, floor.max())
        if self.structure in ("diag", "spherical"):
            variances = stack.diagonal(axis1=1, axis2=2)
            binds: Mask = np.asarray((variances < floor**2).any(axis=1))
            if np.count_nonzero(binds):
                stack = np.maximum(variances, floor**2)[:, :, None] * np.eye(len(floor))
            return stack, binds
        # Below this share of its own variances, a matrix's shortest axis is rounding noise.
        floors = np.maximum(floor, np.sqrt(1e-14 * len(floor) * abs(stack.diagonal(0, 1, 2))))
        units = floors[:, :, None] * floors[:, None, :]
        distinct = (stack / units)[: 1 if self.structure == "tied" else None]
        binds = (np.linalg.eigvalsh(distinct)[:, 0] < 1).repeat(len(stack) // len(distinct))
        if np.count_nonzero(binds):
            eigenvalues, axes = np.linalg.eigh(stack / units)
            raised = axes * np.maximum(eigenvalues, 1)[:, None, :] @ axes.mT * units
            stack = np.where(binds[:, None, None], (raised + raised.mT) / 2, stack)
        return stack, binds

    def grid(self, value: Array) -> Array:
        stack = self._stack(value)
        sds = deviations(stack)
        first, second = np.triu_indices(self.shape[-1], 1)
        correlations = stack[:, first, second] / (sds[:, first] * sds[:, second])
        return np.hstack([sds, correlations]).T[: len(self.labels)]

    def with_cell(self, value: Array, row: int, column: int, number: float) -> Array:
        matrix = self._stack(value)[column].copy()
        d = len(matrix)
        sds = deviations(matrix)
        if row >= d:
            i, j = (index[row - d] for index in np.triu_indices(d, 1))
            matrix[i, j] = matrix[j, i] = number * sds[i] * sds[j]
        else:
            stretched = (np.arange(d) == row) | (self.structure == "spherical")
            stretch = np.where(stretched, max(number, 0) / sds[row], 1.0)
            matrix *= np.outer(stretch, stretch)
        return self.with_matrix(value, column, matrix)

    def with_matrix(self, value: Array, component: int, matrix: Array) -> Array:
        stack = self._stack(value).copy()
        stack[slice(None) if self.structure == "tied" else component] = matrix
        return stack.reshape(self.shape)

    def span(self, value: Array, row: int, column: int) -> tuple[float, float]:
        if row >= self.shape[-1]:
            return -1.0, 1.0
        sd = float(self.grid(value)[row, column])
        return 0.25 * sd, 2.5 * sd

    def _stack(self, value: Array) -> Array:
        return value.reshape(-1, *self.shape[-2:])


def deviations(covariances: Array) -> Array:
    return np.asarray(np.sqrt(np.diagonal(covariances, axis1=-2, axis2=-1)))


def correlations(x: Array) -> Array:
    """Of columns of shape (d, n), without a copy of them."""
    centre = x.mean(axis=1, keepdims=True)

    def scatter(rows: slice) -> Array:
        centred = x[:, rows] - centre
        return np.asarray(centred @ centred.T)

    total = np.sum(map_blocks(scatter, x.shape[1], len(x)), axis=0)
    return np.asarray(total / np.outer(deviations(total), deviations(total)))


def resolution_floor(values: Array) -> float:
    """A standard deviation far below anything that a column's values can resolve."""
    ordered, smallest_gap = np.sort(values), np.inf
    for begin in range(0, len(ordered), BLOCK_NUMBERS):
        gaps = np.diff(ordered[begin : begin + BLOCK_NUMBERS + 1])
        smallest_gap = gaps.min(where=gaps > 0, initial=smallest_gap)
    del ordered
    return float(max(min(1e-6 * values.std(), smallest_gap / 100), 1e-13 * np.ptp(values)))


def require_spread(x: Array, names: tuple[str, ...], *, independent: bool) -> None:
    """Refuse columns, of shape (d, n), on which a normal density would be unbounded."""
    for name, values in zip(names, x, strict=True):
        if values.min() == values.max():
            raise InputError(
                tr(
                    "Column “{name}” is constant (always {value:g}), so its variance "
                    "would be 0 and L unbounded. Leave it out.",
                    name=name,
                    value=values[0],
                )
            )
        if not 1e-120 < np.ptp(values) < 1e120:
            raise InputError(
                tr("Column “{name}” is on too extreme a scale to square. Rescale it.", name=name)
            )
    if independent and len(x) > 1:
        eigenvalues, axes = np.linalg.eigh(correlations(x))
        if eigenvalues[0] < 1e-13 * eigenvalues[-1]:
            involved = [f"“{n}”" for n, a in zip(names, axes[:, 0], strict=True) if abs(a) > 1e-5]
            raise InputError(
                tr(
                    "Columns {names} are collinear: one follows exactly from the rest, so L would "
                    "be unbounded. Leave one out.",
                    names=", ".join(involved),
                )
            )
