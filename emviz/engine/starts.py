"""Seeded starts, and small moves towards them."""

import numpy as np

from emviz.models.base import Model
from emviz.models.parameters import Held, Theta, freeze


def seeded_start(model: Model, seed: int, attempt: int = 0) -> Theta:
    """Attempt 0 is the model's default start. The others are random, to explore more widely."""
    rng = np.random.default_rng((seed, attempt))
    return model.random_start(rng) if attempt else model.start(rng)


def nudge(model: Model, theta: Theta, held: Held, seed: int, strength: float = 0.15) -> Theta:
    """θ moved part of the way to a random start, which parts merged components."""
    target = seeded_start(model, seed, attempt=1)
    moved = {name: value + strength * (target[name] - value) for name, value in theta.items()}
    return keep_held(model, held, theta, moved)


def keep_held(model: Model, held: Held, old: Theta, new: Theta) -> Theta:
    return freeze(
        {p.name: p.hold(held[p.name], old[p.name], new[p.name]) for p in model.parameters}
    )
