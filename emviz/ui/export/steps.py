"""An export is a generator. It computes on the worker, and hands its painting to the GUI thread,
which owns the fonts and formulas. Without a window, one thread does both."""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# The share that is done, painting that must happen before the export goes on, or just a pause.
Step: TypeAlias = float | Callable[[], None] | None
Steps: TypeAlias = Generator[Step, None, T]


def on_gui(paint: Callable[[], T]) -> Steps[T]:
    results: list[T] = []
    yield lambda: results.append(paint())
    return results[0]


def run_through(steps: Steps[T], report: Callable[[float], object] = lambda _: None) -> T:
    try:
        while True:
            if callable(step := next(steps)):
                step()
            elif step is not None:
                report(step)
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        steps.close()  # which removes a half-written draft
