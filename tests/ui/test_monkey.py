"""A seeded monkey that does not wait for the window. EMVIZ_MONKEY is how many actions it takes."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from emviz.workspace.examples import examples
from emviz.workspace.views import VIEW_TITLES
from tests.ui.conftest import LEFT_BUTTON

ACTIONS = int(os.environ.get("EMVIZ_MONKEY", "250"))
SEEDS = [int(seed) for seed in os.environ.get("EMVIZ_MONKEY_SEEDS", "1,2").split(",")]
KEYS = ["Right"] * 5 + ["Left", "End", "Home", "P", "N", "Ctrl+Z", "Ctrl+Y", "Ctrl+K", "Esc"]


class Monkey:
    def __init__(self, app, seed):
        self.app, self.window, self.random = app, app.window, random.Random(seed)

    def act(self):
        moves = [self.press] * 6 + [self.drag] * 4 + [self.choose] * 3 + [self.reveal] * 2
        moves += [self.open_example, self.poke_table, self.step_option, self.rearrange, self.remedy]
        self.random.choice(moves)()
        QTest.qWait(self.random.choice([0, 0, 5, 25]))

    def press(self):
        QTest.keySequence(self.window, self.random.choice(KEYS))

    def drag(self):
        canvas = self.random.choice(self.window.stage.slots).canvas
        if canvas.isVisible() and canvas.sketch and canvas.sketch.targets:
            target = self.random.choice(canvas.sketch.targets)
            self._drag(canvas.viewport(), (target.rect.center() * canvas.zoom).toPoint())

    def poke_table(self):
        viewport = self.window.parameters.viewport()
        self._drag(viewport, QPoint(self.random.randrange(170), self.random.randrange(170)))
        viewport.parent().reset()  # closes any editor

    def choose(self):
        areas = (self.window.stage, self.window.model)
        boxes = [box for area in areas for box in area.findChildren(QComboBox) if box.isVisible()]
        box = self.random.choice(boxes)
        index = self.random.randrange(max(1, box.count()))
        if box.model().flags(box.model().index(index, 0)) & Qt.ItemFlag.ItemIsEnabled:
            box.activated.emit(index)

    def step_option(self):
        if k := self.window.model.options.get("k"):
            k.stepBy(self.random.choice([-1, 1]))

    def reveal(self):
        self.random.choice(self.window.stage.slots).set_view(self.random.choice(list(VIEW_TITLES)))

    def open_example(self):
        self.window.data.open_example(self.random.choice(list(examples())))

    def rearrange(self):
        self.window.resize(self.random.randrange(1000, 1900), self.random.randrange(600, 1000))
        self.window.stage.enlarge(self.random.choice([None] * 15 + self.window.stage.slots))

    def remedy(self):
        if self.window.messages.remedy.isVisible():
            self.window.messages.remedy.click()

    def _drag(self, widget, at):
        QTest.mouseMove(widget, at)
        QTest.mousePress(widget, LEFT_BUTTON, pos=at)
        for _ in range(self.random.randrange(4)):
            at += QPoint(*(round(self.random.gauss(0, 70)) for _ in "xy"))
            QTest.mouseMove(widget, at)
            QApplication.processEvents()
        QTest.mouseRelease(widget, LEFT_BUTTON, pos=at)


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_and_no_picture_is_stale(app, seed):
    monkey, session = Monkey(app, seed), app.session
    for done in range(1, ACTIONS + 1):
        monkey.act()
        if done % 25 == 0:
            session.step(0)
            app.qtbot.waitUntil(lambda: not session.is_making_scene, timeout=60_000)
            if session.scene:
                assert session.scene.run is session.workspace.run
                assert app.frame.index == session.workspace.position
                shown = [slot for slot in app.window.stage.slots if slot.isVisible()]
                assert all(slot.canvas.picture.frame.index == app.frame.index for slot in shown)
