"""The two ways in which work ends early."""

from collections.abc import Callable
from contextvars import ContextVar


class InputError(ValueError):
    """Data, options or parameters that cannot be used. The message names the cause."""


class Cancelled(Exception):
    """Raised inside a computation whose result nobody wants any more."""


is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


def checkpoint() -> None:
    """Give up here if the work was cancelled. Long computations call this between blocks."""
    if is_cancelled.get()():
        raise Cancelled
