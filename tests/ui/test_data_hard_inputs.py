"""Awkward files give the right answer with nothing chosen but the model and K."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from emviz.models import MODELS

HARD = Path(__file__).parents[1] / "data" / "hard-inputs"


def run(app, name, model, k):
    app.window.data.open_file(HARD / f"{name}.csv")
    app.settle()
    app.window.data.preview.close()
    app.choose(app.window.model.models, MODELS[model].title)
    if k:
        app.window.model.options["k"].setValue(k)
        app.settle()
    QApplication.processEvents()  # the drop-down gives up the keyboard
    app.activate()
    app.press("End")


@pytest.mark.parametrize(
    ("name", "model", "k", "loglik"),
    [
        ("tiny_scale", "gaussian", 2, 3407.252754),
        ("mixed_units", "gaussian", 2, -2178.252382),
        ("timestamps", "gaussian", 2, -636.683301),
        ("tight_cluster", "gaussian", 2, -174.888197),
        ("slow_overlap", "gaussian", 2, -2050.303201),
        ("count_outlier", "poisson", 3, -630.637088),
        ("count_outlier", "poisson", 2, -1317.929242),
        ("certain_items", "latent-class", 2, -432.750688),
        ("missing_high", "missing-normal", None, -821.388325),
        ("hmm_small_steps", "hmm-gaussian", 2, 2020.755796),
        ("hmm_final_spike", "hmm-poisson", 3, -416.154607),
        ("hmm_long", "hmm-categorical", 2, -5855.138220),
        ("short_documents", "lda", 1, -1047.855331),
    ],
)
def test_the_best_fit_is_found(app, name, model, k, loglik):
    run(app, name, model, k)
    assert app.message.startswith("Converged")
    found = app.frame.bound if model == "lda" else app.frame.loglik
    assert found == pytest.approx(loglik, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "k", "words"),
    [
        ("repeated_value", 2, "onto 20 rows equal to 10"),
        ("constant_column", 2, "“batch” is constant"),
        ("three_values", 4, "only 3 distinct values"),
    ],
)
def test_what_cannot_be_fitted_is_explained(app, name, k, words):
    run(app, name, "gaussian", k)
    assert any(words in each.text() for each in app.window.findChildren(QLabel) if each.isVisible())
