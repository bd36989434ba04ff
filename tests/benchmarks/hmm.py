"""Time per Baum–Welch iteration beside hmmlearn's `scaling`, with the results checked equal."""

from functools import partial

import numpy as np
from hmmlearn import hmm
from threadpoolctl import threadpool_limits

import emviz
from tests.benchmarks.peers import per_iteration

K = 4
LENGTHS = (100, 100_000, 1_000_000)
CHAIN = {"initial": np.full(K, 1 / K), "transition": 0.6 * np.eye(K) + 0.4 / K}


def gaussian(states, rng):
    start = {"means": np.arange(K)[:, None] * 1.5, "covariances": np.ones((K, 1, 1))}
    peer = partial(hmm.GaussianHMM, covariance_type="diag", covars_prior=0, min_covar=0)
    attributes = {"means_": start["means"], "covars_": np.ones((K, 1))}
    return rng.normal(2.0 * states), start, peer, attributes


def poisson(states, rng):
    rates = np.array([3.0, 8, 14, 20])
    attributes = {"lambdas_": rates[:, None]}
    return rng.poisson(2 + 7 * states), {"rates": rates}, hmm.PoissonHMM, attributes


def categorical(states, rng):
    emission = rng.dirichlet(np.full(6, 5), K)
    symbols = states + rng.integers(3, size=len(states))
    return symbols, {"emission": emission}, hmm.CategoricalHMM, {"emissionprob_": emission}


def compare(family, n_steps):
    rng = np.random.default_rng(0)
    states = np.cumsum(rng.integers(1, K, n_steps) * (rng.random(n_steps) < 0.15)) % K
    y, start, make_peer, attributes = family(states, rng)
    choices = {"model": f"hmm-{family.__name__}", "k": K, "start": CHAIN | start}

    def ours(iterations):
        return emviz.fit(y, iterations=iterations, **choices).theta["transition"]

    def peer(threads, iterations):
        model = make_peer(
            K, n_iter=iterations, tol=-np.inf, init_params="", implementation="scaling"
        )
        model.startprob_, model.transmat_ = CHAIN.values()
        for name, value in attributes.items():
            setattr(model, name, value.copy())
        with threadpool_limits(threads):
            return model.fit(y[:, None]).transmat_

    np.testing.assert_allclose(ours(3), peer(1, 3), rtol=1e-7, atol=1e-10)
    iterations = int(np.clip(1e6 / n_steps, 3, 30))
    theirs = min(per_iteration(partial(peer, threads), iterations) for threads in (1, 2))
    return per_iteration(ours, 2 * iterations), theirs


if __name__ == "__main__":
    print(f"| HMM, {K} states | emviz, ms | hmmlearn, ms | Ratio |\n|---|---|---|---|")
    for family in (gaussian, poisson, categorical):
        for n_steps in LENGTHS:
            ours, theirs = 1e3 * np.array(compare(family, n_steps))
            print(
                f"| {family.__name__.capitalize()}, T = {n_steps:,} | {ours:.3g} | {theirs:.3g} "
                f"| {theirs / ours:.1f}× |"
            )
