"""Stills as pixels, PDF pages and SVG. All of this paints, so it belongs to the GUI thread."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QPageSize,
    QPainter,
    QPainterPath,
    QPdfWriter,
    QTextLayout,
)
from PySide6.QtSvg import QSvgGenerator

from emviz.ui.export.figure import Look, draw
from emviz.ui.export.still import Still

PDF_RESOLUTION = 144  # so that 1920 × 1080 pixels make the usual slide of 13⅓ × 7½ inches


def pixels(look: Look, still: Still, before: Still | None = None, t: float = 1.0) -> QImage:
    image = QImage(*look.size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        draw(painter, look, still, before, t)
    return image


def pdf(look: Look, stills: Sequence[Still]) -> bytes:
    (buffer := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    writer, points = QPdfWriter(buffer), QSizeF(*look.size) * 72 / PDF_RESOLUTION
    writer.setTitle(stills[0].name)
    writer.setCreator("emviz")
    writer.setResolution(PDF_RESOLUTION)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exactly))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for position, still in enumerate(stills):
            if position:
                writer.newPage()
            draw(painter, look, still)
    return bytes(buffer.data().data())


def svg(look: Look, still: Still) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 can clip
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(QSize(*look.size))
    generator.setViewBox(QRect(0, 0, *look.size))
    generator.setTitle("".join(filter(str.isprintable, still.name)))
    generator.setDescription("emviz")
    with Outliner(generator) as painter:
        draw(painter, look, still)
    return bytes(buffer.data().data())


class Outliner(QPainter):
    """Draws text as shapes, since an SVG cannot count on its reader having the font."""

    def drawText(self, where: QPointF | QRectF, *arguments: Any) -> None:  # type: ignore[override]
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        if isinstance(where, QPointF):
            path.addText(where, self.font(), *arguments)
        else:
            self._wrap(path, where, *arguments)
        self.fillPath(path, self.pen().color())

    def _wrap(self, path: QPainterPath, rect: QRectF, flags: int, text: str) -> None:
        is_centred, y = bool(flags & Qt.AlignmentFlag.AlignHCenter), 0.0
        layout = QTextLayout(text.replace("\n", "\N{LINE SEPARATOR}"), self.font())
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(rect.width())
            line.setPosition(QPointF(is_centred * (rect.width() - line.naturalTextWidth()) / 2, y))
            y += line.height()
        layout.endLayout()
        corner = rect.topLeft() + QPointF(0, is_centred * (rect.height() - y) / 2)
        for run in layout.glyphRuns():
            for glyph, at in zip(run.glyphIndexes(), run.positions(), strict=True):
                path.addPath(run.rawFont().pathForGlyph(glyph).translated(corner + at))
