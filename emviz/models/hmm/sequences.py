"""Rows of a table as the steps of one or several sequences."""

from dataclasses import dataclass, replace

import numpy as np

from emviz.arrays import Indices, Mask
from emviz.data.table import Column, Selection
from emviz.errors import InputError
from emviz.language import for_tr, tr
from emviz.models.base import Option

SEQUENCE = Option("sequence", for_tr("Sequence"), None, is_column=True)


@dataclass(frozen=True, eq=False)
class Sequences:
    steps: Selection  # every row, one sequence after another
    starts: Indices
    seen: Mask  # a step with a missing cell keeps its place, but emits nothing
    observed: Selection

    @classmethod
    def of(cls, data: Selection, column: str | None) -> "Sequences":
        """Rows with the same value in `column` form a sequence, in the order of the table."""
        if data.counts is not None:
            raise InputError(tr("A hidden Markov model takes no counts: each row is one step."))
        starts = np.zeros(1, dtype=int)
        if column is not None:
            labels = data.table[column]
            if data.rows is not None:  # as when a model is bound again to its own data
                labels = replace(labels, values=labels.values[data.rows])
            order, starts = _group(labels)
            data = take(data, order)
        observed = data.complete()
        seen = ~np.any([c.missing for c in data.columns], axis=0)
        if not seen.all():
            message = tr(
                "Steps with a missing cell keep their place in the sequence, as unobserved: "
                "{count:,} of {total:,}.",
                count=(~seen).sum(),
                total=len(data),
            )
            data = replace(data, messages=(*data.messages, message))
        return cls(data, starts, seen, observed)


def take(data: Selection, rows: Indices) -> Selection:
    columns = tuple(replace(column, values=column.values[rows]) for column in data.columns)
    return replace(data, columns=columns, rows=rows if data.rows is None else data.rows[rows])


def _group(labels: Column) -> tuple[Indices, Indices]:
    """The rows, grouped in order of first appearance, and where each group starts."""
    if labels.missing.any():
        raise InputError(
            tr(
                "Row {row:,} belongs to no sequence: its cell in “{name}” is missing.",
                row=labels.missing.argmax() + 1,
                name=labels.name,
            )
        )
    _, first, group = np.unique(labels.values, return_index=True, return_inverse=True)
    if len(first) == len(group):
        raise InputError(
            tr(
                "Every row has its own value in “{name}”, so no sequence would have a second "
                "step. Choose a column that names each row's sequence, or none.",
                name=labels.name,
            )
        )
    order = np.argsort(first[group], kind="stable")
    return order, np.flatnonzero(np.diff(group[order], prepend=-1))
