"""Topic models."""

from emviz.models.base import Model

MODELS: tuple[type[Model], ...] = ()
