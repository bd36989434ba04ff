from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score, confusion_matrix

from emviz.data.generate import Recipe, generate
from emviz.data.table import Column, Table
from emviz.workspace.examples import examples
from emviz.workspace.setup import Setup
from tests.support import number_table
from tests.ui.test_worksheet import click_tip, wheel, written

VIEW = "labels"


@pytest.fixture
def reveal(open_window):
    def open_it(source, *keys):
        app = open_window(source)
        app.window.stage.reveal(VIEW)
        app.settle()
        app.press(*keys)
        assert "counted" not in written(app, VIEW)
        click_tip(app, "Reveal", VIEW)
        return app, app.canvas(VIEW).picture

    return open_it


def labelled(labels, **columns):
    column = Column("truth", "label", np.array(list(labels), dtype=object))
    return Table("test", (*number_table(**columns).columns, column))


def likeliest(theta, x):
    normals = map(stats.multivariate_normal, theta["means"], theta["covariances"])
    return np.argmax(theta["weights"][:, None] * [normal.pdf(x) for normal in normals], axis=0)


def test_five_rounds_by_counting(reveal):
    app, shown = reveal("five-rounds", "Right")
    assert shown.counted.theta["probs"] == pytest.approx([0.4, 0.5])
    assert shown.counted.theta["weights"] == pytest.approx([0.6, 0.4])
    # From 0.2 and 0.7, the rounds with three heads go to coin 2.
    assert shown.agreement.confusion.tolist() == [[2, 1], [1, 1]]
    assert {"0.400", "0.500", "0.200", "0.700", "3 of 5 agree", "60%"} <= set(written(app, VIEW))
    click_tip(app, "Start EM", VIEW)
    assert app.frame.index == 0
    assert app.frame.theta["probs"] == pytest.approx([0.4, 0.5])
    assert app.frame.theta["weights"].tolist() == [0.5, 0.5]  # locked
    assert app.frame.loglik == pytest.approx(-6.4026, abs=1e-4)
    click_tip(app, "Hide", VIEW)
    assert "counted" not in written(app, VIEW)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_iris_agrees_with_scikit_learn(reveal, k):
    setup = replace(examples()["iris"].setup(), options={"k": k}, start=None, attempt=0)
    app, shown = reveal(setup, "Right", "Right", "Right")
    x = app.moment.model.data.numbers().T
    species = np.unique(setup.table["species"].values, return_inverse=True)[1]
    found = likeliest(app.frame.theta, x)
    assert np.array_equal(shown.agreement.confusion, confusion_matrix(species, found)[:3, :k])
    assert shown.agreement.adjusted_rand == pytest.approx(adjusted_rand_score(species, found))
    assert f"{adjusted_rand_score(species, found):.3f}" in written(app, VIEW)
    assert any(f"3 labels, but K = {k}" in text for text in written(app, VIEW)) == (k != 3)
    wheel(app, 0, 9, VIEW)
    assert "weight" not in written(app, VIEW)
    click_tip(app, "Start EM", VIEW)
    order = app.frame.theta["means"][:, 2].argsort()
    for label, z in enumerate(order):
        rows = x[species == label]
        assert app.frame.theta["means"][z] == pytest.approx(rows.mean(axis=0))
        assert app.frame.theta["covariances"][z] == pytest.approx(np.cov(rows.T, bias=True))


def test_components_are_matched_up_to_relabelling(reveal):
    table, truth = generate(Recipe(overlap=0))
    start = {name: value[[1, 2, 0]] for name, value in truth.items()}
    app, shown = reveal(Setup(table, options={"k": 3}, start=start), "Right")
    assert shown.fits.titles == [("2", 0), ("3", 1), ("1", 2)]
    assert shown.fits.by_counting == pytest.approx(shown.fits.by_em, abs=0.3)
    click_tip(app, "Start EM", VIEW)
    assert app.frame.theta["means"] == pytest.approx(start["means"], abs=0.3)


def test_rows_that_were_left_out_tallied_or_counted(reveal):
    rng = np.random.default_rng(0)
    source, n = rng.integers(2, size=3_000), rng.integers(0, 4, 3_000)
    y = rng.poisson(np.array([2, 7])[source]).astype(float)
    y[::7] = np.nan
    labels = np.where(np.arange(3_000) % 11, np.array(["low", "high"])[source], "")
    start = {"weights": [0.5, 0.5], "rates": [2, 7]}
    setup = Setup(labelled(labels.tolist(), y=y, n=n), "poisson", ("y",), "n", start=start)
    app, shown = reveal(setup, "Right")
    assert app.moment.model.n_rows < 30
    assert [labels.column for labels in shown.found] == ["truth"]
    used = ~np.isnan(y) & (labels != "")
    source, y = (np.repeat(each[used], n[used]) for each in (source, y))
    found = stats.poisson.pmf(y, 7) > stats.poisson.pmf(y, 2)
    assert shown.fits.counted["rates"] == pytest.approx([y[source == z].mean() for z in (0, 1)])
    assert shown.agreement.agreeing == (found == source).sum()
    assert shown.agreement.adjusted_rand == pytest.approx(adjusted_rand_score(source, found))
    assert "left out" in shown.warning


@pytest.mark.parametrize("k", [2, 3])
def test_states_are_counted_within_each_sequence(reveal, k):
    # Two sequences take turns in the table: aaab b, and bbab a.
    table = labelled("ababaabbba", y=[1, 9, 2, 8, 0, 1, 7, np.nan, 6, 1], who=[0, 1] * 5)
    options = {"k": k, "sequence": "who"}
    app, shown = reveal(Setup(table, "hmm-poisson", ("y",), options=options), "Right")
    theta = shown.counted.theta
    assert theta["initial"] == pytest.approx([0.5, 0.5])
    assert theta["transition"] == pytest.approx(np.array([[2, 2], [2, 2]]) / 4)
    assert theta["rates"] == pytest.approx([5 / 5, 30 / 4])
    click_tip(app, "Start EM", VIEW)
    assert sorted(app.frame.theta["rates"]) == pytest.approx([1, 7.5])


def test_digits_and_novels(reveal):
    _, shown = reveal("digits")
    table = shown.model.data.table
    ink = table["r3c2"].values[table["digit"].values == 4].mean()
    pair = [name for name, _ in shown.fits.titles].index("4")
    assert shown.fits.by_counting[shown.fits.names.index("r3c2 = 1"), pair] == pytest.approx(ink)
    app, shown = reveal("austen-plsa", "Right")
    emma = shown.fits.by_counting[shown.fits.names.index("emma")]
    assert shown.fits.titles[emma.argmax()][0] == "Emma"
    assert shown.agreement.confusion.sum() == len(shown.model.data)
    click_tip(app, "Start EM", VIEW)
    app.press("Right")
    assert "100%" in written(app, VIEW)


def test_a_label_with_one_row_collapses_and_is_no_start(reveal):
    app, shown = reveal(Setup(labelled("aaaaab", y=[1, 2, 3, 5, 8, 9])))
    assert "labelled b have no spread" in shown.warning
    assert not any("Start EM" in text for text in written(app, VIEW))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("old-faithful", "no spare"), ("co2", "no spare"), ("air-quality", "not a group")],
)
def test_it_says_why_there_is_nothing_to_reveal(open_window, name, reason):
    app = open_window(name)
    app.window.stage.reveal(VIEW)
    app.settle()
    assert reason in app.canvas(VIEW).picture.objection
    assert not app.canvas(VIEW).sketch.targets
