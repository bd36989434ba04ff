"""A first guess at the model for a table, from its columns' kinds, names and values."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from emviz.arrays import Array
from emviz.data.table import Column, Table
from emviz.models import MODELS
from emviz.workspace.setup import Setup

SAMPLE_ROWS = 5_000
FEW_CATEGORIES = 7
MANY_BLANKS = 0.1  # of the rows: beyond this, leaving them out would bias the fit

_COUNTS = re.compile(r"counts?|freq(uency)?|n|频数|人数", re.IGNORECASE)
_TRIALS = re.compile(r"trials|tosses|flips|total|n|次数", re.IGNORECASE)
_TIME = re.compile(r"t|time|step|day|week|month|year|年份?", re.IGNORECASE)
_DURATION = re.compile(r"time|hours|days|weeks|months|years|duration|surv|时间", re.IGNORECASE)


def suggest(table: Table) -> Setup:
    """The set-up that most likely suits the table, with the model's good start."""
    stride = max(1, len(table) // SAMPLE_ROWS)
    columns = tuple(replace(column, values=column.values[::stride]) for column in table.columns)
    return replace(next(_guesses(Table(table.name, columns))), table=table)


def _guesses(table: Table) -> Iterator[Setup]:
    """The most particular come first."""
    numbers = [column for column in table.columns if column.kind == "number"]
    if flips := table.names("flips"):
        outcomes = {(len(row), row.count("H")) for row in table[flips[0]].values if row}
        yield Setup(table, "binomial", flips[:1], options={"k": 1} if len(outcomes) < 2 else {})
    if (texts := table.names("text")) and len(numbers) < 2:
        yield Setup(table, "lda", texts[-1:])
    yield from _for_frequencies(table)
    if not numbers and (items := MODELS["latent-class"].default_columns(table)):
        yield Setup(table, "latent-class" if len(items) > 1 else "hmm-categorical", items)
    if numbers and all(map(_is_whole, numbers)):
        yield from _for_whole_numbers(table, numbers)
    if len(numbers) == 2 and _is_binary(numbers[1]) and _DURATION.search(numbers[0].name):
        yield Setup(table, "censored-exponential", _names(numbers))
    yield _for_measurements(table, numbers)


def _for_frequencies(table: Table) -> Iterator[Setup]:
    """Distinct values or categories, then how often each was seen."""
    *described, counts = table.columns
    if not described or counts.kind != "number" or counts.n_missing or not _is_whole(counts):
        return
    is_named = _COUNTS.fullmatch(counts.name)
    if len(described) > 1:
        items = MODELS["latent-class"].default_columns(Table(table.name, tuple(described)))
        if is_named and len(described) > 2 and items == _names(described):
            yield Setup(table, "latent-class", items, counts.name)
        return
    values, names = described[0], _names([*described, counts])
    seen = set(values.values.tolist())
    if len(seen) < len(table):
        return
    if values.kind == "label" and seen <= {"A", "B", "AB", "O"} and len(seen) > 2:
        yield Setup(table, "alleles", names)
    if values.name.lower() == "phenotype":
        yield Setup(table, "alleles", names, options={"system": "dominance"})
    if is_named and len(seen) == 4 and 0 not in seen:
        yield Setup(table, "linkage", names)
    if values.kind == "number" and _is_whole(values):
        tails_off = counts.values[-1] < counts.values.max() / 10
        if 0 in seen and (is_named or (tails_off and seen == set(range(len(table))))):
            yield Setup(table, "poisson", names[:1], counts.name)


def _for_whole_numbers(table: Table, numbers: list[Column]) -> Iterator[Setup]:
    names, first = _names(numbers), _present(numbers[0])
    if len(numbers) == 1:
        if _is_binary(numbers[0]):
            yield Setup(table, "binomial", names)
        if np.median(first) < 30:  # larger whole numbers are more often rounded measurements
            if not any(map(_TIME.fullmatch, table.names("index"))):
                yield Setup(table, "poisson", names)
            yield Setup(table, "hmm-categorical" if _is_item(numbers[0]) else "hmm-poisson", names)
    elif len(numbers) == 2:
        if _TRIALS.fullmatch(names[1]) and not (numbers[0].values > numbers[1].values).any():
            yield Setup(table, "binomial", names)
    else:
        mostly_binary = sum(map(_is_binary, numbers)) > 0.9 * len(numbers)
        have_zeros = sum(0 in column.values for column in numbers) > 0.9 * len(numbers)
        if len(numbers) >= 12 and have_zeros and not mostly_binary:
            yield Setup(table, "lda", names)
        if mostly_binary or all(map(_is_item, numbers)):
            answers = Table(table.name, tuple(numbers))
            yield Setup(table, "latent-class", MODELS["latent-class"].default_columns(answers))


def _for_measurements(table: Table, numbers: list[Column]) -> Setup:
    # A component would collapse onto either value of a yes-or-no column.
    measured = [c for c in numbers if set(_present(c).tolist()) != {0, 1}] or numbers
    measured = [column for column in measured if column.n_missing < len(table)]
    names = _names(measured) or None
    if len(measured) > 1 and np.any([c.missing for c in measured], axis=0).mean() > MANY_BLANKS:
        return Setup(table, "missing-normal", names)
    is_wide = len(measured) > 2 and len(table) < 4 * len(measured)
    return Setup(table, "gaussian", names, options={"covariance": "diag"} if is_wide else {})


def _names(columns: list[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _present(column: Column) -> Array:
    return np.asarray(column.values[~column.missing])


def _is_whole(column: Column) -> bool:
    values = _present(column)
    return bool(values.size and (values >= 0).all() and not (values % 1).any())


def _is_binary(column: Column) -> bool:
    return bool(np.isin(_present(column), (0, 1)).all())


def _is_item(column: Column) -> bool:
    return len(np.unique(_present(column))) <= FEW_CATEGORIES
