"""The views that serve every model: one module for each name in VIEW_TITLES."""

from importlib import import_module
from typing import Any

from emviz.engine.moment import Moment
from emviz.models.parameters import Theta
from emviz.ui.pictures.base import Picks, Picture


def view_picture(view: str, moment: Moment, picks: Picks, truth: Theta | None) -> Picture[Any]:
    """Each module calls its Picture class, or a function that chooses one, `picture`."""
    path = f"pictures.{moment.model.view}" if view == "data" else f"views.{view.replace('-', '_')}"
    picture: Picture[Any] = import_module(f"emviz.ui.{path}").picture(moment, picks, truth)
    return picture
