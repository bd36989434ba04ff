"""The pictures of Poisson mixtures, latent classes and mixtures of regressions."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from scipy import stats

from emviz.data.read import read_file
from emviz.workspace.setup import Setup
from tests.support import HARD_INPUTS, number_table


def tip_at(app, pixel):
    targets = [t for t in app.canvas().sketch.targets if t.rect.contains(pixel)]
    return targets[-1].hover(pixel).tip


def height(theta, k, x):
    return theta["intercepts"][k] + theta["slopes"][k, 0] * x


def test_bars_are_neutral_then_split_by_q_and_a_rate_can_be_dragged(open_window):
    app = open_window("death-notices")
    theta, picture = app.frame.theta, app.canvas().picture
    joint = theta["weights"][:, None] * stats.poisson.pmf(np.arange(10), theta["rates"][:, None])
    assert not picture.split.any()
    assert picture.expected == pytest.approx(1096 * joint)
    app.press("Right")
    assert app.canvas().picture.split == pytest.approx(joint / joint.sum(axis=0))
    assert tip_at(app, app.pixel(1, 100)).startswith("1: seen 267")
    app.drag(app.handles(tip="component 1")[0], app.pixel(3, 0))
    assert app.frame.theta["rates"] == pytest.approx([3, theta["rates"][1]], abs=0.03)


def test_one_huge_count_does_not_squeeze_the_rest_into_a_bar(open_window):
    table = read_file(HARD_INPUTS / "count_outlier.csv")
    app = open_window(Setup(table, "poisson", options={"k": 3}))
    totals = app.canvas().picture.bars.totals
    assert (totals.sum(), totals[-1]) == (len(table), 1)
    assert np.count_nonzero(totals) > 12
    app.drag(app.handles(tip="component 2")[0], app.pixel(np.log1p(100), 0))
    assert app.frame.theta["rates"][1] == pytest.approx(100, rel=0.03)


def test_a_line_can_be_moved_tilted_and_widened(open_window):
    app = open_window("tone-perception")
    assert not app.canvas().picture.gathered.any()

    def pull(tip, which):
        before, sketch, handle = app.frame.theta, app.canvas().sketch, app.handles(tip=tip)[which]
        app.drag(handle, target := handle + QPointF(0, -20))
        return before, app.frame.theta, *sketch.to_data(target)

    before, after, x, y = pull("move line 1", 0)
    assert height(after, 0, x) == pytest.approx(y, abs=0.02)
    assert after["slopes"].tolist() == before["slopes"].tolist()
    pivot, _ = app.canvas().sketch.to_data(app.handles(tip="tilt line 2")[0])
    before, after, x, y = pull("tilt line 2", 1)
    assert height(after, 1, x) == pytest.approx(y, abs=0.02)
    assert height(after, 1, pivot) == pytest.approx(height(before, 1, pivot))
    before, after, x, y = pull("σ of line 1", 1)
    assert height(after, 0, x) + 2 * after["sds"][0] == pytest.approx(y, abs=0.02)


def test_tilting_changes_only_the_slope_on_show(open_window):
    a, b, noise = np.random.default_rng(0).normal(5, 1, (3, 80))
    table = number_table(a=a, b=b, y=a - b + noise + 8 * (np.arange(80) % 2))
    app = open_window(Setup(table, "regression"))
    app.choose(app.window.stage.slot("data").boxes[0], "b")
    before, handle = app.frame.theta, app.handles(tip="tilt line 1")[1]
    x, y = app.canvas().sketch.to_data(handle)
    assert y == pytest.approx(before["intercepts"][0] + before["slopes"][0] @ [a.mean(), x])
    app.drag(handle, handle + QPointF(0, -20))
    assert (app.frame.theta["slopes"] > before["slopes"]).tolist() == [[False, True], [False] * 2]


def test_digits_are_tinted_by_q_and_a_pixel_can_be_flipped(open_window):
    app = open_window("digits")
    assert not app.canvas().picture.split.any()
    app.press("Right")
    assert app.canvas().picture.split.sum(axis=0) == pytest.approx(1)
    before = app.frame.theta["item_probs"]
    box = [target.rect for target in app.canvas().sketch.targets if target.click][1]
    pixel = box.topLeft() + QPointF(5.5, 2.5) * box.width() / 8
    assert tip_at(app, pixel).startswith("P(r2c5 = 1)")
    app.click_at(pixel)
    after = app.frame.theta["item_probs"]
    assert np.argwhere((after != before).any(axis=2)).tolist() == [[21, 1]]
    assert (after[21, 1, 1] > 0.5) != (before[21, 1, 1] > 0.5)


def test_a_profile_can_be_dragged_and_the_other_categories_make_room(open_window):
    rng = np.random.default_rng(0)
    answers = {f"q{j}": rng.integers(width, size=60) for j, width in enumerate([2, 3, 4, 2])}
    app = open_window(Setup(number_table(**answers), "latent-class", attempt=1))
    picture, before = app.canvas().picture, app.frame.theta["item_probs"][1, 1]
    rows = np.array([*answers.values()]).T
    assert picture.totals.tolist() == [
        (rows == rows[row]).all(axis=1).sum() for row in picture.rows
    ]
    handle = app.handles(tip="Class 2: P(q1 = 2)")[0]
    app.drag(handle, handle + QPointF(0, -30))
    after = app.frame.theta["item_probs"][1, 1]
    assert after[2] > before[2] + 0.1
    assert (after.sum(), after[3]) == (pytest.approx(1), 0)
    assert after[0] / after[1] == pytest.approx(before[0] / before[1])


@pytest.mark.parametrize(
    ("model", "k", "columns", "status"),
    [
        ("poisson", 1, {"y": [0, 0]}, "converged"),
        ("poisson", 2, {"y": [2e9, 2e9 + 10, 2e9 + 1e6]}, "converged"),
        ("latent-class", 1, {"only": [5, 5], "never": [0, 0]}, "converged"),
        ("regression", 2, {"x": [1, 2, 3, 4], "y": [1, 5, 2, 9]}, "collapsed"),
    ],
)
def test_degenerate_fits_are_drawn(open_window, model, k, columns, status):
    app = open_window(Setup(number_table(**columns), model, options={"k": k}))
    app.press("End")
    assert app.moment.stop.status == status
    assert app.canvas().picture.frame is app.frame
    assert app.canvas().sketch.targets
