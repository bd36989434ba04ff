"""What the text of one cell means."""

import math
import re

# "None" and "-" can be real labels, so they are missing only among numbers.
NO_LABEL = frozenset(
    ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "?")
)
NO_NUMBER = frozenset(
    (*map(str.lower, NO_LABEL), "n.a.", "none", "missing", ".", "..", "-", "--", "–", "—")
)
TRUTHS = {"true": 1.0, "false": 0.0}

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0_]{3,}[!?]|#{3,}|Err:\d{3}")
INFINITY = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # decimals, or thousands?
FLIPS = re.compile(r"[HTht正反][HTht正反 ]*")

_NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_TO_PYTHON = {
    mark: str.maketrans(mark, ".", f"{group} '’") for mark, group in ((".", ","), (",", "."))
}
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−\xa0\u2009\u202f\u3000", "-    ", "\0\u200b\ufeff"
)
_SIDES = str.maketrans("ht正反10", "HTHTHT", " ")


def plain(cell: str) -> str:
    """Without padding, and with full-width forms and typographic signs in ASCII."""
    return cell.translate(_PLAIN).strip()


def number(cell: str, mark: str) -> float | None:
    """The value of a plain cell, given the decimal mark."""
    if _NUMBER[mark].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[mark]))
    return math.nan if cell.lower() in NO_NUMBER else TRUTHS.get(cell.lower())


def is_number(cell: str) -> bool:
    return bool(
        _NUMBER["."].fullmatch(cell)
        or _NUMBER[","].fullmatch(cell)
        or INFINITY.fullmatch(cell)
        or cell.lower() in TRUTHS
    )


def is_word(cell: str) -> bool:
    """Neither a number nor anything that stands in for one."""
    return not (is_number(cell) or cell.lower() in NO_NUMBER or SPREADSHEET_ERROR.fullmatch(cell))


def decimal_mark(cell: str) -> str | None:
    """The decimal mark that a plain cell proves: 3,6 and 1,234.5 do, and 1,234 does not."""
    marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
    return marks[0] if len(marks) == 1 else None


def spell_flips(cell: str) -> str:
    return cell.translate(_SIDES)


def cell_text(value: object) -> str:
    """A cell of a workbook or a data frame, as it would be typed. Floats keep every digit."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def quoted(text: str) -> str:
    text = " ".join(text[:200].split())
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"
