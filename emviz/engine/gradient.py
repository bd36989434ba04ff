"""The gradient of L, for any model: after an exact E-step it is the gradient of Q (Fisher)."""

import numpy as np

from emviz.arrays import Array
from emviz.errors import checkpoint
from emviz.models.base import Expectation, Model
from emviz.models.parameters import Held, Parameter, Theta

RELATIVE_STEP = 1e-6


def ascent_direction(model: Model, q: Expectation, held: Held) -> Theta:
    """Along each free number of the parameter table, by central differences of Q.

    Each moves as it does when typed, so the direction respects sums to 1 and covariance types.
    """
    return {p.name: _along(model, q, p, held) for p in model.parameters}


def _along(model: Model, q: Expectation, parameter: Parameter, held: Held) -> Array:
    value = q.theta[parameter.name]
    grid, direction = parameter.grid(value), np.zeros_like(value)
    for row, column in np.ndindex(grid.shape):
        if held[parameter.name][column % parameter.n_blocks]:
            continue
        checkpoint()
        low, high = parameter.span(value, row, column)
        h = RELATIVE_STEP * (high - low)
        ends = [
            parameter.with_cell(value, row, column, grid.item(row, column) + d) for d in (-h, h)
        ]
        if h > 0 and all(map(parameter.is_valid, ends)):
            below, above = (model.q_function(q.stats, {**q.theta, parameter.name: e}) for e in ends)
            direction += (above - below) / (2 * h) * (ends[1] - ends[0]) / (2 * h)
    return direction
