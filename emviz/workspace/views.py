"""The names of the window's views, for layouts and for listing them without Qt."""

from typing import Any

VIEW_TITLES = {
    "data": "Data and model",
    "bound": "The likelihood and its lower bound",
    "progress": "Progress",
    "bars": "L = bound + KL",
    "step": "This step",
    "e-step": "Be the E-step",
    "jensen": "Jensen's inequality",
    "proof": "The proof, with numbers",
    "worksheet": "Worksheet",
    "labels": "With the labels revealed",
    "landscape": "Landscape",
    "ascent": "EM as coordinate ascent",
    "compare": "Compare runs",
    "restarts": "Many restarts",
    "bic": "BIC across K",
}

DEFAULT_LAYOUT: dict[str, Any] = {
    "views": ["data", "bound", "progress", "bars", "step"],
    "sizes": [[5600, 4400], [5200, 4800], [3700, 2500, 3800]],  # the rows, then each row's slots
}
