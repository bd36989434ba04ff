"""Normal distributions in any dimension."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emviz.arrays import Array, Indices
from emviz.language import for_tr, tr
from emviz.models.arithmetic import Amount, normal_density, sub
from emviz.models.base import Flag, Option, flags
from emviz.models.covariance import STRUCTURES, Covariance, require_spread, resolution_floor
from emviz.models.families.base import EMPTY, Family
from emviz.models.families.gaussian_kernels import Moments, SharedFeatures, Whitening
from emviz.models.families.spread_sheet import symbols, work_spread
from emviz.models.kmeans import Standardised
from emviz.models.parameters import Held, Parameter, Theta
from emviz.models.rowwise import Kernel
from emviz.models.sheet import Sheet

COVARIANCE = Option("covariance", for_tr("Covariance"), "full", choices=STRUCTURES)


class _Factored(NamedTuple):
    covariances: Array
    whitening: Whitening


class Gaussian(Family):
    def __init__(self, x: Array, names: tuple[str, ...], n_components: int, structure: str) -> None:
        self.x, self.names, self.n_components = x, names, n_components
        diagonal = structure in ("diag", "spherical")
        self.require_distinct_rows()
        require_spread(x, names, independent=not diagonal)
        self.sds = np.array([values.std() for values in x])
        self.floor = np.array([resolution_floor(values) for values in x])
        labels = [f"μ {name}" for name in names]
        self.means = Parameter("means", (n_components, len(x)), labels, scale=1.5 * self.sds)
        self.covariances = Covariance.over("covariances", names, n_components, structure)
        self.parameters = (self.means, self.covariances)
        self._features = SharedFeatures(x, structure)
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

    def density(self, seen: Sequence[Amount], theta: Theta, k: int) -> Amount:
        mean, whitening = theta["means"][k], self._whitening(theta)
        if len(seen) == 1:
            sd = Amount(np.sqrt(theta["covariances"][k, 0, 0]), sub("σ", k))
            return normal_density(seen[0], Amount(mean[0], sub("μ", k)), sd)
        white = whitening.matrices[k] @ (np.array([y.value for y in seen]) - mean[:, None])
        mu, sigma = sub("μ", k), sub("Σ", k)
        distance = Amount((white**2).sum(axis=0), f"(y − {mu})ᵀ{sigma}⁻¹(y − {mu})")
        bell = Amount(np.exp(-distance.value / 2), "exp(−{} / 2)", (distance,))
        return bell / Amount(np.exp(-whitening.log_peaks[k]), f"√|2π{sigma}|")

    def work_component(
        self,
        sheet: Sheet,
        seen: Sequence[Amount],
        k: int,
        share: Amount,
        sizes: Sequence[Amount],
        stats: Moments,
    ) -> None:
        deviations = []
        for j, (y, name) in enumerate(zip(seen, symbols("y", len(seen)), strict=True)):
            total = stats.sizes[k] * stats.means[k, j]
            summed = sheet.tally(f"{share.form}·{name}", share * y, total, k)
            mean = sheet.update(self.means, j, k, summed / sizes[k], summed)
            deviations.append(y - Amount(mean, tr("new {symbol}", symbol=self.means.labels[j])))

        def cell(i: int, j: int, name: str) -> tuple[str, Amount]:
            spread = deviations[i].squared if i == j else deviations[i] * deviations[j]
            return f"{share.form}·{name}", share * spread

        scatters = stats.sizes[:, None, None] * stats.spread_about(sheet.best["means"])
        work_spread(sheet, self.covariances, k, sizes, scatters, cell)

    def points(self) -> Standardised:
        return Standardised(self.x)

    def around(self, rows: Indices, rng: np.random.Generator) -> Theta:
        spreads = np.repeat(np.diag(self.sds**2)[None], len(rows), axis=0)
        covariances = self.covariances.estimate(spreads, np.ones(len(rows)))
        return {"means": self.x[:, rows].T, "covariances": covariances}

    def _whitening(self, theta: Theta) -> Whitening:
        # An iteration needs the same factorisation three times, and on small data it dominates.
        latest, covariances = self._latest, theta["covariances"]
        if latest is None or latest.covariances is not covariances or covariances.flags.writeable:
            latest = self._latest = _Factored(
                covariances, Whitening.of(covariances, self.covariances.structure)
            )
        return latest.whitening
