from functools import partial
from itertools import product

import numpy as np
from scipy import stats

from emviz.arrays import log
from tests.contract.case import Case, enumerated
from tests.support import number_table


def all_paths(n_states, n_steps):
    return np.array(list(product(range(n_states), repeat=n_steps)))


def path_logs(theta, emitted):
    """log p(Y, Z) of every path through one sequence, given log p(y_t | k) of shape (K, T)."""
    paths = all_paths(*emitted.shape)
    moving = log(theta["transition"])[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    emitting = emitted[paths, np.arange(paths.shape[1])].sum(axis=1)
    return log(theta["initial"])[paths[:, 0]] + moving + emitting


def over_paths(emit, n_sequences):
    """Terms for sequences of equal length whose rows take turns in the table."""

    def log_joint(theta):
        emitted = np.nan_to_num(emit(theta), nan=0, neginf=-np.inf)
        return np.transpose(
            [path_logs(theta, emitted[:, i::n_sequences]) for i in range(n_sequences)]
        )

    return enumerated(log_joint)


def gaussian(rng):
    x = rng.normal(size=(40, 2)) + 4 * rng.integers(0, 2, (40, 1))
    x[11] = np.nan

    def table(values):
        return number_table(a=values[:, 0], b=values[:, 1], who=np.arange(40) % 5)

    def emit(theta):
        normals = map(stats.multivariate_normal, theta["means"], theta["covariances"])
        return np.array([normal.logpdf(x) for normal in normals])

    def in_units(scale, shift):
        return table((x + shift) * [scale, 3]), -39 * np.log(3 * scale)

    options = {"sequence": "who"}
    return Case("hmm-gaussian", table(x), over_paths(emit, 5), options, in_units=in_units)


def poisson(rng, k, n_steps):
    y = rng.permutation(np.r_[1, 6, 14, rng.poisson(rng.choice([2, 12], n_steps - 3))])

    def emit(theta):
        return stats.poisson.logpmf(y, theta["rates"][:, None])

    return Case("hmm-poisson", number_table(y=y), over_paths(emit, 1), {"k": k})


def categorical(rng):
    y = rng.permutation(np.r_[0, 1, 2, rng.integers(3, size=21)])

    def emit(theta):
        return log(theta["emission"])[:, y]

    table = number_table(y=y, who=np.arange(24) % 3)
    return Case("hmm-categorical", table, over_paths(emit, 3), {"sequence": "who"})


CASES = {
    "hmm-gaussian": gaussian,
    "hmm-poisson": partial(poisson, k=3, n_steps=7),
    "hmm-categorical": categorical,
}
