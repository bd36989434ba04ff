"""Helpers for comparing fits with published and independently computed values."""

from pathlib import Path

import numpy as np

from emviz.assets import asset
from emviz.data.table import Column, Table

DATA = asset("data")
HARD_INPUTS = Path(__file__).parent / "data" / "hard-inputs"


def assert_digits(actual, expected, digits=10):
    """Equal to the significant digits in which the reference is printed."""
    actual, expected = np.ravel(actual), np.ravel(expected).astype(float)
    last_place = 10.0 ** (np.floor(np.log10(np.maximum(abs(expected), 1e-3))) - digits + 1)
    assert actual.shape == expected.shape
    assert np.all(abs(actual - expected) <= 0.51 * last_place), f"{actual!r} != {expected!r}"


def number_table(**columns):
    return Table(
        "test", tuple(Column(name, "number", np.asarray(v, float)) for name, v in columns.items())
    )
