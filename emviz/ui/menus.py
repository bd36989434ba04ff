"""The menu bar, and with it the keys."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from emviz.language import tr
from emviz.ui.gestures import Pin
from emviz.ui.lesson_menu import LessonMenu
from emviz.ui.panels.controls import add_action
from emviz.ui.session import END
from emviz.workspace.views import VIEW_TITLES

if TYPE_CHECKING:
    from emviz.ui.window import Window


class Menus:
    def __init__(self, window: "Window") -> None:
        self.window, session = window, window.session
        self.file, self.edit, run, view = map(
            window.menuBar().addMenu, ("&File", "&Edit", "&Run", "&View")
        )

        self.undo = add_action(self.edit, "&Undo", session.undo, QKeySequence.StandardKey.Undo)
        self.redo = add_action(self.edit, "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        window.data.add_actions(self.file, self.edit)
        self.file.insertMenu(self.file.actions()[1], window.files.recent)
        self.file.addSeparator()
        add_action(self.file, "&Save", window.files.save, "Ctrl+S")
        add_action(self.file, "Save &as…", window.files.save_as, "Ctrl+Shift+S")
        add_action(self.file, tr("&Export…"), window.exporter.ask, "Ctrl+E")
        add_action(self.edit, tr("&Copy as a picture"), window.exporter.copy_stage, "Ctrl+Shift+C")
        self.file.addSeparator()
        add_action(self.file, "&Quit", window.close, "Ctrl+Q")

        add_action(
            run, "&Next half-step", partial(window.lessons.step, 1), "Right", "Space", "PgDown"
        )
        add_action(run, "&Back", partial(window.lessons.step, -1), "Left", "PgUp")
        add_action(run, "&Play or pause", session.toggle_play, "P")
        add_action(run, "To the &start", partial(session.seek, 0), "Home")
        add_action(run, "To the &end", partial(session.seek, END), "End")
        run.addSeparator()
        add_action(run, "New &random start", session.new_start, "N")
        add_action(run, "P&in or unpin this run", self._pin, "Ctrl+K")

        for name, title in VIEW_TITLES.items():
            add_action(view, title, partial(window.stage.reveal, name))
        view.addSeparator()
        self.dark = add_action(view, "&Dark theme", window.toggle_theme, "Ctrl+T")
        self.dark.setCheckable(True)
        add_action(view, "&Present", partial(window.present, True), "F5")
        add_action(
            view, "&Leave the presentation or enlarged view", partial(window.present, False), "Esc"
        )
        add_action(view, "&Reset layout", window.reset_layout)
        view.addSeparator()
        resize_text = window.presentation.resize_text
        add_action(view, "Lar&ger text", partial(resize_text, 1), "Ctrl++", "Ctrl+=")
        add_action(view, "&Smaller text", partial(resize_text, -1), "Ctrl+-")
        add_action(view, "&Usual text size", partial(resize_text, None), "Ctrl+0")

        self.lessons = LessonMenu(window)
        window.menuBar().addMenu(self.lessons)

        # The keys must work while the menu bar is hidden, in a presentation.
        for menu in (self.file, self.edit, run, view):
            window.addActions(menu.actions())
        session.changed.connect(self._on_changed)

    def _pin(self) -> None:
        self.window.stage.reveal("compare")
        self.window.session.carry_out(Pin("pin"))

    def _on_changed(self) -> None:
        workspace = self.window.session.workspace
        self.undo.setEnabled(bool(workspace.undo_stack))
        self.redo.setEnabled(bool(workspace.redo_stack))
