"""The shipped icons, in any colour."""

from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from emviz.assets import asset

DRAWN_IN = b"#858da0"


@cache
def icon(name: str, colour: str = DRAWN_IN.decode()) -> QIcon:
    svg = asset(f"style/{name}.svg").read_bytes().replace(DRAWN_IN, colour.encode())
    pixmap = QPixmap(QSize(64, 64))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg).render(painter)
    return QIcon(pixmap)
