"""What the models with a continuous Z share."""

from typing import NamedTuple

import numpy as np

from emviz.arrays import Array
from emviz.data.table import Selection


class Completion(NamedTuple):
    """q for views: every cell's mean and SD under q. A cell that was seen has an SD of 0."""

    means: Array
    sds: Array


def weights_of(data: Selection) -> Array:
    return np.ones(len(data)) if data.counts is None else data.counts


def mean_and_sd(values: Array, weights: Array) -> tuple[float, float]:
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))
