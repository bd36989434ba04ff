"""The Python interface: `fit` and `show`."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emviz.data.read import as_table
from emviz.engine.frame import iteration_at, phase_at
from emviz.engine.history import History
from emviz.engine.restarts import bic, restart, score
from emviz.engine.stopping import Status
from emviz.errors import InputError
from emviz.models.parameters import Theta
from emviz.workspace.examples import OPENING, examples
from emviz.workspace.setup import Setup

Names = str | Sequence[str]
Start = Mapping[str, Any] | str | Path


@dataclass(frozen=True)
class Fit:
    """A finished run. `loglik` belongs to `theta`; what cannot be computed is None."""

    status: Status
    messages: list[str]
    iterations: int
    loglik: float | None
    bic: float | None
    theta: Theta
    trace: list[dict[str, Any]] = field(repr=False)


def fit(data: object, *, iterations: int | None = None, restarts: int = 1, **choices: Any) -> Fit:
    """Fit a model to an array, a data frame or a file.

    Parameters
    ----------
    iterations
        Take exactly this many, without the stopping rule.
    restarts
        How many starts to try. The best run that did not collapse is returned.
    **choices
        `model`, `columns`, `counts`, `algorithm`, `start`, `lock`, `seed`, and the model's own
        options such as `k` and `covariance`, as on the command line.
    """
    if iterations is not None and iterations < 0:
        raise InputError("iterations must be 0 or more.")
    if restarts < 1:
        raise InputError("restarts must be 1 or more.")
    setup = describe(data, **choices)
    model = setup.bind()
    first = setup.first_leg(model)
    runs = (restart(model, first, attempt, iterations) for attempt in range(restarts))
    return _summarise(max(runs, key=score))


def show(data: object = None, *, example: str = OPENING, **choices: Any) -> None:
    """Open the window on `data`, with the choices that `fit` takes, or else on an example."""
    if example not in examples():
        raise InputError(f"There is no example “{example}”. Choose from: {', '.join(examples())}.")
    setup = examples()[example].setup() if data is None else describe(data, **choices)

    from emviz.ui.app import launch

    launch(setup)


def describe(
    data: object,
    *,
    model: str = "gaussian",
    columns: Names | None = None,
    counts: str | None = None,
    algorithm: str = "em",
    start: Start | None = None,
    lock: Names = (),
    seed: int = 0,
    **options: Any,
) -> Setup:
    if seed < 0:
        raise InputError("seed must be 0 or more.")
    return Setup(
        as_table(data),
        model,
        None if columns is None else _names(columns),
        counts,
        options,
        algorithm,
        frozenset(_names(lock)),
        _read_start(Path(start)) if isinstance(start, str | Path) else start,
        seed,
    )


def _names(names: Names) -> tuple[str, ...]:
    return tuple(map(str.strip, names.split(",")) if isinstance(names, str) else map(str, names))


def _read_start(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read θ from {path.name}: {error}") from error


def _summarise(history: History) -> Fit:
    last, data = history.finish(), history.model.data
    assert history.stop is not None
    names = ["loglik", "bound", "kl", "Q", "entropy"]
    trace = [
        {"iteration": iteration_at(index), "phase": phase_at(index)}
        | {name: x if math.isfinite(x) else None for name, x in zip(names, row, strict=True)}
        for index, row in enumerate(history.trace[names].tolist()[1:], 1)
    ]
    messages = [*data.table.messages, *data.messages, *history.stop.messages]
    return Fit(
        history.stop.status, messages, last.iteration, last.loglik, bic(history), last.theta, trace
    )
