"""The language of the words and the notation of the symbols, for the engine and window alike."""

import json
import re
from dataclasses import dataclass
from functools import cache

from emviz.assets import asset

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}


@dataclass(frozen=True)
class Notation:
    """Rewrites of emviz's own symbols (Y, Z, L, 𝓛), as regular expressions and replacements."""

    title: str
    in_latex: tuple[tuple[str, str], ...] = ()
    in_text: tuple[tuple[str, str], ...] = ()


def _symbol(letter: str) -> str:
    """A letter on its own. Chinese characters count as word characters, so \\b will not do."""
    return rf"(?<![A-Za-z&{{\\]){letter}(?![A-Za-z}}])"


NOTATIONS = {
    "default": Notation("Y, Z, L, 𝓛"),
    "li-hang": Notation(
        "Li Hang: Y, Z, L, B",
        in_latex=(
            (r"\\mathcal\{L\}\(q, \\theta\)", r"B(\\theta, \\theta^{(i)})"),
            (r"\\mathcal\{L\}", "B"),
        ),
    ),
    "bishop": Notation(
        "Bishop: X, Z, ln p, 𝓛",
        in_latex=(
            (_symbol("L") + r"\(\\theta\)", r"\\ln p(X \\mid \\theta)"),
            (_symbol("L"), r"\\ln p"),
            (r"\\log(?![A-Za-z])", r"\\ln"),
            (r"(?<![A-Za-z\\])Y(?![A-Za-z])", "X"),
            (r"(?<![A-Za-z\\])y(?![A-Za-z])", "x"),
        ),
        in_text=((_symbol("L"), "ln p"), (_symbol("Y"), "X"), (r"p\(y", "p(x")),
    ),
}


@dataclass
class Choice:
    language: str = "en"
    notation: str = "default"


chosen = Choice()


def tr(template: str, /, **values: object) -> str:
    """An English sentence in the chosen language and notation, with its {fields} filled in.

    The values go in last, so that users' own text is never rewritten.
    """
    text = _worded(template, chosen.language, chosen.notation)
    return text.format(**values) if values else text


def for_tr(template: str) -> str:
    """Marks a constant for translation. It goes through `tr` where it is shown."""
    return template


def notate(latex: str) -> str:
    return _rewritten(latex, NOTATIONS[chosen.notation].in_latex)


@cache
def catalogue(language: str) -> dict[str, str]:
    files = sorted(asset(f"translations/{language}").glob("*.json"))
    return {key: text for file in files for key, text in json.loads(file.read_bytes()).items()}


@cache
def _worded(template: str, language: str, notation: str) -> str:
    return _rewritten(catalogue(language).get(template, template), NOTATIONS[notation].in_text)


@cache
def _rewritten(text: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
