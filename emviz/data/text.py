"""Tables written as text: CSV and the like, pasted cells, typed flips, folders of documents."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from emviz.data.assemble import assemble, listed
from emviz.data.blocks import Block, Cells, Progress, UnquotedLines, rows_per_block
from emviz.data.cells import FLIPS, is_number, plain, spell_flips
from emviz.data.columns import ColumnReader
from emviz.data.grid import SAMPLE_ROWS, read_grid
from emviz.data.limits import check_bytes, check_shape
from emviz.data.separators import NONE, SPACES, choose_separator, split_quoted
from emviz.data.table import Column, Table
from emviz.errors import InputError, checkpoint
from emviz.language import tr

_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a]")
_GAPS = re.compile(r"\s*[,;、]\s+|\s*[;、]\s*|\s+")
_TYPED_BYTES = 1_000_000


def read_delimited(data: bytes, name: str, progress: Progress) -> Table:
    check_shape(data.count(b"\n") - 1, 1)
    encoding = _encoding(data)

    def stream() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(data), encoding)

    head = list(islice(stream(), SAMPLE_ROWS))
    if head and len(_CONTROL.findall(start := "".join(head)[:2000])) > len(start) / 20 + 1:
        raise _not_text()
    if len(data) < _TYPED_BYTES and (typed := _read_typed(stream(), name)):
        return typed
    separator, doubts = choose_separator(head)
    width = max((line.count(separator) + 1 for line in head[-3:]), default=1)

    def blocks() -> Iterator[Block]:
        buffer = io.BytesIO(data)
        lines = io.TextIOWrapper(buffer, encoding)
        for block in _split(lines, separator, rows_per_block(width)):
            yield block
            progress(buffer.tell() / len(data))

    table = read_grid(name, blocks, "line", spaced=separator in (SPACES, NONE))
    if separator == NONE and table.names("text") and " " in head[0].strip():
        raise InputError(
            tr(
                "No table of numbers was found. To read each line as a document, put a column "
                "name such as “text” on the first line."
            )
        )
    if not encoding.startswith("utf"):
        doubts.append(
            tr(
                "The text was read as {encoding}. If names look wrong, save it as UTF-8.",
                encoding=encoding,
            )
        )
    return replace(table, messages=(*doubts, *table.messages))


def read_folder(folder: Path, progress: Progress) -> Table:
    """Each .txt file is one document."""
    files = sorted(p for p in folder.iterdir() if p.is_file() and not p.name.startswith("."))
    paths = [path for path in files if path.suffix.lower() == ".txt"]
    if not paths:
        raise InputError(tr("The folder {folder} has no .txt files.", folder=folder.name))
    check_bytes(sum(path.stat().st_size for path in paths), tr("The folder"))
    texts = []
    for path in paths:
        checkpoint()
        data = path.read_bytes()
        try:
            texts.append(data.decode(_encoding(data)).strip())
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from error
        progress(len(texts) / len(paths))
    columns = (
        Column("file", "label", np.array([path.name for path in paths], dtype=object)),
        Column("text", "text", np.array(texts, dtype=object)),
    )
    others = [path.name for path in files if path.suffix.lower() != ".txt"]
    messages = (
        [tr("Skipped {files}: only .txt is read.", files=listed("file", others))] if others else []
    )
    return assemble(folder.resolve().name, columns, messages)


def _encoding(data: bytes) -> str:
    try:
        data.isascii() or data.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        # Unrestricted, the guess is mostly wrong on files as short as a class's.
        likely = ["utf_16", "gb18030", "cp1252"]
        if match := from_bytes(data, cp_isolation=likely, threshold=1.0).best():
            return match.encoding
        raise _not_text() from None
    return "utf-8-sig"


def _not_text() -> InputError:
    return InputError(
        tr(
            "This is not a table that emviz can read. Save it as CSV in UTF-8, as a "
            "workbook, or as .npy or .mat; unpack an archive first."
        )
    )


def _split(lines: Iterator[str], separator: str, size: int) -> Iterator[Block]:
    first = 1
    while texts := list(islice(lines, size)):
        end = first + len(texts)
        if '"' in "".join(texts):
            starts, rows = [], []
            for span, row in split_quoted(chain(texts, lines), separator, first):
                starts.append(span.start)
                rows.append(row)
                if span.stop >= end:
                    end = span.stop  # a quoted cell may have run past the block
                    break
            yield Cells(starts, rows)
        else:
            yield UnquotedLines(
                range(first, end), texts, None if separator == SPACES else separator
            )
        first = end


def _read_typed(stream: Iterator[str], name: str) -> Table | None:
    """What people type without thinking of a table: flips, or a list of numbers on one line."""
    filled = (plain(line) for line in stream if line.strip())
    lines = list(islice(filled, 2))
    if len(lines) == 1:
        items = _GAPS.split(lines[0].strip("[],; "))
        if len(items) == 1 and (items[0].count(",") > 1 or not is_number(items[0])):
            items = items[0].split(",")
        if all(map(FLIPS.fullmatch, items)):
            return _flips(items, name)
        if len(items) > 1 and all(map(is_number, items)):
            reader = ColumnReader("x1", "item")
            reader.add(items, range(1, len(items) + 1))
            return Table(name, (reader.finish(),), (tr("The one line was read as one column."),))
    elif lines and FLIPS.fullmatch(_joined(lines[0])):
        rounds = [_joined(line) for line in (*lines, *filled)]
        if all(map(FLIPS.fullmatch, rounds)):
            return _flips(rounds, name)
    return None


def _joined(line: str) -> str:
    return re.sub(r"[\s,;、]", "", line)


def _flips(rounds: list[str], name: str) -> Table:
    values = np.array([spell_flips(flips) for flips in rounds], dtype=object)
    return Table(name, (Column("flips", "flips", values),))
