"""Columns or words whose names say that they are the pixels of an image."""

import math
import re
from collections.abc import Sequence

import numpy as np

from emviz.arrays import Indices

PIXEL = re.compile(r"r(\d+)c(\d+)|(?:pixel|px)[_ ]?(\d+)", re.IGNORECASE)


def pixel_grid(names: Sequence[str]) -> Indices | None:
    """The position of the name at each place of the image, if the names are exactly its pixels.

    Names such as r2c5 give each pixel's place. Names such as pixel21 must fill a square.
    """
    matches = [match for name in names if (match := PIXEL.fullmatch(name))]
    if len(names) < 4 or len(matches) < len(names):
        return None
    places = [tuple(int(number) for number in match.groups() if number) for match in matches]
    if all(match[1] for match in matches):
        down, across = (len(set(axis)) for axis in zip(*places, strict=True))
    else:
        down = across = math.isqrt(len(names))
    if not down * across == len(names) == len(set(places)):
        return None
    return np.reshape(sorted(range(len(names)), key=places.__getitem__), (down, across))
