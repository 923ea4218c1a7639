"""A price goes on sale, comes off it, or goes altogether. No other price is taken for it."""

import pytest

from tests.engine.following.fact_pages import card, found, product

OLD = "<span class=price>£40.00</span>"
NOTES = "".join(f"<p>Note {n} on delivery and returns</p>" for n in range(20))


def offer(inside):
    return product("Dune", f"<div class=offer>{inside}</div>", related=[("Emma", "£8.99")])


@pytest.mark.parametrize("rest", ["", NOTES, "<p>Free delivery over £50</p>"])
@pytest.mark.parametrize(
    "sale",
    [
        f"<del>{OLD}</del> <b>£28.00</b>",
        f"<b>£28.00</b> <s>{OLD}</s>",
        f"Was {OLD} now <b>£28.00</b>",
        f"{OLD} <b>£28.00</b>",
    ],
)
def test_the_new_price_is_followed_with_or_without_a_strike(sale, rest):
    assert found(offer(OLD + rest), "main .price", offer(sale + rest)) == "£28.00"


@pytest.mark.parametrize(
    "new",
    ["Save <b>£12.00</b>", "<b>£12.00</b> off", "or 4 payments of <b>£10.00</b>", "<b>£45.00</b>"],
)
def test_a_new_amount_that_is_no_offer_changes_nothing(new):
    assert found(offer(OLD), "main .price", offer(f"{OLD} {new}")) == "£40.00"


def test_a_price_that_is_now_called_former_is_not_shown():
    digits = "<span class=digits>40.00</span><span>€</span>"
    assert found(offer(digits), ".digits", offer(f"<i>Was</i> {digits}")) is None


def test_a_list_price_that_was_picked_is_kept():
    both = "RRP <span class=list>£{}</span> <b>£28.00</b>"
    assert found(offer(both.format(40)), ".list", offer(both.format(42))) == "£42"


@pytest.mark.parametrize("former", [f"<del>{OLD}</del>", f"<i>Was</i> {OLD}"])
def test_the_regular_price_holds_again_after_a_sale(former):
    sale = offer(f"{former} <b class=now>£28.00</b>")
    assert found(sale, ".now", offer(OLD)) == "£40.00"


@pytest.mark.parametrize("other", ["£48.00", "£51.00"])
def test_the_price_beside_it_does_not_take_its_place(other):
    row = "<p class={}><i>{} VAT</i> <span class=price>{}</span></p>"
    before = row.format("net", "without", "£40.00") + row.format("gross", "with", "£48.00")
    after = row.format("net", "without", "") + row.format("gross", "with", other)
    assert found(offer(before), ".net .price", offer(after)) is None


def test_a_sale_in_the_next_card_is_not_ours():
    reduced = "<div class=card><i>Now</i><b>£28.00</b><h3>Emma</h3></div>"
    before, after = (card("Dune", "£40.00") + e for e in (card("Emma", "£45.00"), reduced))
    assert found(before + card("Kim", "£5"), ".card:first-child .price", after) == "£40.00"
