"""One half-step of a run."""

from dataclasses import dataclass
from typing import Any, Literal

from emviz.models.base import Expectation, Flag
from emviz.models.parameters import Theta

Phase = Literal["start", "E", "M"]


def phase_at(index: int) -> Phase:
    return "start" if index == 0 else "E" if index % 2 else "M"


def iteration_at(index: int) -> int:
    return (index + 1) // 2


@dataclass(frozen=True, eq=False)
class Frame:
    """Index 0 is the start; 2t − 1 and 2t are the E-step and the M-step of iteration t."""

    index: int
    theta: Theta
    loglik: float | None
    q: Expectation | None  # none at the start
    q_value: float | None  # Q of this q at this θ
    upcoming: Expectation | None = None  # the pass that gave L also holds the next E-step
    flags: tuple[Flag, ...] = ()
    by_hand: bool = False
    passes: int = 1  # over the data, since the start
    memory: Any = None  # whatever the algorithm carries from one M-step to the next
    remark: str = ""  # the algorithm's own words on an M-step

    @property
    def phase(self) -> Phase:
        return phase_at(self.index)

    @property
    def iteration(self) -> int:
        return iteration_at(self.index)

    @property
    def entropy(self) -> float | None:
        return None if self.q is None else self.q.entropy

    @property
    def bound(self) -> float | None:
        return None if self.q is None or self.q_value is None else self.q_value + self.q.entropy

    @property
    def kl(self) -> float | None:
        if self.loglik is None or (bound := self.bound) is None:
            return None
        gap = self.loglik - bound
        return 0.0 if abs(gap) < rounding(self.loglik, self.q_value or 0) else gap


def rounding(*totals: float) -> float:
    """The size of the rounding error in a difference of such totals."""
    return 4e-15 * min(max(1.0, *map(abs, totals)), 1e300)
