"""The names of the window's views, for layouts and for listing them without Qt."""

from typing import Any

from emviz.language import for_tr

VIEW_TITLES = {
    "data": for_tr("Data and model"),
    "bound": for_tr("The likelihood and its lower bound"),
    "progress": for_tr("Progress"),
    "bars": for_tr("L = bound + KL"),
    "step": for_tr("This step"),
    "e-step": for_tr("Be the E-step"),
    "jensen": for_tr("Jensen's inequality"),
    "proof": for_tr("The proof, with numbers"),
    "worksheet": for_tr("Worksheet"),
    "labels": for_tr("With the labels revealed"),
    "landscape": for_tr("Landscape"),
    "ascent": for_tr("EM as coordinate ascent"),
    "compare": for_tr("Compare runs"),
    "restarts": for_tr("Many restarts"),
    "bic": for_tr("BIC across K"),
}

DEFAULT_LAYOUT: dict[str, Any] = {
    "views": ["data", "bound", "progress", "bars", "step"],
    "sizes": [[5600, 4400], [5200, 4800], [3700, 2500, 3800]],  # the rows, then each row's slots
}
