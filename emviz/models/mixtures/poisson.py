"""A mixture of Poisson distributions: each count arose at one of K rates."""

from emviz.data.table import Selection, Table, whole_numbers
from emviz.language import for_tr
from emviz.models.base import Options
from emviz.models.families.poisson import Poisson
from emviz.models.mixtures.base import Mixture, tally


class PoissonMixture(Mixture):
    name = "poisson"
    title = for_tr("Poisson mixture")
    needs = for_tr("one column of whole numbers from 0 up")
    view = "counts"
    formulas = (
        r"q_{ik} \propto \pi_k \, \lambda_k^{y_i} e^{-\lambda_k}",
        r"\pi_k = \frac{\sum_i q_{ik}}{N}, \quad "
        r"\lambda_k = \frac{\sum_i q_{ik} y_i}{\sum_i q_{ik}}",
    )

    def __init__(self, data: Selection, options: Options) -> None:
        if len(data.columns) != 1:
            raise self.unsuited()
        data = data.complete()
        x, counts, places = tally(whole_numbers(data.columns[0])[None], data.counts)
        self.bind(data, Poisson(x, options["k"]), counts, places)

    @classmethod
    def default_columns(cls, table: Table) -> tuple[str, ...]:
        numbers = [table[name] for name in table.names("number")]
        counts = [c.name for c in numbers if not ((c.values < 0) | (c.values % 1 > 0)).any()]
        return tuple(counts[:1])
