"""The order of a group's rows."""

from hypothesis import given
from hypothesis import strategies as st

from pagequilt.engine.values import Value
from pagequilt_composer.groups.ranking import ranked, sorted_rows
from pagequilt_composer.groups.views import CellView, ColumnView, RowView

COLUMNS = [ColumnView(id="only", title="Only", kind=None)]


def row(name="", value=None, text=""):
    cell = CellView(state="current" if value or text else "missing", value=value, text=text)
    place = {"source_id": "", "url": "", "is_followed": True}
    return RowView(name=name, state=cell.state, notice="", cells=[cell], changed_at=None, **place)


def price(number, currency="EUR"):
    return Value(kind="price", number=number, currency=currency, text=str(number))


def in_order(rows, sort="only", descending=False):
    return sorted_rows(ranked(rows), COLUMNS, sort, descending=descending)


@given(st.lists(st.none() | st.floats(-1e9, 1e9), max_size=20), st.booleans())
def test_values_sort_as_numbers_and_rows_without_one_come_last(numbers, descending):
    rows = [row(value=None if number is None else price(number)) for number in numbers]
    values = [each.cells[0].value for each in in_order(rows, descending=descending)]
    known = sorted((number for number in numbers if number is not None), reverse=descending)
    assert [value and value.number for value in values] == known + [None] * numbers.count(None)


@given(st.lists(st.text(max_size=30), max_size=10))
def test_any_names_and_texts_can_be_sorted(words):
    for sort in ("name", "only"):
        rows = in_order([row(each, text=each) for each in words], sort)
        assert sorted(each.name for each in rows) == sorted(words)


def test_names_sort_as_people_do():
    names = ["apple", "Émile", "Part 9", "part 10", "Zola"]
    assert [each.name for each in in_order([*map(row, reversed(names))], "name")] == names


def test_currencies_stay_apart_and_words_in_place_of_a_price_come_last():
    rows = [row("a", price(900, "JPY")), row("b", text="Ask us"), row("c", price(1000))]
    rows.append(row("d", price(5)))
    assert [each.name for each in in_order(rows)] == ["d", "c", "a", "b"]
