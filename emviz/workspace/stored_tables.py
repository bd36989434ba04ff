"""Tables as members of a workspace's archive. Values that tables share are stored once."""

import json
from collections import defaultdict
from collections.abc import Generator, Iterable
from itertools import count
from typing import Any, get_args
from zipfile import ZipFile

import numpy as np

from emviz.arrays import Array
from emviz.data.limits import check_shape
from emviz.data.table import Column, Kind, Table
from emviz.workspace.archive import read

CHUNK_ROWS = 50_000


def pack(
    tables: Iterable[Table], members: dict[str, memoryview]
) -> Generator[None, None, list[dict[str, Any]]]:
    """Add the values to `members`, and return a record of each table."""
    places: dict[int, str] = {}
    records = []
    for table in tables:
        for column in table.columns:
            if id(column.values) not in places:
                place = places[id(column.values)] = f"columns/{len(places)}"
                members |= yield from _members(column, place)
        columns = [
            {"name": c.name, "kind": c.kind, "values": places[id(c.values)]} for c in table.columns
        ]
        records.append({"name": table.name, "messages": table.messages, "columns": columns})
    return records


def unpack(records: list[dict[str, Any]], archive: ZipFile) -> list[Table]:
    known: dict[tuple[str, bool], Array] = {}

    def column(record: dict[str, Any]) -> Column:
        if (kind := record["kind"]) not in get_args(Kind):
            raise ValueError(kind)
        key = (record["values"], kind in ("number", "index"))
        if key not in known:
            known[key] = _values(archive, *key)
        return Column(str(record["name"]), kind, known[key])

    tables = []
    for record in records:
        columns = tuple(map(column, record["columns"]))
        (rows,) = {len(each.values) for each in columns}
        check_shape(rows, len(columns))
        tables.append(Table(str(record["name"]), columns, tuple(map(str, record["messages"]))))
    return tables


def _members(column: Column, place: str) -> Generator[None, None, dict[str, memoryview]]:
    if column.is_numeric:
        return {f"{place}.f64": _bytes(np.ascontiguousarray(column.values, "<f8"))}
    numbering: dict[str, int] = defaultdict(count().__next__)
    codes = np.empty(len(column.values), "<u4")
    for start in range(0, len(codes), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        codes[rows] = [numbering[text] for text in column.values[rows]]
        yield
    texts = json.dumps(list(numbering)).encode()
    return {f"{place}.u32": _bytes(codes), f"{place}.json": memoryview(texts)}


def _bytes(array: Array) -> memoryview:
    return array.view(np.uint8).data


def _values(archive: ZipFile, place: str, is_numeric: bool) -> Array:
    if is_numeric:
        return np.frombuffer(read(archive, f"{place}.f64"), "<f8")
    texts = np.array(list(map(str, json.loads(read(archive, f"{place}.json")))), dtype=object)
    return texts.take(np.frombuffer(read(archive, f"{place}.u32"), "<u4"))
