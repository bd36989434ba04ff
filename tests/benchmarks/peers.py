"""Time per iteration beside scikit-learn, from the same start, with the results checked equal."""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import emviz

SIZES = [(272, 2, 2), (100_000, 2, 5), (1_000_000, 2, 5), (100_000, 10, 8), (20_000, 50, 10)]


def per_iteration(fit, iterations, repeats=3):
    """Seconds, from the difference between a long and a short fit, which cancels the set-up."""

    def best(count):
        times = []
        for _ in range(repeats):
            began = time.perf_counter()
            fit(count)
            times.append(time.perf_counter() - began)
        return min(times)

    return (best(iterations + 2) - best(2)) / iterations


def gaussian(n, d, k):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, d)) + rng.normal(size=(k, d))[rng.integers(k, size=n)] * 4 / d**0.5
    start = {"weights": np.full(k, 1 / k), "means": x[:k], "covariances": [np.eye(d)] * k}

    def ours(iterations):
        return emviz.fit(x, k=k, start=start, iterations=iterations).theta["means"]

    def peer(threads, iterations):
        mixture = GaussianMixture(
            k,
            tol=0,
            reg_covar=0,
            max_iter=iterations,
            init_params="random_from_data",
            weights_init=start["weights"],
            means_init=start["means"],
            precisions_init=np.array(start["covariances"]),
        )
        with threadpool_limits(threads), warnings.catch_warnings(action="ignore"):
            return mixture.fit(x).means_

    np.testing.assert_allclose(ours(3), peer(1, 3), rtol=1e-8, atol=1e-10)
    iterations = int(np.clip(4e6 / (n * d), 4, 300))
    theirs = min(per_iteration(partial(peer, threads), iterations) for threads in (1, 2))
    return per_iteration(ours, 4 * iterations), theirs


if __name__ == "__main__":
    print("| Gaussian mixture, full | emviz, ms | scikit-learn, ms | Ratio |\n|---|---|---|---|")
    for n, d, k in SIZES:
        ours, theirs = 1e3 * np.array(gaussian(n, d, k))
        print(f"| {n:,} × {d}, K = {k} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}× |")
