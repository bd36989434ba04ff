"""Stepping, playing and scrubbing, with the three numbers of the half-step on show."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSlider, QStyle, QWidget

from emviz.engine.frame import phase_at
from emviz.ui.guard import guarded
from emviz.ui.icons import icon
from emviz.ui.numbers import decimals_for, fixed
from emviz.ui.panels.controls import Chooser, button, label
from emviz.ui.session import END, Session
from emviz.ui.theme import LIGHT, Theme

SPEEDS = {0.7: "slow", 2.0: "steady", 6.0: "brisk", 60.0: "fast"}  # half-steps a second


@guarded
class Timeline(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the click, so that the handle is under the pointer and a drag can follow."""
        x, span = round(event.position().x()) - 7, self.width() - 14
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, span))
        super().mousePressEvent(event)


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.theme = session, LIGHT
        self.to_start = button("", "To the start (Home)", partial(session.seek, 0))
        self.back = button("", "Back one half-step (Left)", partial(session.step, -1))
        self.step = button(
            "Next", "The next half-step (Right or Space)", partial(session.step, 1), "step"
        )
        self.play = button("", "Play or pause (P)", session.toggle_play)
        self.to_end = button("", "Run to the end (End)", partial(session.seek, END))
        self.speed = Chooser("Speed", SPEEDS, session.set_speed)
        self.speed.set_value(2.0)
        self.speed.setFixedWidth(80)
        self.speed.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.timeline = Timeline(Qt.Orientation.Horizontal)
        self.timeline.setAccessibleName("Timeline")
        self.timeline.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.timeline.setMinimumWidth(80)
        self.timeline.valueChanged.connect(lambda index: session.seek(index, smooth=False))
        self.place = label(name="quiet")
        self.place.setMinimumWidth(150)
        self.numbers = {name: label(name=name) for name in ("loglik", "bound", "kl")}
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for each in (self.to_start, self.back, self.step, self.play, self.to_end):
            each.setFixedSize(136 if each is self.step else 36, 34)
            row.addWidget(each)
        row.addWidget(self.speed)
        row.addSpacing(8)
        row.addWidget(self.timeline, stretch=1)
        row.addSpacing(4)
        row.addWidget(self.place)
        # Fixed room for the longest numbers keeps the timeline still under the pointer.
        readout = QWidget(minimumWidth=455)
        numbers = QHBoxLayout(readout)
        numbers.setContentsMargins(0, 0, 0, 0)
        for number, share in zip(self.numbers.values(), (9, 12, 8), strict=True):
            numbers.addWidget(number, share)
        row.addWidget(readout)
        session.changed.connect(self._on_changed)
        session.shown.connect(self._on_changed)

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        for each, name in ((self.to_start, "start"), (self.back, "back"), (self.to_end, "end")):
            each.setIcon(icon(name, theme.ink))
        self._on_changed()

    def _on_changed(self) -> None:
        session, position = self.session, self.session.workspace.position
        moment = session.scene.moment if session.scene else None
        index = moment.frame.index if moment else 0
        for each in (self.to_start, self.back):
            each.setEnabled(position > 0)
        for each in (self.step, self.to_end):
            each.setEnabled(not session.at_end)
        self.play.setEnabled(moment is not None)
        self.play.setIcon(icon("pause" if session.is_playing else "play", self.theme.ink))
        upcoming = f"Next: {phase_at(index + 1)}-step"
        self.step.setText("Finished" if moment and moment.stop else upcoming)
        if not self.timeline.isSliderDown():
            with QSignalBlocker(self.timeline):
                self.timeline.setMaximum(max(session.extent.last, index))
                self.timeline.setValue(index if position == END else position)
        if moment is None:
            for text in (self.place, *self.numbers.values()):
                text.clear()
            return
        frame, decimals = moment.frame, decimals_for(moment)
        self.place.setText(
            f"iteration {frame.iteration:,}, after {frame.phase}" if index else "start"
        )
        self.numbers["loglik"].setText(f"L {fixed(frame.loglik, decimals)}")
        self.numbers["bound"].setText(f"bound {fixed(frame.bound, decimals) if index else '–'}")
        self.numbers["kl"].setText(f"KL {fixed(frame.kl, decimals) if index else '–'}")
