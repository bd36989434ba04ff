import ast
import json
from pathlib import Path
from string import Formatter

import pytest

import emviz
from emviz import language
from emviz.assets import asset
from emviz.language import catalogue, notate, tr

SOURCES = sorted(Path(emviz.__file__).parent.rglob("*.py"))


def templates(path):
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in calls:
        if getattr(call.func, "id", "") in ("tr", "for_tr"):
            assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), f"{path}:{call.lineno}"
            branches = ast.walk(call.args[0]) if isinstance(call.args[0], ast.IfExp) else call.args
            for node in branches:
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    yield node.value


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_sentence_has_a_chinese_translation_with_the_same_fields():
    chinese = catalogue("zh_CN")
    wanted = {template: path.name for path in SOURCES for template in templates(path)}
    assert {template: name for template, name in wanted.items() if template not in chinese} == {}
    assert [template for template in wanted if fields(template) != fields(chinese[template])] == []


def test_the_catalogues_agree_with_one_another():
    for file in asset("translations/zh_CN").glob("*.json"):
        assert json.loads(file.read_bytes()).items() <= catalogue("zh_CN").items(), file.name


@pytest.mark.parametrize(
    ("notation", "latex", "text"),
    [
        ("default", r"L(\theta) \geq \mathcal{L}(q, \theta) + \log p(Y)", "L and KL of L"),
        ("li-hang", r"L(\theta) \geq B(\theta, \theta^{(i)}) + \log p(Y)", "L and KL of L"),
        (
            "bishop",
            r"\ln p(X \mid \theta) \geq \mathcal{L}(q, \theta) + \ln p(X)",
            "ln p and KL of L",
        ),
    ],
)
def test_a_notation_rewrites_symbols_but_not_users_text(monkeypatch, notation, latex, text):
    monkeypatch.setattr(language.chosen, "notation", notation)
    assert notate(r"L(\theta) \geq \mathcal{L}(q, \theta) + \log p(Y)") == latex
    assert tr("L and KL of {column}", column="L") == text
