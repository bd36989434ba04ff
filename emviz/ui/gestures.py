"""What pointing at a picture can mean."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QPointF, QRectF

from emviz.models.base import Rule
from emviz.models.parameters import Theta


class Focus(NamedTuple):
    """What the pointer is over. Every view marks it."""

    component: int | None = None
    row: int | None = None


class Pick(NamedTuple):
    """Set one of the picture's own choices."""

    key: str
    option: int


class Seek(NamedTuple):
    half_step: int


class StartAt(NamedTuple):
    theta: Theta


# A θ is an M-step by hand, or a new start before the first step; a rule is an E-step by hand.
Intention: TypeAlias = Theta | Rule | Pick | Seek | StartAt | None


class Hover(NamedTuple):
    focus: Focus = Focus()
    tip: str = ""


@dataclass(frozen=True)
class Target:
    """A part of a picture that answers to the pointer. The callbacks take pixel positions."""

    rect: QRectF
    hover: Callable[[QPointF], Hover | None]
    drag: Callable[[QPointF], Intention] | None = None
    click: Callable[[QPointF], Intention] | None = None
    anchor: QPointF | None = None  # of a handle, which keeps its offset from the pointer
