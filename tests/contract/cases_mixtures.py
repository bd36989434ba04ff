from functools import partial

import numpy as np
from scipy import stats

from emviz.arrays import log
from tests.contract.case import Case, enumerated
from tests.support import number_table


def gaussian(rng, structure, d=2):
    x = rng.normal(size=(60, d)) @ rng.normal(size=(d, d)) + 3 * rng.integers(0, 2, (60, 1))
    counts = rng.integers(1, 4, 60)

    def table(values):
        return number_table(**{f"x{i}": column for i, column in enumerate(values.T)}, n=counts)

    def log_joint(theta):
        normals = map(stats.multivariate_normal, theta["means"], theta["covariances"])
        return log(theta["weights"])[:, None] + [normal.logpdf(x) for normal in normals]

    def in_units(scale, shift):
        scales = np.full(d, scale) if structure == "spherical" else scale ** np.linspace(1, -1, d)
        return table((x + shift) * scales), -counts.sum() * np.log(scales).sum()

    options = {"k": 2, "covariance": structure}
    return Case("gaussian", table(x), enumerated(log_joint, counts), options, None, "n", in_units)


def binomial(rng):
    trials = rng.integers(5, 15, 20)
    heads = rng.binomial(trials, rng.choice([0.2, 0.7], 20))

    def log_joint(theta):
        flips = stats.binom.logpmf(heads, trials, theta["probs"][:, None])
        return log(theta["weights"])[:, None] + flips

    return Case("binomial", number_table(heads=heads, trials=trials), enumerated(log_joint))


CASES = {
    **{
        f"gaussian-{s}": partial(gaussian, structure=s)
        for s in ("full", "tied", "diag", "spherical")
    },
    "gaussian-1d": partial(gaussian, structure="full", d=1),
    "gaussian-12d": partial(gaussian, structure="tied", d=12),
    "binomial": binomial,
}
