"""The names of the window's views, for layouts and for listing them without Qt."""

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
