"""Make typed columns a table: unique names, row numbers set aside, missing cells reported."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emviz.arrays import Indices
from emviz.data.table import Column, Table
from emviz.language import for_tr, tr

ROW_NAMES = "row"  # the name of a first column that the header leaves unnamed

_IDENTIFIER = re.compile(
    r"(.*[ _.])?id|index|idx|row([ _.]?(names?|number|no))?|unnamed: 0|#|no\.|nr\.?|obs|序号|编号",
    re.IGNORECASE,
)
_COUNTER = re.compile(
    r"i|t|no|(day|week|month|year|step|case|subject|patient|student|participant|sample|trial|round"
    r"|run|observation|document|doc)([ _]?(no|number))?|年份?",
    re.IGNORECASE,
)
_SHORT = 15  # so few rows may well be a table of frequencies
_LISTS = {
    "row": (for_tr("row {items}"), for_tr("rows {items}")),
    "line": (for_tr("line {items}"), for_tr("lines {items}")),
    "item": (for_tr("item {items}"), for_tr("items {items}")),
    "column": (for_tr("column {items}"), for_tr("columns {items}")),
    "sheet": (for_tr("sheet {items}"), for_tr("sheets {items}")),
    "variable": (for_tr("variable {items}"), for_tr("variables {items}")),
    "file": (for_tr("file {items}"), for_tr("files {items}")),
}


def unique_names(header: Sequence[str]) -> list[str]:
    wanted = [" ".join(name.split()) for name in header]
    if len(wanted) > 1 and not wanted[0] and all(wanted[1:]):
        wanted[0] = ROW_NAMES
    reserved, names = set(wanted), dict[str, None]()
    for position, given in enumerate(wanted, 1):
        name = stem = given or f"x{position}"
        copy = 1
        while name in names or (name != given and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def assemble(
    name: str,
    columns: Sequence[Column],
    messages: Sequence[str] = (),
    unit: str = "row",
    places: Indices | None = None,
) -> Table:
    """`places` holds the line or row of the source that each row came from."""
    missing = {column.name: np.flatnonzero(column.missing) for column in columns}
    missing = {column: rows for column, rows in missing.items() if rows.size}
    if missing:
        incomplete = np.zeros(len(columns[0].values), dtype=bool)
        for rows in missing.values():
            incomplete[rows] = True
        where = np.flatnonzero(incomplete) + 1 if places is None else places[incomplete]
        count = sum(map(len, missing.values()))
        report = tr(
            "{count} missing cell on {rows}, in {columns}."
            if count == 1
            else "{count:,} missing cells on {rows}, in {columns}.",
            count=count,
            rows=listed(unit, where),
            columns=listed("column", [f"“{column}”" for column in missing]),
        )
        messages = [*messages, report]
    return Table(name, tuple(columns), tuple(messages))


def listed(noun: str, items: Sequence[object] | Indices, shown: int = 10) -> str:
    first = tr(_LISTS[noun][len(items) > 1], items=", ".join(map(str, items[:shown])))
    if len(items) <= shown:
        return first
    return tr("{first} and {count:,} more", first=first, count=len(items) - shown)


def mark_indices(table: Table, named: bool = True) -> Table:
    """Set aside the columns that only number the rows."""
    found = [c.name for c in table.columns if c.kind == "number" and _is_index(c, table, named)]
    columns = tuple(replace(c, kind="index") if c.name in found else c for c in table.columns)
    notes = (
        tr("Column “{name}” numbers the rows, so it is not taken as data.", name=name)
        for name in found
    )
    return Table(table.name, columns, (*table.messages, *notes))


def _is_index(column: Column, table: Table, named: bool) -> bool:
    values = column.values
    if len(table.columns) == 1 or len(values) < 2 or not _are_whole(values[:100]):
        return False
    if not (np.diff(values) == 1).all():
        is_identifier = _IDENTIFIER.fullmatch(column.name) and _are_whole(values)
        return bool(is_identifier and np.diff(np.sort(values)).all())
    if _IDENTIFIER.fullmatch(column.name) or _COUNTER.fullmatch(column.name):
        return True
    # Beside one other column of numbers, 0, 1, 2… are values with their counts, or x with y.
    others = [c.values for c in table.columns if c.kind == "number" and c is not column]
    if named:
        return len(others) > 1 and len(values) > 5 and column.name != "x"
    is_tally = len(others) == 1 and len(values) <= _SHORT and _are_whole(others[0])
    return column is table.columns[0] and values[0] in (0, 1) and len(values) > 3 and not is_tally


def _are_whole(values: Indices) -> bool:
    return bool(((values >= 0) & (values == np.floor(values))).all())
