"""The .emviz file: a workspace at one instant. docs/workspace.md describes the format."""

import json
import math
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZipFile

import numpy as np

from emviz.data.table import Table
from emviz.engine.frame import Frame
from emviz.errors import InputError
from emviz.language import tr
from emviz.models.parameters import Theta, freeze
from emviz.workspace import archive, stored_runs, stored_tables
from emviz.workspace.run import Run
from emviz.workspace.stored_runs import Record, whole
from emviz.workspace.workspace import State, Workspace

FORMAT = 1
SUFFIX = ".emviz"
MANIFEST = "workspace.json"

H = TypeVar("H", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Shown:
    """The numbers that were on show. Opening replays the run, and these tell if it got there."""

    theta: Theta
    loglik: float | None

    def agrees_with(self, frame: Frame) -> bool:
        """Up to rounding, which differs between machines and builds up over a run."""
        return math.isclose(
            self.loglik or 0, frame.loglik or 0, rel_tol=1e-9, abs_tol=1e-9
        ) and all(
            np.allclose(saved, frame.theta[name], 1e-6, 1e-9 * abs(saved).max(initial=0), True)
            for name, saved in self.theta.items()
        )


@dataclass(frozen=True, eq=False)
class Document:
    """Runs are recipes that never change, so this is quick to make and safe to save later."""

    current: State
    undo: tuple[State, ...] = ()
    redo: tuple[State, ...] = ()
    pins: tuple[Run, ...] = ()
    layout: Mapping[str, Any] = field(default_factory=dict)  # the window's own business
    shown: Shown | None = None  # of a document that was loaded

    @classmethod
    def of(cls, workspace: Workspace, layout: Mapping[str, Any]) -> "Document":
        current = State(workspace.run, workspace.position)
        undo, redo = tuple(workspace.undo_stack), tuple(workspace.redo_stack)
        return cls(current, undo, redo, tuple(workspace.pins), layout)

    def workspace(self) -> Workspace:
        made = Workspace(self.current.run.setup)
        made.run, made.position = self.current
        made.undo_stack, made.redo_stack = list(self.undo), list(self.redo)
        made.pins = list(self.pins)
        return made

    @property
    def runs(self) -> dict[Run, int]:
        states = (self.current, *self.undo, *self.redo)
        return numbered([*(state.run for state in states), *self.pins])

    @property
    def tables(self) -> dict[Table, int]:
        return numbered(run.setup.table for run in self.runs)


def is_workspace(path: object) -> bool:
    return isinstance(path, str | Path) and Path(path).suffix.lower() == SUFFIX


def replay(state: State) -> Generator[None, None, Frame]:
    """The half-step of a state, or the last one if its run ends sooner. Yields at each step."""
    history = state.run.history()
    while len(history) <= state.position and not history.stop:
        history.reach(len(history))
        yield
    return history[history.reach(state.position)]


def saving(document: Document, path: Path) -> Iterator[None]:
    """Save in small steps, between which other work can go on."""
    current, shown = document.current, None
    with suppress(InputError):  # a set-up that cannot run is still the user's work
        frame = yield from replay(current)
        current, shown = State(current.run, frame.index), vars(Shown(frame.theta, frame.loglik))
    runs, tables = document.runs, document.tables
    setups = numbered(run.setup for run in runs)

    def state_record(state: State) -> Record:
        return {"run": runs[state.run], "position": state.position}

    members: dict[str, memoryview] = {}
    manifest = {
        "format": FORMAT,
        "tables": (yield from stored_tables.pack(tables, members)),
        "setups": [stored_runs.setup_record(setup, tables[setup.table]) for setup in setups],
        "runs": [stored_runs.run_record(run, setups[run.setup]) for run in runs],
        "current": state_record(current),
        "shown": shown,
        "undo": list(map(state_record, document.undo)),
        "redo": list(map(state_record, document.redo)),
        "pins": [runs[pin] for pin in document.pins],
        "layout": document.layout,
    }
    text = json.dumps(manifest, default=plain).encode()
    yield from archive.write(path, {MANIFEST: memoryview(text), **members})


def save(document: Document, path: Path) -> None:
    for _ in saving(document, path):
        pass


def load(path: Path) -> Document:
    with archive.reading(path) as opened:
        manifest = json.loads(archive.read(opened, MANIFEST))
        if (version := whole(manifest["format"])) > FORMAT:
            raise InputError(
                tr(
                    "{file} was saved by a newer emviz, in format {version}. This version reads "
                    "format {known}: update it to open the file.",
                    file=path.name,
                    version=version,
                    known=FORMAT,
                )
            )
        try:
            return _document(manifest, opened)
        except InputError as error:
            raise InputError(
                tr("Cannot open {file}. {error}", file=path.name, error=error)
            ) from error


def _document(manifest: Record, opened: ZipFile) -> Document:
    tables = stored_tables.unpack(manifest["tables"], opened)
    setups = [stored_runs.read_setup(record, tables) for record in manifest["setups"]]
    runs = [stored_runs.read_run(record, setups) for record in manifest["runs"]]

    def state(record: Record) -> State:
        return State(runs[record["run"]], whole(record["position"]))

    current, shown = state(manifest["current"]), manifest["shown"]
    pins = tuple(runs[number] for number in manifest["pins"])
    for run in (current.run, *pins):
        if run.settled:
            stored_runs.check_thetas(run)
    if shown is not None:
        loglik = shown["loglik"]
        theta = freeze(
            {
                p.name: np.reshape(shown["theta"][p.name], p.shape)
                for p in current.run.model().parameters
            }
        )
        shown = Shown(theta, None if loglik is None else float(loglik))
    undo, redo = (tuple(map(state, manifest[stack])) for stack in ("undo", "redo"))
    return Document(current, undo, redo, pins, dict(manifest["layout"]), shown)


def numbered(items: Iterable[H]) -> dict[H, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def plain(value: Any) -> Any:
    """What JSON lacks, in its terms. Python writes floats so that they read back exactly."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.generic):
        return value.item()
    return sorted(value) if isinstance(value, frozenset) else np.asarray(value, float).tolist()
