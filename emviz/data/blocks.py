"""Runs of rows, as a text file or a sheet hands them over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from emviz.arrays import Array

Row = list[str]
Progress = Callable[[float], None]


def rows_per_block(width: int) -> int:
    """Few enough that other threads never wait long."""
    return max(100, 2400 // width)


class Block(Protocol):
    @property
    def lines(self) -> Sequence[int]:
        """The line on which each row starts."""

    def rows(self) -> list[Row]: ...

    def numbers(self, mark: str) -> Array | None:
        """All cells at once, if they are plain numbers and there is a quick way to read them."""


@dataclass(frozen=True)
class Cells:
    lines: Sequence[int]
    cells: list[Row]

    def rows(self) -> list[Row]:
        return self.cells

    def numbers(self, mark: str) -> None:
        return None


@dataclass(frozen=True)
class UnquotedLines:
    lines: range
    texts: list[str]
    separator: str | None  # None is any run of white space

    def rows(self) -> list[Row]:
        return [text.split(self.separator) for text in self.texts]

    def numbers(self, mark: str) -> Array | None:
        texts = self.texts
        if mark == ",":
            if self.separator == "," or "." in "".join(texts):
                return None
            texts = [text.replace(",", ".") for text in texts]
        if not texts[0].strip():  # NumPy warns of a block with no data
            return None
        try:
            values = np.loadtxt(texts, delimiter=self.separator, comments=None, ndmin=2)
        except ValueError:
            return None
        return values if len(values) == len(texts) and not np.isinf(values).any() else None
