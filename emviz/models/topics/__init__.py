"""Topic models."""

from emviz.models.base import Model
from emviz.models.topics.lda import Lda
from emviz.models.topics.plsa import Plsa

MODELS: tuple[type[Model], ...] = (Plsa, Lda)
