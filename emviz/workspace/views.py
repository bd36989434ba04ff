"""The names of the window's views, for layouts and for listing them without Qt."""

VIEW_TITLES = {
    "data": "Data and model",
    "bound": "The likelihood and its lower bound",
    "progress": "Progress",
    "bars": "L = bound + KL",
    "step": "This step",
}
