"""Starts, and choosing among the runs that they lead to."""

import math

import numpy as np

from emviz.engine.history import History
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


def score(history: History) -> float:
    """How good a finished run is: L, or the bound where L is unknown. A collapse never wins."""
    last = history.finish()
    if history.stop and history.stop.status == "collapsed":
        return -math.inf
    return next((value for value in (last.loglik, last.bound) if value is not None), -math.inf)


def bic(history: History) -> float | None:
    """−2L + p log N of a finished run, where p leaves out what is locked."""
    last, model = history.finish(), history.model
    if last.loglik is None or score(history) == -math.inf:
        return None
    return -2 * last.loglik + model.n_free(history.legs[-1].held) * math.log(model.n_observations)
