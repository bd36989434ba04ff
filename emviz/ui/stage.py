"""The views, laid out in two rows. Each slot can show any view, or take the whole stage."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QMenu,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
)

from emviz.engine.moment import Moment
from emviz.language import tr
from emviz.models.parameters import Theta
from emviz.ui.gestures import Focus, Intention, Pick
from emviz.ui.guard import guarded
from emviz.ui.icons import icon
from emviz.ui.keyed_canvas import KeyedCanvas
from emviz.ui.panels.controls import button, label
from emviz.ui.pictures.base import Picks, Picture
from emviz.ui.scene import Painter, Scene
from emviz.ui.theme import LIGHT, Theme
from emviz.ui.views import view_picture
from emviz.workspace.views import DEFAULT_LAYOUT, VIEW_TITLES

DESIGN_SIZE = (1090, 640)  # of the stage, above which everything is drawn larger
PRESENTED_ZOOM = 1.15  # of five views in a presentation, where all grows with the screen


@guarded
class Slot(QFrame):
    """One view, under a title bar with its choices."""

    changed = Signal()  # and needs a new picture
    intended = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("view")
        self.view = ""
        self.picks: dict[str, tuple[int, str]] = {}
        self.canvas = KeyedCanvas()
        self.canvas.intended.connect(self._on_intended)
        self.title = button("", tr("Choose the view shown here"), name="title")
        self.title.setMenu(menu := QMenu(self))
        for name, title in VIEW_TITLES.items():
            menu.addAction(tr(title), partial(self.set_view, name))
        self.enlarge = button("", tr("Enlarge this view, or bring the others back"))
        self.enlarge.setCheckable(True)
        self.boxes = [QComboBox() for _ in range(3)]
        self._listed: list[QComboBox] = []
        self.folded = button(tr("Choose"), tr("The choices of this view"), name="folded")
        self.folded.setMenu(choices := QMenu(self))
        choices.aboutToShow.connect(self._fill_folded)
        header = QHBoxLayout()
        header.setContentsMargins(9, 5, 6, 0)
        header.setSpacing(0)
        header.addWidget(self.title)
        header.addStretch()
        for position, box in enumerate(self.boxes):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
            box.setAccessibleName(tr("Choice {n} of this view", n=position + 1))
            box.setMinimumWidth(50)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.setMaxVisibleItems(24)
            box.activated.connect(partial(self._on_chosen, position))
            header.addWidget(box)
            box.hide()
        header.addWidget(self.folded)
        self.folded.hide()
        header.addWidget(self.enlarge)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(header)
        column.addWidget(self.canvas)

    def set_view(self, name: str) -> None:
        if name != self.view:
            self.view, self.picks = name, {}
            self.title.setText(title := tr(VIEW_TITLES[name]))
            self.canvas.setAccessibleName(title)
            self.canvas.show_picture(None)
            self.changed.emit()

    def painter(self, truth: Theta | None, shared: Picks) -> Painter:
        view, picks = self.view, {**self.picks, **shared}
        shown = self.canvas.picture

        def paint(moment: Moment) -> Picture[Any]:
            """A choice made in one view leaves the other views' pictures as they are."""
            if shown and shown.is_as_asked(moment, picks, truth):
                return shown
            return view_picture(view, moment, picks, truth)

        return paint

    def show_picture(self, picture: Picture[Any] | None, milliseconds: int) -> None:
        self.canvas.show_picture(picture, milliseconds)
        listed = [choice for choice in picture.offered if choice.listed] if picture else []
        self._listed = self.boxes[: len(listed)]
        for box, choice in zip(self.boxes, listed, strict=False):
            assert picture is not None
            if box.property("options") != (options := list(choice.options)):
                box.setProperty("options", options)
                box.clear()
                box.addItems(options)
                box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
            box.setProperty("key", choice.key)
            box.setCurrentIndex(picture.picks[choice.key])
            # As wide as what is chosen, not as its longest option, to leave the title room.
            box.setMaximumWidth(box.fontMetrics().horizontalAdvance(box.currentText()) + 36)
        self._fit_choices()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_choices()

    def _fit_choices(self) -> None:
        """Drop-downs that would be clipped fold into one menu."""
        taken = self.title.sizeHint().width() + self.enlarge.sizeHint().width() + 15
        needed = sum(box.maximumWidth() for box in self._listed)
        is_crowded = len(self._listed) > 1 and taken + needed > self.width()
        for box in self.boxes:
            box.setVisible(box in self._listed and not is_crowded)
        self.folded.setVisible(is_crowded)

    def _fill_folded(self) -> None:
        menu = self.folded.menu()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        for position, box in enumerate(self._listed):
            options = menu.addMenu(box.currentText().replace("&", "&&"))
            for option in range(box.count()):
                text = box.itemText(option).replace("&", "&&")
                action = options.addAction(text, partial(self._on_chosen, position, option))
                action.setCheckable(True)
                action.setChecked(option == box.currentIndex())

    def _on_chosen(self, position: int, option: int) -> None:
        self._on_intended(Pick(self.boxes[position].property("key"), option), None)

    def _on_intended(self, intention: Intention, gesture: object) -> None:
        if not isinstance(intention, Pick) or intention.key == "row":
            self.intended.emit(intention, gesture)
        elif picture := self.canvas.picture:
            options = next(each.options for each in picture.offered if each.key == intention.key)
            self.picks[intention.key] = (intention.option, options[intention.option])
            self.changed.emit()


@guarded
class Stage(QStackedWidget):
    changed = Signal()
    intended = Signal(object, object)
    pointed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("stage")
        self.theme, self.text_size, self.is_presented = LIGHT, 1.0, False
        self.truth: Theta | None = None
        self._shared: Picks = {}
        self.slots = [Slot() for _ in DEFAULT_LAYOUT["views"]]
        rows = QSplitter(Qt.Orientation.Vertical)
        self._splitters = [rows, QSplitter(rows), QSplitter(rows)]
        for splitter in self._splitters:
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        for position, slot in enumerate(self.slots):
            self._splitters[1 if position < 2 else 2].addWidget(slot)
            slot.changed.connect(self.changed)
            slot.intended.connect(self._on_intended)
            slot.canvas.pointed.connect(self.pointed)
            slot.enlarge.clicked.connect(partial(self._on_enlarge, slot))
        self.placeholder = label(name="placeholder", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(rows)
        self.addWidget(self.placeholder)
        self.set_layout(DEFAULT_LAYOUT)

    def slot(self, view: str) -> Slot:
        return next(slot for slot in self.slots if slot.view == view)

    def reveal(self, view: str) -> None:
        """Bring a view on stage: to its usual slot if it has one, or else to the upper right."""
        if not any(slot.view == view and not slot.isHidden() for slot in self.slots):
            usual = DEFAULT_LAYOUT["views"]
            shown = [slot for slot in self.slots if not slot.isHidden()]
            shown[min(usual.index(view) if view in usual else 1, len(shown) - 1)].set_view(view)

    def layout_state(self) -> dict[str, Any]:
        sizes = self._sizes if self._is_enlarged() else [s.sizes() for s in self._splitters]
        return {"views": [slot.view for slot in self.slots], "sizes": sizes}

    def set_layout(self, layout: Mapping[str, Any]) -> None:
        self._sizes = layout["sizes"]
        for slot, name, default in zip(
            self.slots, layout["views"], DEFAULT_LAYOUT["views"], strict=True
        ):
            slot.set_view(name if name in VIEW_TITLES else default)
        self.enlarge(None)

    def arrangement(self) -> dict[str, Any]:
        """The layout, with what belongs to the run on show: picks, and the enlarged slot."""
        shown = [position for position, slot in enumerate(self.slots) if not slot.isHidden()]
        return self.layout_state() | {
            "picks": [dict(self._shared), *(dict(slot.picks) for slot in self.slots)],
            "enlarged": (shown if shown[1:] else shown[0]) if self._is_enlarged() else None,
        }

    def arrange(self, arrangement: Mapping[str, Any]) -> None:
        self.set_layout(arrangement)
        self._shared, *own = (
            {key: (abs(int(option)), text) for key, (option, text) in dict(picks).items()}
            for picks in arrangement["picks"]
        )
        for slot, picks in zip(self.slots, own, strict=True):
            slot.picks = picks
        enlarged = arrangement["enlarged"]
        if enlarged is not None:
            positions = enlarged if isinstance(enlarged, list) else [enlarged]
            self.enlarge(*(self.slots[position] for position in positions))

    def enlarge(self, chosen: Slot | None, beside: Slot | None = None) -> None:
        """Give the stage to one slot or to two, or back to all."""
        if chosen and not self._is_enlarged():
            self._sizes = self.layout_state()["sizes"]
        for slot in self.slots:
            slot.setVisible(chosen is None or slot in (chosen, beside))
            slot.enlarge.setChecked(slot in (chosen, beside))
            slot.enlarge.setIcon(icon("restore" if slot in (chosen, beside) else "enlarge"))
        for row in self._splitters[1:]:
            row.setVisible(any(not s.isHidden() for s in self.slots if s.parent() is row))
        if chosen is None:
            for splitter, sizes in zip(self._splitters, self._sizes, strict=True):
                splitter.setSizes(sizes)
        self.restyle(self.theme)
        self.changed.emit()

    def wanted(self) -> dict[object, Painter]:
        return {
            (s, s.view): s.painter(self.truth, self._shared) for s in self.slots if not s.isHidden()
        }

    def show_scene(self, scene: Scene, milliseconds: int) -> None:
        self.setCurrentIndex(0)
        for slot in self.slots:
            slot.show_picture(scene.pictures.get((slot, slot.view)), milliseconds)

    def show_refined(self, picture: Picture[Any] | None) -> None:
        for slot in self.slots:
            if picture in (None, slot.canvas.picture):
                slot.canvas.redraw()

    def show_instead(self, text: str) -> None:
        self.placeholder.setText(text)
        self.setCurrentWidget(self.placeholder)
        for slot in self.slots:
            slot.show_picture(None, 0)

    def mark(self, focus: Focus) -> None:
        for slot in self.slots:
            if slot.canvas.focus != focus:
                slot.canvas.focus = focus
                slot.canvas.redraw()

    def restyle(self, theme: Theme) -> None:
        self.theme = theme
        fit = min(self.width() / DESIGN_SIZE[0], self.height() / DESIGN_SIZE[1])
        zoom = max(0.8, PRESENTED_ZOOM * fit if self.is_presented else min(fit, fit**0.6))
        zoom *= self.text_size * (1.3 if self._is_enlarged() else 1)
        for slot in self.slots:
            slot.canvas.restyle(theme, round(zoom * 10) / 10)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle(self.theme)

    def focus_next_view(self, by: int) -> None:
        canvases = [slot.canvas for slot in self.slots if not slot.isHidden()][::by]
        held = next((n for n, canvas in enumerate(canvases) if canvas.hasFocus()), -1)
        canvases[(held + 1) % len(canvases)].setFocus(Qt.FocusReason.TabFocusReason)

    def _is_enlarged(self) -> bool:
        return any(slot.isHidden() for slot in self.slots)

    def _on_intended(self, intention: Intention, gesture: object) -> None:
        if isinstance(intention, Pick):
            self._shared = {intention.key: (intention.option, str(intention.option + 1))}
            self.changed.emit()
        else:
            self.intended.emit(intention, gesture)

    def _on_enlarge(self, slot: Slot) -> None:
        self.enlarge(None if self._is_enlarged() else slot)
