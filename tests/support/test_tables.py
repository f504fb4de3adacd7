import pytest
from hypothesis import given
from hypothesis import strategies as st

from practicum.support.errors import InvalidFile
from practicum.support.tables import Verbatim, format_csv, parse_table, read_table, write_csv

ROWS = [["Name", "Mark"], ["Núñez, José", "1,5"], ["O'Neil; Jo", "2,5"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_any_separator_and_encoding_under_a_title(tmp_path, separator, encoding):
    path = tmp_path / "marks.csv"
    path.write_bytes(("Marks, term 1\r\n\r\n" + format_csv(ROWS, separator)).encode(encoding))
    table = read_table(path)
    assert table.separator == separator
    assert table.rows[1].is_empty
    assert table.rows[2:] == [(3, ROWS[0]), (4, ROWS[1]), (5, ROWS[2])]


def test_excels_separator_hint_is_obeyed():
    assert parse_table("sep=;\na,b;c\n", "t").rows == [(1, ["a,b", "c"])]


def test_one_column_counts_as_comma_separated():
    assert parse_table("a\nb\n", "t").separator == ","


def test_an_unclosed_quotation_names_its_row():
    with pytest.raises(InvalidFile, match=r"t\.csv:2: .*quotation"):
        parse_table('a,b\n1,"2\n3,4\n', "t.csv")


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "-2+3", "-2.5", -3, None, "é", Verbatim("-")]
    write_csv(tmp_path / "out.csv", [cells])
    written = read_table(tmp_path / "out.csv").rows[0].cells
    assert written == ["'=1+1", "' @SUM(A1)", "'-2+3", "-2.5", "-3", "", "é", "-"]


@given(st.lists(st.lists(st.text('ab ,;"\n'), min_size=3, max_size=3), max_size=6))
def test_what_is_written_is_read_back(body):
    rows = [["one", "two", "three"], *body]
    assert [row.cells for row in parse_table(format_csv(rows, ";"), "t").rows] == rows
