"""The files that ship with emviz."""

from importlib.resources import files
from pathlib import Path


def asset(name: str) -> Path:
    return Path(str(files("emviz.resources"))) / name
