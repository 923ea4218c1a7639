"""A page prints its price or its stock twice, and only the one that was picked changes."""

import pytest

from tests.engine.following.fact_pages import answer_to, card, found, found_in_turn, picked, product

OLD = "<p class=price>£40.00</p>"
PICK = "main > .offer > p"
BAR = "<div class=bar><h2>Dune</h2><div>{}</div><button>Add to basket</button></div>"
COPIES = {
    "bar": BAR.format(OLD),
    "small screens": f"<div class=phone><div class=offer>{OLD}</div></div>",
    "summary": "<div class=summary>Total <span class=price>£40.00</span></div>",
}


def offer(inside, copy=""):
    page = product("Dune", f"<div class=offer>{inside}</div>", related=[("Emma", "£8.99")])
    return page.replace("</main>", f"{copy}</main>")


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize(
    ("new", "shown"),
    [
        ("<p class=price>£28.00</p>", "£28.00"),
        ("<p class='price cut'>£28.00</p><i>Hurry</i>", "£28.00"),
        ("<p class=price><s>£40.00</s> <ins>£28.00</ins></p>", "£28.00"),
        (f"<del>{OLD}</del><b>£28.00</b>", "£28.00"),
    ],
)
def test_a_change_is_followed_though_the_copy_stays(copy, new, shown):
    assert found(offer(OLD, copy), PICK, offer(new, copy)).endswith(shown)


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
@pytest.mark.parametrize("new", ["", "<em>Sold out</em>"])
def test_a_copy_does_not_stand_in_for_the_price(copy, new):
    assert "£" not in (found(offer(OLD, copy), PICK, offer(new, copy)) or "")


def test_the_copy_is_kept_for_a_person_to_confirm():
    page, answer = answer_to(offer(OLD, COPIES["bar"]), PICK, offer("", COPIES["bar"]))
    assert answer.reason == "only a copy of it is left, which may be out of date"
    assert page.selector_of(answer.candidates[0].node) == page.selector_of(page.select(".bar p"))


def test_a_copy_that_has_fallen_behind_is_still_known():
    prices = ["<p class=price>£35.00</p>", "<p class=price>£30.00</p>", ""]
    pages = [
        offer(each, BAR.format(old)) for old, each in zip([OLD, *prices], prices, strict=False)
    ]
    signatures = picked(offer(OLD, COPIES["bar"]), PICK)
    assert found_in_turn(signatures, *pages) == ["£35.00", "£30.00", None]


@pytest.mark.parametrize("new", ["<em>Sold out</em>", "<h4>Now</h4><em>£28.00</em>"])
def test_a_copy_that_came_after_the_pick_is_known_by_the_news_in_the_old_place(new):
    assert found(offer(OLD), PICK, offer(new, COPIES["bar"])) != "£40.00"


def test_a_price_that_only_moves_is_followed():
    moved = offer("").replace("<button>", f"<div class=buy>{OLD}</div><button>")
    assert found(offer(OLD), PICK, moved) == "£40.00"


def test_a_price_that_moves_does_not_yield_to_a_new_one_in_its_box():
    moved = offer("<p>Members £35.00</p>").replace("<button>", f"{OLD}<button>")
    assert found(offer(OLD), PICK, moved) in (None, "£40.00")


def test_a_price_without_its_currency_has_copies_too():
    old = "<p class=price>40</p>"
    page = offer("{}", BAR.format(old)).replace(
        "<title>", "<meta property=og:type content=product><title>"
    )
    assert found(page.format(old), PICK, page.format("")) is None
    assert found(page.format(old), PICK, page.format(f"Was {old} <b>Now 28</b>")) != "40"


def test_a_copy_of_a_stock_line_is_not_followed():
    before = product("Dune", "£40.00") + BAR.format("<p class=stock>In stock</p>")
    after = before.replace("<p class=stock>In stock</p>", "<em>Sold out</em>", 1)
    assert found(before, "main > .stock", after) == "Sold out"


def test_a_card_that_is_listed_twice_is_followed_to_its_other_place():
    listed = f"<div class=all>{card('Emma', '£5.00')}{card('Dune', '£40.00')}</div>"
    featured = f"<div class=featured>{card('Dune', '£40.00')}{card('Kim', '£7.00')}</div>"
    assert found(featured + listed, ".featured .card:first-child .price", listed) == "£40.00"
