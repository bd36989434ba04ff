"""The normal distribution with missing values."""

import numpy as np
import pytest
from scipy import stats

import emviz
from emviz import models
from emviz.data.read import as_table
from emviz.errors import InputError
from emviz.models import blocks
from tests.support import DATA, HARD_INPUTS, assert_digits, number_table

AIR = ("ozone", "solar_r", "wind", "temp")
NAN = np.nan


def fit(data, **choices):
    return emviz.fit(data, model="missing-normal", **choices)


@pytest.mark.parametrize(
    ("begin", "t", "variance", "covariance", "loglik"),
    [
        (0, 0, 1, 0, -34.70301653),
        (0, 1, 2, 0, -30.24819398),
        (0, 40, 2.5, 0, -30.03334239),
        (0.1, 0, 1, 0.1, -34.7233199),
        (0.1, 1, 2.01, 0.2666666667, -30.23848201),
        (0.1, 5, 2.515449102, 0.4639812035, -30.02027149),
        (0.1, 300, 2.666666667, 1.333333333, -29.97428641),
        (-0.1, 300, 2.666666667, -1.333333333, -29.97428641),
    ],
)
def test_murray(begin, t, variance, covariance, loglik):
    start = {"mean": [0, 0], "covariance": [[1, begin], [begin, 1]]}
    run = fit(DATA / "murray.csv", start=start, lock="mean", iterations=t)
    assert_digits(run.theta["covariance"], [variance, covariance, covariance, variance])
    assert_digits(run.loglik, loglik)


@pytest.mark.parametrize("seed", range(3))
def test_the_default_start_avoids_murrays_saddle(seed):
    assert fit(DATA / "murray.csv", seed=seed).loglik == pytest.approx(-29.97428641, abs=1e-5)


@pytest.mark.parametrize(
    ("t", "mean", "upper", "loglik"),
    [
        (
            0,
            [42.12931034, 185.9315068],
            [[1078.819486, 0, 0, 0], [8054.967911, 0, 0], [12.33041736, 0]],
            -2403.131366,
        ),
        (
            1,
            [42.12931034, 185.9315068],
            [
                [1078.819486, 759.6599254, -53.31981068, 164.2479716],
                [8054.967911, -17.0076193, 217.177545],
                [12.33041736, -15.17231834],
            ],
            -2333.92639,
        ),
        (
            60,
            [41.87117302, 184.8468062],
            [
                [1044.018643, 942.5298418, -64.63592769, 209.5635028],
                [8090.701661, -17.33538034, 238.0733113],
                [12.33041736, -15.17231834],
            ],
            -2326.697383,
        ),
    ],
)
def test_air_quality(t, mean, upper, loglik):
    table = as_table(DATA / "airquality.csv")
    x = np.array([table[name].values for name in AIR])
    start = {"mean": np.nanmean(x, axis=1), "covariance": np.diag(np.nanvar(x, axis=1))}
    run = fit(table, columns=AIR, start=start, iterations=t)
    assert_digits(run.theta["mean"], [*mean, 9.95751634, 77.88235294])
    assert_digits(run.theta["covariance"][np.triu_indices(4)], np.hstack([*upper, 89.00576701]))
    assert_digits(run.loglik, loglik)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1, 1.7e9)])
@pytest.mark.parametrize("seed", range(2))
def test_values_missing_where_they_are_high(seed, scale, offset):
    x = np.array([column.values for column in as_table(HARD_INPUTS / "missing_high.csv").columns])
    run = fit(x.T * scale + offset, seed=seed)
    covariance = run.theta["covariance"] / scale**2
    sds = np.sqrt(np.diag(covariance))
    assert run.status == "converged"
    assert run.loglik + np.isfinite(x).sum() * np.log(scale) == pytest.approx(-821.388325, abs=1e-4)
    assert (run.theta["mean"] - offset) / scale == pytest.approx([49.185, 100.5397], abs=2e-3)
    assert sds == pytest.approx([9.3382, 15.1627], abs=2e-3)
    assert covariance[0, 1] / sds.prod() == pytest.approx(0.9027, abs=1e-4)


def test_a_blank_row_changes_nothing():
    whole = fit(HARD_INPUTS / "missing_high.csv")
    assert whole.loglik == pytest.approx(-821.388325, abs=1e-5)
    assert whole.bic == pytest.approx(2 * 821.388325 + 5 * np.log(150), abs=1e-4)


def test_many_patterns_in_several_blocks_match_each_row_alone(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_NUMBERS", 400)
    rng = np.random.default_rng(0)
    x = np.where(rng.random((600, 10)) < 0.2, NAN, rng.normal(size=(600, 10)))
    model = models.bind("missing-normal", as_table(x))
    theta = model.random_start(rng)
    q = model.expect(theta)
    completion, mean, s, loglik = model.posterior(q), theta["mean"], theta["covariance"], 0
    for row, filled, sds in zip(x, completion.means.T, completion.sds.T, strict=True):
        o = ~np.isnan(row)
        loglik += stats.multivariate_normal.logpdf(row[o], mean[o], s[o][:, o])
        slopes = np.linalg.solve(s[o][:, o], s[o])
        assert filled == pytest.approx(mean + (row - mean)[o] @ slopes)
        assert sds**2 == pytest.approx(np.diag(s - s[:, o] @ slopes))
    assert q.loglik == pytest.approx(loglik, rel=1e-12)


def test_complete_data_give_their_own_moments():
    x = np.random.default_rng(0).normal(size=(50, 2))
    assert fit(x, iterations=1).theta["covariance"] == pytest.approx(np.cov(x.T, bias=True))


def test_too_few_complete_rows_collapse():
    run = fit(number_table(a=[1, 2, 4, 7, 3], b=[3, 5, NAN, NAN, NAN]))
    assert (run.status, run.bic) == ("collapsed", None)
    assert "unbounded" in run.messages[-1]
    assert np.all(np.diff([step["loglik"] for step in run.trace]) >= 0)


def test_columns_never_seen_together_are_named():
    run = fit(number_table(a=[1, 2, 4, NAN, NAN, NAN], b=[NAN, NAN, NAN, 3, 5, 9]))
    assert "No row has both “a” and “b”" in run.messages[0]


@pytest.mark.parametrize(
    ("b", "cause"),
    [
        ([NAN] * 6, "“b” is blank"),
        ([2, 2, NAN, 2, 2, 2], "“b” is constant"),
        ([3, 5, NAN, 15, 7, 1], "“a”, “b” are collinear"),
    ],
)
def test_unusable_columns_are_named(b, cause):
    with pytest.raises(InputError, match=cause):
        fit(number_table(a=[1, 2, 4, 7, 3, 0], b=b, c=[1, 5, 2, 2, 9, 4]))
