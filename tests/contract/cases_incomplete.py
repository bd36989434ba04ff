from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy.special import gammaln, logsumexp

from emviz.arrays import log
from emviz.data.table import Column, Table
from tests.contract.case import Case, Terms, enumerated
from tests.support import number_table


def pooled(rng, model, names, cells, options=None):
    """`cells(θ)` lists the probabilities hidden in each category. The table is shuffled."""
    counts, order = rng.integers(3, 60, len(names)), rng.permutation(len(names))
    category = Column("category", "label", np.array(names, dtype=object)[order])
    table = Table("test", (category, Column("count", "number", counts[order].astype(float))))

    def log_joint(theta):
        return log([pool + [0] * (len(names) - len(pool)) for pool in cells(theta)]).T

    coefficient = gammaln(counts.sum() + 1) - gammaln(counts + 1).sum()
    return Case(model, table, enumerated(log_joint, counts, coefficient), options or {})


def linkage(rng):
    def cells(theta):
        t = theta["theta"]
        return [[1 / 2, t / 4], [(1 - t) / 4], [(1 - t) / 4], [t / 4]]

    return pooled(rng, "linkage", ["AB", "Ab", "aB", "ab"], cells)


def abo(rng):
    def cells(theta):
        a, b, o = theta["frequencies"]
        return [[a * a, 2 * a * o], [b * b, 2 * b * o], [2 * a * b], [o * o]]

    return pooled(rng, "alleles", ["A", "B", "AB", "O"], cells)


def dominance(rng):
    def cells(theta):
        p, pools = theta["frequencies"], [[], [], [], []]
        for a, b in combinations_with_replacement(range(4), 2):
            pools[a].append(p[a] * p[b] * len({a, b}))
        return pools

    return pooled(rng, "alleles", ["w", "x", "y", "z"], cells, {"system": "dominance"})


def integrated(log_joint, nodes, counts):
    """Terms by quadrature, with q the complete density divided by its own integral.

    `nodes(θ)` gives, for each group of rows, their positions, complete rows at the nodes, and
    the nodes' log-weights. A row that is wholly seen has one node of weight 1.
    """

    def terms(theta, q):
        total = np.zeros(4)
        for (rows, z, dz), (_, own_z, own_dz) in zip(nodes(q.theta), nodes(theta), strict=True):
            marginal = logsumexp(log_joint(theta, own_z) + own_dz, axis=1, keepdims=True)
            source, joint = log_joint(q.theta, z), log_joint(theta, z)
            log_q = source - logsumexp(source + dz, axis=1, keepdims=True)
            integrands = np.broadcast_arrays(marginal, joint, -log_q, log_q - joint + marginal)
            total += (np.exp(log_q + dz) * integrands).sum(axis=2) @ counts[rows]
        return Terms(*total)

    return terms


def missing(rng):
    n, d = 70, 3
    x = rng.normal(size=(n, d)) @ (np.eye(d) + 0.4 * rng.uniform(-1, 1, (d, d)))
    # Some patterns are common enough to be condensed, and some are not.
    blanks = [[]] * 30 + [[0]] * 20 + [[1, 2]] * 14 + [[1]] * 3 + [[2]] * 2 + [[0, 2]]
    for row, blank in zip(x, blanks, strict=True):
        row[blank] = np.nan
    x, counts = rng.permutation(x), rng.integers(1, 4, n)
    patterns, which = np.unique(np.isnan(x), axis=0, return_inverse=True)
    abscissae, weights = hermegauss(4)

    def log_joint(theta, rows):
        residuals, covariance = rows - theta["mean"], theta["covariance"]
        distances = (residuals @ np.linalg.inv(covariance) * residuals).sum(axis=-1)
        return -(distances + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2

    def nodes(theta):
        """Gauss–Hermite nodes, placed by the regression of the blanks on the rest."""
        mean, s = theta["mean"], theta["covariance"]
        for index, m in enumerate(patterns):
            rows, o = np.flatnonzero(which == index), ~m
            slopes = np.linalg.solve(s[o][:, o], s[o][:, m])
            root = np.linalg.cholesky(s[m][:, m] - s[m][:, o] @ slopes)
            grid = np.array(list(product(range(4), repeat=m.sum())), dtype=int)
            z = np.repeat(x[rows, None], len(grid), axis=1)
            z[..., m] = mean[m] + (z[..., o] - mean[o]) @ slopes + abscissae[grid] @ root.T
            dz = (np.log(weights) + abscissae**2 / 2)[grid].sum(axis=1)
            yield rows, z, dz + np.log(np.diag(root)).sum()

    def table(values):
        return number_table(**{f"x{i}": column for i, column in enumerate(values.T)}, n=counts)

    def in_units(scale, shift):
        scales = scale ** np.linspace(1, -1, d)
        return table((x + shift) * scales), -counts @ ~np.isnan(x) @ np.log(scales)

    terms = integrated(log_joint, nodes, counts)
    return Case("missing-normal", table(x), terms, counts="n", in_units=in_units)


LEGENDRE = leggauss(120)


def censored(rng, family):
    true, limits = rng.gamma(3, 2, 25), rng.integers(3, 12, 25)
    times, seen, counts = np.minimum(true, limits), true < limits, rng.integers(1, 4, 25)

    def log_joint(theta, t):
        if family == "exponential":
            return -np.log(theta["mean"]) - t / theta["mean"]
        return (
            -np.log(theta["sd"] * np.sqrt(2 * np.pi)) - ((t - theta["mean"]) / theta["sd"]) ** 2 / 2
        )

    def nodes(theta):
        yield seen, times[seen, None], 0
        low = times[~seen, None]
        if family == "exponential":
            length = 45 * theta["mean"]
        else:
            length = np.maximum(theta["mean"] - low, 0) + 10 * theta["sd"]
        yield ~seen, low + length * (LEGENDRE[0] + 1) / 2, np.log(length * LEGENDRE[1] / 2)

    def in_units(scale, shift):
        moved = (times + shift * (family == "normal")) * scale
        return number_table(time=moved, event=seen, n=counts), -(counts @ seen) * np.log(scale)

    terms = integrated(log_joint, nodes, counts)
    return Case(f"censored-{family}", in_units(1, 0)[0], terms, counts="n", in_units=in_units)


CASES = {
    "linkage": linkage,
    "alleles-abo": abo,
    "alleles-dominance": dominance,
    "missing-normal": missing,
    "censored-exponential": partial(censored, family="exponential"),
    "censored-normal": partial(censored, family="normal"),
}
