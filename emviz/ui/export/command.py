"""`emviz export`: from a source's name and options to a file, without a display."""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from emviz.errors import InputError
from emviz.language import tr
from emviz.ui.export.figure import Look
from emviz.ui.export.formats import (
    FIGURE_SIZE,
    FIGURES,
    FILM_SIZE,
    FILMS,
    SERIES,
    TABLES,
    exporting,
    suffix_of,
    takes_whole_run,
)
from emviz.ui.export.steps import run_through
from emviz.ui.export.still import Subject
from emviz.ui.theme import THEMES
from emviz.workspace import document, lessons
from emviz.workspace.examples import examples
from emviz.workspace.lessons import LAST, LessonScene
from emviz.workspace.run import Run

OUTCOME_VIEWS = ("data", "progress", "labels", "landscape", "ascent", "compare", "restarts", "bic")
TELLING_SHARE = 0.8  # of the whole climb


def export(
    source: str,
    out: str | Path,
    *,
    view: str | None = None,
    step: str | None = None,
    table: str | None = None,
    theme: str = "light",
    size: str | None = None,
) -> None:
    suffix = suffix_of(path := Path(out))
    if suffix in TABLES and (view or size):
        raise InputError(tr("A table has no --view or --size."))
    if table and suffix not in TABLES:
        raise InputError(tr("--table needs a .csv or .json file."))
    table = table or "trace"
    look = Look(
        THEMES[theme], _size(size) if size else FILM_SIZE if suffix in FILMS else FIGURE_SIZE
    )
    if source in examples() or document.is_workspace(source):
        scene = _own_scene(source)
        if step or takes_whole_run(suffix, table):
            scene = replace(scene, position=_half_step(step or "end", scene.run))
        elif source in examples() and suffix in FIGURES and view not in OUTCOME_VIEWS:
            scene = replace(scene, position=_telling_step(scene.run))
        subject = Subject((scene,), view)
    else:
        subject = replace(_lesson(source, step, suffix), view=view)
    if suffix not in TABLES and QApplication.instance() is None:
        QApplication(["emviz", "-platform", "offscreen"])
    try:
        run_through(exporting(subject, look, path, table), _show_progress)
    finally:
        _show_progress(None)


def _own_scene(source: str) -> LessonScene:
    if source in examples():
        return LessonScene(Run(examples()[source].setup()), LAST, (), {}, "")
    saved = document.load(Path(source))
    pins = tuple(saved.workspace().comparable_pins())
    return LessonScene(saved.current.run, saved.current.position, pins, saved.layout, "")


def _lesson(source: str, step: str | None, suffix: str) -> Subject:
    if not (lessons.is_lesson_file(source) or source in lessons.lesson_titles()):
        raise InputError(
            tr(
                "“{source}” is not a workspace, an example or a lesson. `emviz list` names the "
                "built-in ones, and `emviz fit --save` makes a workspace from a data file.",
                source=source,
            )
        )
    lesson = lessons.open_lesson(source)
    scenes, n = lesson.scenes, len(lesson.scenes)
    if step is None and suffix in SERIES:
        return Subject(scenes, lesson=lesson.title)
    if step is None or step not in map(str, range(1, n + 1)):
        raise InputError(
            tr(
                "Choose one of this lesson's scenes with --step 1 to {n}, or export all of them "
                "as .pdf, .gif or .mp4.",
                n=n,
            )
        )
    return Subject((scenes[int(step) - 1],), lesson=lesson.title)


def _half_step(step: str, run: Run) -> int:
    if step in ("start", "end"):
        return LAST * (step == "end")
    if not (match := re.fullmatch(r"([1-9][0-9]{0,8})([EM]?)", step.upper())):
        raise InputError(tr("--step must be start, end, or like 3E or 3M, not {step}.", step=step))
    index = 2 * int(match[1]) - (match[2] == "E")
    if (reached := run.history().reach(index)) < index:
        raise InputError(tr("This run ends at iteration {n:,}.", n=reached // 2))
    return index


def _telling_step(run: Run) -> int:
    """An M-step at which the fit has taken shape, while the steps can still be seen."""
    (history := run.history()).finish()
    heights = history.trace["loglik" if history.model.exact_e_step else "bound"][2::2]
    return 2 + 2 * int(
        np.argmax(heights - heights[0] >= TELLING_SHARE * (heights[-1] - heights[0]))
    )


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})[xX×]([0-9]{1,9})", text)):
        raise InputError(tr("--size must be like 1920x1080, not {size}.", size=text))
    return int(match[1]), int(match[2])


def _show_progress(share: float | None) -> None:
    if sys.stderr.isatty():
        print(" " * 4 if share is None else f"{share:4.0%}", end="\r", file=sys.stderr, flush=True)
