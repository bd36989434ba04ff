"""The pictures of pooled counts, blanks and censored times."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from emviz.api import describe
from tests.support import number_table

RIGHTWARDS = QPointF(40, 0)


def tips(app):
    targets = app.canvas().sketch.targets
    return [hover.tip for t in targets if (hover := t.hover(t.rect.center()))]


def test_hidden_counts_appear_with_q_and_stay_through_the_m_step(open_window):
    app = open_window("linkage")
    assert tips(app)[0] == "1: 125 seen, 123.1 expected\n1/2: ?\nθ/4: ?"
    app.press("Right")
    assert tips(app)[0] == "1: 125 seen, 123.1 expected\n1/2: 100.0\nθ/4: 25.0"
    app.press("Right")
    assert tips(app)[0] == "1: 125 seen, 128.5 expected\n1/2: 100.0\nθ/4: 25.0"


def test_a_divider_trades_between_its_neighbours_and_stops_at_the_next(open_window):
    app = open_window("blood-groups")
    first, second = app.handles(tip="divider")
    app.drag(first, (first + second) / 2)
    assert app.frame.theta["frequencies"] == pytest.approx([1 / 2, 1 / 6, 1 / 3], abs=0.01)
    app.drag(app.handles(tip="divider")[0], second + RIGHTWARDS)
    assert 0 < app.frame.theta["frequencies"][1] < 0.001


def test_dragging_the_ellipse_leaves_the_other_columns_alone(open_window):
    app = open_window("air-quality")
    before = app.frame.theta
    app.drag(app.handles(tip="mean")[0], app.pixel(70, 50))
    assert app.frame.theta["mean"] == pytest.approx([70, 50, *before["mean"][2:]], abs=1)
    handle = app.handles(tip="stretch")[0]
    app.drag(handle, handle + QPointF(25, -25))
    after = app.frame.theta["covariance"]
    assert abs(after[0, 1]) > 1
    assert np.array_equal(after[2:], before["covariance"][2:])


def test_a_blank_is_shown_at_its_conditional_mean(open_window):
    app = open_window("murray")
    app.press("Right", "Right")
    plot = app.canvas().sketch.targets[0]
    assert plot.hover(app.pixel(2, 0.2)).tip == "x1: 2.000\nx2: 0.200 ± 0.995 under q"


def test_dragging_the_survival_curve_sets_mean_and_sd(open_window):
    app = open_window("leukaemia-normal")
    app.drag(app.handles(tip="σ")[0], app.pixel(25, 0))
    assert app.frame.theta["sd"] == pytest.approx(15, abs=0.3)
    app.drag(app.handles(tip="μ")[0], app.pixel(18, 0))
    assert app.frame.theta["mean"] == pytest.approx(18, abs=0.3)


def test_lifelines_show_q_and_the_kaplan_meier_estimate(open_window):
    app = open_window("leukaemia-exponential")
    app.press("Right", "Right")
    picture = app.canvas().picture
    assert picture.ends - picture.times == pytest.approx(10 * ~picture.seen)
    assert picture.average == pytest.approx(app.frame.theta["mean"])
    survival = 18 / 21 * 16 / 17 * 14 / 15 * 11 / 12 * 10 / 11 * 6 / 7 * 5 / 6
    assert picture.steps[1, -1] == pytest.approx(survival)


def awkward():
    rng, nan = np.random.default_rng(0), np.nan
    many = rng.normal(size=(20_000, 2))
    yield "missing-normal", np.where(rng.random(many.shape) < 0.1, nan, many), {}
    yield "missing-normal", many[:9], {}
    yield "missing-normal", number_table(a=[1, 2, nan, 7]), {}
    yield "missing-normal", number_table(a=[1, 2, nan, nan], b=[nan, nan, 3, 5]), {}
    yield "censored-normal", np.c_[many[:, 0], many[:, 1] > 0], {}
    yield "alleles", np.arange(50), {"system": "dominance"}


@pytest.mark.parametrize(("model", "data", "options"), list(awkward()))
def test_awkward_data_are_drawn_with_handles(open_window, model, data, options):
    app = open_window(describe(data, model=model, **options))
    app.press("Right", "Right")
    assert app.canvas().picture.frame.index == 2
    assert app.handles()
