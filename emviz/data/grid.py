"""Read a table from rows of cells, which come in blocks from a text file or a sheet."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from emviz.arrays import Array, Indices
from emviz.data.assemble import assemble, listed, mark_indices, unique_names
from emviz.data.blocks import Block, Row
from emviz.data.cells import decimal_mark, is_number, is_word, plain, quoted
from emviz.data.columns import ColumnReader
from emviz.data.layout import Layout, find_layout
from emviz.data.limits import check_shape
from emviz.data.table import Column, Table
from emviz.errors import InputError, checkpoint
from emviz.language import tr

SAMPLE_ROWS = 300
_FOOTER_ROWS = 20
_COMMENT = re.compile(r"\s*(#(\s|$)|```)")
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|mean|average|合计|总计|平均值?):?", re.IGNORECASE
)


def read_grid(
    name: str, blocks: Callable[[], Iterator[Block]], unit: str, spaced: bool = False
) -> Table:
    """`blocks` starts a pass over the source, whose rows are called `unit` in messages."""
    blank: list[int] = []
    source = blocks()
    lines: list[int] = []
    rows: list[Row] = []
    for block in source:
        _extend(lines, rows, block, blank)
        if len(rows) >= SAMPLE_ROWS:
            break
    if not rows:
        raise InputError(tr("There are no data: every cell is empty."))

    def count_rows() -> int:
        return sum(sum(_filled(block.rows())) for block in blocks())

    layout = find_layout(rows[:SAMPLE_ROWS], lines, spaced, count_rows)
    body = _Body(layout, rows[layout.start : SAMPLE_ROWS], unit)
    body.skipped += [(lines[i], rows[i]) for i in range(layout.start) if i != layout.header]
    if layout.header is not None and any(map(is_number, layout.names)):
        body.messages.append(
            tr(
                "The numbers on {place} were read as names.",
                place=listed(unit, [lines[layout.header]]),
            )
        )
    lines, rows = lines[layout.start :], rows[layout.start :]
    for block in source:
        body.add(lines[:-_FOOTER_ROWS], rows[:-_FOOTER_ROWS])  # the last may be a footer, so wait
        del lines[:-_FOOTER_ROWS], rows[:-_FOOTER_ROWS]
        numbers = block.numbers(body.mark) if body.is_all_numbers() else None
        if numbers is None or numbers.shape[1] != layout.width:
            _extend(lines, rows, block, blank)
        else:
            body.add(lines, rows)
            body.add_numbers(block.lines, numbers)
            lines, rows = [], []
    while body.count + len(rows) > 1 and rows:
        if not _is_footer(rows[-1], lines[-1] - 1 in blank, layout.width):
            break
        body.skipped.append((lines.pop(), rows.pop()))
    body.add(lines, rows)
    return body.table(name, blank)


def _extend(lines: list[int], rows: list[Row], block: Block, blank: list[int]) -> None:
    filled = _filled(more := block.rows())
    lines += compress(block.lines, filled)
    rows += compress(more, filled)
    if not all(filled):
        blank += [line for line, kept in zip(block.lines, filled, strict=True) if not kept]


def _filled(rows: list[Row]) -> list[bool]:
    checkpoint()
    return list(map(bool, map(str.strip, map("".join, rows))))


def _is_footer(row: Row, set_apart: bool, width: int) -> bool:
    """A row of totals, or a note."""
    first, *rest = [plain(cell) for cell in row if cell.strip()]
    if _SUMMARY.fullmatch(first):
        return width > 1 and not any(map(is_word, rest))
    if width == 1 or not set_apart or not is_word(first) or any(map(is_number, rest)):
        return False
    return len(row) != width or first.endswith(":") or (" " in first and not rest)


class _Body:
    def __init__(self, layout: Layout, sample: list[Row], unit: str) -> None:
        self.width, self.unit = layout.width, unit
        check_shape(1, self.width)
        self.header = [*layout.names, *[""] * self.width][: self.width]
        with_comma = (cell for row in sample for cell in row if "," in cell)
        self.mark = "," if any(decimal_mark(plain(cell)) == "," for cell in with_comma) else "."
        self.readers = [ColumnReader(name, unit, self.mark) for name in unique_names(self.header)]
        self.places: list[Indices] = []
        self.count = 0
        self.skipped: list[tuple[int, Row]] = []
        self.messages: list[str] = []

    def add(self, lines: list[int], rows: list[Row]) -> None:
        starts = "".join([row[0] for row in rows])
        if set(map(len, rows)) != {self.width} or "#" in starts or "```" in starts:
            kept = [self._keeps(line, row) for line, row in zip(lines, rows, strict=True)]
            lines = list(compress(lines, kept))
            rows = [(row + [""] * self.width)[: self.width] for row in compress(rows, kept)]
        if rows:
            self._place(lines)
            for reader, cells in zip(self.readers, zip(*rows, strict=True), strict=True):
                reader.add(cells, lines)

    def is_all_numbers(self) -> bool:
        return all(reader.follows_table_mark() for reader in self.readers)

    def add_numbers(self, lines: Sequence[int], numbers: Array) -> None:
        self._place(lines)
        for reader, values in zip(self.readers, numbers.T, strict=True):
            reader.add_numbers(values)

    def _place(self, lines: Sequence[int]) -> None:
        checkpoint()
        # NumPy lets go of the GIL too briefly for a waiting thread to take it, and so starves it.
        time.sleep(1e-6)
        self.count += len(lines)
        check_shape(self.count, self.width)
        self.places.append(np.fromiter(lines, int, len(lines)))

    def _keeps(self, line: int, row: Row) -> bool:
        if _COMMENT.match(row[0]) and (len(row) != self.width or self._starts_with_numbers()):
            self.skipped.append((line, row))
            return False
        # A separator at the end of some lines adds a field, and no data.
        lacks_only_that = len(row) == self.width - 1 and any(self.header) and not self.header[-1]
        if "".join(row[self.width :]).strip() or (len(row) < self.width and not lacks_only_that):
            raise InputError(
                tr(
                    "On {place} there is {found} field where {width} are expected: {row}."
                    if len(row) == 1
                    else "On {place} there are {found} fields where {width} is expected: {row}."
                    if self.width == 1
                    else "On {place} there are {found} fields where {width} are expected: {row}.",
                    place=listed(self.unit, [line]),
                    found=len(row),
                    width=self.width,
                    row=_shown(row),
                )
            )
        return True

    def _starts_with_numbers(self) -> bool:
        return self.readers[0].kind in ("number", None)

    def table(self, name: str, blank: list[int]) -> Table:
        # Margins and trailing separators make columns with neither a name nor a cell.
        pairs = zip(self.readers, self.header, strict=True)
        kept = [(reader, given) for reader, given in pairs if given or reader.kind]
        if not self.count or not any(reader.kind for reader, _ in kept):
            raise InputError(tr("No table of numbers was found: there are no rows of data."))
        names = unique_names([given for _, given in kept])
        for (reader, _), unique in zip(kept, names, strict=True):
            reader.name = unique
        columns = [reader.finish() for reader, _ in kept]
        places = np.concatenate(self.places)
        if self.skipped:
            self.skipped.sort()
            where = listed(self.unit, [line for line, _ in self.skipped])
            first = _shown(self.skipped[0][1]) + " …" * (len(self.skipped) > 1)
            self.messages.append(
                tr("Skipped {places}, not part of the table: {first}", places=where, first=first)
            )
        inside = [line for line in blank if places[0] < line < places[-1]]
        if inside and _has_empty_cells(columns, places):
            column, before = columns[0], np.searchsorted(places, inside)
            values = np.insert(column.values, before, np.nan if column.is_numeric else "")
            columns, places = [replace(column, values=values)], np.insert(places, before, inside)
        elif inside:
            self.messages.append(tr("Skipped empty {places}.", places=listed(self.unit, inside)))
        messages = self.messages + [note for reader, _ in kept for note in reader.messages]
        return mark_indices(assemble(name, columns, messages, self.unit, places), any(self.header))


def _has_empty_cells(columns: list[Column], places: Indices) -> bool:
    """In a single column an empty row is an empty cell, unless all the rows are spaced apart."""
    is_series = len(columns) == 1 and columns[0].kind in ("number", "label")
    return is_series and bool((np.diff(places) == 1).any())


def _shown(row: Row) -> str:
    return quoted(" ".join(row[:60]))
