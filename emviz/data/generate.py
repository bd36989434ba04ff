"""Samples from a Gaussian mixture whose parameters are known."""

from dataclasses import dataclass

import numpy as np

from emviz.arrays import Array
from emviz.data.table import Column, Table
from emviz.language import tr


@dataclass(frozen=True)
class Recipe:
    size: int = 500
    components: int = 3
    overlap: float = 0.4  # 0 puts the closest means 7 typical SDs apart, and 1 puts them 1 apart
    seed: int = 0


def generate(recipe: Recipe) -> tuple[Table, dict[str, Array]]:
    """A table of x, y and each row's source, and the θ that it was drawn from."""
    rng, k = np.random.default_rng(recipe.seed), recipe.components
    angles = rng.uniform(0, np.pi, k)
    cos, sin = np.cos(angles), np.sin(angles)
    rotations = np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1)
    factors = rotations * rng.uniform([1.0, 0.5], [1.5, 0.9], (k, 2))[:, None, :]
    theta = {
        "weights": rng.dirichlet(np.full(k, 10.0)),
        "means": _scattered(k, rng) * (7 - 6 * recipe.overlap),
        "covariances": factors @ factors.mT,
    }
    sources = rng.choice(k, recipe.size, p=theta["weights"])
    noise = rng.normal(size=(recipe.size, 2))
    x, y = (theta["means"][sources] + np.einsum("nij,nj->ni", factors[sources], noise)).T
    labels = np.array([str(number) for number in range(1, k + 1)], dtype=object)[sources]
    columns = (
        Column("x", "number", x),
        Column("y", "number", y),
        Column("source", "label", labels),
    )
    return Table(tr("Generated sample"), columns), theta


def _scattered(k: int, rng: np.random.Generator) -> Array:
    """Points of which each is at distance 1 from an earlier one, and no nearer to any."""
    points = np.zeros((1, 2))
    while len(points) < k:
        angle = rng.uniform(0, 2 * np.pi)
        candidate = points[rng.integers(len(points))] + (np.cos(angle), np.sin(angle))
        if np.linalg.norm(points - candidate, axis=1).min() > 0.999:
            points = np.vstack([points, candidate])
    return points
