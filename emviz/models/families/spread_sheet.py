"""The part of a worksheet that gives a normal distribution's new covariance."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from emviz.arrays import Array
from emviz.language import tr
from emviz.models.arithmetic import Amount, sub, total
from emviz.models.covariance import Covariance
from emviz.models.sheet import Sheet


def symbols(symbol: str, n_features: int) -> list[str]:
    return [symbol] if n_features == 1 else [sub(symbol, j) for j in range(n_features)]


def work_spread(
    sheet: Sheet,
    covariance: Covariance,
    k: int,
    sizes: Sequence[Amount],
    scatters: Array,
    cell: Callable[[int, int, str], tuple[str, Amount]],
) -> None:
    """Sums of products of deviations d from the new mean, then σ and ρ.

    `scatters` holds every component's totals, and `cell(i, j, name)` a column's title and working.
    """
    n_features, structure = scatters.shape[-1], covariance.structure
    d, sums = symbols("d", n_features), {}
    pairs = [(j, j) for j in range(n_features)]
    pairs += combinations(range(n_features), 2) if structure in ("full", "tied") else ()
    component = None if covariance.component_axis is None else k
    note = tr("d is the deviation from the new mean.")
    for i, j in pairs:
        title, working = cell(i, j, f"{d[i]}²" if i == j else d[i] + d[j])
        sums[i, j] = sheet.tally(title, working, scatters[k, i, j], component, note=note, stage="M")
    size, pooled = sizes[k], dict(sums)
    if structure == "tied":
        size = total(sizes)
        for (i, j), own in sums.items():
            names = (own.form.replace(sub("q", k), sub("q", m), 1) for m in range(len(sizes)))
            pooled[i, j] = total(map(Amount, scatters[:, i, j], names))
    if structure == "spherical":
        variance = total(sums.values()) / (Amount(np.float64(n_features), tr("dimensions")) * size)
        sheet.update(covariance, 0, k, variance.root, sums[pairs[-1]])
        return
    for row, (i, j) in enumerate(pairs):
        if i == j:
            working = (pooled[i, i] / size).root
        else:
            working = pooled[i, j] / (pooled[i, i] * pooled[j, j]).root
        sheet.update(covariance, row, k, working, sums[i, j])
