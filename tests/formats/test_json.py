import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagequilt.engine.clipping import clip_whole_page
from pagequilt.engine.following import Signature, describe, train
from pagequilt.engine.formats import pages, selector_for
from pagequilt.engine.formats.pointers import pointer_to
from pagequilt.errors import InputError
from tests.formats.documents import (
    BOOKS,
    best_offer,
    change_at,
    content_at,
    followed,
    page_of,
    value_at,
)

SHAPES = {
    "an id": lambda n: {"id": n, "title": "The same", "price": 100 + n},
    "a name": lambda n: {"price": 100 + n, "name": f"Model {n}", "updated": f"2027-01-0{n}"},
    "other words": lambda n: {"kind": "bus", "stop": f"Quay {'abc'[n - 1]}", "price": 100 + n},
    "two fields": lambda n: {"from": "ab"[n // 3], "to": "xy"[n % 2], "price": 100 + n},
    "an inner id": lambda n: {"node": {"id": n}, "price": 100 + n},
    "a year": lambda n: {"year": 2020 + n, "price": 100 + n},
}


@pytest.mark.parametrize("record", SHAPES.values(), ids=SHAPES)
def test_a_value_stays_with_its_record_and_goes_with_it(record):
    one, two, three = map(record, (1, 2, 3))
    old = {"all": [one, two, three]}

    assert followed(old, {"all": [three, one, two | {"price": 7}]}, "/all/1/price") == "7"
    assert followed(old, {"all": [one, three | {"price": 102}]}, "/all/1/price") is None
    assert followed(old, {"all": []}, "/all/1/price") is None


def test_a_record_with_an_id_may_be_renamed():
    renamed = [BOOKS[1], BOOKS[0] | {"title": "Dune (2nd edition)"}]

    assert followed(BOOKS, renamed, "/0/title") == "Dune (2nd edition)"


def test_twins_are_told_by_their_order_only_while_all_are_there():
    twins = [{"name": "Tern", "fee": 1}, {"name": "Tern", "fee": 2}, {"name": "Gull", "fee": 3}]

    assert followed(twins, [twins[2], *twins[:2]], "/1/fee") == "2"
    assert followed(twins, [twins[0], twins[2]], "/1/fee") is None


def test_a_place_shows_whatever_is_there():
    assert followed(BOOKS, BOOKS[::-1], "/0/title", follows="place") == "Ulysses"
    assert followed(BOOKS, [*BOOKS[1:], *BOOKS[:2]], "/2/title", follows="place") == "Emma"
    assert followed({"at": [1.5, 2.5]}, {"at": [3.5, 4.5]}, "/at/1") == "4.5"
    days = [{"day": f"2027-03-0{n}", "high": n} for n in (3, 2, 1)]
    assert followed(days[1:], days, "/0/high") == "3"


def test_rows_that_are_arrays_keep_their_record_and_their_column():
    old = {"columns": ["id", "fee"], "rows": [[1, 10], [2, 20]]}
    new = {"columns": ["id", "berth", "fee"], "rows": [[2, "B", 25], [1, "A", 10]]}

    assert followed(old, new, "/rows/1/1") == "25"
    assert best_offer(old).columns == ("id", "fee")


def test_a_pick_is_told_in_words():
    page = page_of({"books": BOOKS})
    node = page.select(selector_for("/books/0/price"))

    assert describe(page, node).words == "“price” of Dune"
    assert describe(page, node, "place").words == "“price” of the first item of “books”"


@pytest.mark.parametrize(
    "written", ["1.659", "1659", "-0.5", "1.10", "6.02e23", "1E-7", "0.1234567890123456", "9" * 25]
)
def test_a_number_is_read_as_json_means_it(written):
    value = value_at(f'{{"note": "1,5 und 2,25 und 3,75", "n": {written}}}', "/n")

    assert (value.number, value.text, value.readings) == (float(written), written, None)


def test_a_string_is_read_like_any_text():
    assert value_at({"price": "£1,299.50"}, "/price").currency == "GBP"
    assert value_at({"price": "1.659"}, "/price").number == 1.659
    assert value_at({"n": None}, "/n") is None


@pytest.mark.parametrize("extra", [{}, {"tags": ["sale", "new"]}], ids=["flat", "nested"])
def test_records_are_items(extra):
    old = {"count": 2, "books": [each | extra for each in BOOKS[:2]]}
    twin = BOOKS[1] | extra | {"id": 99}

    assert [item.title for item in best_offer(old).items] == ["Dune", "Emma"]
    assert change_at(old, {"books": [*old["books"], twin]}, "/books").summary == "1 item added"
    replaced = change_at(old, {"books": [old["books"][0], twin]}, "/books")
    assert replaced.summary == "1 item added, 1 removed"
    edited = [old["books"][0], old["books"][1] | {"title": "Persuasion", "price": 1}]
    assert change_at(old, {"books": edited}, "/books").summary == "1 item changed"
    assert change_at({"books": []}, old, "/books").summary == "2 items added"


def test_layout_and_the_order_of_keys_are_no_change():
    shuffled = json.dumps([dict(reversed(each.items())) for each in BOOKS], indent=4)

    assert change_at(BOOKS, shuffled, "") is None
    assert change_at(BOOKS, shuffled, "/0") is None


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('{"html": "<meta charset=koi8-r>", "a": [{"b": "é"}]}', "text/plain"),
        ('{"a": [{"b": "é"}]}\n', "text/html; charset=utf-8"),
        ('\ufeff{"a": [{"b": "é"}], "c": NaN, "d": "\\ud83d"}', ""),
        ('{"a": [{"b": "é"}]}'.encode("utf-16"), "application/octet-stream"),
        ('{"a": [{"b": "\\u00e9"}]}', "application/vnd.api+json"),
    ],
)
def test_json_is_read_however_it_is_sent(body, content_type):
    assert content_at(body, "/a/0/b", content_type).text == "é"
    assert best_offer(body, content_type).text


def test_json_lines_are_an_array():
    lines = "\n".join(map(json.dumps, BOOKS))

    assert content_at(lines, "/2/title", "application/x-ndjson").text == "Ulysses"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"a": [1, 2', "line 1, column 12: it is cut short"),
        ('{"a": 1,\n b: 2}', "line 2, column 2: expecting property name"),
        ("<html>Bad gateway", "error page"),
        ("", "empty"),
    ],
)
def test_broken_json_says_where(body, cause):
    with pytest.raises(InputError, match=cause):
        page_of(body)


@pytest.mark.parametrize(
    ("pointer", "cause"), [("a/0", "not a JSON Pointer"), ("/a/3", "'/a' has no 3"), ("/~", "~0")]
)
def test_a_bad_pointer_says_why(pointer, cause):
    with pytest.raises(InputError, match=cause):
        content_at({"a": [1]}, pointer)


def test_the_picker_cuts_a_long_list_but_its_block_is_whole(monkeypatch):
    monkeypatch.setattr(pages, "MOST_IN_THE_PICKER", 100)
    rows = [{"id": n, "name": f"Row {n}"} for n in range(200)]

    assert "177 more are not shown" in best_offer(rows).text
    assert len(content_at(rows, "").items) == 200
    assert content_at(rows, "/150/name").text == "Row 150"
    monkeypatch.setattr(pages, "MOST_IN_A_BLOCK", 300)
    with pytest.raises(InputError, match="too many for one block"):
        content_at(rows, "")


KEYS = st.text('a0/~"\\<&] \n\0é', max_size=3) | st.just("id")
DATA = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | KEYS | st.just("https://a.example/<td>"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


def paths_in(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from paths_in(data[key], (*path, key))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(DATA)
def test_any_value_can_be_picked_stored_and_found_again(data):
    body = json.dumps(data)
    overview = page_of(body)
    assert clip_whole_page(overview).html
    for pointer in map(pointer_to, paths_in(data)):
        selector = selector_for(pointer)
        assert overview.selector_of(overview.select(selector)) == selector
        (signature,) = train([overview], [selector])
        stored = msgspec.json.decode(msgspec.json.encode(signature), type=Signature)
        assert stored.latest.address == signature.latest.address
        assert followed(body, body, pointer) == content_at(body, pointer).text


def test_the_time_that_a_query_took_is_news_only_where_it_was_picked():
    old, new = ({"rows": 3, "query_ms": took} for took in (12.4036, 4.01))

    assert change_at(old, new, "") is None
    assert change_at(old, new, "/query_ms") and change_at(old, new | {"rows": 4}, "")
