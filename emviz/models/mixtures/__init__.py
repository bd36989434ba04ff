"""Finite mixtures."""

from emviz.models.base import Model
from emviz.models.mixtures.binomial import BinomialMixture
from emviz.models.mixtures.gaussian import GaussianMixture

MODELS: tuple[type[Model], ...] = (GaussianMixture, BinomialMixture)
