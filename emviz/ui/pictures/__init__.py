"""The data views: one module for each value of `Model.view`."""

from importlib import import_module
from typing import Any

from emviz.engine.moment import Moment
from emviz.models.parameters import Theta
from emviz.ui.pictures.base import Picks, Picture


def data_picture(moment: Moment, picks: Picks, truth: Theta | None) -> Picture[Any]:
    """Each module names its Picture class, or a function that chooses one, `picture`."""
    module = import_module(f"{__name__}.{moment.model.view}")
    picture: Picture[Any] = module.picture(moment, picks, truth)
    return picture
