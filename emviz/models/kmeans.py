"""Seeded k-means, from which the default starts are made."""

import numpy as np

from emviz.arrays import Array, Indices
from emviz.errors import checkpoint
from emviz.models.blocks import map_blocks

SAMPLE_ROWS = 4_000


def cluster(
    points: Array, counts: Array | None, k: int, rng: np.random.Generator, tries: int = 10
) -> Indices:
    """A cluster for each of the points, of shape (d, n): the best of several tries.

    Clusters are numbered by their centres' first coordinate, so that equal partitions are equal.
    """
    n = points.shape[1]
    weights = np.ones(n) if counts is None else counts
    x, w = points, weights
    if n > SAMPLE_ROWS:
        # Drawing outliers more often, with less weight, keeps small distant groups in the sample.
        pull = weights * (_distances(points, np.average(points, 1, weights)[None])[0])
        pull = pull if pull.any() else weights  # the points may all coincide
        chance = 0.5 * weights / weights.sum() + 0.5 * pull / pull.sum()
        sample = rng.choice(n, SAMPLE_ROWS, p=chance)
        x, w = points[:, sample], weights[sample] / chance[sample]
    centres, _ = min(
        (_lloyd(x, w, x[:, spread_rows(x, w, k, rng)].T) for _ in range(tries)),
        key=lambda outcome: outcome[1],
    )
    centres = centres[np.lexsort(centres.round(9).T[::-1])]
    return np.concatenate(
        map_blocks(lambda rows: _distances(points[:, rows], centres).argmin(0), n, k + len(points))
    )


def spread_rows(points: Array, weights: Array, k: int, rng: np.random.Generator) -> Indices:
    """k rows that lie well apart, by k-means++."""
    rows: list[int] = []
    nearest = np.ones(len(weights))
    for _ in range(k):
        chance = np.cumsum(weights * nearest if nearest.any() else weights)
        rows.append(int(np.searchsorted(chance, rng.random() * chance[-1], side="right")))
        distance = ((points - points[:, rows[-1], None]) ** 2).sum(axis=0)
        nearest = np.minimum(nearest, distance) if len(rows) > 1 else distance
    return np.array(rows)


def standardise(x: Array) -> Array:
    centred = x - x.mean(axis=1, keepdims=True)
    sds = np.sqrt(np.einsum("dn,dn->d", centred, centred) / x.shape[1])[:, None]
    centred /= np.where(sds > 0, sds, 1)
    return np.asarray(centred)


def _lloyd(points: Array, weights: Array, centres: Array) -> tuple[Array, float]:
    inertia = np.inf
    for _ in range(50):
        checkpoint()
        distances = _distances(points, centres)
        before, inertia = inertia, float(distances.min(axis=0) @ weights)
        if inertia >= before * (1 - 1e-4):
            break
        members = (np.arange(len(centres))[:, None] == distances.argmin(axis=0)) * weights
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.divide(members @ points.T, sizes, out=centres.copy(), where=sizes > 0)
    return centres, inertia


def _distances(points: Array, centres: Array) -> Array:
    """Squared distances, of shape (n_centres, n)."""
    squares = np.einsum("dn,dn->n", points, points) + (centres**2).sum(axis=1)[:, None]
    return np.asarray(np.maximum(squares - 2 * centres @ points, 0))
