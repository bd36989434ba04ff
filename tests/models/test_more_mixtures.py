"""Poisson mixtures, latent classes and mixtures of regressions."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import emviz
from emviz import models
from emviz.data.read import read_file
from emviz.data.table import Column, Table
from emviz.engine.history import History
from emviz.errors import InputError
from emviz.models.families.categorical import Categorical, encode
from emviz.models.parameters import Coordinate
from emviz.workspace.examples import examples
from tests.support import DATA, HARD_INPUTS, assert_digits, number_table

SEEDS = range(5)


def labels(**columns):
    return Table(
        "test", tuple(Column(n, "label", np.array(list(v), object)) for n, v in columns.items())
    )


def flat(run, *names):
    return np.concatenate([*(run.theta[name].ravel() for name in names), [run.loglik]])


@pytest.mark.parametrize(
    ("t", "expected"),
    [
        (0, [0.4462944499, 0.5537055501, 5.343398073, 0.8713512983, -2242.068537]),
        (1, [0.3772729644, 0.6227270356, 3.616024841, 1.272958857, -2010.936924]),
        (5, [0.3903481711, 0.6096518289, 3.09625039, 1.555508545, -1990.923055]),
        (100, [0.4679253109, 0.5320746891, 2.892690866, 1.509883951, -1990.276074]),
        (6000, [0.640114603, 0.359885397, 2.663404357, 1.256095101, -1989.94586]),
    ],
)
def test_death_notices(t, expected):
    # The start is itself printed to ten digits, so the last digit of what follows is uncertain.
    start = {"weights": [0.4462944499, 0.5537055501], "rates": [5.343398073, 0.8713512983]}
    run = emviz.fit(
        DATA / "death_notices.csv", model="poisson", counts="days", start=start, iterations=t
    )
    assert_digits(flat(run, "weights", "rates"), expected, 10 if t in (0, 6000) else 9)


def test_death_notices_take_the_published_number_of_steps():
    model = models.bind("poisson", read_file(DATA / "death_notices.csv"), counts="days")
    theta = model.accept(
        {"weights": [0.4462944499, 0.5537055501], "rates": [5.343398073, 0.8713512983]}
    )
    steps, change = 0, 1
    while change >= 1e-8:
        new, _ = model.maximise(model.expect(theta).stats, theta, model.held())
        change = np.hypot.reduce(
            [new["weights"][0] - theta["weights"][0], *new["rates"] - theta["rates"]]
        )
        theta, steps = new, steps + 1
    assert steps == 2909
    assert_digits([theta["weights"][0], *theta["rates"]], [0.6401136, 2.6634056, 1.2560968], 7)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_huge_count_gets_its_own_component(seed):
    path = HARD_INPUTS / "count_outlier.csv"
    two, three = (emviz.fit(path, model="poisson", k=k, seed=seed) for k in (2, 3))
    assert (two.status, three.status) == ("converged", "converged")
    assert [two.loglik, three.loglik] == pytest.approx([-1317.929242, -630.637088], abs=1e-5)
    assert three.theta["rates"] == pytest.approx([4.1315, 24.7052, 9000], abs=1e-3)
    assert three.theta["weights"][2] * len(read_file(path)) == pytest.approx(1)


def test_a_rate_may_end_at_zero_but_does_not_start_there():
    y = np.repeat([0, 900, 1000, 1100], 10)
    assert emviz.fit(y, model="poisson", iterations=0).theta["rates"].min() > 0
    run = emviz.fit(y, model="poisson")
    assert run.status == "converged"
    assert run.theta["rates"].tolist() == [0, pytest.approx(1000)]
    model = models.bind("poisson", number_table(y=y))
    nothing = model.accept({"weights": [0.5, 0.5], "rates": [0, 0]})
    assert model.loglik(nothing) == -np.inf
    assert model.q_function(model.expect(run.theta).stats, nothing) == -np.inf


def test_counts_in_the_billions_keep_l_rising():
    rng = np.random.default_rng(0)
    y = rng.poisson(rng.choice([2e9, 2e9 + 1e5], 500))
    run = emviz.fit(y, model="poisson")
    assert run.status == "converged"
    assert np.diff([step["loglik"] for step in run.trace]).min() > -1e-7
    logs = stats.poisson.logpmf(y, run.theta["rates"][:, None])
    expected = logsumexp(logs, axis=0, b=run.theta["weights"][:, None]).sum()
    assert run.loglik == pytest.approx(expected, abs=0.01)


def test_a_distant_rate_is_reported_as_emptied():
    start = {"weights": [0.5, 0.5], "rates": [2, 5000]}
    run = emviz.fit([0, 1, 2, 5], model="poisson", start=start)
    assert run.theta["rates"].tolist() == [2, 5000]
    assert "Component 2 was emptied" in run.messages[-1]


@pytest.mark.parametrize(
    ("t", "expected"),
    [
        (0, [0.3333333333, 0.3333333333, 0.3333333333, -18233.35707]),
        (1, [0.234555609, 0.4684078839, 0.2970365072, -10979.13035]),
        (5, [0.3191412454, 0.3500432991, 0.3308154555, -10359.92403]),
        (600, [0.3048820311, 0.3595319177, 0.3355860512, -10335.33319]),
    ],
)
def test_digits(t, expected):
    table = read_file(DATA / "digits_234_binary.csv")
    ink = 0.25 + 0.5 * np.array([column.values[:3] for column in table.columns[1:]])
    start = {"weights": [1 / 3] * 3, "item_probs": np.stack([1 - ink, ink], axis=-1)}
    run = emviz.fit(table, model="latent-class", k=3, start=start, iterations=t)
    assert_digits(flat(run, "weights"), expected)
    if t == 600:
        model = models.bind("latent-class", table, options={"k": 3})
        classes = model.posterior(model.expect(run.theta)).argmax(axis=0)
        found = stats.contingency.crosstab(classes, table["digit"].values).count
        assert found.tolist() == [[157, 6, 3], [16, 177, 0], [4, 0, 178]]
        assert model.image_shape == (8, 8)


@pytest.mark.parametrize("seed", SEEDS)
def test_certain_items_change_nothing(seed):
    path = HARD_INPUTS / "certain_items.csv"
    run = emviz.fit(path, model="latent-class", seed=seed)
    assert run.status == "converged"
    assert run.loglik == pytest.approx(-432.750688, abs=1e-5)
    assert sorted(run.theta["weights"]) == pytest.approx([0.391, 0.609], abs=1e-3)
    assert run.theta["item_probs"][:2].tolist() == [[[1, 0]] * 2, [[0, 1]] * 2]
    rest = emviz.fit(path, model="latent-class", columns="q3,q4,q5,q6,q7,q8", seed=seed)
    assert rest.loglik == pytest.approx(run.loglik, abs=1e-5)


def test_categories_are_sorted():
    numbers = Column("n", "number", np.array([10, 9, -1.0]))
    codes, items = encode([numbers, *labels(s="bca").columns, *number_table(b=[1, 1, 1]).columns])
    assert codes.tolist() == [[2, 1, 0], [1, 2, 0], [1, 1, 1]]
    assert [item.categories for item in items] == [("-1", "9", "10"), ("a", "b", "c"), ("0", "1")]


def test_padding_is_not_counted_shown_or_filled():
    table = labels(two="nynyny", four="abcdab", three="xyzzyx")
    run = emviz.fit(table, model="latent-class")
    assert run.bic == pytest.approx(-2 * run.loglik + (1 + 2 * (1 + 3 + 2)) * np.log(6))
    model = models.bind("latent-class", table)
    probs = model.parameters[1]
    assert [label.split()[-1] for label in probs.labels] == list("yabcdxyz")
    ragged = [[[0, 1]] * 2, [[0.25] * 4] * 2, [[1, 0, 0]] * 2]
    theta = model.accept({"weights": [0.5, 0.5], "item_probs": ragged})
    assert model.loglik(theta) == -np.inf
    edited = Coordinate(probs, 5, 1).set(theta, 0.5)
    assert edited["item_probs"][2].tolist() == [[1, 0, 0, 0], [0.5, 0.25, 0.25, 0]]
    with pytest.raises(InputError, match="own categories"):
        model.accept({"weights": [0.5, 0.5], "item_probs": np.full((3, 2, 4), 0.25)})


def test_one_column_of_symbols_is_an_emission():
    family = Categorical(*encode(labels(s="abcab").columns), 4, emission=True)
    theta, _ = family.start(None, np.random.default_rng(0))
    assert theta["emission"].shape == (4, 3)
    assert theta["emission"].min() > 0
    logs = family.kernel(theta, np.zeros(4)).block(slice(0, 5)).logs
    assert np.exp(logs) == pytest.approx(theta["emission"][:, [0, 1, 2, 0, 1]])


def test_a_rare_answer_in_many_rows_is_possible_from_the_start():
    rng = np.random.default_rng(0)
    answers = (rng.random((30_000, 20)) < rng.choice([0.3, 0.7], (30_000, 1))).astype(float)
    answers[:20] += 2 * np.eye(20)
    run = emviz.fit(answers, model="latent-class")
    assert run.status == "converged"
    assert sorted(run.theta["item_probs"][0, :, 1]) == pytest.approx([0.3, 0.7], abs=0.02)


def test_too_few_patterns_are_reported():
    two, three = (
        labels(**dict(zip("abc", ("xxyy", "xyxy", "xyyy")[:n], strict=False))) for n in (2, 3)
    )
    assert "too few to determine 5 parameters" in emviz.fit(two, model="latent-class").messages[0]
    assert not models.bind("latent-class", three).data.messages


TONE = "tone_perception.csv", ([0.5, 0.5], [2, 0], [0, 1], [0.1, 0.1])
CO2 = "co2_gnp.csv", ([0.25, 0.75], [8, 1], [-1, 1], [2, 1])
KEYS = "weights", "intercepts", "slopes", "sds"


@pytest.mark.parametrize(
    ("case", "t", "expected"),
    [
        (TONE, 0, "0.5 0.5 2 0 0 1 0.1 0.1 93.13810828"),
        (TONE, 1, "0.5980101956 0.4019898044 1.911164834 0.008124710113 0.04577543271 "
                  "0.9864437708 0.05574497308 0.111004474 134.61538"),
        (TONE, 5, "0.6932751005 0.3067248995 1.916980854 -0.01752941429 0.04232202563 "
                  "0.9917191446 0.04596500019 0.1319422128 141.1925298"),
        (TONE, 200, "0.697720266 0.302279734 1.916380137 -0.0192747291 0.0425485138 "
                    "0.9922954996 0.04619206779 0.1328340686 141.1984023"),
        (CO2, 0, "0.25 0.75 8 1 -1 1 2 1 -1610.47531"),
        (CO2, 1, "0.6661046007 0.3338953993 8.79134998 1.153603487 -0.02716215666 "
                 "0.6631638063 2.176505701 1.439653398 -68.87815844"),
        (CO2, 10, "0.7549213753 0.2450786247 8.678986628 1.415150003 -0.02334402718 "
                  "0.6765961029 2.049315059 0.8093894763 -66.93976779"),
        (CO2, 200, "0.7549224172 0.2450775828 8.678970841 1.415143056 -0.02334346459 "
                   "0.6765964128 2.049318082 0.809388102 -66.93976779"),
    ],
)  # fmt: skip
def test_regression_iterates(case, t, expected):
    start = dict(zip(KEYS, case[1], strict=True))
    run = emviz.fit(DATA / case[0], model="regression", start=start, iterations=t)
    assert_digits(flat(run, *KEYS), expected.split())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("case", "best"), [(TONE, 141.1984023), (CO2, -66.93976779)])
def test_the_default_start_finds_the_lines(case, best, seed):
    run = emviz.fit(DATA / case[0], model="regression", seed=seed)
    assert (run.status, run.loglik) == ("converged", pytest.approx(best, abs=1e-5))


def crossing(sds=(0.3, 0.3), n=200):
    rng = np.random.default_rng(0)
    x, z = rng.uniform(-3, 3, n), np.arange(n) % 2
    return np.column_stack([x, np.where(z, -x, x) + np.take(sds, z) * rng.normal(size=n)])


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-6, 0), ((1e6, 1e-3), 0), (1, (1.7e9, 0)), (1, 1.7e9)]
)
def test_small_units_and_timestamps_give_the_same_lines(scale, shift):
    data = crossing()
    plain, moved = (emviz.fit(d, model="regression") for d in (data, data * scale + shift))
    unit = np.ravel(scale)[-1]
    assert moved.status == "converged"
    assert sorted(plain.theta["slopes"].ravel()) == pytest.approx([-1, 1], abs=0.05)
    assert moved.loglik == pytest.approx(plain.loglik - len(data) * np.log(unit), abs=1e-3)
    assert moved.theta["sds"] == pytest.approx(plain.theta["sds"] * unit, rel=1e-3)


def test_a_very_tight_line_is_not_a_collapse():
    run = emviz.fit(crossing(sds=(1e-5, 1)), model="regression")
    assert run.status == "converged"
    assert sorted(run.theta["sds"]) == pytest.approx([1e-5, 1], rel=0.2)


@pytest.mark.parametrize("shift", [0, 1.7e9])
def test_rows_exactly_on_a_line_are_a_collapse(shift):
    data = crossing(sds=(0, 0.5))
    run = emviz.fit((data + shift), model="regression")
    assert (run.status, run.bic) == ("collapsed", None)
    assert "onto 100 rows that it fits exactly" in run.messages[0]


def test_a_slope_that_the_rows_do_not_determine_is_reported():
    x, y = [0, 1, 2, 3, 5, 5, 5], [0.1, 0.9, 2.2, 2.9, 100, 101, 102]
    start = dict(zip(KEYS, ([0.5, 0.5], [0, 100], [1, 0], [1, 1]), strict=True))
    run = emviz.fit(np.column_stack([x, y]), model="regression", start=start)
    assert "do not determine the parameters of line 2" in run.messages[0]
    assert run.theta["intercepts"][1] + 5 * run.theta["slopes"][1, 0] == pytest.approx(101)


def test_a_distant_line_is_emptied_and_kept():
    start = dict(zip(KEYS, ([0.5, 0.5], [0, 500], [1, 2], [1, 1]), strict=True))
    run = emviz.fit(crossing(), model="regression", start=start)
    assert "Line 2 was emptied" in run.messages[0]
    assert [run.theta[key][1].item() for key in KEYS] == [0, 500, 2, 1]


X, Y = [1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 5]


@pytest.mark.parametrize(
    ("model", "columns", "message"),
    [
        ("poisson", {"y": [1, 2.5]}, "whole numbers"),
        ("poisson", {"y": [1, -2]}, "whole numbers"),
        ("poisson", {"y": [3, 3]}, "only 1 distinct value"),
        ("poisson", {"x": X, "y": Y}, "needs one column"),
        ("latent-class", {"a": [1, 1], "b": [0, 0]}, "only 1 distinct row"),
        ("latent-class", {"a": [5, 5], "b": [7, 7]}, "nothing to estimate"),
        ("latent-class", {"id": range(101)}, "“id” has 101 different values"),
        ("regression", {"y": Y}, "then the response"),
        ("regression", {"batch": [1] * 6, "y": Y}, "“batch” is constant.*slope"),
        ("regression", {"x": X, "y": [1] * 6}, "“y” is constant.*unbounded"),
        ("regression", {"x": X, "again": X, "y": Y}, "“x”, “again” are collinear.*slopes"),
        ("regression", {"x": X, "y": X}, "collinear.*unbounded"),
    ],
)
def test_unsuitable_data_are_refused(model, columns, message):
    with pytest.raises(InputError, match=message):
        emviz.fit(number_table(**columns), model=model, columns=list(columns))


@pytest.mark.parametrize(
    ("name", "at_least"),
    [
        ("death-notices", -1989.94586),
        ("digits", -10335.33319),
        ("tone-perception", 141.1984023),
        ("co2", -66.93976779),
    ],
)
def test_each_example_reaches_the_reference_optimum(name, at_least):
    setup = examples()[name].setup()
    model = setup.bind()
    history = History(model, (setup.first_leg(model),), None)
    assert history.finish().loglik > at_least - 1e-5
    assert history.stop.status == "converged"
