"""Opening the window, from the command line, a script or IPython."""

import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt
from PySide6.QtWidgets import QApplication

from emviz.ui import wording
from emviz.ui.session import explain, log
from emviz.ui.window import USUAL_SIZE, Window
from emviz.workspace.document import Document
from emviz.workspace.examples import OPENING, examples
from emviz.workspace.lessons import Lesson, built_in_name, reworded
from emviz.workspace.setup import Setup


def launch(
    work: Setup | Document | Lesson | None, path: Path | None = None, sheet: str | None = None
) -> None:
    """Show the window, and return when it is closed. `path` is the file that `work` came from.

    Without `work`, the window reads the data at `path` as its own Open does.
    """
    if QApplication.instance() is None:
        QApplication(["emviz"])
        QApplication.setStyle("Fusion")
    # A file on every platform, since the log and the autosaved work go beside it.
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "emviz", "emviz")
    name = built_in_name(work) if isinstance(work, Lesson) else None
    wording.recall(settings)
    if isinstance(work, Setup | Document):
        window = Window(work if isinstance(work, Setup) else work.current.run.setup, settings)
    else:
        window = Window(examples()[OPENING].setup(), settings)
    if isinstance(work, Lesson):
        window.lessons.play(reworded(work, name) if name else work)
    if path and work is None:
        window.data.loader.open_file(path, sheet)
    elif path:
        window.files.recent.add(path)
        if isinstance(work, Document):
            window.files.adopt(work, path)
    window.files.offer_recovery()
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    loop = QEventLoop()
    window.destroyed.connect(loop.quit)
    usual_interrupt = signal.signal(signal.SIGINT, lambda *_: window.close())
    if window.height() < USUAL_SIZE.height() and not settings.contains("geometry"):
        window.showMaximized()  # a small screen has no room to spare
    window.show()
    gc.freeze()  # what is loaded by now lasts, and scanning it would stall a frame
    try:
        with surviving_errors(window):
            loop.exec()
    finally:
        gc.unfreeze()
        signal.signal(signal.SIGINT, usual_interrupt)


@contextmanager
def surviving_errors(window: Window) -> Iterator[None]:
    """An exception in a slot must not end a lecture: it becomes a message and a log entry."""
    path = Path(window.settings.fileName()).with_name("emviz.log")
    handler = RotatingFileHandler(path, "a", 1_000_000, 1, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)
    usual_hook = sys.excepthook
    sys.excepthook = lambda kind, error, traceback: window.session.refused.emit(explain(error))
    try:
        yield
    finally:
        sys.excepthook = usual_hook
        log.removeHandler(handler)
        handler.close()
