from functools import partial

import numpy as np
from scipy import stats

from emviz.arrays import log
from tests.contract.case import Case, enumerated
from tests.support import number_table


def poisson(rng):
    y, counts = rng.poisson(rng.choice([1, 8], 25)), rng.integers(1, 4, 25)

    def log_joint(theta):
        return log(theta["weights"])[:, None] + stats.poisson.logpmf(y, theta["rates"][:, None])

    return Case("poisson", number_table(y=y, n=counts), enumerated(log_joint, counts), counts="n")


def latent_class(rng, widths):
    n = 40
    answers = np.array([rng.permutation(np.arange(n) % width) for width in widths])
    counts = rng.integers(1, 4, n)

    def log_joint(theta):
        each = [probs[:, given] for probs, given in zip(theta["item_probs"], answers, strict=True)]
        return log(theta["weights"][:, None] * np.prod(each, axis=0))

    table = number_table(**{f"item{j}": given for j, given in enumerate(answers)}, n=counts)
    return Case(
        "latent-class", table, enumerated(log_joint, counts), {}, table.names("number")[:-1], "n"
    )


def regression(rng, p):
    n = 50
    x, z, counts = rng.normal(2, 1, (n, p)), rng.integers(2, size=n), rng.integers(1, 4, n)
    y = np.where(z, 1 + 2 * x.sum(axis=1), -x[:, 0]) + rng.normal(size=n)

    def table(x, y):
        return number_table(**{f"x{j}": column for j, column in enumerate(x.T)}, y=y, n=counts)

    def log_joint(theta):
        means = theta["intercepts"][:, None] + theta["slopes"] @ x.T
        return log(theta["weights"])[:, None] + stats.norm.logpdf(y, means, theta["sds"][:, None])

    def in_units(scale, shift):
        return table((x - shift) / scale, (y + shift) * scale), -counts.sum() * np.log(scale)

    return Case("regression", table(x, y), enumerated(log_joint, counts), {}, None, "n", in_units)


CASES = {
    "poisson-mixture": poisson,
    "latent-class-ragged": partial(latent_class, widths=(2, 4, 1, 3, 2)),
    "latent-class-wide": partial(latent_class, widths=(12, 7)),
    "regression-1": partial(regression, p=1),
    "regression-3": partial(regression, p=3),
}
