"""Everything has a name and can be reached by keyboard, and the stepping keys stay free."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QSlider,
    QTextBrowser,
    QWidget,
)

Key = Qt.Key


def hit(app, *keys):
    """As the system sends keys: to the window, which passes them to whatever has the focus."""
    for key in keys:
        QTest.keyClick(QApplication.activeWindow().windowHandle(), key)
        app.settle()


def tab_to(app, widget):
    for _ in range(150):
        if widget.hasFocus():
            return
        QTest.keyClick(QApplication.activeWindow().windowHandle(), Key.Key_Tab)
    raise AssertionError(f"Tab never reaches {widget.accessibleName()}")


def test_every_control_has_an_accessible_name(app):
    app.window.exporter.ask()
    app.window.menus.lessons.editor.show()
    controls = [
        widget
        for widget in app.window.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not widget.focusProxy()
        and widget.window().windowType() != Qt.WindowType.Popup
        and not widget.objectName().startswith("qt_")
        and not widget.inherits("QTableCornerButton")
    ]
    assert len(controls) > 70
    for control in controls:
        spoken = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        assert control.accessibleName() or spoken, (control, control.parent())


def test_tab_reaches_every_control_and_view(app):
    window, reached = app.window, set()
    for _ in range(150):
        QTest.keyClick(window.windowHandle(), Key.Key_Tab)
        reached.add(window.focusWidget())
    wanted = {
        control
        for kind in (QAbstractButton, QComboBox, QSlider)
        for control in window.centralWidget().findChildren(kind)
        if control.isVisible() and control.isEnabled()
    }
    assert reached >= wanted | {window.parameters, *(slot.canvas for slot in window.stage.slots)}


def test_a_handle_is_nudged_by_the_arrows_and_undone_at_once(app):
    before = app.frame.theta
    hit(app, Key.Key_F6)
    canvas = app.canvas()
    while "mean" not in canvas.accessibleDescription().lower() and canvas.hasFocus():
        hit(app, Key.Key_Tab)
    hit(app, Key.Key_Right, Key.Key_Right)
    assert app.frame.index == 0
    assert (app.frame.theta["means"] - before["means"])[:, 0].max() > 0.01
    assert len(app.session.workspace.undo_stack) == 1
    hit(app, Key.Key_PageDown, Key.Key_Escape, Key.Key_Right)
    assert app.frame.index == 2


def test_a_button_drawn_in_a_view_is_pressed_by_enter(app):
    app.window.stage.reveal("compare")
    app.settle()
    tab_to(app, app.canvas("compare"))
    hit(app, Key.Key_Return)
    assert app.session.workspace.pins == [app.session.workspace.run]


def test_space_presses_the_button_that_tab_reached_until_the_mouse_is_used(app):
    window = app.window
    tab_to(app, window.model.random_start)
    hit(app, Key.Key_Space)
    assert (len(app.session.workspace.undo_stack), app.frame.index) == (1, 0)
    for widget in (app.canvas(), window.model.good_start, window.transport.timeline):
        at = widget.mapTo(window, widget.rect().topLeft()) + widget.rect().center() / 8
        QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=at)
        app.settle()
        index = app.frame.index
        hit(app, Key.Key_Space, Key.Key_Right)
        assert app.frame.index == index + 2


def test_points_can_be_drawn_by_keyboard(app):
    drawing, rows = app.window.data.drawing, len(app.session.workspace.setup.table)
    drawing.reveal()
    app.qtbot.waitUntil(lambda: QApplication.activeWindow() is drawing)
    tab_to(app, drawing.brushes["spray"])
    hit(app, Key.Key_Right, Key.Key_Space)
    tab_to(app, drawing.surface)
    hit(app, Key.Key_Left, Key.Key_Return)
    assert len(app.session.workspace.setup.table) == rows + 1


def test_the_sheet_lists_every_key(app):
    app.press("F1")
    sheet = app.window.findChild(QTextBrowser).toPlainText()
    keys = [key.toString() for action in app.window.actions() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 25
    assert [key for key in keys if key not in sheet] == []
