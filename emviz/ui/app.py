"""Opening the window, from the command line, a script or IPython."""

import gc
import signal
import sys

from PySide6.QtCore import QEventLoop, QSettings, Qt
from PySide6.QtWidgets import QApplication

from emviz.ui.session import explain
from emviz.ui.window import Window
from emviz.workspace.setup import Setup


def launch(setup: Setup) -> None:
    """Show the window, and return when it is closed."""
    if QApplication.instance() is None:
        QApplication(["emviz"])
        QApplication.setStyle("Fusion")
    window = Window(setup, QSettings("emviz", "emviz"))
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    loop = QEventLoop()
    window.destroyed.connect(loop.quit)
    # An exception in a slot must not end a lecture.
    usual_hook = sys.excepthook
    sys.excepthook = lambda kind, error, traceback: window.session.refused.emit(explain(error))
    usual_interrupt = signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    gc.freeze()  # what is loaded by now lasts, and scanning it would stall a frame
    try:
        loop.exec()
    finally:
        gc.unfreeze()
        sys.excepthook = usual_hook
        signal.signal(signal.SIGINT, usual_interrupt)
