"""Every algorithm, view and export, and whole fits, on a small and a large Gaussian mixture."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import emviz
from emviz.data.generate import Recipe, generate
from emviz.engine.algorithms import ALGORITHMS
from emviz.engine.moment import Moment
from emviz.ui.views import view_picture
from emviz.workspace.run import Run
from emviz.workspace.setup import Setup
from emviz.workspace.views import VIEW_TITLES
from tests.benchmarks.peers import per_iteration

SIZES = (400, 200_000)
K = 4
PATIENCE = 4  # seconds for a view to fill in


def seconds(act):
    began = time.perf_counter()
    act()
    return time.perf_counter() - began


def command(*arguments):
    arguments = [sys.executable, "-m", "emviz", *map(str, arguments)]
    return seconds(partial(subprocess.run, arguments, check=True, capture_output=True))


def algorithm(name, table):
    start = emviz.fit(table, k=K, iterations=0).theta
    fit = partial(emviz.fit, table, k=K, start=start, algorithm=name)
    return f"{1e3 * per_iteration(lambda n: fit(iterations=n), 20, 2):.2g}"


def view(name, table):
    history = Run(Setup(table, options={"k": K}, attempt=1)).history()
    moment, began = Moment.at(history, 6), time.perf_counter()
    picture = view_picture(name, moment, {}, None)
    first = time.perf_counter() - began
    for _ in picture.refine():
        if time.perf_counter() - began > PATIENCE:
            return f"{1e3 * first:.0f} / over {PATIENCE * 1000}"
    return f"{1e3 * first:.0f} / {1e3 * (time.perf_counter() - began):.0f}"


def report(title, rows, sources):
    print(f"\n| {title} |", " | ".join(f"{size:,} rows" for size in SIZES), "|\n|---|---|---|")
    for name, measure in rows.items():
        print(f"| {name} |", " | ".join(measure(source) for source in sources), "|", flush=True)


def whole_jobs(stem):
    data, work = stem.with_suffix(".csv"), stem.with_suffix(".emviz")
    export = partial(command, "export", work, "-o")
    yield "`emviz.fit`, the start alone", seconds(lambda: emviz.fit(data, k=K, iterations=0))
    yield "`emviz.fit`, to convergence", seconds(lambda: emviz.fit(data, k=K))
    yield (
        "5 restarts of 30 iterations",
        seconds(lambda: emviz.fit(data, k=K, restarts=5, iterations=30)),
    )
    yield (
        "`emviz fit --iterations 5 --save`",
        command("fit", data, "-k", K, "--iterations", 5, "--save", work),
    )
    for ending in ("png", "pdf", "svg", "gif", "mp4"):
        yield f"`emviz export`, {ending}", export(stem.with_suffix(f".{ending}"))
    yield "`emviz export`, responsibilities", export(f"{stem}-q.csv", "--table", "responsibilities")


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication([])
    tables = [generate(Recipe(size, K, seed=7))[0] for size in SIZES]
    report("Algorithm, ms an iteration", {a: partial(algorithm, a) for a in ALGORITHMS}, tables)
    for name in VIEW_TITLES:  # imports and typesetting happen once, and are not the views' cost
        next(
            view_picture(name, Moment.at(Run(Setup(tables[0])).history(), 2), {}, None).refine(),
            None,
        )
    report(
        "View, ms to first picture / complete", {v: partial(view, v) for v in VIEW_TITLES}, tables
    )
    with tempfile.TemporaryDirectory() as folder:
        timings = []
        for table in tables:
            stem, points = (
                Path(folder) / str(len(table)),
                np.c_[table["x"].values, table["y"].values],
            )
            np.savetxt(stem.with_suffix(".csv"), points, "%.6f", ",", header="x,y", comments="")
            timings.append({name: f"{taken:.2g}" for name, taken in whole_jobs(stem)})
        report("From a file, seconds", {n: lambda t, n=n: t[n] for n in timings[0]}, timings)
