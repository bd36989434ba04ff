"""How much data is accepted. Sizes are checked before the memory is taken."""

import os
import sys

from emviz.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000
MAX_BYTES = 4_000_000_000


def check_shape(rows: int, columns: int, cell_bytes: int = 16) -> None:
    """A number takes 8 bytes, and twice that while its column is put together."""
    for noun, count, limit in (
        ("rows", rows, MAX_ROWS),
        ("columns", columns, MAX_COLUMNS),
        ("cells", rows * columns, MAX_CELLS),
    ):
        if count > limit:
            raise InputError(f"The data have {count:,} {noun}; the limit is {limit:,}.")
    check_memory(rows * columns * cell_bytes)


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} takes {size / 1e9:,.1f} GB; the limit is {MAX_BYTES / 1e9:g} GB.")
    check_memory(2 * size)


def physical_memory() -> int:
    if sys.platform == "win32":  # which never overcommits, so a MemoryError says it in time
        return sys.maxsize
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def check_memory(needed: int, task: str = "Reading the data", remedy: str = "") -> None:
    if needed > (memory := physical_memory()) / 2:
        raise InputError(
            f"{task} needs about {needed / 1e9:,.1f} GB, which is more than half of "
            f"this computer's {memory / 1e9:,.1f} GB of memory. {remedy}".strip()
        )
