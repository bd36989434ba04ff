"""A run as a recipe: a set-up, and the edits that the user made along the way."""

from dataclasses import dataclass

from emviz.engine.algorithms import choose_algorithm
from emviz.engine.history import History
from emviz.engine.steps import Leg
from emviz.models.base import Model, Rule
from emviz.models.parameters import Theta
from emviz.workspace.setup import Setup


@dataclass(frozen=True, eq=False)
class Edit:
    """The algorithm and locks from half-step `index` on, and that half-step if taken by hand."""

    index: int
    algorithm: str
    locks: frozenset[str]
    theta: Theta | None = None
    rule: Rule | None = None


class Run:
    """Cheap to make. The computing happens in `history`, which belongs to the worker thread."""

    def __init__(self, setup: Setup, edits: tuple[Edit, ...] = (), like: "Run | None" = None):
        """`like` is a run whose bound model, or whose shared half-steps, may save work."""
        self.setup, self.edits = setup, edits
        self._history: History | None = None
        self._model: Model | None = None
        self._trunk: History | None = None
        if like and like.setup.binds_like(setup):
            self._model = like._model
            if like.setup is setup and edits and like._edits_before(edits[-1].index) == edits[:-1]:
                self._trunk = like._history

    def plan_at(self, index: int) -> Edit:
        """The algorithm and locks in force at a half-step."""
        plans = (self.setup, *self._edits_before(index + 1))
        return Edit(index, plans[-1].algorithm, plans[-1].locks)

    def branch(self, edit: Edit) -> "Run":
        return Run(self.setup, (*self._edits_before(edit.index), edit), like=self)

    def history(self) -> History:
        history, trunk = self._history, self._trunk
        if history is None:
            model = self._model = self._model or self.setup.bind()
            legs = tuple(self._leg(model, edit) for edit in self.edits)
            if trunk is not None:
                history = trunk.branch(legs[-1])
            elif legs and legs[0].index == 0:
                history = History(model, legs)
            else:
                history = History(model, (self.setup.first_leg(model), *legs))
            self._history, self._trunk = history, None
        return history

    def release(self) -> None:
        """Free the memory of a run that is not on show. It replays when it is next needed."""
        self._history = self._model = self._trunk = None

    def _edits_before(self, index: int) -> tuple[Edit, ...]:
        return tuple(edit for edit in self.edits if edit.index < index)

    def _leg(self, model: Model, edit: Edit) -> Leg:
        algorithm = choose_algorithm(edit.algorithm, model, self.setup.seed)
        return Leg(edit.index, algorithm, model.held(edit.locks), edit.theta, edit.rule)
