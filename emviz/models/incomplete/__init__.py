"""Pooled counts, missing cells and censored times."""

from emviz.models.base import Model
from emviz.models.incomplete.alleles import Alleles
from emviz.models.incomplete.censored_exponential import CensoredExponential
from emviz.models.incomplete.censored_normal import CensoredNormal
from emviz.models.incomplete.linkage import Linkage
from emviz.models.incomplete.missing import MissingNormal

MODELS: tuple[type[Model], ...] = (
    Linkage,
    Alleles,
    MissingNormal,
    CensoredExponential,
    CensoredNormal,
)
