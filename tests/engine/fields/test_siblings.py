"""Fields that were picked on one page, on other pages of its site and in lists."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pagequilt.engine.fields import Field, are_of_a_list, extract_each, extract_like, learn_fields
from pagequilt.engine.following import advance
from pagequilt.engine.formats import read_page, selector_for
from pagequilt.engine.html.page import Page, SelectorError


def site(main, title="Books"):
    return Page(
        f"<title>{title} | Shop</title><header><a href=/>Shop</a><span class=total>£0.00</span>"
        f"</header><main id=content>{main}</main><footer><p>Since 1901</p></footer>"
    )


def card(name, price, classes=""):
    price = f"<p class=price>£{price}</p>" if price else ""
    return f"<li class='card {classes}'><h3><a href=/{name}>{name}</a></h3>{price}</li>"


def book(name, price="<p class=price>£9.99</p>", details="", after=""):
    return site(
        f"<article class=book><h1>{name}</h1>{price}<button class=buy>Add to basket</button>"
        f"<div class=details>{details}</div></article>{after}",
        name,
    )


def values(example, selectors, page):
    found = extract_like(page, learn_fields(example, selectors))
    return [field.value for field in found.values()]


def rows(example, selectors, page=None):
    found = extract_each(page or example, learn_fields(example, selectors))
    return [tuple(field.value for field in row.values()) for row in found]


DUNE = book("Dune")
RELATED = f"<ul class=related>{card('Kim', '3.00')}</ul>"


def test_picks_are_found_on_a_sibling():
    emma = book("Emma", "<p class=badge>New</p><p class=price>£1,204.50</p>", after=RELATED)
    found = extract_like(emma, learn_fields(DUNE, {"name": "h1", "price": ".price"}))

    assert found == {
        "name": Field("#content > article > h1", "Emma", "Emma"),
        "price": Field("#content > article > p:nth-of-type(2)", "£1,204.50", 1204.5, "GBP"),
    }


@pytest.mark.parametrize(
    "reduced",
    [
        "<p class=price><del>£8.00</del> <ins>£4.50</ins></p>",
        "<del class=price>£8.00</del> <ins>£4.50</ins>",
        "<p class='price old'>£8.00</p><p class='price new'>£4.50</p>",
        "<div class=offer><span class=was>£8.00</span> <strong>£4.50</strong></div>",
    ],
)
def test_a_reduced_price_is_the_price(reduced):
    assert values(DUNE, {"price": ".price"}, book("Emma", reduced)) == [4.5]


def test_a_former_price_is_not_replaced_by_the_present_one():
    example = book("Dune", "<p><s class=rrp>£12.00</s> <b class=price>£9.99</b></p>")
    reduced = book("Emma", "<p><s class=rrp>£8.00</s> <b class=price>£4.50</b></p>")
    regular = book("Kim", "<p><b class=price>£3.00</b></p>")
    picks = {"was": ".rrp", "now": ".price"}

    assert [values(example, picks, each) for each in (reduced, regular)] == [[8, 4.5], [None, 3]]


@pytest.mark.parametrize("instead", ["", "<p class=price>Sold out</p>", "<p class=price>£0.00</p>"])
def test_a_sibling_without_a_price_does_not_get_another_products(instead):
    found = extract_like(book("Emma", instead, after=RELATED), learn_fields(DUNE, {"p": ".price"}))

    assert found == {"p": Field()}


@pytest.mark.parametrize(
    "main",
    [
        f"<h1>Novels</h1><ul>{card('Kim', '3.00')}{card('Emma', '4.50')}</ul>",
        f"<h1>Novels</h1><ul>{card('Kim', '3.00')}</ul>",
        "<article class=book><h1>Page not found</h1><p>Try the search.</p></article>",
        "<article><h1>About us</h1><p>We began with £100.</p></article>",
        "",
    ],
)
def test_a_page_of_another_kind_has_no_fields(main):
    assert values(DUNE, {"name": "h1", "price": ".price"}, site(main)) == [None, None]


def test_a_shop_whose_pages_all_look_alike_is_told_apart_by_what_stands_beside_the_pick():
    def page(name, rest):
        return site(f"<p class=trail>Home</p><h1>{name}</h1>{rest}", name)

    example = page("Dune", "<p class=price>£9.99</p><p>A desert planet.</p>")
    pages = [
        page("Emma", "<p class=price>£4.50</p><p>A village.</p>"),
        page("Kim", "<p>A road.</p>"),
        page("Novels", f"<p>All of them.</p><ul>{card('Kim', 3)}{card('Emma', 4)}</ul>"),
    ]

    found = [values(example, {"name": "h1", "price": ".price"}, page) for page in pages]
    assert found == [["Emma", 4.5], ["Kim", None], [None, None]]


def test_a_product_without_a_price_keeps_its_name():
    example = site("<h1>Dune</h1><p class=price>£9.99</p><button>Buy</button>", "Dune")
    pages = [site("<h1>Kim</h1><button>Buy</button>"), site("<h1>About us</h1><p>Hello.</p>")]

    found = [values(example, {"name": "h1", "price": ".price"}, page) for page in pages]
    assert found == [["Kim", None], [None, None]]


LAYOUTS = {
    "table": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>", "tr:nth-child(2) td"),
    "cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>", "tr:nth-child(2) td + td"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>", "dd:nth-of-type(2)"),
    "boxes": ("{}", "<div><span>{}</span> <i>{}</i></div>", "div:nth-child(2) > i"),
    "lines": ("{}", "<b>{}:</b> <span>{}</span><br>", "span:nth-of-type(2)"),
    "sections": ("{}", "<h2>{}</h2><p>{}</p>", "p:nth-of-type(2)"),
}
DETAILS = {"Author": "Austen", "Publisher": "Murray", "Binding": "Cloth", "Language": "English"}


@given(st.sampled_from([*LAYOUTS]), st.permutations([*DETAILS]), st.integers(3, 4))
def test_a_labelled_detail_goes_by_its_label_in_any_order(layout, labels, count):
    whole, row, selector = LAYOUTS[layout]

    def page(name, details):
        return book(name, details=whole.format("".join(row.format(*each) for each in details)))

    example = page("Dune", zip(DETAILS, ["Herbert", "Chilton", "Paper", "French"], strict=True))
    emma = page("Emma", [(label, DETAILS[label]) for label in labels[:count]])

    expected = "Murray" if "Publisher" in labels[:count] else None
    assert values(example, {"publisher": f".details {selector}"}, emma) == [expected]


def test_a_line_that_holds_its_own_label_goes_by_it():
    example = book("Dune", details="<ul><li>Pages: 412<li>ISBN: 0441013597</ul>")
    emma = book("Emma", details="<ul><li>Weight: 300 g<li>ISBN: 0141439580<li>Pages: 1,024</ul>")
    picks = {"pages": "li:first-child", "isbn": "li:last-child"}

    assert values(example, picks, emma) == [1024, "ISBN: 0141439580"]


def test_a_class_that_names_a_field_is_needed_and_one_that_tells_a_state_is_not():
    example = book("Dune", details="<p class='field author'>Herbert<p class='field genre'>Space")
    emma = book("Emma", details="<p class='field series'>Classics<p class='field genre'>Love")
    stocked = book("Dune", details="<p class='availability yes'>In stock (4 available)</p><hr>Hi")
    gone = book("Emma", details="<p class='availability no'>Out of stock</p><hr>Hi")

    assert values(example, {"author": ".author", "genre": ".genre"}, emma) == [None, "Love"]
    assert values(stocked, {"stock": ".availability"}, gone) == [False]


def test_the_page_around_a_field_may_differ():
    example = site("<div class=wide><div class=post><h1>One</h1><p class=by>Ann</p></div></div>")
    other = site("<section><div><div class=post><h1>Two</h1><p class=by>Bob</section>")
    plain = site("<div class='wide dark'><div class='post post-7'><h1>Three</h1><p class=by>Cy")

    assert values(example, {"by": ".by"}, plain) == ["Cy"]
    assert values(example, {"by": ".by"}, other) == ["Bob"]


def test_a_name_may_lose_its_link_and_a_heading_has_an_id_of_its_own():
    example = site("<h1 id=first-steps>First steps</h1><p class=by><a href=/ann>Ann</a></p>")
    other = site("<h1 id=settings>Settings</h1><p class=by>Bob</p>")

    assert values(example, {"title": "h1", "by": ".by a"}, other) == ["Settings", "Bob"]


def test_pictures_and_metadata_give_their_addresses_and_contents():
    def page(name):
        head = f"<meta name=robots content=all><meta name=description content='On {name}'>"
        return Page(f"{head}<h1>{name}</h1><img class=cover src={name}.jpg>", "https://shop.test/")

    found = values(page("a"), {"cover": ".cover", "about": "[name=description]"}, page("b"))
    assert found == ["https://shop.test/b.jpg", "On b"]


def test_a_followed_signature_finds_siblings_after_a_redesign():
    def redesigned(name, price):
        return site(f"<div class=pdp><h1>{name}</h1><b class=cost>£{price}</b></div>", name)

    signatures = [*learn_fields(DUNE, {"price": ".price"}).values()]
    _, (learnt,) = advance(redesigned("Dune", "9.99"), signatures)

    assert extract_like(redesigned("Emma", "4.50"), {"price": learnt})["price"].value == 4.5


def test_a_signature_of_the_first_release_finds_siblings_by_its_looks():
    (signature,) = learn_fields(DUNE, {"price": ".price"}).values()
    old = replace(signature, latest=replace(signature.latest, template=None))

    found = extract_like(book("Emma", "<p class=price>£4.50</p>"), {"price": old})
    assert found["price"].value == 4.5


@given(st.lists(st.none() | st.integers(1, 999), min_size=1, max_size=20))
def test_each_item_gives_a_row_with_its_own_values(prices):
    example = site(f"<h1>A</h1><ul>{card('Dune', 9, 'first')}{card('Kim', 3)}{card('It', 4)}</ul>")
    cards = "".join(card(f"Book{n}", price, "sale" * (n % 2)) for n, price in enumerate(prices))
    picks = {"name": ".first a", "price": ".first .price", "shelf": "h1"}

    found = rows(example, picks, site(f"<h1>B</h1><ul>{cards}</ul>"))
    assert found == [(f"Book{n}", price, "B") for n, price in enumerate(prices)]


def test_a_grid_is_one_list_and_a_sidebar_is_not_part_of_it():
    def tile(name):
        return f"<div class=tile><h3>{name}</h3><ul><li>{name}1</li><li>{name}2</li></ul></div>"

    grid = "".join(f"<div class=row>{tile(a)}{tile(b)}</div>" for a, b in ("AB", "CD"))
    page = site(f"<div class='col wide'>{grid}</div><div class=col><div class=row>{tile('X')}")
    first = ".wide .row:first-child .tile:first-child"

    found = rows(page, {"name": f"{first} h3", "note": f"{first} li:first-child"})
    assert found == [(name, f"{name}1") for name in "ABCD"]


def test_a_table_is_read_by_its_columns():
    example = site("<table><tr><th>Port<th>Tonnes<tr><td>Oban<td>12<tr><td>Wick<td>7</table>")
    other = site("<table><tr><th>Day<th>Tonnes<th>Port<tr><td>Monday<td>1,400<td>Hull</table>")
    picks = {"port": "tr:nth-child(2) td:first-child", "tonnes": "tr:nth-child(2) td:last-child"}

    assert rows(example, picks) == [("Oban", 12), ("Wick", 7)]
    assert rows(example, picks, other) == [("Hull", 1400)]


def test_rows_with_headings_are_a_list_when_asked():
    page = site("<table><tr><th>Oban<td>12<tr><th>Wick<td>7</table>")

    assert rows(page, {"port": "th", "tonnes": "td"}) == [("Oban", 12), ("Wick", 7)]


def test_an_item_may_be_two_rows():
    page = site(
        "<table>"
        + "".join(
            f"<tr class=story><td><a class=title href=/{n}>Story {n}</a></td></tr>"
            f"<tr><td><span class=score>{n}</span> points</td></tr>"
            for n in (5, 6, 7)
        )
    )

    found = rows(page, {"title": ".title", "score": ".score"})
    assert found == [("Story 5", 5), ("Story 6", 6), ("Story 7", 7)]


def test_the_records_of_json_are_a_list():
    body = b'[{"id": 1, "name": "Dune", "price": 9.5}, {"id": 2, "name": "Kim", "price": 3}]'
    page = read_page(body, "application/json")
    picks = {"name": selector_for("/0/name"), "price": selector_for("/0/price")}

    assert rows(page, picks) == [("Dune", 9.5), ("Kim", 3)]


def test_only_picks_in_one_card_are_taken_for_a_list():
    listing = site(f"<h1>A</h1><ul>{card('Dune', 9)}{card('Kim', 3)}{card('It', 4)}</ul>")
    details = book("Dune", details="<table><tr><th>A<td>1<tr><th>B<td>2<tr><th>C<td>3</table>")

    assert are_of_a_list(learn_fields(listing, {"name": ".card a", "price": ".card .price"}))
    assert not are_of_a_list(learn_fields(listing, {"shelf": "h1"}))
    assert not are_of_a_list(learn_fields(details, {"a": "tr:first-child td"}))
    with pytest.raises(SelectorError, match="matches 2 elements"):
        learn_fields(DUNE, {"text": "p"})


def test_a_label_that_two_rows_have_keeps_its_place():
    def page(*rows):
        return site(f"<table>{''.join(f'<tr><th>{a}<td>{b}' for a, b in rows)}</table>")

    example = page(("Weight", 1), ("Colour", "Red"), ("Weight", 2))
    others = [page(("Weight", 3), ("Weight", 4)), page(("Weight", 5), ("Colour", "Blue"))]

    assert [values(example, {"w": "tr:last-child td"}, each) for each in others] == [[4], [None]]
