"""Choosing the language and the notation, and remembering them."""

from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, Qt, QTranslator
from PySide6.QtWidgets import QMenu

from emviz.language import LANGUAGES, NOTATIONS, chosen, tr
from emviz.ui.panels.controls import add_action
from emviz.workspace.lessons import built_in_name, reworded

if TYPE_CHECKING:
    from emviz.ui.window import Window

REPORTING_TO_WIDGETS = ("load", "export", "save lesson")  # the worker's channels that do


def recall(settings: QSettings) -> None:
    """The user's own choices, or else the system's language."""
    is_chinese = QLocale.system().uiLanguages()[0].startswith("zh")
    language, notation = str(settings.value("language")), str(settings.value("notation"))
    choose(
        language if language in LANGUAGES else "zh_CN" if is_chinese else "en",
        notation if notation in NOTATIONS else "default",
    )


def choose(language: str, notation: str) -> None:
    QCoreApplication.removeTranslator(_qt_words(chosen.language))
    chosen.language, chosen.notation = language, notation
    QCoreApplication.installTranslator(_qt_words(language))


def add_wording_menus(parent: QMenu, window: "Window") -> None:
    """Each language is named in itself, so that it can be found from the other."""
    languages, notations = parent.addMenu(tr("L&anguage / 语言")), parent.addMenu(tr("&Notation"))
    entries = [(languages, title, (name, chosen.notation)) for name, title in LANGUAGES.items()]
    for name, notation in NOTATIONS.items():
        author, colon, symbols = notation.title.rpartition(": ")
        entries.append((notations, tr(author) + colon + symbols, (chosen.language, name)))
    for menu, title, choice in entries:
        action = add_action(menu, title, partial(switch, window, *choice))
        action.setCheckable(True)
        action.setChecked(choice == (chosen.language, chosen.notation))


def switch(window: "Window", language: str, notation: str) -> None:
    worker, player = window.session.worker, window.lessons
    if any(map(worker.is_busy_with, REPORTING_TO_WIDGETS)):
        again = partial(switch, window, language, notation)
        worker.idle.connect(again, Qt.ConnectionType.SingleShotConnection)
        return
    name = player.lesson and built_in_name(player.lesson)
    choose(language, notation)
    window.settings.setValue("language", language)
    window.settings.setValue("notation", notation)

    # Models hold their labels and messages, so the runs replay.
    runs = [scene.run for scene in player.lesson.scenes] if player.lesson else []
    for workspace in (
        window.session.workspace,
        *([player.aside.workspace] if player.aside else []),
    ):
        runs += [workspace.run, *workspace.pins]
        runs += [state.run for state in (*workspace.undo_stack, *workspace.redo_stack)]
    for run in runs:
        run.release()
    window.rebuild()
    if player.lesson and name:
        player.lesson = reworded(player.lesson, name)
        if player.cue and not player.has_strayed:
            player.play(player.lesson, player.cue.number)


@cache
def _qt_words(language: str) -> QTranslator:
    """Those of Qt's standard dialogs and buttons."""
    translator = QTranslator()
    translator.load(
        f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    )
    return translator
