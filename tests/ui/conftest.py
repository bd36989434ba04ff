"""A real window, driven by real events. Leaks, Qt warnings and unexpected errors fail a test."""

import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QPointF, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from emviz.ui import session, wording
from emviz.ui.window import Window
from emviz.workspace.examples import OPENING, examples

LEFT_BUTTON = Qt.MouseButton.LeftButton


class Driver:
    """Acts as a user would, and waits until the window has answered."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session

    @property
    def moment(self):
        return self.session.scene.moment

    @property
    def frame(self):
        return self.moment.frame

    @property
    def message(self):
        return self.window.messages.text.text()

    def settle(self):
        """Wait for the worker, then paint, so that each canvas's targets are those on show."""
        while not self.session.worker.is_idle:
            with self.qtbot.waitSignal(self.session.worker.idle, timeout=60_000):
                pass
        for slot in self.window.stage.slots:
            slot.canvas.show_picture(slot.canvas.picture)
            slot.canvas.viewport().repaint()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window, key)
            self.settle()

    def click(self, widget, *at):
        QTest.mouseClick(widget, LEFT_BUTTON, Qt.KeyboardModifier.NoModifier, *at)
        self.settle()

    def choose(self, box, text):
        self.click(box)
        item = box.model().index(box.findText(text), 0)
        assert item.isValid()
        box.view().setCurrentIndex(item)
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        # A closed pop-up counts as part of the window, but would swallow its shortcuts.
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is self.window)

    def canvas(self, view="data"):
        return self.window.stage.slot(view).canvas

    def pixel(self, x, y, view="data"):
        """Where a point of the view's data coordinates is."""
        return self.canvas(view).sketch.point(x, y)

    def handles(self, view="data", tip=""):
        """The pixels of the view's handles whose tips contain `tip`."""
        targets = self.canvas(view).sketch.targets
        return [t.anchor for t in targets if t.anchor and tip in t.hover(t.anchor).tip]

    def click_at(self, pixel, view="data"):
        canvas = self.canvas(view)
        self.click(canvas.viewport(), (pixel * canvas.zoom).toPoint())

    def drag(self, start: QPointF, end: QPointF, view="data"):
        canvas = self.canvas(view)
        start, end = ((pixel * canvas.zoom).toPoint() for pixel in (start, end))
        QTest.mousePress(canvas.viewport(), LEFT_BUTTON, pos=start)
        for at in ((start + end) / 2, end):
            QTest.mouseMove(canvas.viewport(), at)
            self.settle()
        QTest.mouseRelease(canvas.viewport(), LEFT_BUTTON, pos=end)
        self.settle()


@pytest.fixture
def open_window(qtbot, tmp_path, caplog, monkeypatch):
    """Opens a window on an example's name, or on a Setup. All it keeps is under tmp_path."""
    monkeypatch.setattr(session, "TRANSITION_MS", 40)
    windows = []

    def open_it(source=OPENING):
        setup = examples()[source].setup() if isinstance(source, str) else source
        settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        windows.append(window := Window(setup, settings))
        window.files.offer_recovery()
        window.resize(1366, 768)
        window.show()
        driver = Driver(qtbot, window)
        driver.activate()
        driver.settle()
        return driver

    yield open_it
    wording.choose("en", "default")
    for window in windows:
        window.files.discard()
        assert window.close()
        assert window.session.worker.isFinished()
        for owner in (window.session, window.files):
            assert not owner.findChild(QTimer).isActive()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert gc.isenabled()
    assert not [w for w in QApplication.topLevelWidgets() if isinstance(w, Window)]
    assert not [t for t in threading.enumerate()[1:] if not t.daemon and "blocks" not in t.name]
    assert not [record.exc_info for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def app(open_window):
    return open_window()
