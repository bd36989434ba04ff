"""Short ways to say what a table should hold."""

from pathlib import Path

FORMS = Path(__file__).parents[1] / "data" / "file-forms"


def contents(table):
    """The columns that are data, with None for a missing cell."""
    return {
        column.name: [
            None if gap else v for v, gap in zip(column.values, column.missing, strict=True)
        ]
        for column in table.columns
        if column.kind != "index"
    }


def kinds(table):
    return [column.kind for column in table.columns]


def said(table):
    return " ".join(table.messages)
