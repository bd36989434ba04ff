"""See why the EM algorithm works."""

from emviz.api import Fit, fit, show
from emviz.errors import InputError

__all__ = ["Fit", "InputError", "fit", "show"]
