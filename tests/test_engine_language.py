"""What the readers, models, engine and workspace say in Chinese."""

import json
import re
import zipfile
from pathlib import Path
from typing import get_args

import pytest

import emviz
from emviz import language
from emviz.data.read import read_file, read_text
from emviz.data.table import Kind
from emviz.engine.algorithms import ALGORITHMS
from emviz.errors import InputError
from emviz.models import MODELS
from emviz.workspace import document
from emviz.workspace.examples import examples
from emviz.workspace.run import Run
from emviz.workspace.setup import Setup

HARD_INPUTS = sorted((Path(__file__).parent / "data" / "hard-inputs").rglob("*.csv"))
SYMBOLS = {"emviz", "EM", "KL", "GB", "CSV", "UTF", "npy", "mat", "exp", "log", "Var", "AB", "ABO"}
POINTS = {"甲": [1.0, 2.5, 3.0, 7.0, 8.5, 9.0]}
THETA = {"weights": [0.5, 0.5], "means": [[1], [8]], "covariances": [[[1]], [[1]]]}


@pytest.fixture(autouse=True)
def chinese(monkeypatch):
    monkeypatch.setattr(language.chosen, "language", "zh_CN")


def words(text):
    return set(re.findall("[A-Za-z]{2,}", text))


def english(texts, *own):
    """The words of `texts` that are neither symbols nor in the user's `own` text."""
    return words(" ".join(texts)) - SYMBOLS - words(" ".join(own))


def said(data, **choices):
    try:
        return emviz.fit(data, **choices).messages
    except InputError as error:
        return [str(error)]


def test_every_name_that_the_window_shows_has_a_translation():
    models = [example.setup().bind() for example in examples().values()]
    assert {model.name for model in models} == set(MODELS)
    names = {
        *get_args(Kind),
        *(each.title for each in (*examples().values(), *ALGORITHMS.values())),
    }
    for model in models:
        names |= {model.title, model.needs, model.noun}
        names |= {text for p in model.parameters for text in (p.name, p.requirement)}
        names |= {text for option in model.options for text in (option.label, *option.choices)}
    assert names - language.catalogue("zh_CN").keys() == set()


@pytest.mark.parametrize("name", examples())
def test_labels_and_worksheets_are_in_chinese(name):
    setup = examples()[name].setup()
    model = setup.bind()
    q = model.expect(theta := setup.first_theta(model))
    best, _ = model.maximise(q.stats, theta, model.held())
    sheet = model.worksheet(q, best, model.held(), slice(0, 1))
    texts = [label for p in model.parameters for label in p.labels] + list(model.data.messages)
    for column in sheet.columns:
        texts += [column.group, column.title, column.note]
        texts += [column.working.spell(lambda part: part.form)] if column.working else []
    own = [c.name for c in setup.table.columns]
    own += [
        text.lower() + " " + text
        for c in setup.table.columns
        if not c.is_numeric
        for text in c.values
    ]
    own += [label for row in getattr(model, "z_labels", ()) for label in row]
    assert english(texts, *own, "dx dy") == set()


@pytest.mark.parametrize("path", HARD_INPUTS, ids=lambda path: path.stem)
def test_hard_inputs_are_explained_in_chinese(path):
    texts = [text for name in MODELS for text in said(path, model=name, iterations=2)]
    assert texts
    identifiers = "pLSA LDA dominance"
    assert english(texts, path.name, path.read_text(errors="replace"), identifiers) == set()


@pytest.mark.parametrize(
    ("data", "choices", "expected"),
    [
        ({"甲": [0, 0, 0, 0, 5, 6.5, 7, 9]}, {}, "坍缩到了 4 行"),
        ({"甲": [0, 0, 0, 0, 5, 6.5, 7, 9]}, {"model": "hmm-gaussian"}, "坍缩到了 4 步"),
        (POINTS, {"start": THETA | {"means": [[5], [5]]}}, "重合"),
        (POINTS, {"start": THETA | {"means": [[5], [500]]}}, "已变空"),
        (POINTS, {"start": THETA | {"weights": [0.5, 0.6]}}, "总和为 1"),
        (POINTS, {"start": THETA | {"covariances": [[[1]], [[-1]]]}}, "对称正定"),
        (POINTS, {"start": THETA | {"means": [1, 2, 3]}}, "形状"),
        (POINTS, {"start": {}}, "这些键"),
        (POINTS, {"lock": "means.3"}, "无法锁定"),
        (POINTS, {"k": 7}, "6 个不同的值"),
        (POINTS, {"algorithm": "stochastic", "k": 1}, "游走"),
        ("无此文件.csv", {}, "不存在"),
    ],
)
def test_stops_and_refusals_are_in_chinese(data, choices, expected):
    texts = said(data, **choices)
    assert expected in " ".join(texts)
    assert english(texts, *THETA, "csv") == set()


@pytest.mark.parametrize(
    "text",
    ["甲,乙\n1,2\n3\n4,5\n6,7", "甲\n1\n2\n三\n4", '甲,乙\n1,2\n3,"4\n', "1,5\n2,5\n3,7", " \n"],
)
def test_bad_files_are_explained_in_chinese(text):
    with pytest.raises(InputError) as raised:
        read_text(text)
    assert english([str(raised.value)]) == set()


@pytest.mark.parametrize("manifest", [{"format": 99}, {"format": 1}, []])
def test_a_damaged_workspace_is_explained_in_chinese(tmp_path, manifest):
    with zipfile.ZipFile(path := tmp_path / "课.emviz", "w") as archive:
        archive.writestr(document.MANIFEST, json.dumps(manifest))
    with pytest.raises(InputError) as raised:
        document.load(path)
    assert english([str(raised.value)]) == set()


def test_a_run_is_named_in_chinese():
    table = read_file(HARD_INPUTS[0])
    setup = Setup(table, options={"k": 3, "covariance": "diag"}, algorithm="hard", attempt=2)
    assert Run(setup).name == "硬 EM, K = 3, 对角, 初值 2"
