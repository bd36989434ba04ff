"""Pooled counts, missing cells and censored times."""

from emviz.models.base import Model

MODELS: tuple[type[Model], ...] = ()
