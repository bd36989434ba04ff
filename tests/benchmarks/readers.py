"""Time to read a CSV file beside pandas, and the longest wait that it causes another thread."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from emviz.data.read import read_file

FORMS = [
    ("272 × 2", 272, 2, {"float_format": "%.3f"}),
    ("1,000,000 × 4, 6 decimals", 1_000_000, 4, {"float_format": "%.6f"}),
    ("1,000,000 × 4, 17 digits", 1_000_000, 4, {}),
    ("1,000,000 × 4, decimal commas", 1_000_000, 4, {"float_format": "%.6f", "sep": ";"}),
    ("2,000 × 2,000", 2000, 2000, {"float_format": "%.6f"}),
]


def best(read, *arguments, **options):
    times = []
    for _ in range(3):
        began = time.perf_counter()
        read(*arguments, **options)
        times.append(time.perf_counter() - began)
    return min(times)


def longest_wait(path):
    with ThreadPoolExecutor(1) as pool:
        ticks = [time.perf_counter()]
        reading = pool.submit(read_file, path)
        while len(ticks) < 2 or not reading.done():
            time.sleep(0.001)
            ticks.append(time.perf_counter())
    return np.diff(ticks).max()


if __name__ == "__main__":
    print("| CSV file | emviz, ms | pandas, ms | Longest wait, ms |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for title, rows, columns, options in FORMS:
            form = {"sep": ";", "decimal": ","} if "sep" in options else {}
            frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)))
            frame.add_prefix("v").to_csv(path, index=False, **options | form)
            np.testing.assert_allclose(read_file(path)["v1"].values, frame[1], atol=1e-3)
            theirs = best(pd.read_csv, path, **form)
            times = 1e3 * np.array([best(read_file, path), theirs, longest_wait(path)])
            print(f"| {title} | " + " | ".join(f"{t:,.1f}" for t in times) + " |")
