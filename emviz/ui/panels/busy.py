"""A sign that a half-step or a change is taking long, with a way to give it up."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from emviz.language import tr
from emviz.ui.panels.controls import button, label
from emviz.ui.session import Session

PATIENCE_MS = 300


class BusySign(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self.session = session
        bar = QProgressBar(textVisible=False, maximum=0)
        bar.setMaximumWidth(120)
        bar.setAccessibleName(tr("Computing…"))
        self.cancel = button(tr("Cancel"), tr("Go back to the half-step on show"), session.cancel)
        self.clock = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self.clock.timeout.connect(self.show)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for each in (label(tr("Computing…"), name="quiet"), bar, self.cancel):
            row.addWidget(each)
        session.changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        if not self.session.is_making_scene:
            self.clock.stop()
            self.hide()
        elif self.isHidden() and not self.clock.isActive():
            self.clock.start()
