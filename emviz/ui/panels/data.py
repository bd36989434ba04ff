"""Choosing the data: an example, a file and its columns, or a generated sample."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox, QFileDialog, QHBoxLayout, QMenu, QSlider, QWidget

from emviz.data.generate import Recipe, generate
from emviz.data.read import read_file
from emviz.ui.panels.controls import Chooser, Stepper, add_action, button, form, label
from emviz.ui.session import Session
from emviz.workspace.examples import examples
from emviz.workspace.setup import Setup

MOST_LISTED_COLUMNS = 200


class DataPanel(QWidget):
    truth_toggled = Signal()
    workspace_chosen = Signal(object)  # the Path of a .emviz file
    file_opened = Signal(object)  # the Path of a data file, once it is open

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        titles = {name: example.title for name, example in examples().items()}
        self.examples = Chooser("Example", titles, self.open_example)
        self.open = button("Open…", "Open a file of your own", self.choose_file)
        self.generate = button("Generate", "Draw a sample from a known mixture", self._generate)
        self.columns = button("", "Choose the columns to fit")
        self.columns.setProperty("opensMenu", True)
        self.columns.setMenu(QMenu(self))
        self.columns.menu().aboutToShow.connect(self._list_columns)
        self.credit = label(name="note", wrap=True)
        self.generator = self._make_generator()
        buttons = QHBoxLayout()
        buttons.addWidget(self.open)
        buttons.addWidget(self.generate)
        rows = form(self)
        rows.addRow(label("Data", name="heading"))
        for row in (self.examples, buttons, self.generator, self.columns, self.credit):
            rows.addRow(row)  # type: ignore[call-overload]
        session.changed.connect(self._on_changed)

    def add_actions(self, file: QMenu, edit: QMenu) -> None:
        add_action(file, "&Open…", self.choose_file, QKeySequence.StandardKey.Open)
        listed = file.addMenu("&Examples")
        for name, example in examples().items():
            add_action(listed, example.title, partial(self.open_example, name))

    def open_example(self, name: str) -> None:
        self.session.load(examples()[name].setup)

    def open_file(self, path: Path) -> None:
        def open_it(setup: Setup) -> None:
            with self.session.editing() as workspace:
                workspace.open(setup)
            self.file_opened.emit(path)

        if path.suffix.lower() == ".emviz":
            self.workspace_chosen.emit(path)
        else:
            steps = (Setup(read_file(each)) for each in [path])
            self.session.submit("load", steps, open_it, priority=1)

    def choose_file(self) -> None:
        dialog = QFileDialog(self, "Open data")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda path: self.open_file(Path(path)))
        dialog.open()

    def _make_generator(self) -> QWidget:
        self.recipe = recipe = Recipe()
        self.steppers = {
            name: Stepper(name, getattr(recipe, name), limits, partial(self._set_recipe, name))
            for name, limits in (
                ("size", (10, 10**7)),
                ("components", (1, 20)),
                ("seed", (0, 10**6)),
            )
        }
        self.steppers["size"].setStepType(Stepper.StepType.AdaptiveDecimalStepType)
        self.overlap = QSlider(Qt.Orientation.Horizontal, maximum=100, accessibleName="Overlap")
        self.overlap.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.overlap.valueChanged.connect(lambda value: self._set_recipe("overlap", value / 100))
        self.overlap.sliderPressed.connect(lambda: setattr(self, "_gesture", object()))
        self._gesture = object()
        self.truth = QCheckBox("Show the true parameters")
        self.truth.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.truth.toggled.connect(self.truth_toggled)
        generator = QWidget()
        rows = form(generator)
        for title, name in (("Rows", "size"), ("Sources", "components"), ("Seed", "seed")):
            rows.addRow(title, self.steppers[name])
        rows.insertRow(2, "Overlap", self.overlap)
        rows.addRow(self.truth)
        return generator

    def _set_recipe(self, name: str, value: Any) -> None:
        self.recipe = replace(self.recipe, **{name: value})
        self._generate()

    def _generate(self) -> None:
        recipe = self.recipe

        def make() -> Setup:
            table, truth = generate(recipe)
            return Setup(
                table, options={"k": recipe.components}, attempt=1, truth=truth, recipe=recipe
            )

        self.session.load(make, self._gesture if self.overlap.isSliderDown() else None)

    def _chosen(self) -> tuple[str, ...]:
        session = self.session
        if session.workspace.setup.columns is None and session.scene and session.is_current:
            return session.scene.moment.model.data.names
        return session.workspace.setup.columns or ()

    def _list_columns(self) -> None:
        """Models read columns in order, so a ticked one joins at the end."""
        menu, setup, chosen = self.columns.menu(), self.session.workspace.setup, self._chosen()
        menu.clear()
        for column in setup.table.columns[:MOST_LISTED_COLUMNS]:
            name = column.name
            toggled = tuple(c for c in chosen if c != name) if name in chosen else (*chosen, name)
            place = f"{chosen.index(name) + 1}" if name in chosen else column.kind
            action = menu.addAction(f"{name.replace('&', '&&')}\t{place}")
            action.triggered.connect(partial(self._reconfigure, {"columns": toggled}))
            action.setCheckable(True)
            action.setChecked(name in chosen)
        menu.addSeparator()
        counts = menu.addMenu("Row counts")
        for counted in (None, *setup.table.names("number")[:MOST_LISTED_COLUMNS]):
            rest = tuple(c for c in chosen if c != counted) or None
            action = counts.addAction((counted or "One each").replace("&", "&&"))
            action.triggered.connect(
                partial(self._reconfigure, {"counts": counted, "columns": rest})
            )
            action.setCheckable(True)
            action.setChecked(counted == setup.counts)

    def _reconfigure(self, changes: dict[str, Any], _: bool = False) -> None:
        with self.session.editing() as workspace:
            workspace.reconfigure(truth=None, **changes)

    def _on_changed(self) -> None:
        setup = self.session.workspace.setup
        self.examples.setPlaceholderText(setup.table.name)
        self.examples.set_value(setup.example)
        self.credit.setText(setup.credit)
        self.credit.setVisible(bool(setup.credit))
        text = f"{len(setup.table):,} rows · {', '.join(self._chosen()) or 'choose columns'}"
        room = max(self.width() - 36, 100)
        elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        self.columns.setText("  " + elided.replace("&", "&&"))
        self.generator.setVisible(setup.recipe is not None)
        if setup.recipe and not self.session.worker.is_busy_with("load"):
            self.recipe = setup.recipe
        for name, stepper in self.steppers.items():
            stepper.set_value(getattr(self.recipe, name))
        self.overlap.blockSignals(True)
        self.overlap.setValue(round(100 * self.recipe.overlap))
        self.overlap.blockSignals(False)
