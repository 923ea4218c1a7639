"""A page that is now about something else loses its things, and no other page does."""

import pytest

from tests.engine.following.fact_pages import (
    PRICE,
    canonical,
    declared,
    found,
    found_in_turn,
    picked,
    product,
    table,
    tiles,
    why_missing,
)

DUNE = product("Dune", "£19.99")
ELSEWHERE = "https://shop.example/other"


@pytest.mark.parametrize("selector", [PRICE, ".stock", "#about", "main"])
@pytest.mark.parametrize("url", [ELSEWHERE, "https://shop.example/item", ""])
@pytest.mark.parametrize("title", [None, "Bookshop", ""])
def test_another_product_at_the_address_is_not_shown(selector, url, title):
    before, after = product("Dune", "£19.99", title=title), product("Emma", "£8.99", title=title)
    assert why_missing(before, selector, after, url=url) == "the page is now about Emma"


def test_a_page_of_nothing_but_a_name_and_a_price_has_a_subject():
    page = "<h1>{}</h1><p class=price>{}"
    before = page.format("Dune", "£19.99")
    assert found(before, "p", page.format("Emma", "£8.99"), url=ELSEWHERE) is None
    assert found(before, "p", page.format("Dune", "£8.99"), url=ELSEWHERE) == "£8.99"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Dune", "Dune Messiah"),
        ("Dune Messiah", "Dune"),
        ("Phone 15", "Phone 16"),
        ("Dune (1984)", "Dune (2021)"),
        ("Tea bags (40)", "Tea bags (80)"),
        ("Steel kettle 1.7 L", "Steel kettle 1.0 L"),
        ("Kettle – red", "Kettle – blue"),
        ("$25 gift card", "$50 gift card"),
        ("Чайник стальной", "Чайник медный"),
        ("電気ケトル 白", "炊飯器 白"),
    ],
)
def test_a_product_with_a_similar_name_is_another(old, new):
    assert found(product(old, "£19.99"), PRICE, product(new, "£8.99"), url=ELSEWHERE) is None
    assert found(product(old, "£19.99"), PRICE, product(new, "£8.99")) is None


@pytest.mark.parametrize("name", ["1984", "1Q84", "11/22/63", "360 Pro", "7up", "Free"])
def test_a_name_that_looks_like_a_figure_is_still_a_name(name):
    before, other = product(name, "£19.99"), product("Emma", "£8.99")
    assert why_missing(before, PRICE, other) == "the page is now about Emma"
    assert why_missing(other, PRICE, before) == f"the page is now about {name}"
    assert found(before, PRICE, product(name, "£14.99")) == "£14.99"


@pytest.mark.parametrize(("old", "new"), [("$43,512", "$44,020"), ("1.0842", "1.0910")])
def test_a_live_figure_in_the_title_is_no_name(old, new):
    page = "<title>{0} | Rates</title><h1>{0}</h1><p class=price>{1}"
    assert found(page.format(old, "£19.99"), "p", page.format(new, "£8.99")) == "£8.99"


@pytest.mark.parametrize("related", [[("Dune", "£19.99")], [("Dune", "£19.99"), ("Ivy", "£5.00")]])
@pytest.mark.parametrize("name", ["Emma", "Dune Messiah"])
@pytest.mark.parametrize("title", [None, "Bookshop"])
def test_a_card_for_the_old_product_does_not_keep_it(related, name, title):
    before = product("Dune", "£19.99", related=[(name, "£8.99"), ("Ivy", "£5.00")], title=title)
    assert found(before, PRICE, product(name, "£8.99", related=related, title=title)) is None


@pytest.mark.parametrize("tag", ["h2", "div"])
@pytest.mark.parametrize("title", [None, "Bookshop"])
@pytest.mark.parametrize("masthead", ["", "<h1>Bookshop</h1>"])
def test_a_product_is_known_whatever_holds_its_name(tag, title, masthead):
    def page(name, price):
        return product(name, price, tag=tag, title=title).replace("<main>", f"{masthead}<main>")

    assert found(page("Dune", "£19.99"), PRICE, page("Emma", "£8.99")) is None
    assert found(page("Dune", "£19.99"), PRICE, page("Dune", "£8.99")) == "£8.99"


@pytest.mark.parametrize(
    "after",
    [
        product("Dune", "£8.99", title="Dune | Bookshop – free delivery until Friday"),
        product("Dune", "£8.99", title="Sale! Dune"),
        product("Dune", "£8.99", title="The Little Bookshop"),
        product("Dune – Sale!", "£8.99"),
        product("SALE: Dune", "£8.99"),
        product("Dune (55% off)", "£8.99"),
        product("Dune <span class=badge>New</span>", "£8.99", title="Dune | Bookshop"),
        product("DUNE", "£8.99"),
        product("Dune", "£8.99", above="<h2>Special offer</h2>"),
        product("Dune", "£8.99", tag="h2"),
        product("Dune", "£8.99", tag="div"),
    ],
)
@pytest.mark.parametrize("url", [ELSEWHERE, "https://shop.example/item"])
def test_a_product_that_moves_or_is_advertised_is_the_same(after, url):
    assert found(DUNE, PRICE, after, url=url) == "£8.99"


def test_a_product_with_a_new_canonical_address_is_the_same():
    before = product("Dune", "£19.99", head=canonical("/item"))
    after = product("Dune", "£8.99", head=canonical("/books/dune"))
    assert found(before, PRICE, after, url="https://shop.example/books/dune") == "£8.99"


def test_a_code_tells_a_new_name_from_a_new_product():
    def page(name, sku, price):
        return product(name, price, head=declared(name, sku) + canonical(f"/{sku}"))

    before = page("Linen shirt", "A1", "£19.99")
    assert found(before, PRICE, page("Classic linen top", "A1", "£8.99")) == "£8.99"
    assert found(before, PRICE, page("Linen shirt", "B2", "£8.99")) is None


@pytest.mark.parametrize(
    "line",
    [
        "<p>SKU: {}</p>",
        "<p><b>Art.-Nr.</b> <span>{}</span></p>",
        "<table><tr><th>Type<td>Shirt<tr><th>UPC<td>{}</table>",
    ],
)
def test_a_code_that_is_only_shown_does_so_too(line):
    def page(name, sku, price):
        return product(name, price).replace("<section", f"{line.format(sku)}<section")

    def after(*arguments):
        return found(
            page("Linen shirt", "LS-104", "£19.99"), PRICE, page(*arguments), url=ELSEWHERE
        )

    assert after("Classic linen top", "LS-104", "£8.99") == "£8.99"
    assert after("Linen shirt", "LS-104", "£8.99") == "£8.99"
    assert after("Classic linen top", "LS-205", "£8.99") is None
    assert after("Linen shirt", "LS-205", "£8.99") is None


@pytest.mark.parametrize(
    "shared",
    [
        "<p>SKU: N/A</p>",
        "<p>SKU: 0000</p>",
        "<p>Model: LS-104</p>",
        "<footer><p>Ref: 55-0192</p></footer>",
        "<div><h3><a href=/belt>Belt</a></h3><p>SKU: B-771</p></div>",
    ],
)
def test_a_code_that_is_not_the_products_own_keeps_nothing(shared):
    before, after = product("Linen shirt", "£19.99"), product("Linen trousers", "£8.99")
    assert found(before + shared, PRICE, after + shared, url=ELSEWHERE) is None


def test_a_product_that_comes_back_is_followed_again():
    pages = product("Emma", "£8.99"), "<h1>Not found</h1>", product("Dune", "£17.00")
    assert found_in_turn(picked(DUNE, PRICE), *pages) == [None, None, "£17.00"]


def test_a_row_of_a_products_details_goes_with_the_product():
    def page(name, price, left):
        return product(name, price, above="") + table("Detail | Value", "Binding | Paper", left)

    before = page("Dune", "£19.99", "Copies | 22")
    selector = "tr:last-child > td:last-child"
    assert found(before, selector, page("Emma", "£8.99", "Copies | 3")) is None
    assert found(before, selector, page("Dune", "£8.99", "Copies | 3")) == "3"


def test_a_deal_of_the_day_is_followed_as_a_place():
    signatures = picked(DUNE, PRICE, "place")
    pages = product("Emma", "£8.99"), product("Ivanhoe", "£4.50", above="<p>Last copies</p>")
    assert found_in_turn(signatures, *pages) == ["£8.99", "£4.50"]


def daily(heading, day, head=""):
    return f"""<title>{heading}</title>{head}<h1>{heading}</h1>{tiles(Visitors=day, Orders=2 * day)}
        <p id=oil>Oil: <b>${day}.50</b></p>
        <aside id=gold><h2>Gold</h2><p>${day},000</p></aside>
        <div id=coin><span>Bitcoin</span><b>${day}0,100</b></div>
        <section id=news><h2>Latest</h2><ul><li>Story {day}a<li>Story {day}b</ul></section>"""


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        (".tile:first-child b", "7"),
        ("#oil b", "$7.50"),
        ("#gold p", "$7,000"),
        ("#coin b", "$70,100"),
        ("#news", "Latest Story 7a Story 7b"),
    ],
)
@pytest.mark.parametrize("head", ["", canonical("/item")])
def test_a_page_whose_heading_changes_daily_keeps_its_blocks(selector, text, head):
    before, after = daily("Storm closes the harbour", 3, head), daily("Mayor resigns", 7, head)
    assert found(before, selector, after) == text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Gold price on 3 January 2027", "Gold price on 1 February 2027"),
        ("Goldpreis am Montag, 04.01.2027", "Goldpreis am Dienstag, 05.01.2027"),
        ("Gold: $2,000 (+1.2%)", "Gold: $2,100 (-0.4%)"),
    ],
)
def test_a_date_or_an_amount_in_a_heading_is_no_part_of_the_subject(old, new):
    page = "<title>{0}</title><h1>{0}</h1><p class=price>{1}"
    assert found(page.format(old, "$2,000"), "p", page.format(new, "$2,100")) == "$2,100"


def test_a_forecast_that_redirects_to_another_town_is_missing():
    page = "<title>Weather in {0}</title><h1>Weather in {0}</h1>{1}"
    before = page.format("Graz", tiles(Max="14°", Min="3°"))
    after = page.format("Porto", tiles(Max="21°", Min="12°"))
    reason = why_missing(before, ".tile:first-child b", after, url=ELSEWHERE)
    assert reason == "the page is now about Weather in Porto"


def test_a_comic_is_followed_though_its_title_and_canonical_address_change():
    page = "<title>{0}</title>{1}<h1>{0}</h1><div id=comic><img src=/{0}.png><p>{0}</div><p>Archive"
    before, after = page.format("Owls", canonical("/1")), page.format("Tides", canonical("/2"))
    assert found(before, "#comic", after) == "Tides"
