"""Whatever is saved comes back bit for bit."""

import tempfile
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal

from emviz.data.generate import Recipe, generate
from emviz.data.table import Column, Table
from emviz.engine.algorithms import ALGORITHMS
from emviz.engine.starts import seeded_start
from emviz.models.base import Rule
from emviz.models.mixtures.gaussian import GaussianMixture
from emviz.workspace.document import Document, load, save
from emviz.workspace.examples import examples
from emviz.workspace.setup import Setup
from emviz.workspace.workspace import Workspace


def reopened(workspace, layout=None):
    with tempfile.TemporaryDirectory() as folder:
        save(Document.of(workspace, layout or {}), path := Path(folder, "work.emviz"))
        return load(path)


def numbers(run, position):
    history = run.history()
    frame = history[history.reach(position)]
    return run.name, frame.by_hand, dict(frame.theta), history.trace[: position + 1].tolist()


def everything(workspace):
    states = [*workspace.undo_stack, (workspace.run, workspace.position), *workspace.redo_stack]
    pins = [numbers(pin, 4) for pin in workspace.pins]
    return [numbers(*state) for state in states], pins, len(workspace.comparable_pins())


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 6))
    kinds = st.sampled_from(["number", "index", "label", "text", "flips"])
    columns = []
    for name, kind in draw(st.dictionaries(st.text(), kinds, min_size=1, max_size=4)).items():
        is_numeric = kind in ("number", "index")
        cells = st.floats() if is_numeric else st.text(st.characters())
        values = draw(st.lists(cells, min_size=rows, max_size=rows))
        columns.append(Column(name, kind, np.array(values, float if is_numeric else object)))
    return Table(draw(st.text()), tuple(columns), tuple(draw(st.lists(st.text(), max_size=2))))


@settings(max_examples=40)
@given(tables())
def test_any_table_comes_back_even_if_nothing_can_be_fitted_to_it(table):
    back = reopened(Workspace(Setup(table, columns=()))).current.run.setup.table
    assert (back.name, back.messages) == (table.name, table.messages)
    for old, new in zip(table.columns, back.columns, strict=True):
        assert (old.name, old.kind, old.values.dtype) == (new.name, new.kind, new.values.dtype)
        assert_equal(new.values, old.values)


def generated(seed=0):
    table, truth = generate(recipe := Recipe(size=60, seed=seed))
    return Setup(table, attempt=1, seed=seed, recipe=recipe, truth=truth)


def step(workspace, n):
    workspace.position = workspace.run.history().reach(workspace.position + n)


def set_q(workspace, n):
    shares = np.random.default_rng(n).dirichlet(np.ones(workspace.run.model().n_components))
    workspace.set_q(Rule((1, 0.5, np.inf)[n % 3], rows=((n, tuple(shares)),)))


ACTIONS = [
    step,
    set_q,
    lambda w, n: w.set_theta(seeded_start(w.run.model(), n, 1)),
    lambda w, n: w.set_plan(algorithm=list(ALGORITHMS)[n]),
    lambda w, n: w.set_plan(locks=frozenset(["weights", "means.1"][: n % 3])),
    lambda w, n: w.reconfigure(options={"k": 2 + n % 2, "covariance": ("full", "tied")[n > 3]}),
    lambda w, n: w.new_start(w.run.history()[0].theta, random=bool(n)),
    lambda w, n: w.open(generated(n)),
    lambda w, n: w.toggle_pin(w.run),
    lambda w, n: w.undo(),
    lambda w, n: w.redo(),
]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 6)), min_size=4, max_size=10))
def test_any_work_comes_back_with_the_same_numbers(actions):
    workspace = Workspace(generated())
    for act, n in actions:
        step(workspace, n % 3)
        act(workspace, n)
    back = reopened(workspace).workspace()
    assert_equal(everything(back), everything(workspace))
    assert (back.run in back.pins) == (workspace.run in workspace.pins)


@pytest.mark.parametrize("name", examples())
def test_every_example_comes_back(name):
    workspace = Workspace(examples()[name].setup())
    step(workspace, 1)
    assert_equal(everything(reopened(workspace).workspace()), everything(workspace))


def test_every_field_of_a_set_up_and_the_layout_come_back():
    setup = replace(generated(4), columns=("y",), locks=frozenset({"weights"}), ignored=("x",))
    back = reopened(Workspace(setup), layout := {"views": ["bic"]})
    assert back.layout == layout
    for field in fields(Setup)[1:]:
        old, new = (getattr(each, field.name) for each in (setup, back.current.run.setup))
        assert type(new) is type(old)
        assert_equal(new, old)


def test_later_defaults_and_starts_do_not_change_a_saved_run(tmp_path, monkeypatch):
    workspace = Workspace(generated())
    step(workspace, 5)
    workspace.new_start(None, random=True)
    step(workspace, 3)
    save(Document.of(workspace, {}), path := tmp_path / "work.emviz")
    k, covariance, *rest = GaussianMixture.options
    options = (replace(k, default=4), replace(covariance, default="diag"), *rest)
    monkeypatch.setattr(GaussianMixture, "options", options)
    monkeypatch.setattr(GaussianMixture, "default_columns", lambda table: ("y",))
    monkeypatch.setattr(GaussianMixture, "random_start", None)
    back = load(path).workspace()
    assert_equal(everything(back), everything(workspace))
    back.set_plan(algorithm="hard")
    assert back.run.history()[0].loglik == workspace.run.history()[0].loglik


def test_data_that_runs_share_are_stored_once(tmp_path):
    workspace = Workspace(setup := generated())
    workspace.reconfigure(options={"k": 4})
    workspace.open(Setup(Table("fewer", setup.table.columns[:2])))
    save(Document.of(workspace, {}), path := tmp_path / "work.emviz")
    with zipfile.ZipFile(path) as archive:
        assert sum(name.endswith(".f64") for name in archive.namelist()) == 2
