"""Numbers that remember how they were worked out, so that what is shown is what was computed."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

SUM, PRODUCT, POWER, ATOM = range(4)
MOST_TERMS = 5  # of a longer sum or product, the middle is written as …
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Amount:
    """A number, or one for each row. `form` is its name, or else a template for its parts."""

    value: Any
    form: str = ""
    parts: tuple["Amount", ...] = ()
    binding: int = ATOM

    def spell(self, write: Callable[["Amount"], str]) -> str:
        """The arithmetic, with each named amount as `write` gives it."""
        if not self.parts:
            return write(self)
        return self.form.format(*(part.spell(write) for part in self.parts))

    def called(self, name: str) -> "Amount":
        return Amount(self.value, name)

    def __add__(self, other: "Amount") -> "Amount":
        return total([self, other])

    def __mul__(self, other: "Amount") -> "Amount":
        return product([self, other])

    def __sub__(self, other: "Amount") -> "Amount":
        form = f"{_slot(self, SUM)} − {_slot(other, PRODUCT)}"
        return Amount(self.value - other.value, form, (self, other), SUM)

    def __truediv__(self, other: "Amount") -> "Amount":
        form = f"{_slot(self, PRODUCT)} / {_slot(other, POWER)}"
        return Amount(np.divide(self.value, other.value), form, (self, other), PRODUCT)

    def __pow__(self, other: "Amount") -> "Amount":
        form = f"{_slot(self, ATOM)}^{_slot(other, ATOM)}"
        return Amount(np.power(self.value, other.value), form, (self, other), POWER)

    @property
    def squared(self) -> "Amount":
        return Amount(np.square(self.value), f"{_slot(self, ATOM)}²", (self,), POWER)

    @property
    def root(self) -> "Amount":
        return Amount(np.sqrt(self.value), f"√{_slot(self, ATOM)}", (self,), POWER)


def constant(value: float) -> Amount:
    return Amount(value, f"{value:g}")


ONE = constant(1)


def total(terms: Iterable[Amount]) -> Amount:
    return _chain(tuple(terms) or (constant(0),), " + ", operator.add, SUM)


def product(factors: Iterable[Amount]) -> Amount:
    return _chain(tuple(factors) or (ONE,), " × ", operator.mul, PRODUCT)


def normal_density(y: Amount, mean: Amount, sd: Amount) -> Amount:
    z = (y - mean) / sd
    bell = Amount(np.exp(-np.square(z.value) / 2), "exp(−{} / 2)", (z.squared,))
    return bell / (sd * Amount(np.sqrt(2 * np.pi), "√(2π)"))


def sub(symbol: str, index: int) -> str:
    """A symbol with a position as its subscript, counted from 1."""
    return symbol + str(index + 1).translate(SUBSCRIPTS)


def _slot(part: Amount, binding: int) -> str:
    return "{}" if part.binding >= binding else "({})"


def _chain(parts: tuple[Amount, ...], sign: str, join: Any, binding: int) -> Amount:
    if len(parts) == 1:
        return parts[0]
    value = reduce(join, (part.value for part in parts))
    is_long = len(parts) > MOST_TERMS
    parts = (*parts[:2], parts[-1]) if is_long else parts
    slots = [_slot(part, binding) for part in parts]
    return Amount(value, sign.join(slots[:-1] + ["…"] * is_long + slots[-1:]), parts, binding)
