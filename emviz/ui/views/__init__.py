"""The views that serve every model."""

from collections.abc import Callable
from typing import Any

from emviz.engine.moment import Moment
from emviz.models.parameters import Theta
from emviz.ui.pictures import data_picture
from emviz.ui.pictures.base import Picks, Picture
from emviz.ui.views.bars import Bars
from emviz.ui.views.bound import Bound
from emviz.ui.views.progress import Progress
from emviz.ui.views.step import Step

VIEWS: dict[str, Callable[[Moment, Picks, Theta | None], Picture[Any]]] = {
    "data": data_picture,
    "bound": Bound,
    "progress": Progress,
    "bars": Bars,
    "step": Step,
}
