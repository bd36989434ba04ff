"""Coins against published and independently computed values."""

import numpy as np
import pytest

import emviz
from emviz import InputError
from emviz.workspace.examples import examples
from emviz.workspace.run import Run
from tests.support import DATA, assert_digits


def coins(file, probs, weights=(0.5, 0.5), **choices):
    start = {"weights": weights, "probs": probs}
    return emviz.fit(DATA / file, model="binomial", start=start, **choices)


def test_two_coins_first_e_step():
    history = Run(examples()["two-coins"].setup()).history()
    q = history[history.reach(1)].q
    shares = [0.4491489261, 0.8049855172, 0.733467158, 0.3521561338, 0.6472151159]
    assert_digits(history.model.posterior(q)[0], shares)
    assert_digits(q.stats[:, 1:3], [21.2974819, 8.572246615, 11.7025181, 8.427753385])
    assert_digits(q.stats[:, 3].sum(), 21.77327594)


@pytest.mark.parametrize("columns", ["flips", "heads,tosses"])
@pytest.mark.parametrize(
    ("t", "probs", "loglik"),
    [
        (0, [0.6, 0.5], -11.32058658),
        (1, [0.7130122354, 0.5813393083], -10.085982),
        (2, [0.7452920361, 0.5692557502], -9.949840136),
        (10, [0.7967441495, 0.5196586622], -9.79692456),
        (200, [0.7967890669, 0.5195831201], -9.796924292),
    ],
)
def test_two_coins(columns, t, probs, loglik):
    run = coins("two_coins.csv", [0.6, 0.5], columns=columns, lock="weights", iterations=t)
    assert_digits(run.theta["probs"], probs)
    assert_digits(run.loglik, loglik)


def test_two_coins_with_free_weights():
    run = coins("two_coins.csv", [0.6, 0.5], iterations=600)
    assert_digits(run.theta["weights"], [0.5227513169, 0.4772486831])
    assert_digits(run.theta["probs"], [0.7933676496, 0.5139165912])
    assert_digits(run.loglik, -9.795418956)


@pytest.mark.parametrize(
    ("start", "first_loglik", "end", "status"),
    [
        ([0.5, 0.5, 0.5], -6.931471806, [0.5, 0.6, 0.6], "merged"),
        ([0.4, 0.6, 0.7], -6.808331309, [0.4064171123, 0.5368421053, 0.6432432432], "converged"),
        ([0.46, 0.55, 0.67], -6.73472, [0.4618628351, 0.5345950038, 0.6561346418], "converged"),
    ],
)
def test_three_coins_stop_anywhere_on_a_ridge(start, first_loglik, end, status):
    for t in (1, None):
        run = coins("three_coins.csv", start[1:], [start[0], 1 - start[0]], iterations=t)
        assert_digits([run.theta["weights"][0], *run.theta["probs"]], end)
        assert_digits([run.trace[0]["loglik"], run.loglik], [first_loglik, -6.73011667])
    assert run.status == status


@pytest.mark.parametrize(
    ("algorithm", "probs", "loglik", "kl", "status", "limit"),
    [
        ("hard", [5 / 15, 6 / 10], -6.873964241, 2.049822572, "converged", [1 / 3, 0.6]),
        ("em", [0.3465478, 0.5287059], -6.566246081, 0.4069635821, "merged", [0.44, 0.44]),
    ],
)
def test_five_rounds(algorithm, probs, loglik, kl, status, limit):
    choices = {"algorithm": algorithm, "lock": "weights"}
    once = coins("five_rounds.csv", [0.2, 0.7], iterations=1, **choices)
    assert_digits(once.theta["probs"], probs, digits=7)
    assert_digits(once.trace[0]["loglik"], -8.509995874)
    assert_digits([once.loglik, once.trace[1]["kl"]], [loglik, kl])
    whole = coins("five_rounds.csv", [0.2, 0.7], **choices)
    assert whole.status == status
    assert whole.theta["probs"] == pytest.approx(limit, abs=1e-4)


def test_hard_em_can_lower_l():
    run = coins("five_rounds.csv", [0.4, 0.5], algorithm="hard", lock="weights", iterations=1)
    assert_digits([run.trace[0]["loglik"], run.loglik], [-6.4026, -6.8740], digits=5)


def test_many_rounds_fit_as_their_tally_does():
    rng = np.random.default_rng(0)
    heads = rng.binomial(10, rng.choice([0.2, 0.7], 5000))
    values, counts = np.unique(heads, return_counts=True)
    listed = emviz.fit(np.c_[heads, 0 * heads + 10], model="binomial")
    tally = {"heads": values, "flips": 0 * values + 10, "n": counts}
    counted = emviz.fit(tally, model="binomial", columns="heads,flips", counts="n")
    assert (counted.loglik, counted.bic) == pytest.approx((listed.loglik, listed.bic))


def test_a_start_that_rules_out_the_data_is_refused():
    with pytest.raises(InputError, match="impossible"):
        coins("two_coins.csv", [0, 1])


def test_swapped_columns_are_named():
    with pytest.raises(InputError, match="Give successes first"):
        emviz.fit(DATA / "two_coins.csv", model="binomial", columns="tosses,heads")
