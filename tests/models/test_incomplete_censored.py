"""Censored exponential and normal times."""

import numpy as np
import pytest
from scipy import integrate, stats

import emviz
from emviz import models
from emviz.errors import InputError
from emviz.models.incomplete.tail import Tail
from emviz.models.parameters import freeze
from emviz.workspace.examples import examples
from tests.support import DATA, assert_digits, number_table

both = pytest.mark.parametrize("model", ["censored-exponential", "censored-normal"])


@pytest.mark.parametrize(
    ("family", "t", "theta", "loglik"),
    [
        ("exponential", 0, [10], -56.62326584),
        ("exponential", 1, [22.80952381], -43.8836431),
        ("exponential", 5, [38.06784871], -42.18486082),
        ("exponential", 100, [39.88888889], -42.1748803),
        ("normal", 0, [10, 10], -59.67222924),
        ("normal", 1, [20.3406046, 10.9022857], -45.9846609),
        ("normal", 5, [24.68944854, 14.31511503], -44.33687538),
        ("normal", 150, [25.68713802, 15.37429527], -44.28974158),
    ],
)
def test_leukaemia(family, t, theta, loglik):
    start = examples()[f"leukaemia-{family}"].choices["start"]
    run = emviz.fit(
        DATA / "leukaemia_6mp.csv", model=f"censored-{family}", start=start, iterations=t
    )
    assert_digits(list(run.theta.values()), theta)
    assert_digits(run.loglik, loglik)


@pytest.mark.parametrize("limit", [-6, 0, 3, 7.9, 8.1, 40, 1e3, 1e8])
def test_a_tail_matches_quadrature_however_far_out(limit):
    unit = 1 / max(limit, 1)

    def moment(f):
        def integrand(u):
            return f(u * unit) * np.exp(log_shape(u * unit)) * unit

        return integrate.quad(integrand, 0, 50, epsabs=0, epsrel=1e-12)[0]

    def log_shape(excess):
        return -limit * excess - excess**2 / 2

    mass = moment(lambda e: 1)
    excess = moment(lambda e: e) / mass
    variance = moment(lambda e: (e - excess) ** 2) / mass
    entropy = np.log(mass) - moment(log_shape) / mass
    _, *ours = np.ravel(Tail.above(np.array([limit], dtype=float)))
    assert ours == pytest.approx([excess, variance, entropy], rel=1e-9, abs=0)


@pytest.mark.parametrize(("mean", "sd"), [(-1e4, 0.01), (1e6, 1e-3), (0, 1e6)])
def test_a_wild_start_still_arrives(mean, sd):
    start = {"mean": mean, "sd": sd}
    run = emviz.fit(DATA / "leukaemia_6mp.csv", model="censored-normal", start=start)
    assert run.status == "converged"
    assert run.loglik == pytest.approx(-44.28974158, abs=1e-5)


def test_a_vanishing_sd_gives_minus_infinity():
    model = examples()["leukaemia-normal"].setup().bind()
    theta, q = freeze({"mean": 10, "sd": 1e-200}), model.expect(freeze({"mean": 10, "sd": 10}))
    assert model.loglik(theta) == model.q_function(q.stats, theta) == -np.inf


@pytest.mark.parametrize("family", ["exponential", "normal"])
def test_the_posterior_is_the_distribution_beyond_each_censored_time(family):
    setup = examples()[f"leukaemia-{family}"].setup()
    model = setup.bind()
    theta = model.accept(setup.start)
    completion, limits = model.posterior(model.expect(theta)), model.times[~model.seen]
    whole, beyond = stats.expon(0, 10), stats.expon(limits, 10)
    if family == "normal":
        whole, beyond = stats.norm(10, 10), stats.truncnorm(limits / 10 - 1, np.inf, 10, 10)
    assert completion.means[~model.seen] == pytest.approx(beyond.mean())
    assert completion.sds[~model.seen] == pytest.approx(beyond.std())
    assert np.array_equal(completion.means[model.seen], model.times[model.seen])
    assert model.log_survival(theta, limits) == pytest.approx(whole.logsf(limits))


@both
def test_without_censoring_one_step_is_enough(model):
    run = emviz.fit(number_table(t=[2, 3, 7], seen=[1, 1, 1]), model=model, iterations=1)
    assert run.theta["mean"] == pytest.approx(4)
    assert run.trace[-1]["entropy"] == 0


def test_events_at_one_time_collapse():
    run = emviz.fit(number_table(t=[5, 5, 2, 3], seen=[1, 1, 0, 0]), model="censored-normal")
    assert (run.status, run.bic) == ("collapsed", None)
    assert "seen at 5" in run.messages[0]


def test_the_event_column_is_found_among_others():
    table = number_table(pair=[4, 4, 2], treated=[0, 1, 1], weeks=[3, 8, 5], relapsed=[1, 0, 1])
    assert models.bind("censored-normal", table).data.names == ("weeks", "relapsed")


@pytest.mark.parametrize(
    ("family", "times", "events", "cause"),
    [
        ("normal", [2, 3], [0, 0], "Every time is censored"),
        ("normal", [2, 3], [1, 2], "but it has 2"),
        ("normal", [3, 3], [1, 0], "constant"),
        ("exponential", [-2, 3], [1, 0], "negative"),
        ("exponential", [0, 0], [1, 0], "always 0"),
    ],
)
def test_unsuitable_data_are_refused(family, times, events, cause):
    with pytest.raises(InputError, match=cause):
        emviz.fit(number_table(t=times, seen=events), model=f"censored-{family}")
