"""Turn a file, an array or a data frame into a table."""

import csv
from pathlib import Path

import numpy as np

from emviz.data.table import Column, Table
from emviz.errors import InputError


def read_file(path: Path) -> Table:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error
    header, *rows = csv.reader(text.splitlines())
    columns = zip(header, zip(*rows, strict=True), strict=True)
    return Table(path.stem, tuple(_typed(name, cells) for name, cells in columns))


def as_table(source: object) -> Table:
    """A table from a path, an array or a data frame."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | Path):
        return read_file(Path(source))
    values = np.asarray(source, dtype=float)
    columns = values.reshape(len(values), -1).T
    return Table("data", tuple(Column(f"x{i}", "number", c) for i, c in enumerate(columns, 1)))


def _typed(name: str, cells: tuple[str, ...]) -> Column:
    try:
        return Column(name, "number", np.array([cell or "nan" for cell in cells], dtype=float))
    except ValueError:
        values = np.array(cells, dtype=object)
    if set("".join(cells)) <= set("HT"):
        return Column(name, "flips", values)
    return Column(name, "text" if max(map(len, cells)) > 40 else "label", values)
