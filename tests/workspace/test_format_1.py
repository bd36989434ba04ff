"""A file in format 1, which every later version must open. Never write it again."""

import numpy as np
import pytest
from scipy.stats import norm

from emviz.workspace.document import load
from tests.support import assert_digits
from tests.workspace.test_safety import FIXTURE

X = [1, 1.5, 2.25, 3, np.nan, 6, 7.5, 8, 9.75, 4.5]
COUNTS = [1, 2, 1, 1, 1, 3, 1, 2, 1, 1]


def frame_of(run, position):
    history = run.history()
    assert history.reach(position) == position
    return history[position]


def test_its_data_and_layout():
    document = load(FIXTURE)
    table = document.current.run.setup.table
    assert (table.name, table.messages) == ("Pasted data", ("A note on the reading.",))
    np.testing.assert_equal([table["x"].values, table["n"].values], [X, COUNTS])
    assert table["组"].values.tolist() == [*"甲甲甲甲", "", *"乙乙乙乙甲"]
    assert document.layout["views"] == ["data", "bound", "bars", "progress", "step"]


def test_its_half_step_after_a_hand_made_e_step_and_m_step_a_lock_and_another_algorithm():
    document = load(FIXTURE)
    frame = frame_of(*document.current)
    assert frame.index == 7
    assert document.shown.agrees_with(frame)
    weights, means, variances = (
        [0.3875372628, 0.6124627372],
        [2, 6.936114421],
        [0.8206202504, 3.424483216],
    )
    for name, expected in (("weights", weights), ("means", means), ("covariances", variances)):
        assert_digits(frame.theta[name], expected)
    densities = norm.pdf(np.c_[X], means, np.sqrt(variances)) @ weights
    assert frame.loglik == pytest.approx(np.nansum(COUNTS * np.log(densities)), rel=1e-9)
    assert_digits(frame.loglik, -29.11364760)


def test_its_other_runs():
    document = load(FIXTURE)
    frames = [frame_of(*state) for state in (*document.undo, *document.redo)]
    assert [frame.index for frame in frames] == [4, 2, 3, 4, 2]
    assert_digits(
        [(frame.loglik, frame.bound) for frame in frames],
        [
            (-9.949840136, -10.01152842),
            (-31.83938808, -31.83987661),
            (-31.83938808, -37.53496219),
            (-29.44974334, -31.56286344),
            (-32.30575608, -32.31357534),
        ],
    )
    assert document.pins == (document.undo[1].run,)
