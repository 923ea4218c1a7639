import csv
import json

import pytest

from tests.commands.shop import product, shelf

FILES = {
    "dune.html": product("Dune", "9.99"),
    "emma.html": product("Emma", "1,204.50"),
    "kim.html": product("=Kim", None, "Sold out"),
    "shelf.html": shelf(("Dune", "9.99"), ("Emma", "4.50"), ("It", "7")),
}
LIKE = ("--like=dune.html", "--field=title=h1", "--field", "price=p[class=price]")
NOTHING = {"selector": None, "text": None, "value": None, "currency": None}


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_product_needs_no_pick(pagequilt, site):
    url = site.publish(FILES["emma.html"], "/emma")

    result = pagequilt("extract", "--render=never", url, "kim.html", files=FILES)

    assert result.stdout.split("\n\n") == [
        f"{url}\n  name: Emma\n  price: 1204.5 GBP\n  in_stock: yes",
        "kim.html\n  name: =Kim\n  price: not found\n  in_stock: no\n",
    ]


def test_picked_fields_come_as_a_line_for_each_page(pagequilt):
    pages = ["emma.html", "kim.html", "gone.html", "shelf.html"]

    result = pagequilt("extract", "--json", *LIKE, *pages, files=FILES)

    emma, kim, gone, novels = lines(result)
    assert emma["fields"]["price"] == {
        "selector": "body > main > p:nth-of-type(1)",
        "text": "£1,204.50",
        "value": 1204.5,
        "currency": "GBP",
    }
    assert (kim["fields"]["title"]["value"], kim["fields"]["price"]) == ("=Kim", NOTHING)
    assert gone["fields"] == novels["fields"] == {"title": NOTHING, "price": NOTHING}
    assert (result.returncode, gone["error"]) == (1, "There is no such file.")


def test_a_table_keeps_a_formula_as_text(pagequilt):
    result = pagequilt("extract", "--csv", *LIKE, "emma.html", "kim.html", files=FILES)

    assert [*csv.reader(result.stdout.removeprefix("\ufeff").splitlines())] == [
        ["page", "title", "price", "price.currency"],
        ["emma.html", "Emma", "1204.5", "GBP"],
        ["kim.html", "'=Kim", "", ""],
    ]


def test_picks_in_a_card_give_a_row_for_each_card(pagequilt):
    picks = ("--like=shelf.html", "--field=title=li:first-child a", "--field=price=.price")

    (line,) = lines(pagequilt("extract", "--json", *picks, "shelf.html", files=FILES))

    rows = [(item["title"]["value"], item["price"]["value"]) for item in line["items"]]
    assert rows == [("Dune", 9.99), ("Emma", 4.5), ("It", 7)]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (
            ["--like=dune.html", "--field=cost=.cost"],
            "dune.html: cost: The selector '.cost' matches",
        ),
        (["--like=dune.html", "--field=a[rel=next]"], "is not NAME=CSS"),
        (["--field=price=.price"], "--field needs --like"),
        ([*LIKE, "--each"], "None of the fields is in an item of a list"),
    ],
)
def test_a_bad_pick_names_its_cause(pagequilt, options, complaint):
    result = pagequilt("extract", *options, "emma.html", files=FILES)

    assert (bool(result.returncode), result.stdout) == (True, "")
    assert complaint in result.stderr
