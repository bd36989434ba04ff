"""The code in docs/adding-a-model.md, run as written."""

import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from PySide6.QtCore import QPointF

import emviz
from emviz.models import MODELS
from emviz.workspace.setup import Setup
from tests.support import number_table

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-model.md"


@pytest.fixture
def cases(monkeypatch):
    modules = []
    for code, path in re.findall(r"```python\n(# (\S+)\.py.*?)```", PAGE.read_text("utf-8"), re.S):
        modules.append(module := ModuleType(path.replace("/", ".")))
        exec(compile(code, PAGE.name, "exec"), vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
    mathematics, _, test = modules
    monkeypatch.setitem(MODELS, "exponential", mathematics.ExponentialMixture)
    return test.CASES


def times(n):
    rng = np.random.default_rng(0)
    return rng.exponential(rng.choice([1, 20], n, p=[0.7, 0.3]))


def test_it_recovers_the_rates(cases):
    run = emviz.fit(times(20_000), model="exponential", k=2)
    assert run.status == "converged"
    assert run.theta["rates"] == pytest.approx([1, 1 / 20], rel=0.05)
    assert run.theta["weights"] == pytest.approx([0.7, 0.3], abs=0.02)


def test_its_terms_equal_their_definitions(cases):
    case = cases["exponential"](rng := np.random.default_rng(0))
    model = case.bind()
    q = model.expect(model.random_start(rng))
    theta, _ = model.maximise(q.stats, q.theta, model.held(["rates.1"]))
    terms = case.terms(theta, q)
    found = model.loglik(theta), model.q_function(q.stats, theta), q.entropy
    assert found == pytest.approx((terms.loglik, terms.Q, terms.entropy))
    assert (theta["rates"] == q.theta["rates"]).tolist() == [True, False]


def test_its_worksheet_reproduces_its_m_step(cases):
    model = cases["exponential"](rng := np.random.default_rng(0)).bind()
    q = model.expect(model.random_start(rng))
    best, _ = model.maximise(q.stats, q.theta, model.held())
    columns = model.worksheet(q, best, model.held(), slice(0, 30)).columns
    assert columns[1].working.value == pytest.approx(columns[1].values)
    assert [c.update.working.value for c in columns[-2:]] == pytest.approx(best["rates"])


def test_it_steps_and_drags_in_the_window(cases, open_window):
    app = open_window(Setup(number_table(time=times(100)), "exponential"))
    app.press("Right", "Right", "Right")
    handle = app.handles()[1]
    app.drag(handle, QPointF(app.pixel(40, 0).x(), handle.y()))
    assert 1 / app.frame.theta["rates"][1] == pytest.approx(40, rel=0.02)
