"""Set-up time and time per iteration of the models for incomplete data."""

import timeit
from functools import partial

import numpy as np

import emviz
from emviz.assets import asset
from emviz.data.read import as_table
from tests.benchmarks.peers import per_iteration


def inputs():
    rng = np.random.default_rng(0)

    def blanks(n, d):
        x = rng.normal(size=(n, d)) @ rng.normal(size=(d, d))
        return np.where(rng.random((n, d)) < 0.1, np.nan, x)

    data, dominance = asset("data"), {"system": "dominance"}
    true, limits = rng.gamma(4, 5, (2, 10**6))
    times = np.column_stack([np.minimum(true, limits), true < limits])
    yield "linkage", "197 animals", data / "genetic_linkage.csv", {}
    yield "linkage", "1,000,000 rows", rng.choice(4, 10**6, p=[0.65, 0.1, 0.1, 0.15]), {}
    yield "alleles", "521 people", data / "abo_blood_groups.csv", {}
    yield "alleles", "1,000,000 rows, 50 alleles", rng.integers(50, size=10**6), dominance
    air = {"columns": "ozone,solar_r,wind,temp"}
    yield "missing-normal", "153 × 4", data / "airquality.csv", air
    for n, d in (10**6, 5), (20_000, 50):
        yield "missing-normal", f"{n:,} × {d}, 10% blank", blanks(n, d), {}
    for model in "censored-exponential", "censored-normal":
        yield model, "21 patients", data / "leukaemia_6mp.csv", {}
        yield model, "1,000,000 rows, half censored", times, {}


def measure(model, source, choices):
    table = as_table(source)

    def fit(iterations):
        emviz.fit(table, model=model, iterations=iterations, **choices)

    setup = min(timeit.repeat(partial(fit, 0), number=1, repeat=2))
    # The longer run must outlast the set-up several times, or the set-up's noise decides.
    iterations = 4
    while timeit.timeit(partial(fit, iterations), number=1) < max(3 * setup, 0.2):
        iterations *= 4
    return setup, per_iteration(fit, iterations, repeats=2)


if __name__ == "__main__":
    print("| Model | Input | Set-up, ms | Iteration, ms |\n|---|---|---|---|")
    for model, label, source, choices in inputs():
        setup, iteration = 1e3 * np.array(measure(model, source, choices))
        print(f"| `{model}` | {label} | {setup:,.1f} | {iteration:.3g} |")
