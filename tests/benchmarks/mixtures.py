"""Time per iteration, and for a whole default fit, of the mixtures that have no peer."""

import time

import numpy as np

import emviz
from tests.benchmarks.peers import per_iteration


def binomial(rng, z, d):
    trials = rng.integers(20, 200, len(z))
    return np.column_stack([rng.binomial(trials, (z + 1) / (z.max() + 2)), trials])


def poisson(rng, z, d):
    return rng.poisson(4 * (z + 1) ** 2)


def latent_class(rng, z, d):
    return (rng.random((len(z), d)) < rng.uniform(0.1, 0.9, (z.max() + 1, d))[z]).astype(float)


def regression(rng, z, d):
    x, slopes = rng.normal(size=(len(z), d - 1)), 3 * rng.normal(size=(z.max() + 1, d - 1))
    return np.column_stack([x, 3 * z + (x * slopes[z]).sum(axis=1) + rng.normal(size=len(z))])


INPUTS = [
    (binomial, 100, 2, 2),
    (binomial, 1_000_000, 2, 5),
    (poisson, 100, 1, 2),
    (poisson, 1_000_000, 1, 5),
    (latent_class, 541, 64, 3),
    (latent_class, 100_000, 64, 5),
    (regression, 150, 2, 2),
    (regression, 1_000_000, 2, 3),
    (regression, 100_000, 11, 5),
]


def measure(make, n, d, k):
    rng = np.random.default_rng(0)
    data, choices = make(rng, rng.integers(k, size=n), d), {"model": name(make), "k": k}
    start = emviz.fit(data, iterations=0, **choices).theta
    began = time.perf_counter()
    run = emviz.fit(data, **choices)
    whole = time.perf_counter() - began
    # Counts reduce to few distinct rows, so it takes many iterations to outweigh the set-up.
    iterations = 1_000 if n < 1_000 or make in (binomial, poisson) else 20
    step = per_iteration(
        lambda t: emviz.fit(data, start=start, iterations=t, **choices), iterations
    )
    return f"{1e3 * step:.3g} | {whole:.3g} | {run.status} after {run.iterations:,}"


def name(make):
    return make.__name__.replace("_", "-")


if __name__ == "__main__":
    print("| Model | Data | Iteration, ms | Whole fit, s | Outcome |\n|---|---|---|---|---|")
    for make, n, d, k in INPUTS:
        print(f"| `{name(make)}` | {n:,} × {d}, K = {k} | {measure(make, n, d, k)} |", flush=True)
