"""Finite mixtures."""

from emviz.models.base import Model
from emviz.models.mixtures.binomial import BinomialMixture
from emviz.models.mixtures.gaussian import GaussianMixture
from emviz.models.mixtures.latent_class import LatentClass
from emviz.models.mixtures.poisson import PoissonMixture
from emviz.models.mixtures.regression import RegressionMixture

MODELS: tuple[type[Model], ...] = (
    GaussianMixture,
    BinomialMixture,
    PoissonMixture,
    LatentClass,
    RegressionMixture,
)
