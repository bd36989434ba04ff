"""Everything that determines a run before the user steps in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from emviz import models
from emviz.data.table import Table
from emviz.engine.algorithms import choose_algorithm
from emviz.engine.restarts import seeded_start
from emviz.engine.steps import Leg
from emviz.models.base import Model, Options


@dataclass(frozen=True, eq=False)
class Setup:
    table: Table
    model: str = "gaussian"
    columns: tuple[str, ...] | None = None  # None lets the model choose
    counts: str | None = None
    options: Options = field(default_factory=dict)
    algorithm: str = "em"
    locks: frozenset[str] = frozenset()
    start: Mapping[str, Any] | None = None  # None draws one from the seed and the attempt
    seed: int = 0
    attempt: int = 0
    credit: str = ""  # where the data come from
    truth: Mapping[str, Any] | None = None  # the θ that generated them, if known

    def bind(self) -> Model:
        return models.bind(self.model, self.table, self.columns, self.counts, self.options)

    def first_leg(self, model: Model) -> Leg:
        algorithm = choose_algorithm(self.algorithm, model, self.seed)
        held = model.held(self.locks)
        if self.start is None:
            return Leg(0, algorithm, held, seeded_start(model, self.seed, self.attempt))
        return Leg(0, algorithm, held, model.accept(self.start))
