"""One half-step in its context: everything that the views show at once."""

from dataclasses import dataclass

from emviz.arrays import Array
from emviz.engine.frame import Frame
from emviz.engine.history import History
from emviz.engine.steps import Leg
from emviz.engine.stopping import Stop
from emviz.models.base import Model


@dataclass(frozen=True, eq=False)
class Moment:
    """`frame` is one of `before`, `after_e` and `after_m`, which make up its iteration.

    The run is computed ahead to the end of that iteration, so its M-step is always known.
    """

    model: Model
    frame: Frame
    before: Frame
    after_e: Frame
    after_m: Frame
    path: list[Frame]  # some of the way here, ending with `frame`
    trace: Array  # up to and including `frame`
    leg: Leg  # that made `frame`
    stop: Stop | None  # if the run ends at `frame`
    history: History  # only for use on the thread that runs it
    pinned: tuple[tuple[str, History], ...] = ()  # named runs on the same data, to compare with

    @classmethod
    def at(cls, history: History, index: int) -> "Moment":
        index = history.reach(index)
        end = history.reach(max(2, index + index % 2))
        is_last = index == len(history) - 1
        return cls(
            history.model,
            history[index],
            history[end - 2],
            history[end - 1],
            history[end],
            history.path(index),
            history.trace[: index + 1],
            history.leg_at(index),
            history.stop if is_last else None,
            history,
        )
