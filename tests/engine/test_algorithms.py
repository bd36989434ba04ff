import numpy as np
import pytest
from scipy.special import logsumexp

import emviz
from emviz.engine.algorithms import ALGORITHMS
from emviz.engine.gradient import ascent_direction
from emviz.engine.history import History
from emviz.engine.starts import seeded_start
from emviz.engine.steps import Leg
from emviz.models.parameters import Coordinate
from emviz.workspace.examples import examples
from emviz.workspace.run import Edit, Run
from tests.contract.test_contract import CASES, make
from tests.support import DATA

FAITHFUL_OPTIMUM = -1130.26396
DEATHS = {"weights": [0.4462944499, 0.5537055501], "rates": [5.343398073, 0.8713512983]}


def history_of(example, algorithm):
    return Run(examples()[example].setup()).branch(Edit(0, algorithm, frozenset())).history()


def test_squarem_needs_a_fraction_of_the_passes():
    model = emviz.api.describe(DATA / "death_notices.csv", model="poisson", counts="days").bind()
    ends = {
        name: History(
            model, (Leg(0, ALGORITHMS[name](), model.held(), model.accept(DEATHS)),)
        ).finish()
        for name in ("em", "squarem")
    }
    assert ends["squarem"].passes < 100 < 1400 < ends["em"].passes
    assert ends["squarem"].theta["rates"] == pytest.approx([2.663404357, 1.256095101], abs=1e-4)


@pytest.mark.parametrize("algorithm", ["annealed", "generalised", "squarem"])
@pytest.mark.parametrize("seed", range(3))
def test_they_reach_old_faithfuls_optimum(algorithm, seed):
    run = emviz.fit(DATA / "old_faithful.csv", algorithm=algorithm, seed=seed)
    assert (run.status, run.loglik) == ("converged", pytest.approx(FAITHFUL_OPTIMUM, abs=1e-5))


def test_annealing_climbs_its_own_objective_and_stops_only_when_cold():
    history = history_of("old-faithful", "annealed")
    assert history.finish().q.rule.beta == 1
    frames = [history[index] for index in (1, 3, 5, 7)]
    logs = [history.model.log_joint(frame.theta, slice(0, 272)) for frame in frames]
    free_energies = [logsumexp(0.4 * each, axis=0).sum() / 0.4 for each in logs]
    assert [f.q_value + f.entropy / 0.4 for f in frames] == pytest.approx(free_energies)
    assert np.all(np.diff(free_energies) > 0)


def test_generalised_em_gains_less_than_em_but_gains():
    full, half = (history_of("old-faithful", name) for name in ("em", "generalised"))
    gains = [h[h.reach(2)].q_value - h[1].q_value for h in (full, half)]
    assert 0 < gains[1] < gains[0]


def test_stochastic_em_wanders_for_a_fixed_count_and_repeats_by_seed():
    runs = [emviz.fit(DATA / "old_faithful.csv", algorithm="stochastic", seed=s) for s in (1, 1, 2)]
    assert (runs[0].status, runs[0].iterations) == ("iteration-limit", 200)
    assert runs[0].trace == runs[1].trace != runs[2].trace
    assert np.diff([row["loglik"] for row in runs[0].trace]).min() < 0


def test_the_direction_is_the_gradient_of_l():
    history = history_of("waiting-times", "gradient")
    model, start = history.model, history[history.reach(0)]
    mean = Coordinate(model.parameters[1], 0, 1)
    ends = [model.loglik(mean.set(start.theta, mean.get(start.theta) + h)) for h in (-1e-4, 1e-4)]
    direction = ascent_direction(model, start.upcoming, model.held())
    assert direction["means"][1, 0] == pytest.approx((ends[1] - ends[0]) / 2e-4, rel=1e-6)


def test_gradient_ascent_converges_on_coins_but_crawls_on_mixed_units():
    setup = examples()["two-coins"].setup()
    choices = {"model": "binomial", "start": setup.start, "lock": "weights"}
    run = emviz.fit(setup.table, algorithm="gradient", **choices)
    assert (run.status, run.loglik) == ("converged", pytest.approx(-9.796924292, abs=1e-6))
    history = history_of("old-faithful", "gradient")
    assert history[history.reach(120)].loglik < FAITHFUL_OPTIMUM - 1
    assert history.stop is None


@pytest.mark.parametrize("name", CASES)
def test_every_algorithm_keeps_its_promise_on_every_model(name):
    case, model = make(name, 3)
    start, locked = seeded_start(model, 3, attempt=1), model.parameters[0].name
    for algorithm in ALGORITHMS.values():
        if algorithm.objection(type(model)):
            continue
        for locks in ([], [locked]):
            history = History(model, (Leg(0, algorithm(), model.held(locks), start),), iterations=5)
            last = history.finish()
            model.accept(last.theta)
            assert not locks or np.array_equal(last.theta[locked], start[locked])
            if history.stop.status != "collapsed":
                assert last.loglik == pytest.approx(case.terms(last.theta, last.upcoming).loglik)
            if algorithm.name in ("generalised", "gradient"):
                objective = history.trace["loglik" if model.exact_e_step else "bound"][1:]
                assert np.diff(objective).min() > -1e-9
