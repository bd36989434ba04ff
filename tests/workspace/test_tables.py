import csv
import json

import numpy as np
import pytest
from scipy.stats import norm

from emviz import api
from emviz.assets import asset
from emviz.errors import InputError
from emviz.workspace import tables
from emviz.workspace.examples import examples
from emviz.workspace.run import Run

FAITHFUL = asset("data") / "old_faithful.csv"
ONE_OF_EACH_MODEL = {e.choices.get("model", "gaussian"): e for e in examples().values()}


def exported(setup, table, path, index=2):
    history = Run(setup).history()
    shares = list(tables.writing(table, history, history.reach(index), path))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_trace_is_that_of_fit_to_the_last_digit(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CHUNK_CELLS", 20)
    setup, trace = api.describe(FAITHFUL), api.fit(FAITHFUL).trace
    assert exported(setup, "trace", tmp_path / "t.json", 10_000) == trace
    rows = exported(setup, "trace", tmp_path / "t.csv", 10_000)
    assert rows == [{name: str(value) for name, value in row.items()} for row in trace]


def test_parameters_as_json_serve_as_a_start_and_as_csv_name_each_number(tmp_path):
    setup, fit = api.describe(FAITHFUL), api.fit(FAITHFUL, iterations=1)
    exported(setup, "parameters", start := tmp_path / "theta.json")
    assert api.fit(FAITHFUL, start=start, iterations=0).loglik == pytest.approx(fit.loglik, 1e-14)
    rows = exported(setup, "parameters", tmp_path / "theta.csv")
    values = {(row["label"], row["component"]): float(row["value"]) for row in rows}
    assert values["μ waiting", "2"] == fit.theta["means"][1, 1]


def test_responsibilities_follow_bayes_and_keep_the_tables_row_numbers(tmp_path):
    start = {"weights": [0.3, 0.7], "means": [[0], [4]], "covariances": [[[1]], [[4]]]}
    setup = api.describe({"row": [0.5, np.nan, 3, 3, 1.5, 6]}, start=start)
    rows = exported(setup, "responsibilities", tmp_path / "q.json")
    assert [row["row"] for row in rows] == [1, 3, 4, 5, 6]
    y = np.array([row["row_"] for row in rows])
    joint = np.array([0.3 * norm.pdf(y, 0, 1), 0.7 * norm.pdf(y, 4, 2)])
    assert [row["q1"] for row in rows] == pytest.approx(joint[0] / joint.sum(axis=0))


@pytest.mark.parametrize("example", ONE_OF_EACH_MODEL.values(), ids=ONE_OF_EACH_MODEL)
def test_every_model_exports_its_q(tmp_path, example):
    rows = exported(example.setup(), "responsibilities", tmp_path / "q.json", 1)
    if "q1" in rows[0]:
        shares = [[q for name, q in row.items() if name.strip("0123456789") == "q"] for row in rows]
        assert np.sum(shares, axis=1) == pytest.approx(1)
    elif "z" in rows[0]:
        assert sum(row["q"] for row in rows) == pytest.approx(len({row["row"] for row in rows}))
    else:
        name = list(rows[0])[1]
        seen = [row for row in rows if row[f"sd of {name}"] == 0]
        assert 0 < len(seen) <= len(rows)
        assert all(row[f"mean of {name}"] == pytest.approx(row[name]) for row in seen)


def test_users_text_stays_text_in_csv_and_is_untouched_in_json(tmp_path):
    answers = {"=1+1": ["@a", "-b;=2", "@a", "c"], "二": ["+x", "y", "y", "+x"]}
    setup = api.describe(answers, model="latent-class")
    rows = exported(setup, "responsibilities", tmp_path / "q.csv")
    assert [row["'=1+1"] for row in rows] == ["'@a", "'-b;=2", "'@a", "c"]
    assert rows[0]["二"] == "'+x"
    assert exported(setup, "responsibilities", tmp_path / "q.json")[0]["=1+1"] == "@a"


def test_a_refused_or_abandoned_table_leaves_the_old_file(tmp_path):
    (path := tmp_path / "q.csv").write_text("old")
    history = Run(api.describe(FAITHFUL)).history()
    history.reach(1)
    with pytest.raises(InputError, match="before the first E-step"):
        next(tables.writing("responsibilities", history, 0, path))
    next(steps := tables.writing("responsibilities", history, 1, path))
    steps.close()
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]
