import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import emviz
from emviz import models
from emviz.data.table import Column, Table
from emviz.errors import InputError
from emviz.models.base import HARD, Rule
from emviz.workspace.examples import examples
from tests.contract.cases_hmm import all_paths, path_logs
from tests.support import DATA, HARD_INPUTS, assert_digits, number_table

ICE_CREAM = {
    "initial": [0.5, 0.5],
    "transition": [[8 / 9, 1 / 9], [1 / 9, 8 / 9]],
    "emission": [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]],
}
TWO_RATES = {"initial": [0.5, 0.5], "transition": [[0.9, 0.1], [0.1, 0.9]], "rates": [10, 30]}
THREE_RATES = {"initial": [1 / 3] * 3, "transition": 0.7 * np.eye(3) + 0.1, "rates": [10, 20, 30]}
STARTS = {
    "ice cream": ("ice_cream.csv", "hmm-categorical", ICE_CREAM),
    "two rates": ("earthquakes.csv", "hmm-poisson", TWO_RATES),
    "three rates": ("earthquakes.csv", "hmm-poisson", THREE_RATES),
}
# The start, the iteration, L, then θ: initial, transition, and emission or rates.
REFERENCE = [
    ("ice cream", 0, -35.86369623,
     "0.5 0.5 0.8888888889 0.1111111111 0.1111111111 0.8888888889 0.7 0.2 0.1 0.1 0.2 0.7"),
    ("ice cream", 1, -32.54748419,
     "0.129057865 0.870942135 0.889346942 0.110653058 0.09660587125 0.9033941287 "
     "0.6765023795 0.2188194361 0.1046781844 0.05837230309 0.4250865364 0.5165411606"),
    ("ice cream", 10, -31.5647873,
     "6.960323162e-14 1 0.9327373938 0.06726260625 0.07911143754 0.9208885625 0.643790453 "
     "0.1489090252 0.2073005218 0.000688200844 0.5309382343 0.4683735648"),
    ("ice cream", 300, -31.55979324,
     "0 1 0.9329549455 0.06704505454 0.07923314622 0.9207668538 0.6430075532 0.1487518241 "
     "0.2082406228 0 0.5320168718 0.4679831282"),
    ("two rates", 0, -413.2754196,
     "0.5 0.5 0.9 0.1 0.1 0.9 10 30"),
    ("two rates", 1, -343.7602341,
     "0.9996314539 0.0003685460622 0.8611844127 0.1388155873 0.1162221942 0.8837778058 "
     "13.74192997 24.16913721"),
    ("two rates", 2, -343.1361814,
     "0.9999975461 2.453873909e-06 0.8844904986 0.1155095014 0.100785827 0.899214173 "
     "14.09043353 24.06097867"),
    ("two rates", 30, -341.8787062,
     "1 2.91468958e-75 0.9283469025 0.07165309755 0.1189486164 0.8810513836 15.41887299 "
     "26.01415838"),
    ("two rates", 300, -341.878701,
     "1 0 0.9283739443 0.0716260557 0.1190343864 0.8809656136 15.4207619 26.01823567"),
    ("three rates", 0, -342.9078076,
     "0.3333333333 0.3333333333 0.3333333333 0.8 0.1 0.1 0.1 0.8 0.1 0.1 0.1 0.8 10 20 30"),
    ("three rates", 1, -332.1214298,
     "0.9247126064 0.07487264324 0.0004147503845 0.7971672861 0.1690260389 0.03380667495 "
     "0.06506030024 0.8800292244 0.05491047539 0.03479214405 0.1770107986 0.7881970574 "
     "11.69869254 19.0304333 29.74075532"),
    ("three rates", 2, -330.6368884,
     "0.9958762428 0.004123690319 6.689947289e-08 0.845090971 0.1325729815 0.02233604747 "
     "0.06327849841 0.877244404 0.05947709757 0.01574939936 0.1811016306 0.8031489701 "
     "12.26478798 19.07758537 29.5807519"),
    ("three rates", 300, -328.5274834,
     "1 0 0 0.9392938823 0.03209846721 0.02860765049 0.04040171933 0.9064361165 "
     "0.05316216415 0 0.1902558453 0.8097441547 13.13376169 19.71316408 29.70972333"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "iterations", "loglik", "theta"), REFERENCE)
def test_reference_values(name, iterations, loglik, theta):
    file, model, start = STARTS[name]
    k = len(start["initial"])
    run = emviz.fit(DATA / file, model=model, k=k, start=start, iterations=iterations)
    assert_digits(run.loglik, loglik)
    actual = np.concatenate([run.theta[key].ravel() for key in start])
    assert_digits(actual, np.array(theta.split(), float))


def test_a_vanishing_probability_keeps_its_digits():
    run = emviz.fit(DATA / "earthquakes.csv", model="hmm-poisson", start=TWO_RATES, iterations=30)
    assert_digits(run.theta["initial"][1] * 1e75, 2.91468958, digits=9)


def fit_hard_input(name, model, loglik, **choices):
    run = emviz.fit(HARD_INPUTS / f"{name}.csv", model=model, **choices)
    assert run.status == "converged"
    assert run.loglik == pytest.approx(loglik, abs=1e-3)
    assert np.diff([row["loglik"] for row in run.trace]).min() > -1e-9
    return run


@pytest.mark.parametrize("seed", range(3))
def test_hard_inputs(seed):
    run = fit_hard_input("hmm_small_steps", "hmm-gaussian", 2020.755796, seed=seed)
    sds = np.sort(run.theta["covariances"].ravel()) ** 0.5
    assert sds == pytest.approx([0.000997, 0.003996], abs=1e-6)

    run = fit_hard_input("hmm_final_spike", "hmm-poisson", -416.154607, k=3, seed=seed)
    assert run.theta["rates"] == pytest.approx([2.944, 19.638, 2500], abs=1e-3)
    assert run.theta["transition"].sum(axis=1) == pytest.approx(1)
    assert any("State 3" in m and "do not determine its row" in m for m in run.messages)

    run = fit_hard_input("hmm_long", "hmm-categorical", -5855.138220, seed=seed)
    assert np.sort(run.theta["transition"].diagonal()) == pytest.approx([0.944, 0.976], abs=1e-3)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_a_large_offset_changes_only_the_means(covariance):
    x = np.loadtxt(HARD_INPUTS / "timestamps.csv", delimiter=",", skiprows=1)
    offset = np.where(x[0] > 1e9, 1.7e9, 0)
    far, near = (emviz.fit(y, model="hmm-gaussian", covariance=covariance) for y in (x, x - offset))
    assert far.loglik == pytest.approx(near.loglik, abs=1e-6)
    assert far.theta["means"] - offset == pytest.approx(near.theta["means"], abs=1e-6)
    assert far.theta["covariances"] == pytest.approx(near.theta["covariances"], rel=1e-6)


def test_a_collapse_names_the_state_and_its_steps():
    run = emviz.fit(HARD_INPUTS / "repeated_value.csv", model="hmm-gaussian")
    assert (run.status, run.bic) == ("collapsed", None)
    assert "collapsed onto 20 steps equal to 10" in run.messages[-1]


def test_a_state_that_cannot_be_reached_keeps_its_parameters():
    start = {"initial": [1, 0], "transition": [[1, 0], [0.4, 0.6]], "rates": [10, 30]}
    run = emviz.fit(DATA / "earthquakes.csv", model="hmm-poisson", start=start)
    assert run.theta["rates"] == pytest.approx([2072 / 107, 30])
    assert run.theta["transition"].tolist() == start["transition"]
    assert any("State 2 was emptied" in message for message in run.messages)


def test_a_missing_step_keeps_its_neighbours_apart():
    table = number_table(y=[9, np.nan, np.nan, 31])
    run = emviz.fit(table, model="hmm-poisson", start=TWO_RATES, iterations=0)
    first, last = stats.poisson.pmf([[9], [31]], TWO_RATES["rates"])
    three_moves = np.linalg.matrix_power(TWO_RATES["transition"], 3)
    assert run.loglik == pytest.approx(np.log(0.5 * first @ three_moves @ last))
    assert run.bic == pytest.approx(-2 * run.loglik + 5 * np.log(2))
    assert any("unobserved: 2 of 4" in message for message in run.messages)


def test_sequences_are_independent_and_keep_the_order_of_their_rows():
    y, who = np.array([9.0, 30, 12, 28, 25, 8, 20]), np.array(list("bababbc"), dtype=object)
    table = Table("test", (Column("y", "number", y), Column("who", "label", who)))
    model = models.bind("hmm-poisson", table, options={"sequence": "who"})
    theta = model.accept(TWO_RATES)
    emitted = [stats.poisson.logpmf(y[who == name], theta["rates"][:, None]) for name in "bac"]
    logs = [path_logs(theta, each) for each in emitted]
    assert model.data.rows.tolist() == [0, 2, 4, 5, 1, 3, 6]
    assert model.loglik(theta) == pytest.approx(sum(map(logsumexp, logs)))
    best = np.concatenate(
        [all_paths(*e.shape)[each.argmax()] for e, each in zip(emitted, logs, strict=True)]
    )
    assert model.viterbi(theta).tolist() == best.tolist()
    assert model.posterior(model.expect(theta, HARD))[1].tolist() == best.tolist()


def test_beta_zero_is_uniform_over_the_possible_paths():
    model = models.bind("hmm-poisson", number_table(y=[9, 12, 31, 28]))
    theta = model.accept(TWO_RATES | {"transition": [[0.9, 0.1], [0, 1]]})
    q = model.expect(theta, Rule(beta=0))
    assert q.entropy == pytest.approx(np.log(5))
    assert model.posterior(q)[1] == pytest.approx([0.2, 0.4, 0.6, 0.8])


def test_hard_em_stops_when_the_path_repeats():
    run = emviz.fit(DATA / "earthquakes.csv", model="hmm-poisson", algorithm="hard")
    again = emviz.fit(
        DATA / "earthquakes.csv", model="hmm-poisson", algorithm="hard", start=run.theta
    )
    assert (run.status, again.iterations) == ("converged", 1)
    assert again.theta["transition"] == pytest.approx(run.theta["transition"])


def test_impossible_data_have_no_likelihood():
    model = models.bind("hmm-categorical", number_table(y=[1, 2, 3]))
    stuck = {"transition": np.eye(2), "emission": [[1, 0, 0], [0, 0.5, 0.5]]}
    theta = model.accept(ICE_CREAM | stuck)
    assert model.loglik(theta) == model.expect(theta, HARD).loglik == -np.inf


def test_relabelling_the_states_leaves_l_alone():
    model = models.bind("hmm-poisson", number_table(y=[9, 12, 31, 20]), options={"k": 3})
    theta = model.random_start(np.random.default_rng(0))
    relabelled = model.relabel(theta, np.array([1, 2, 0]))
    assert model.loglik(relabelled) == pytest.approx(model.loglik(theta))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"model": "hmm-poisson", "columns": "y", "counts": "id"}, "takes no counts"),
        ({"model": "hmm-poisson", "columns": "y,id"}, "one column of counts"),
        ({"model": "hmm-poisson", "columns": "x"}, "whole numbers"),
        ({"model": "hmm-categorical", "columns": "x"}, "not symbols"),
        ({"model": "hmm-poisson", "columns": "y", "sequence": "id"}, "own value"),
        ({"model": "hmm-poisson", "columns": "y", "sequence": "x"}, "Row 2 belongs to no"),
    ],
)
def test_unsuitable_data_are_refused(choices, message):
    table = number_table(y=[1, 5, 9], id=[1, 2, 3], x=[0.5, np.nan, 2])
    with pytest.raises(InputError, match=message):
        emviz.fit(table, **choices)


@pytest.mark.parametrize(
    ("name", "loglik"), [("ice-cream", -31.55979324), ("earthquakes", -328.5274834)]
)
def test_examples_reach_the_reference_fit(name, loglik):
    setup = examples()[name].setup()
    choices = {"model": setup.model, "columns": setup.columns, "start": setup.start}
    run = emviz.fit(setup.table, **choices, **setup.options)
    assert run.loglik == pytest.approx(loglik, abs=1e-5)
