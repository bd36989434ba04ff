"""An algorithm is a rule for q and a rule for θ, around the same loop."""

from dataclasses import dataclass
from typing import Any, ClassVar

from emviz.engine.frame import Frame
from emviz.errors import InputError
from emviz.models.base import EXACT, HARD, Expectation, Flag, Model, Rule
from emviz.models.parameters import Held, Theta


@dataclass(frozen=True)
class Move:
    """Where an M-step goes."""

    theta: Theta
    flags: tuple[Flag, ...] = ()
    upcoming: Expectation | None = None  # the pass at θ, if choosing θ has made it already
    passes: int = 0  # that choosing θ took
    memory: Any = None


@dataclass(frozen=True)
class Algorithm:
    """Plain EM. The others change one of its two rules."""

    name: ClassVar[str] = "em"
    title: ClassVar[str] = "EM"

    seed: int = 0

    @classmethod
    def objection(cls, model: type[Model]) -> str | None:
        """Why this algorithm has no meaning for the model, if it has none."""
        return None

    def rule(self, iteration: int) -> Rule:
        return EXACT

    def move(self, model: Model, frame: Frame, q: Expectation, held: Held) -> Move:
        return Move(*model.maximise(q.stats, frame.theta, held))


class Hard(Algorithm):
    name = "hard"
    title = "Hard EM"

    @classmethod
    def objection(cls, model: type[Model]) -> str | None:
        if model.discrete_z:
            return None
        return (
            f"{cls.title} puts all of q on one value of Z. In this model Z is continuous, "
            "so KL would be infinite."
        )

    def rule(self, iteration: int) -> Rule:
        return HARD


ALGORITHMS = {algorithm.name: algorithm for algorithm in (Algorithm, Hard)}


def choose_algorithm(name: str, model: Model, seed: int) -> Algorithm:
    if name not in ALGORITHMS:
        raise InputError(f"There is no algorithm “{name}”. Choose from: {', '.join(ALGORITHMS)}.")
    if objection := ALGORITHMS[name].objection(type(model)):
        raise InputError(objection)
    return ALGORITHMS[name](seed)
