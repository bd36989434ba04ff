"""The sheet of keys, made from the menus so that it cannot fall behind them, and About."""

import re
from html import escape
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMainWindow,
    QMenu,
    QTextBrowser,
    QVBoxLayout,
)

from emviz.language import tr

Section = tuple[str, list[tuple[str, str]]]  # a title, and rows of keys with what they do


def sections(window: QMainWindow) -> list[Section]:
    menus = [
        menu for entry in window.menuBar().actions() if isinstance(menu := entry.menu(), QMenu)
    ]
    in_controls = [
        ("Tab, Shift+Tab", tr("Next or previous control, or part of a view")),
        ("← → ↑ ↓", tr("Move the handle or cursor (finely with Shift)")),
        (_spelled(QKeySequence("Return")), tr("Press it")),
        ("Ctrl + ← → ↑ ↓", tr("Scroll the view")),
        ("+ −", tr("Zoom the view")),
        ("Esc", tr("Give the arrows and Space back to the run")),
    ]
    listed = [(_unmarked(menu.title()), _keys(menu)) for menu in menus]
    return [*(each for each in listed if each[1]), (tr("In controls and views"), in_controls)]


def show_keys(window: QMainWindow) -> None:
    columns, parts = ["", ""], sections(window)
    half, passed = sum(len(rows) + 2 for _, rows in parts) / 2, 0
    for title, rows in parts:
        lines = "".join(
            f"<tr><td><b>{escape(k)}</b>&emsp;</td><td>{escape(t)}</td></tr>" for k, t in rows
        )
        heading = f"<tr><td colspan=2><big>{escape(title)}</big></td></tr>"
        columns[passed + len(rows) > half] += f"{heading}{lines}<tr></tr>"
        passed += len(rows) + 2
    cells = "".join(f"<td width=50%><table cellspacing=3>{each}</table></td>" for each in columns)
    _show(window, tr("Keys"), f"<table width=100%><tr>{cells}</tr></table>", 0.92)


def show_about(window: QMainWindow) -> None:
    paragraphs = (
        tr("The EM algorithm, one half-step at a time."),
        tr("Made with Qt (PySide6), pyqtgraph, NumPy and SciPy, and set in Inter."),
        tr("The Chinese translation was made by a language model."),
    )
    text = "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    _show(window, tr("About emviz"), f"<h2>emviz {version('emviz')}</h2>{text}", 0.4)


def _keys(menu: QMenu) -> list[tuple[str, str]]:
    rows = []
    for action in menu.actions():
        if isinstance(inner := action.menu(), QMenu):
            rows += _keys(inner)
        elif action.shortcuts():
            rows.append((", ".join(map(_spelled, action.shortcuts())), _unmarked(action.text())))
    return rows


def _spelled(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText)


def _unmarked(text: str) -> str:
    return re.sub(r"\(&.\)|&|…", "", text)


def _show(window: QMainWindow, title: str, html: str, share: float) -> None:
    dialog = QDialog(window)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page, buttons = QTextBrowser(), QDialogButtonBox()
    page.setAccessibleName(title)
    page.document().setDocumentMargin(12)
    page.setHtml(html)
    buttons.addButton(tr("Close"), QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.resize(window.size() * share)
    dialog.show()
