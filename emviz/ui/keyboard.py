"""Who gets the arrows and Space: the run, unless Tab has led to a control."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from emviz.ui.guard import guarded

Key = Qt.Key
ARROWS: dict[int, QPointF] = {
    Key.Key_Left: QPointF(-1, 0),
    Key.Key_Right: QPointF(1, 0),
    Key.Key_Up: QPointF(0, -1),
    Key.Key_Down: QPointF(0, 1),
}
ENTER = (Key.Key_Return, Key.Key_Enter)
CONTROL_KEYS = (*ARROWS, Key.Key_Space)  # never Page Up and Page Down, which a clicker sends
MOVING_KEYS = (Key.Key_Tab, Key.Key_Backtab)


@guarded
class Keyboard(QObject):
    """Qt also moves the focus by itself, so having it is not enough to take the stepping keys."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window, self.is_navigating = window, False
        window.installEventFilter(self)

    def release(self) -> None:
        self.is_navigating = False
        self.window.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Show and watched is self.window:
            self.window.windowHandle().installEventFilter(self)  # which hears every click
        elif kind == QEvent.Type.MouseButtonPress and self.is_navigating:
            self.release()
        elif isinstance(event, QKeyEvent) and watched is self.window:
            return self._on_key(event)
        return False

    def _on_key(self, event: QKeyEvent) -> bool:
        key, control = event.key(), self.window.focusWidget()
        if key in MOVING_KEYS:
            self.is_navigating = True
        elif self.is_navigating and control not in (None, self.window):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.setAccepted(key in (*CONTROL_KEYS, Key.Key_Escape))
                return event.isAccepted()
            is_press = event.type() == QEvent.Type.KeyPress
            if is_press and key == Key.Key_Escape:
                self.release()
            elif is_press and key in ENTER and isinstance(control, QAbstractButton):
                control.click()
        return False
