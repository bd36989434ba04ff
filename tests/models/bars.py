"""The "bars" corpus. Running this module writes resources/data/bars.csv."""

import numpy as np

from tests.support import DATA

PIXELS = [f"r{row}c{column}" for row in range(5) for column in range(5)]
BARS = np.vstack([np.repeat(np.eye(5), 5, axis=1), np.tile(np.eye(5), 5)]) / 5


def bars_csv():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(100, rng.dirichlet(np.full(10, 0.5), 300) @ BARS)
    return "".join(",".join(map(str, row)) + "\n" for row in (PIXELS, *counts))


if __name__ == "__main__":
    (DATA / "bars.csv").write_text(bars_csv())
