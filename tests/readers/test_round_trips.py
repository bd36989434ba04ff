"""Tables written in every combination of forms come back the same, to the last bit."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from emviz.data.read import as_table, describe, read_file, read_text
from emviz.errors import InputError
from tests.readers.support import contents, said

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-999, 999).map(float)
LABELS = st.sampled_from(["red", "dark blue", "a,b", "c;d", 'say "so"', "Group 1"])
NAMES = {
    "utf-8": ["Durée", "等待", "z"],
    "utf-8-sig": ["height", "weight", "age"],
    "utf-16": ["Durée", "等待", "z"],
    "gbk": ["喷发时长", "等待时间", "高度"],
    "cp1252": ["Durée", "Qualité", "Année"],
}


@st.composite
def files(draw):
    """Bytes, the table that they hold, and the line on which each row is written."""
    encoding = draw(st.sampled_from(list(NAMES)))
    separator = draw(st.sampled_from(",;\t "))
    mark = draw(st.sampled_from(".,"))
    size = draw(st.integers(6, 12))

    def column(cells):
        return draw(st.lists(cells, min_size=size, max_size=size))

    # 0.5 settles the decimal mark, and keeps a column from numbering the rows.
    table = {name: [0.5, *column(NUMBERS)] for name in NAMES[encoding][: draw(st.integers(2, 3))]}
    if draw(st.booleans()):
        table[NAMES[encoding][0]][draw(st.integers(1, size))] = None
    if draw(st.booleans()):
        table["kind"] = ["red", *column(LABELS)]
    blank = "NA" if separator == " " else draw(st.sampled_from(["", "NA", "#N/A"]))

    def written(value):
        return repr(value).replace(".", mark) if isinstance(value, float) else value or blank

    rows = [list(map(written, row)) for row in zip(*table.values(), strict=True)]
    header = list(table)
    if draw(st.booleans()):
        rows = [[str(i), *row] for i, row in enumerate(rows, 1)]
        header = draw(st.sampled_from([[], ["id"]])) + header
    title = draw(st.sampled_from([[], [["Survey"]], [["Week 3, second try"], []]]))
    gap = draw(st.integers(1, size))
    lines = [*title, header, *rows[:gap], *[[]] * draw(st.integers(0, 2)), *rows[gap:]]
    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(lines)
    places = [n for n, line in enumerate(lines, 1) if line][-len(rows) :]
    return text.getvalue().encode(encoding), table, places


@settings(max_examples=120)
@given(files())
def test_forms_in_combination(tmp_path_factory, file):
    data, expected, places = file
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(data)
    table = read_file(path)
    assert contents(table) == expected
    first = next(iter(expected.values()))
    if None in first:
        assert f"1 missing cell on line {places[first.index(None)]}," in said(table)


@settings(max_examples=30)
@given(st.lists(NUMBERS | st.none(), min_size=1).map(lambda values: [0.5, *values]))
def test_lists_keep_every_bit(values):
    assert contents(as_table(values)) == {"x1": values}


@settings(max_examples=30)
@given(st.lists(st.text("HT", min_size=1), min_size=1), st.sampled_from(["HT", "ht", "正反"]))
def test_typed_flips(rounds, sides):
    typed = "\n".join(rounds).translate(str.maketrans("HT", sides))
    assert contents(read_text(typed)) == {"flips": rounds}


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*'01,,;.\t \n\n\n"#-xH²\0', "NA", "3.5", "Total"])).map("".join))
def test_any_text_gives_a_whole_table_or_a_message(text):
    try:
        table = read_text(text)
    except InputError:
        return
    assert {len(column.values) for column in table.columns} == {describe(table)["rows"]} != {0}
    assert len({column.name for column in table.columns}) == len(table.columns)
