"""The built-in examples: one JSON file each, in resources/examples."""

import json
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from emviz.assets import asset
from emviz.data.read import read_file
from emviz.language import tr
from emviz.workspace.setup import Setup

OPENING = "old-faithful"


@dataclass(frozen=True)
class Example:
    name: str
    order: int
    title: str
    credit: str
    data: str
    choices: dict[str, Any]  # fields of Setup

    def setup(self) -> Setup:
        table = replace(read_file(asset("data") / self.data), name=tr(self.title), messages=())
        setup = Setup(table, example=self.name, credit=self.credit, **self.choices)
        columns = setup.columns and tuple(setup.columns)
        return replace(setup, columns=columns, locks=frozenset(setup.locks))


@cache
def examples() -> dict[str, Example]:
    found = [
        Example(path.stem, **json.loads(path.read_bytes()))
        for path in asset("examples").glob("*.json")
    ]
    return {example.name: example for example in sorted(found, key=lambda e: e.order)}
