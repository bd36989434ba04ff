"""Choosing the model, its options, the algorithm and the start."""

from functools import partial
from itertools import pairwise
from typing import Any, cast

from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QHBoxLayout, QWidget

from emviz.engine.algorithms import ALGORITHMS
from emviz.language import tr
from emviz.models import MODELS
from emviz.models.base import Option
from emviz.ui.panels.controls import Chooser, Stepper, button, form, label
from emviz.ui.session import Session
from emviz.workspace.setup import Setup

FIRST_OPTION_ROW = 2


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.options: dict[str, Chooser | Stepper] = {}
        self._built_for: object = None
        self.models = Chooser(
            tr("Model"), {n: tr(model.title) for n, model in MODELS.items()}, self._set_model
        )
        titles = {name: tr(algorithm.title) for name, algorithm in ALGORITHMS.items()}
        self.algorithms = Chooser(tr("Algorithm"), titles, self._set_algorithm)
        self.random_start = button(
            tr("Random start"), tr("Start again from a new random θ (N)"), session.new_start
        )
        self.good_start = button(
            tr("Good start"),
            tr("Start again from the θ that `emviz fit` would"),
            partial(session.new_start, False),
        )
        starts = QHBoxLayout()
        starts.addWidget(self.random_start)
        starts.addWidget(self.good_start)
        self._rows = form(self)
        self._rows.addRow(label(tr("Model"), name="heading"))
        self._rows.addRow(self.models)
        self._rows.addRow(tr("Algorithm"), self.algorithms)
        self._rows.addRow(starts)
        session.changed.connect(self._on_changed)

    def _set_model(self, name: str) -> None:
        if name != self.session.workspace.setup.model:
            with self.session.editing() as workspace:
                workspace.reconfigure(model=name)

    def _set_option(self, name: str, value: Any) -> None:
        with self.session.editing() as workspace:
            workspace.reconfigure(options={**workspace.setup.options, name: value})

    def _set_algorithm(self, name: str) -> None:
        with self.session.editing() as workspace:
            workspace.set_plan(algorithm=name)

    def _control(self, option: Option, setup: Setup) -> Chooser | Stepper:
        choose = partial(self._set_option, option.name)
        if option.limits:
            return Stepper(tr(option.label), option.default, option.limits, choose)
        columns = {
            name: name or tr("none") for name in (None, *(c.name for c in setup.table.columns))
        }
        return Chooser(
            tr(option.label),
            columns if option.is_column else {c: tr(c) for c in option.choices},
            choose,
        )

    def _build(self, setup: Setup) -> None:
        model = MODELS[setup.model]
        for _ in self.options:
            row = self._rows.takeRow(FIRST_OPTION_ROW)
            for item in (row.labelItem, row.fieldItem):
                cast(QWidget, item.widget()).hide()
                cast(QWidget, item.widget()).deleteLater()
        self.options = {option.name: self._control(option, setup) for option in model.options}
        for position, option in enumerate(model.options, FIRST_OPTION_ROW):
            self._rows.insertRow(position, tr(option.label), self.options[option.name])
        for earlier, later in pairwise([self.models, *self.options.values(), self.algorithms]):
            self.setTabOrder(earlier, later)
        items = cast(QStandardItemModel, self.algorithms.model())
        for position, algorithm in enumerate(ALGORITHMS.values()):
            objection = algorithm.objection(model)
            items.item(position).setEnabled(objection is None)
            items.item(position).setToolTip(objection or "")

    def _on_changed(self) -> None:
        workspace = self.session.workspace
        setup, options = workspace.setup, MODELS[workspace.setup.model].options
        key = (setup.model, any(option.is_column for option in options) and setup.table)
        if key != self._built_for:
            self._built_for = key
            self._build(setup)
        self.models.set_value(setup.model)
        self.algorithms.set_value(workspace.plan.algorithm)
        for option in options:
            self.options[option.name].set_value(setup.options.get(option.name, option.default))
