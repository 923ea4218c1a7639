import pytest

from pagequilt.engine.content import compare, read_content
from pagequilt.engine.following import follow, train
from pagequilt.engine.formats import ConvertedPage, DataPage
from pagequilt.errors import InputError, PagequiltError
from tests.formats.documents import best_offer, change_at, followed, page_of, value_at

CSV = "text/csv"
BOATS = "boat,berth,fee\nTern,A1,12\nMöwe,B2,15\nGull,C3,15\n"
SAVED = {
    "semicolons": BOATS.replace(",", ";"),
    "tabs": BOATS.replace(",", "\t"),
    "bars": BOATS.replace(",", "|"),
    "a byte-order mark": f"\ufeff{BOATS}",
    "UTF-16": BOATS.replace(",", "\t").encode("utf-16"),
    "Windows": BOATS.replace("\n", "\r\n").encode("cp1252"),
    "old Macs": BOATS.replace("\n", "\r"),
    "a title": f"Harbour fees, 2027\n\n{BOATS}",
    "a padded title": f"Harbour fees,,\nIn euros,,\n,,\n{BOATS},,\n",
    "Excel's first line": "sep=;\n" + BOATS.replace(",", ";"),
    "quotes and spaces": BOATS.replace(",B2,", ', "B2", '),
    "NULs": BOATS.replace("B2", "B2\0\0"),
    "empty columns": BOATS.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("body", SAVED.values(), ids=SAVED)
def test_a_table_is_read_however_it_was_saved(body):
    table = best_offer(body, CSV)

    assert table.columns == ("boat", "berth", "fee")
    assert [item.cells for item in table.items][1:] == [("Möwe", "B2", "15"), ("Gull", "C3", "15")]


@pytest.mark.parametrize("content_type", [CSV, "text/plain", "application/vnd.ms-excel"])
def test_a_new_row_is_one_item(content_type):
    change = change_at(BOATS, f"{BOATS}Auk,D4,15\n", "", content_type)

    assert (change.summary, change.added[0].title) == ("1 item added", "Auk")


def test_a_cell_stays_with_its_row_and_column():
    assert followed(BOATS, "fee,boat\n15,Gull\n16,Möwe\n", "/1/fee", CSV) == "16"
    assert followed(BOATS, BOATS.replace("Möwe,B2,15\n", ""), "/1/fee", CSV) is None


def test_the_whole_table_settles_its_decimal_mark():
    assert value_at("fuel,price\nDiesel,1.659\n", "/0/price", CSV).number == 1.659
    assert value_at("fuel;price\nDiesel;1,659\nGas;0,99\n", "/0/price", CSV).number == 1.659
    assert value_at("town;people\nAue;1.659\nRate;0,99\n", "/0/people", CSV).number == 1659
    assert value_at("town;people\nAue;1.659\n", "/0/people", CSV).is_unsettled


def test_a_table_without_a_header_loses_no_row():
    assert len(best_offer(BOATS.partition("\n")[2], CSV).items) == 3


@pytest.mark.parametrize(
    ("body", "cause"),
    [(BOATS.replace("B2", '"B2'), "never closed"), ("\n", "empty"), ("<html>Oops", "error page")],
)
def test_a_broken_table_says_why(body, cause):
    with pytest.raises(InputError, match=cause):
        page_of(body, CSV)


@pytest.mark.parametrize(
    "text", ["Hello, you\nGoodbye, all\n", "[2027-03-09] started\n[2027-03-10] ended", "<b>1</b>"]
)
def test_text_is_shown_as_it_is(text):
    assert not isinstance(page_of(text, "text/plain"), DataPage)
    assert best_offer(text, "text/plain").text == text.strip()


def test_a_new_line_of_text_is_one_item():
    old, new = (best_offer(each, "text/plain") for each in ("a\nb\n\nc", "a\nb\n\nc\nd"))

    assert compare(old, new).summary == "1 item added"


def test_a_line_of_text_is_followed_by_its_label():
    old = page_of("Wind: 12 knots\nWaves: 2 m\nSight: 8 km", "text/plain")
    new = page_of("Warning: gale\nSight: 3 km\nWind: 40 knots\nWaves: 6 m", "text/plain")

    (found,) = follow(new, train([old], [".pq-line:nth-child(2)"]))

    assert read_content(new, found.node).text == "Waves: 6 m"


@pytest.mark.parametrize("content_type", ["text/html", "", "application/xml"])
def test_html_stays_html(content_type):
    body = '<?xml version="1.0"?><!DOCTYPE html><html><p>{"a": 1}</p></html>'

    assert not isinstance(page_of(body, content_type), ConvertedPage)


@pytest.mark.parametrize("content_type", ["image/svg+xml", "application/octet-stream"])
def test_other_files_are_refused(content_type):
    with pytest.raises(PagequiltError, match="not an HTML page, JSON"):
        page_of(b"\x89PNG\0\0", content_type)
