"""The Gaussian mixture."""

from emviz.data.table import Selection
from emviz.language import for_tr
from emviz.models.base import COMPONENTS, Options
from emviz.models.families.gaussian import COVARIANCE, Gaussian
from emviz.models.mixtures.base import Mixture


class GaussianMixture(Mixture):
    name = "gaussian"
    title = for_tr("Gaussian mixture")
    needs = for_tr("one or more columns of numbers")
    view = "points"
    options = (COMPONENTS, COVARIANCE)
    formulas = (
        r"q_{ik} \propto \pi_k \, \mathcal{N}(y_i \mid \mu_k, \Sigma_k), \quad N_k = \sum_i q_{ik}",
        r"\pi_k = \frac{N_k}{N}, \;\; \mu_k = \frac{\sum_i q_{ik} y_i}{N_k}, \;\; "
        r"\Sigma_k = \frac{\sum_i q_{ik} (y_i - \mu_k)(y_i - \mu_k)^\top}{N_k}",
    )

    def __init__(self, data: Selection, options: Options) -> None:
        data = data.complete()
        family = Gaussian(data.numbers(), data.names, options["k"], options["covariance"])
        self.bind(data, family, data.counts)
