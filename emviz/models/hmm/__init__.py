"""Hidden Markov models."""

from emviz.models.base import Model
from emviz.models.hmm.emissions import CategoricalHmm, GaussianHmm, PoissonHmm

MODELS: tuple[type[Model], ...] = (GaussianHmm, PoissonHmm, CategoricalHmm)
