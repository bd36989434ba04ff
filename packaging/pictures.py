"""Regenerate the pictures in docs/images with emviz itself: python packaging/pictures.py"""

import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtWidgets import QApplication

from emviz.ui.export.command import export
from emviz.ui.export.encoders import Palette
from emviz.ui.export.figure import Look
from emviz.ui.export.formats import exporting
from emviz.ui.export.steps import run_through
from emviz.ui.export.still import Subject
from emviz.ui.theme import LIGHT
from emviz.ui.window import Window
from emviz.workspace.examples import OPENING, examples
from emviz.workspace.lessons import LessonScene
from emviz.workspace.run import Run
from emviz.workspace.views import DEFAULT_LAYOUT

IMAGES = Path(__file__).parents[1] / "docs" / "images"
MOST_BYTES = {"steps.gif": 1_500_000, "models.png": 400_000, "hands-on.png": 400_000}
TILE, COLUMNS, GAP = (640, 400), 3, 4

# Each tile's example, view and step.
MODELS = [
    (example, "data", "end")
    for example in (
        "old-faithful",
        "galaxies",
        "two-coins",
        "death-notices",
        "tone-perception",
        "digits",
        "air-quality",
        "leukaemia-exponential",
        "blood-groups",
        "earthquakes",
        "austen-lda",
        "bars",
    )
]
HANDS_ON = [
    ("two-coins", "e-step", "1E"),
    ("two-coins", "jensen", "1M"),
    ("old-faithful", "proof", "11M"),
    ("two-coins", "worksheet", "1M"),
    ("iris", "labels", "end"),
    ("two-coins", "landscape", "3M"),
    ("linkage", "ascent", "2M"),
    ("galaxies", "restarts", "end"),
    ("old-faithful", "bic", "end"),
]


def window(scratch: Path) -> None:
    settings = QSettings(str(scratch / "settings.ini"), QSettings.Format.IniFormat)
    shown = Window(examples()[OPENING].setup(), settings)
    shown.set_theme(LIGHT)
    shown.resize(1366, 768)
    shown.reset_layout()
    shown.show()
    shown.session.seek(2 * 11, smooth=False)
    loop = QEventLoop()
    shown.session.worker.idle.connect(loop.quit)
    while not shown.session.worker.is_idle:
        loop.exec()
    shown.grab().save(str(IMAGES / "window.png"))
    shown.close()


def steps() -> None:
    """The iterations in which the two clusters part."""
    run, layout = Run(examples()[OPENING].setup()), DEFAULT_LAYOUT | {"enlarged": [0, 1]}
    scenes = tuple(LessonScene(run, index, (), layout, "") for index in range(18, 29))
    subject = Subject(scenes, lesson=run.setup.table.name)
    run_through(exporting(subject, Look(LIGHT, (960, 520)), IMAGES / "steps.gif"))


def contact_sheet(name: str, tiles: list[tuple[str, str, str]], scratch: Path) -> None:
    width, height = (side + GAP for side in TILE)
    size = COLUMNS * width + GAP, len(tiles) // COLUMNS * height + GAP
    sheet = Image.new("RGB", size, LIGHT.line)
    for position, (example, view, step) in enumerate(tiles):
        export(example, scratch / "tile.png", view=view, step=step, size="{}x{}".format(*TILE))
        row, column = divmod(position, COLUMNS)
        with Image.open(scratch / "tile.png") as tile:
            sheet.paste(tile, (GAP + column * width, GAP + row * height))
    pixels = ImageQt.ImageQt(sheet)
    Palette([pixels]).apply(pixels).save(IMAGES / name, optimize=True)


def main() -> None:
    QApplication(["emviz", "-platform", "offscreen"])
    QApplication.setStyle("Fusion")
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        window(scratch := Path(folder))
        steps()
        contact_sheet("models.png", MODELS, scratch)
        contact_sheet("hands-on.png", HANDS_ON, scratch)
    for name, most in MOST_BYTES.items():
        if (size := (IMAGES / name).stat().st_size) > most:
            raise SystemExit(f"{name} has {size:,} bytes, more than {most:,}.")


if __name__ == "__main__":
    main()
