import json
import subprocess
import sys

import pandas as pd
import pytest

import emviz
from emviz.cli import main
from tests.support import DATA, HARD_INPUTS

FAITHFUL = str(DATA / "old_faithful.csv")


def as_json(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_fit_prints_the_documented_object(capsys):
    run = as_json(capsys, "fit", FAITHFUL)
    assert list(run) == ["status", "messages", "iterations", "loglik", "bic", "theta", "trace"]
    assert list(run["trace"][0]) == ["iteration", "phase", "loglik", "bound", "kl", "Q", "entropy"]
    assert len(run["trace"]) == 2 * run["iterations"]
    assert run["loglik"] == run["trace"][-1]["loglik"] == pytest.approx(-1130.26396)


def test_a_start_a_lock_and_a_count_of_iterations(capsys, tmp_path):
    start = {"weights": [0.5, 0.5], "means": [[55], [80]], "covariances": [[[25]], [[25]]]}
    (tmp_path / "start.json").write_text(json.dumps(start))
    options = "--columns waiting --lock weights --lock means.2 --iterations 3 --start"
    run = as_json(capsys, "fit", FAITHFUL, *options.split(), tmp_path / "start.json")
    assert (run["iterations"], run["theta"]["weights"]) == (3, [0.5, 0.5])
    assert run["theta"]["means"][0] != [55]
    assert run["theta"]["means"][1] == [80]
    assert run["bic"] == pytest.approx(-2 * run["loglik"] + 3 * 5.605802066)  # log 272


def test_restarts_keep_the_best_run_that_did_not_collapse(capsys):
    one, many = (
        as_json(capsys, "fit", DATA / "galaxies.csv", "-k", 6, "--restarts", n) for n in (1, 12)
    )
    assert many["status"] == "converged"
    assert many["loglik"] >= one["loglik"]
    assert as_json(capsys, "fit", HARD_INPUTS / "repeated_value.csv")["status"] == "collapsed"


def test_people_get_text(capsys):
    assert main(["fit", FAITHFUL]) == main(["list"]) == 0
    printed = capsys.readouterr().out
    assert "log-likelihood: -1130.263960" in printed
    assert "two-coins" in printed


def test_list(capsys):
    listed = as_json(capsys, "list")
    assert list(listed) == ["models", "algorithms", "examples", "lessons", "views"]
    assert {"gaussian", "binomial"} <= set(listed["models"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--columns height", "no column “height”"),
        ("-k 0", "k must be between"),
        ("--lock mean", "The parameters are: weights, means, covariances"),
        ("--lock means.3", "means.1 to means.2"),
        ("--model binomial --covariance tied", "no option covariance"),
        ("--start nowhere.json", "nowhere.json"),
        ("--counts eruptions", "whole numbers"),
        ("--iterations -1", "0 or more"),
    ],
)
def test_bad_usage_names_its_cause(capsys, options, cause):
    assert main(["fit", FAITHFUL, *options.split()]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weights": [0.5, 0.6]}, "sum to 1"),
        ({"means": [1, 2, 3]}, "must have shape"),
        ({"covariances": [[[1, 2], [2, 1]]] * 2}, "positive definite"),
        ({"covariances": [[[1, 0.5], [0, 1]]] * 2}, "symmetric"),
        ({"mu": 1}, "exactly these keys"),
    ],
)
def test_an_invalid_start_is_refused(change, cause):
    with pytest.raises(emviz.InputError, match=cause):
        emviz.fit(FAITHFUL, start={**emviz.fit(FAITHFUL, iterations=0).theta, **change})


def test_a_path_a_frame_and_an_array_fit_alike():
    frame = pd.read_csv(FAITHFUL)
    assert len({emviz.fit(source).loglik for source in (FAITHFUL, frame, frame.to_numpy())}) == 1


def test_fitting_does_not_import_qt():
    code = f"import sys, emviz.cli; emviz.cli.main(['fit', {FAITHFUL!r}]); "
    code += "sys.exit('PySide6' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
